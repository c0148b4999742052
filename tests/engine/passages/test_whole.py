import re

import pytest

from factmend.engine.passages.company import company
from factmend.engine.passages.reading import Finding
from factmend.engine.passages.sides import by_dates, sides_of, split
from factmend.engine.passages.whole import read_whole
from factmend.graph.history import History
from factmend.graph.opening import open_store
from factmend.graph.passages import Citation
from factmend.loaders.passages.held import held_passages
from factmend.retrieval.passages.queries import Hit, Query
from factmend.retrieval.passages.search import PassageSearch

BRIDGE = "Where was the author of Tidewater born?"
NOVEL = ("Tidewater", "Tidewater is a novel by Mara Voss. It has twelve chapters. It sold well.")
AUTHOR = ("Mara Voss", "Mara Voss was born in Ebb. She keeps bees.")
OTHER = ("Ivo Lund", "Ivo Lund was born in Wick. He is a painter.")


class PatternReader:
    """It answers with the first match of a pattern, and keeps what it was asked."""

    def __init__(self, pattern):
        self.pattern, self.asked = pattern, []

    def read(self, asked):
        self.asked += asked
        return [next(self._findings(one.passages), None) for one in asked]

    def _findings(self, passages):
        for passage in passages:
            for at, sentence in enumerate(passage.sentences):
                if found := re.search(self.pattern, sentence):
                    yield Finding(found[1], (Citation(passage, at),), 0.9)


@pytest.fixture
def ask(tmp_path):
    store = open_store(tmp_path / "facts.db", "default")

    def ask(question, passages, reader):
        query = Query(History(store).head(), question, held_passages(passages))
        return read_whole(PassageSearch(), reader, [query])[0]

    yield ask
    store.close()


def cited(finding):
    return [(one.title, one.sentence) for one in finding.citations]


def test_a_bridge_cites_its_answer_and_then_the_sentence_that_leads_there(ask):
    verdict = ask(BRIDGE, [OTHER, NOVEL, AUTHOR], PatternReader(r"born in (\w+)"))
    [finding] = verdict.findings
    assert (finding.text, verdict.is_conflict) == ("Ebb", False)
    assert cited(finding) == [("Mara Voss", 0), ("Tidewater", 0)]


def test_a_bridge_needs_no_titles(ask):
    verdict = ask(BRIDGE, [OTHER[1], NOVEL[1], AUTHOR[1]], PatternReader(r"born in (\w+)"))
    assert [finding.text for finding in verdict.findings] == ["Ebb"]
    assert len(verdict.findings[0].citations) == 2


def test_rivals_on_the_second_hop_are_a_conflict(ask):
    rival = ("Mara Voss", "Mara Voss was born in Holm.")
    verdict = ask(BRIDGE, [NOVEL, AUTHOR, rival], PatternReader(r"born in (\w+)"))
    assert verdict.is_conflict
    assert {finding.text for finding in verdict.findings} == {"Ebb", "Holm"}


def test_each_rival_on_the_first_hop_is_followed_to_its_end(ask):
    rival = ("Tidewater", "Tidewater is a novel by Ivo Lund.")
    verdict = ask(BRIDGE, [NOVEL, AUTHOR, rival, OTHER], PatternReader(r"born in (\w+)"))
    assert verdict.is_conflict
    assert {finding.text for finding in verdict.findings} == {"Ebb", "Wick"}


def test_of_a_conflict_the_answer_with_most_sources_comes_first(ask):
    passages = [f"{who} Mara Voss was born in {town}." for who, town in TOWNS]
    verdict = ask("Where was Mara Voss born?", passages, PatternReader(r"born in (\w+)"))
    assert verdict.is_conflict
    assert [finding.text for finding in verdict.findings] == ["Ebb", "Holm"]


TOWNS = [("The poet", "Holm"), ("The novelist", "Ebb"), ("The writer", "Ebb")]


@pytest.mark.parametrize("passages", [[], [NOVEL, ("Mara Voss", "Mara Voss keeps bees.")]])
def test_text_that_does_not_hold_the_answer_gives_nothing(ask, passages):
    assert ask(BRIDGE, passages, PatternReader(r"born in (\w+)")).findings == ()


def test_a_chain_that_holds_no_answer_gives_way_to_the_next():
    novel = ("Tidewater", "Tidewater is a novel by Mara Voss and Ivo Lund.")
    found = arranged(BRIDGE, [novel, AUTHOR, OTHER])
    assert [passage.title for passage in found.spare] == ["Tidewater", "Ivo Lund"]
    assert arranged(BRIDGE, [NOVEL, AUTHOR, OTHER]).spare is None


def test_dates_are_compared_without_the_reader(ask):
    reader = PatternReader("(never)")
    passages = [("Ebb", "Ebb is a town. It was founded in 1804."), ("Wick", "Wick is a 1790 port.")]
    [finding] = ask("Which was founded first, Ebb or Wick?", passages, reader).findings
    assert (finding.text, reader.asked) == ("Wick", [])
    assert {("Ebb", 1), ("Wick", 0)} <= set(cited(finding))


