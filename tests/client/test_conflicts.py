import pytest

import factmend
from factmend.engine.passages.reading import Finding
from factmend.graph.passages import Citation
from tests.client.ways import ON_EACH_STORE_AND_SERVED

MARK = "{{Inconsistent|reason=The infobox differs}}"


class Reader:
    """It knows one answer, and keeps what it was asked."""

    def __init__(self):
        self.asked = []
        self.answers = {}

    def read(self, asked):
        self.asked += [one.question for one in asked]
        return [
            Finding(text, (Citation(one.passages[0], 0),), 1.0)
            if (text := self.answers.get(one.question))
            else None
            for one in asked
        ]


@pytest.fixture
def reader():
    return Reader()


@pytest.fixture
def kb(connect, target, reader):
    return connect(**target, reader=reader)


@pytest.fixture
def marked(tmp_path, reader):
    """A graph of one page, Norland's, with a mark on the given sentence."""
    with factmend.connect(tmp_path / "marked.db", reader=reader) as kb:

        def marked(sentence):
            load_page(kb, tmp_path, sentence)
            return kb

        yield marked


def load_page(kb, folder, sentence):
    path = folder / "Norland.wiki"
    path.write_text(f"'''Norland''' is a country. {sentence}{MARK} Its winters are long.\n")
    kb.load(path)


def shown(kb):
    return [str(one) for one in kb.conflicts()]


@ON_EACH_STORE_AND_SERVED
def test_a_slot_is_listed_with_each_source_until_it_is_edited(kb):
    assert shown(kb) == []
    rows = [("Norland", "capital", "Ebb"), ("Norland", "currency", "crown")]
    kb.load([*rows, ("Norland", "town", "Ebb"), ("Norland", "town", "Vale")], name="atlas")
    kb.load(rows, name="guide")
    assert shown(kb) == []
    disputed = kb.load([("Norland", "capital", "Vale"), ("Norland", "town", "Ore")], name="wiki")
    listed = ["Norland — capital → Ebb (atlas) or Ebb (guide) or Vale (wiki)"]
    assert shown(kb) == listed
    assert [(one.kind, one.values) for one in kb.conflicts()] == [("slot", ["Ebb", "Vale"])]

    kb.edit("Norland", "currency", "mark")
    assert shown(kb) == listed
    edit = kb.edit("Norland", "capital", "Ebb")
    assert (shown(kb), shown(kb.at(disputed))) == ([], listed)
    kb.revert(edit)
    assert shown(kb) == listed


@ON_EACH_STORE_AND_SERVED
def test_a_slot_is_open_for_as_long_as_it_has_several_values(kb):
    for name, year in {"a": "1952", "b": "1952-03-11", "c": "1960"}.items():
        kb.load([("Norland", "founded", year)], name=name)
    kb.edit("Norland", "founded", "1960", op="retract")
    assert [sorted(one.values) for one in kb.conflicts()] == [["1952", "1952-03-11"]]
    kb.edit("Norland", "founded", "1952", op="retract")
    assert shown(kb) == []


def test_slots_are_found_on_every_page(tmp_path, monkeypatch):
    monkeypatch.setattr("factmend.graph.sqlite.store.PAGE", 7)
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load([(f"Town {n}", "mayor", "Ada") for n in range(50)], name="a")
        kb.load([(f"Town {n}", "mayor", "Bo" if n % 3 else "Ada") for n in range(50)], name="b")
        found = sorted(one.subject.label for one in kb.conflicts())
    assert found == sorted(f"Town {n}" for n in range(50) if n % 3)


@ON_EACH_STORE_AND_SERVED
def test_a_mark_is_open_until_its_slot_is_edited(kb, reader, tmp_path):
    load_page(kb, tmp_path, "Its capital is Ebb.")
    kb.edit("Sudland", "capital", "Ebb")
    (one,) = kb.conflicts()
    assert (one.kind, one.title, one.text) == ("mark", "Norland", "Its capital is Ebb.")
    assert (one.tag, one.reason) == ("Inconsistent", "The infobox differs")
    assert "Norland.wiki" in one.source

    edit = kb.edit("Norland", "capital", "Vale")
    assert shown(kb) == []
    kb.revert(edit)
    assert list(kb.conflicts()) == [one]
    assert reader.asked == []


@pytest.mark.parametrize(
    ("sentence", "edit"),
    [
        ("It is governed from Ebb.", ("Norland", "capital", "Ebb")),
        ("It came into being on 11 March 1952.", ("Norland", "inception", "1952-03-11")),
        ("It has three provinces.", ("Norland", "number of provinces", "4")),
        ("Some 1.2 million people live there.", ("Norland", "population", "1200000")),
        ("Dr. Ada Quill's spouse is Bo Voss.", ("Ada Quill", "spouse", "Cy Reyl")),
    ],
)
def test_the_words_of_a_sentence_show_that_an_edit_settles_it(marked, reader, sentence, edit):
    kb = marked(sentence)
    assert shown(kb)
    kb.edit(*edit)
    assert (shown(kb), reader.asked) == ([], [])


def test_so_does_the_value_that_the_edit_hides(marked, reader):
    kb = marked("It is governed from Ebb.")
    kb.load([("Norland", "capital", "Ebb")])
    assert shown(kb)
    kb.edit("Norland", "capital", "Vale")
    assert (shown(kb), reader.asked) == ([], [])


@pytest.mark.parametrize(
    ("sentence", "edit"),
    [
        ("Its capital is Ebb.", ("Norland", "currency", "crown")),
        ("Its capital is Ebb.", ("Norland", "former capital", "Vale")),
        ("It has three provinces.", ("Norland", "number of airports", "3")),
        ("It was founded in 1952.", ("Norland", "founded by", "Ada Quill")),
        ("It was founded by Ada Quill.", ("Norland", "founded", "1952")),
        ("The mayor of New York is Ada Quill.", ("York", "mayor", "Bo Voss")),
        ("It trades with New York.", ("Norland", "capital", "York")),
        ("Norland lies by the sea.", ("Norland", "short name", "Norland")),
    ],
)
def test_an_edit_of_another_slot_does_not(marked, sentence, edit):
    kb = marked(sentence)
    kb.edit(*edit)
    assert [one.text for one in kb.conflicts()] == [sentence]


@pytest.mark.parametrize(
    ("answer", "is_open"), [("Ebb", False), (None, True), ("1952", True), ("Norland", True)]
)
def test_where_the_words_do_not_tell_the_reader_does(marked, reader, answer, is_open):
    kb = marked("Norland has been governed from Ebb since 1952.")
    kb.edit("Norland", "capital", "Vale")
    reader.answers["What is the capital of Norland?"] = answer
    assert bool(shown(kb)) == is_open
    assert reader.asked == ["What is the capital of Norland?"]
