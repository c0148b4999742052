"""Edits, base facts, passages and the model in one walk. The planner and the search are real."""

import re

import pytest

import factmend
from factmend import FactmendError, Origin, Reply, Status
from factmend.engine.passages.reading import Finding
from factmend.graph.passages import Citation

TIDEWATER = ("Tidewater", "Tidewater is a 1998 novel written by Mara Voss. It won the Gull Prize.")
MARA = ("Mara Voss", "Mara Voss is a novelist. She was born in Harbourg.")
IDRIS = ("Idris Penhale", "Idris Penhale is a poet. He was born in Saltby.")
RIVAL = ("Sea novels", "Tidewater was written by Idris Penhale.")
PASSAGES = [TIDEWATER, MARA, IDRIS]
MAYORS = [("Harbourg", "mayor", "Bo Reed"), ("Saltby", "mayor", "Ada Quill")]
BIRTHPLACE = "Where was the author of Tidewater born?"
MAYOR = "Who is the mayor of the birthplace of the author of Tidewater?"


class Patterns:
    """A reader that knows a few ways of putting things."""

    ways = (
        ("mayor", r"mayor is ([A-Z][\w ]+)"),
        ("^Who was born in Harbourg", r"^([A-Z][\w ]+) is a novelist"),
        ("When|date", r"born on (\d[\w ]+)"),
        ("born|birth", r"born in (?:the )?([A-Z][\w ]+)"),
        ("author|wrote|brains", r"written by ([A-Z][\w ]+)"),
        ("illustrat", r"written by ([A-Z][\w ]+)"),
        ("CEO", r"run by ([A-Z][\w ]+)"),
    )

    def __init__(self):
        self.asked = []

    def read(self, asked):
        self.asked += asked
        return [self._find(*one) for one in asked]

    def _find(self, question, passages):
        pattern = next((way for cue, way in self.ways if re.search(cue, question)), None)
        for passage in passages if pattern else ():
            for at, sentence in enumerate(passage.sentences):
                if found := re.search(pattern, sentence):
                    return Finding(found[1], (Citation(passage, at),), 1.0)
        return None


class Remembers:
    def generate(self, prompts):
        return [Reply("Old Memory") for _ in prompts]


@pytest.fixture(scope="module")
def reader():
    return Patterns()


@pytest.fixture(scope="module")
def connection(new_target, reader):
    with factmend.connect(**new_target(), reader=reader) as kb:
        kb.load(MAYORS)
        yield kb


@pytest.fixture
def kb(connection, request):
    """A branch, so that the planner is loaded once."""
    return connection.branch(re.sub(r"\W", "-", request.node.name)[5:60])


def trace(answer):
    return [(str(hop.object), hop.origin) for hop in answer.hops]


def test_hops_come_from_an_edit_then_a_passage_then_the_graph(kb):
    kb.edit("Tidewater", "author", "Idris Penhale")
    answer = kb.ask(MAYOR, passages=PASSAGES)
    assert trace(answer) == [
        ("Idris Penhale", Origin.EDIT),
        ("Saltby", Origin.PASSAGE),
        ("Ada Quill", Origin.GRAPH),
    ]
    assert [(c.title, c.sentence, c.text) for c in answer.citations] == [
        ("Idris Penhale", 1, "He was born in Saltby.")
    ]


def test_an_edit_overrides_a_stored_passage_in_the_middle_of_a_chain(kb):
    loaded = kb.load([{"title": title, "text": text} for title, text in PASSAGES], name="wiki")
    assert kb.ask(MAYOR).text == "Bo Reed"
    kb.edit("Mara Voss", "place of birth", "Saltby")
    answer = kb.ask(MAYOR)
    assert answer.text == "Ada Quill"
    (old,) = answer.hops[1].overrides
    assert (str(old.object), old.source, old.commit) == ("Harbourg", "Mara Voss in wiki", loaded.id)
    assert old.citations[0].text == "She was born in Harbourg."
    assert kb.at(loaded).ask(MAYOR).text == "Bo Reed"


def test_a_check_names_the_passage_that_changed_its_answer(kb):
    kb.load([{"title": title, "text": text} for title, text in PASSAGES], name="wiki")
    kb.add_checks([(MAYOR, "Bo Reed")])
    moved = [{"title": "Mara Voss", "text": "She was born in Saltby."}]
    (change,) = kb.load(moved, name="wiki", dry_run=True, checks=True).diff.answers
    assert [one.after.text for one in change.through] == ["She was born in Saltby."]