@pytest.mark.parametrize(
    ("question", "pattern", "answer"),
    [
        ("In what year was the author of Tidewater born?", r"born on (.*) in", "1901"),
        ("When was the author of Tidewater born?", r"born on (.*) in", "3 May 1901"),
        ("Which is a person, Tidewater or Mara Voss?", r"(Voss) was", "Mara Voss"),
    ],
)
def test_an_answer_has_the_form_that_is_asked_for(ask, question, pattern, answer):
    passages = [NOVEL, ("Mara Voss", "Mara Voss was born on 3 May 1901 in Ebb.")]
    assert ask(question, passages, PatternReader(pattern)).findings[0].text == answer


def arranged(question, passages):
    return company(question, [Hit(passage, 0.0) for passage in held_passages(passages)])


@pytest.mark.parametrize(
    ("question", "passages"),
    [
        ("Who leads Ebb?", ["Ebb is led by Ada Quill.", "Bo Lund has been its mayor since May."]),
        ("Who leads Ebb?", ["The mayor of Ebb is Ada Quill.", "Ada Quill left Ebb to Bo Lund."]),
        ("Who leads Ebb?", [("Ebb", "Ebb's mayor is Ada."), ("Ebb", "Its mayor is Bo.")]),
        ("Who leads Ebb?", [("Atlas", "Ebb's mayor is Ada."), ("Almanac", "Bo governs Ebb.")]),
        ("Who wrote Tidewater?", [NOVEL, ("Ivo Lund", "Ivo Lund wrote Tidewater.")]),
        (
            "When did Ada marry Bo?",
            [("Ada", "Ada married Bo in 1990."), ("Bo", "Bo married Ada in 1991.")],
        ),
    ],
)
def test_two_accounts_of_one_thing_are_rivals(question, passages):
    found = arranged(question, passages)
    assert (found.chains, len(found.rivals)) == ((), 2)


def test_a_passage_on_another_thing_is_no_rival():
    rivals = arranged("Where was Mara Voss born?", [AUTHOR, OTHER]).rivals
    assert [passage.title for passage in rivals] == ["Mara Voss"]


@pytest.mark.parametrize(
    ("question", "kept"), [("Where was Mara Voss born?", AUTHOR[1]), (BRIDGE, NOVEL[1])]
)
def test_nor_is_an_untitled_one_that_opens_with_another_name(question, kept):
    assert [passage.text for passage in arranged(question, [OTHER[1], kept]).rivals] == [kept]


PEOPLE = [
    ("Ada Quill", "Ada Quill (3 May 1901 – 9 June 1999) was a poet. She won a prize in 1950."),
    ("Bo Lund", "Bo Lund (May 1, 1901 – 1960) was a painter. He won a prize in 1955."),
]
FILMS = [("Ebb 1900 (film)", "Ebb 1900 is a 1976 film."), ("Wick", "Wick is a 1950 film.")]


@pytest.mark.parametrize(
    ("question", "passages", "answer"),
    [
        ("Who is older, Ada Quill or Bo Lund?", PEOPLE, "Bo Lund"),
        ("Who was born later, Bo Lund or Ada Quill?", PEOPLE, "Ada Quill"),
        ("Between Ada Quill and Bo Lund, who died first?", PEOPLE, "Bo Lund"),
        ("Who lived longer, Ada Quill or Bo Lund?", PEOPLE, "Ada Quill"),
        ("Which film came out first, Ebb 1900 or Wick?", FILMS, "Wick"),
        ("Who won a prize first, Ada Quill or Bo Lund?", PEOPLE, None),
        ("Who published first, Ada Quill or Bo Lund?", PEOPLE, None),
        ("Which film has the older director, Ebb 1900 or Wick?", FILMS, None),
        ("Which film's director is older, Ebb 1900 or Wick?", FILMS, None),
    ],
)
def test_only_the_dates_that_are_asked_for_are_compared(question, passages, answer):
    found = by_dates(sides_of(question, held_passages(passages)))
    assert (found and found.text) == answer


@pytest.mark.parametrize(
    ("question", "first", "answers", "joined"),
    [
        ("Were Ada Quill and Bo Lund both tall?", "Was Ada Quill tall?", ("yes", "no"), "no"),
        ("Were both Ada Quill and Bo Lund tall?", "Was Ada Quill tall?", ("yes", "yes"), "yes"),
        (
            "Are Ada Quill and Bo Lund both Irish poets?",
            "Is Ada Quill an Irish poet?",
            ("yes", "no"),
            "no",
        ),
        ("Was either Ada Quill or Bo Lund tall?", "Was Ada Quill tall?", ("no", "yes"), "yes"),
        (
            "Are Ada Quill and Bo Lund from the same country?",
            "What country is Ada Quill from?",
            ("USA", "the United States"),
            "yes",
        ),
        (
            "Did Ada Quill live in the same state as Bo Lund?",
            "What state did Ada Quill live in?",
            ("New York", "New Jersey"),
            "no",
        ),
        (
            "Who had more children, Ada Quill or Bo Lund?",
            "How many children does Ada Quill have?",
            ("three", "about 11"),
            "Bo Lund",
        ),
    ],
)
def test_a_question_on_two_things_is_put_to_each(question, first, answers, joined):
    made = split(sides_of(question, held_passages(PEOPLE)))
    assert (made.asked[0].question, made.join(*answers)) == (first, joined)


def test_a_question_on_what_joins_two_things_is_not_split():
    assert split(sides_of("Were Ada Quill and Bo Lund cousins?", held_passages(PEOPLE))) is None
