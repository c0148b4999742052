"""The graph outranks a passage on its own slot, and not on one like it. The models are real."""

import pytest

import factmend

WORLD = [
    ("Aurora", "price", "$199"),
    ("Aurora", "manufacturer", "Corvid Labs"),
    ("Sam Okafor", "manager", "Ada Quill"),
    ("Corvid Labs", "chief executive officer", "Bo Lind"),
]
PASSAGES = [
    ("Aurora", "Shipping for Aurora costs $15. Aurora was designed by Studio Ebb."),
    ("Sam Okafor", "Sam Okafor's mentor is Cy Dunn."),
    ("Tidewater", "Tidewater is a 1998 novel penned by Mara Voss. It was published by Gull House."),
    ("Corvid Labs", "Today Noor Aziz heads the firm from its base in Lyon."),
]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    with factmend.connect(tmp_path_factory.mktemp("roles") / "facts.db") as kb:
        kb.load(WORLD)
        kb.edit("Tidewater", "author", "Idris Penhale")
        yield kb


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who is Sam Okafor's mentor?", "Cy Dunn"),
        ("How much does shipping for Aurora cost?", "$15"),
        ("Who designed Aurora?", "Studio Ebb"),
        ("Who published Tidewater?", "Gull House"),
        ("Who penned Tidewater?", "Idris Penhale"),
        ("Who heads Corvid Labs?", "Bo Lind"),
        ("Who heads the maker of Aurora?", "Bo Lind"),
    ],
)
def test_each_rank_answers_for_its_own_slot(kb, question, expected):
    assert kb.ask(question, passages=PASSAGES).text == expected


def test_a_mark_is_settled_only_by_an_edit_of_what_it_states(kb):
    draft = kb.branch("marked")
    text = "She joined Norvane in 2004.{{Inconsistent}}"
    draft.load([{"title": "Ada Quill", "text": text}], name="wiki")
    draft.edit("Ada Quill", "office", "Leeds")
    assert len(list(draft.conflicts())) == 1
    draft.edit("Ada Quill", "employer", "Tarn Works")
    assert list(draft.conflicts()) == []


def test_another_row_of_a_table_is_no_second_claim(kb):
    rows = ["Name: Priya Nair; Mentor: Di Marsh.", "Name: Di Marsh; Mentor: Tom Hale."]
    answer = kb.ask("Who is the mentor of Priya Nair?", passages=[("Staff", rows)])
    assert answer.values == ["Di Marsh"]