def test_an_edit_that_a_passage_agrees_with_overrides_nothing(kb):
    kb.edit("Tidewater", "author", "Mara Voss")
    assert [hop.overrides for hop in kb.ask("Who wrote Tidewater?", passages=PASSAGES).hops] == [()]


def test_a_base_fact_outranks_a_passage(kb):
    answer = kb.ask("Who is the mayor of Saltby?", passages=["Saltby's mayor is Cy Dunn."])
    assert trace(answer) == [("Ada Quill", Origin.GRAPH)]


def test_passages_do_not_fill_a_slot_that_edits_have_emptied(kb):
    kb.edit("Tidewater", "author", "Mara Voss", op="retract")
    for question in ("Who wrote Tidewater?", BIRTHPLACE):
        answer = kb.ask(question, passages=PASSAGES)
        assert (answer.status, answer.missing[0].is_emptied) == (Status.UNKNOWN, True)


def test_add_and_retract_leave_the_other_values_that_a_passage_gives(kb):
    both = [("Tidewater", "Tidewater was written by Mara Voss and Idris Penhale."), MARA, IDRIS]
    kb.edit("Tidewater", "author", "Cy Dunn", op="add")
    answer = kb.ask("Who is the author of Tidewater?", passages=both)
    assert answer.values == ["Cy Dunn", "Mara Voss", "Idris Penhale"]
    assert not any(hop.overrides for hop in answer.hops)
    kb.edit("Tidewater", "author", "Mara Voss", op="retract")
    assert kb.ask(BIRTHPLACE, passages=both).values == ["Saltby"]
    kb.edit("Tidewater", "author", "Cy Dunn", op="set")
    assert kb.ask("Who is the author of Tidewater?", passages=both).values == ["Cy Dunn"]


def test_retracting_one_side_of_a_conflict_leaves_the_other(kb):
    kb.edit("Tidewater", "author", "Mara Voss", op="retract")
    answer = kb.ask(BIRTHPLACE, passages=[*PASSAGES, RIVAL])
    assert (answer.status, answer.values, answer.missing) == (Status.ANSWERED, ["Saltby"], [])


def test_an_edit_overrides_a_hop_that_the_question_puts_in_other_words(kb):
    question = "Where was the brains of Tidewater born?"
    assert kb.ask(question, passages=PASSAGES).text == "Harbourg"
    kb.edit("Tidewater", "author", "Idris Penhale")
    answer = kb.ask(question, passages=PASSAGES)
    assert trace(answer) == [("Idris Penhale", Origin.EDIT), ("Saltby", Origin.PASSAGE)]


def test_an_edit_of_one_role_leaves_another_that_the_same_sentence_gives(kb):
    kb.edit("Tidewater", "illustrator", "Cy Dunn")
    both = ["Tidewater was illustrated and written by Mara Voss."]
    assert kb.ask("Who wrote Tidewater?", passages=both).text == "Mara Voss"
    assert kb.ask("Who illustrated Tidewater?", passages=both).text == "Cy Dunn"


def test_an_overridden_value_does_not_lead_back_to_its_subject(kb):
    question = "Who was born in Harbourg?"
    assert kb.ask(question, passages=[MARA]).text == "Mara Voss"
    kb.edit("Mara Voss", "place of birth", "Saltby")
    assert kb.ask(question, passages=[MARA]).status is Status.UNKNOWN


@pytest.mark.parametrize(
    ("question", "passages"),
    [
        ("Where was the author of Sunfall born?", PASSAGES),
        ("Where was the translator of Tidewater born?", PASSAGES),
        (BIRTHPLACE, [TIDEWATER, IDRIS]),
        (BIRTHPLACE, ["Idris Penhale was born in Saltby."]),
        ("Where was the CEO of Orca born?", ["Orca is run by Cy Dunn.", MARA]),
    ],
)
def test_a_chain_that_breaks_off_is_not_answered_for_someone_else(kb, question, passages):
    assert kb.ask(question, passages=passages).status is Status.UNKNOWN


def test_two_passages_of_one_source_are_told_apart(kb):
    texts = ["Tidewater was written by Mara Voss.", "In truth it was written by Idris Penhale."]
    kb.load([{"title": "Tidewater", "sentences": [[text] for text in texts]}], name="wiki")
    assert set(kb.ask("Who wrote Tidewater?").text.split(" or ")) == {
        "Mara Voss (Tidewater in wiki, at “Tidewater was written…”)",
        "Idris Penhale (Tidewater in wiki, at “In truth it…”)",
    }


def test_a_hop_that_two_paths_share_is_read_once(kb, reader):
    kb.edit("Ebb", "author", "Mara Voss")
    born = (MARA[0], "She was born on 11 March 1952.")
    reader.asked.clear()
    kb.ask("Which book has the older author, Tidewater or Ebb?", passages=[TIDEWATER, born])
    assert sum(asked.passages[0].title == MARA[0] for asked in reader.asked) == 1


def test_each_branch_of_a_conflict_is_followed_to_its_end(kb):
    answer = kb.ask(MAYOR, passages=[*PASSAGES, RIVAL])
    assert answer.status is Status.CONFLICT
    assert set(answer.text.split(" or ")) == {"Bo Reed (Tidewater)", "Ada Quill (Sea novels)"}
    kb.edit("Tidewater", "author", "Mara Voss")
    assert kb.ask(MAYOR, passages=[*PASSAGES, RIVAL]).values == ["Bo Reed"]


def test_branches_that_end_in_two_spellings_of_one_answer_are_no_conflict(kb):
    born = [(MARA[0], "She was born in the USA."), (IDRIS[0], "He was born in the United States.")]
    answer = kb.ask(BIRTHPLACE, passages=[TIDEWATER, RIVAL, *born])
    assert (answer.status, len(answer.values), len(answer.hops)) == (Status.ANSWERED, 1, 4)


def test_a_passage_on_someone_else_does_not_fill_a_hop(kb):
    kb.edit("Tidewater", "author", "Cy Dunn")
    answer = kb.ask(BIRTHPLACE, passages=PASSAGES)
    assert (answer.status, answer.missing[0].subject) == (Status.UNKNOWN, "Cy Dunn")


def test_a_comparison_takes_one_side_from_an_edit_and_the_other_from_text(kb):
    kb.edit("Mara Voss", "date of birth", "1970-01-02")
    born = [(MARA[0], "She was born on 11 March 1952."), (IDRIS[0], "He was born on 4 May 1961.")]
    answer = kb.ask("Who was born first, Mara Voss or Idris Penhale?", passages=born)
    assert answer.values == ["Idris Penhale"]


def test_an_edit_reaches_a_question_that_no_plan_holds(kb):
    question = (
        "A 1998 novel won the Gull Prize, and some say that it should not have: who wrote it?"
    )
    assert kb.ask(question, passages=[TIDEWATER]).text == "Mara Voss"
    kb.edit("Tidewater", "author", "Idris Penhale")
    answer = kb.ask(question, passages=[TIDEWATER])
    assert trace(answer) == [("Idris Penhale", Origin.EDIT)]
    assert answer.hops[0].overrides[0].citations[0].text.endswith("written by Mara Voss.")


def test_the_model_is_asked_only_for_what_passages_lack(tmp_path):
    with factmend.connect(tmp_path / "facts.db", llm=Remembers(), reader=Patterns()) as kb:
        whole, gap = kb.ask_many([BIRTHPLACE] * 2, passages=[PASSAGES, [TIDEWATER]])
    assert trace(whole) == [("Mara Voss", Origin.PASSAGE), ("Harbourg", Origin.PASSAGE)]
    assert trace(gap) == [("Mara Voss", Origin.PASSAGE), ("Old Memory", Origin.MODEL)]


def test_nothing_is_read_without_passages(kb, reader):
    reader.asked.clear()
    assert kb.ask(BIRTHPLACE).status is Status.UNKNOWN
    assert reader.asked == []


@pytest.mark.parametrize("passages", [[TIDEWATER, MARA], ["One.", "Two."], [PASSAGES], "text"])
def test_a_batch_needs_a_list_of_passages_for_each_question(tmp_path, passages):
    with pytest.raises(FactmendError, match="a list for each of the 2 questions"):
        factmend.connect(tmp_path / "facts.db").ask_many([MAYOR, BIRTHPLACE], passages=passages)


def test_a_published_method_refuses_passages(tmp_path):
    kb = factmend.connect(tmp_path / "facts.db", llm=Remembers(), method="ice")
    with pytest.raises(FactmendError, match="ice reads no passages"):
        kb.ask(MAYOR, passages=PASSAGES)


def test_the_llm_cannot_read_unless_there_is_one(tmp_path):
    with pytest.raises(FactmendError, match="needs a language model"):
        factmend.connect(tmp_path / "facts.db", reader="llm")
