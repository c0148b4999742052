import json
from itertools import repeat

import pyarrow
import pyarrow.parquet
import pytest

import factmend
from factmend.errors import FactmendError
from factmend.graph.passages import Mark, Passage
from factmend.graph.rows import IgnoredColumn, Notice
from factmend.loaders import read
from factmend.loaders.passages.held import held_passages

TEXT, SPLIT = "Tide is a port. It is old.", ("Tide is a port.", "It is old.")
RECORD = {"title": "Tide", "text": TEXT}


@pytest.mark.parametrize(
    "content",
    [
        RECORD,
        [RECORD],
        {"documents": [RECORD]},
        {"Title": "Tide", "Body": TEXT, "id": 7},
        {"name": "Tide", "contents": "'''Tide''' is a [[port]]. It is old."},
        {"title": "Tide", "text": ["Tide is a port.", " It is old."]},
        {"title": "Tide", "text": [list(SPLIT), ["", "", ""]]},
        {"title": "Tide", "text": "<p>Tide is a <b>port</b>.&nbsp;It is \x1b[1mold.</p>"},
        {"title": "Tide", "paragraphs": [TEXT]},
        {"text": f"# Tide\n\n{TEXT}"},
    ],
)
def test_the_usual_shapes_of_a_record_give_one_passage(passages, content):
    assert passages(json.dumps(content), "a.json") == [Passage("Tide", SPLIT)]


def test_a_corpus_in_parquet_is_known_by_its_columns(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([RECORD]), path := tmp_path / "a.parquet")
    assert [row.passage for row in read(path, edits=False)] == [Passage("Tide", SPLIT)]


def test_a_source_and_marks_are_kept_and_the_rest_is_reported(load):
    marked = RECORD | {"url": "u", "id": 1, "marks": [{"sentence": 1, "tag": "Doubt"}]}
    ignored, row, notice = load(f'{json.dumps(marked)}\n{{"text": null}}', "a.jsonl")
    assert ignored == IgnoredColumn("id")
    assert row.passage == Passage("Tide", SPLIT, "u", (Mark(1, "Doubt"),))
    assert isinstance(notice, Notice)
    assert "line 2" in notice.text


def test_facts_that_come_with_text_are_still_facts(facts):
    fact = {"subject": "Ada", "relation": "owns", "object": "Tern", "text": "Ada owns Tern."}
    assert len(facts(json.dumps(fact), "a.json")) == 1
    assert len(facts(json.dumps({"text": "A", "nodes": [RECORD], "edges": [fact]}), "a.json")) == 1


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"title": "Ebb"}, "no text"),
        ({"text": 5}, "must be a string"),
        ({"text": ["a", {}]}, "must be a string"),
        ({"text": "a\0"}, "NUL"),
        ({"text": "a", "title": "x" * 2000}, "at most 1,000"),
        ({"text": "a", "marks": [[1, "Doubt"]]}, "below 1"),
        ({"text": "\n\n" + "{{a|" * 40}, "32 levels"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(refusal, record, cause):
    error = refusal(f"{json.dumps(RECORD)}\n{json.dumps(record)}", "a.jsonl")
    assert error.line == 2
    assert cause in error.cause


@pytest.mark.parametrize(
    ("source", "read_as"),
    [([RECORD], None), ([Passage("Tide", SPLIT)], None), ([("Tide", TEXT)], "passages")],
)
def test_python_records_are_loaded_and_are_no_edits(tmp_path, source, read_as):
    with factmend.connect(tmp_path / "facts.db") as kb:
        with pytest.raises(FactmendError, match="not edits"):
            kb.apply(source, read_as=read_as)
        assert kb.load(iter(source), read_as=read_as)
        assert not kb.load([RECORD])
        assert not list(kb.facts())


def test_each_held_passage_has_a_source_of_its_own():
    given = [TEXT, " ", ("Ebb", TEXT), RECORD, Passage("Tide", SPLIT), RECORD | {"source": "atlas"}]
    assert [(p.source, p.sentences) for p in held_passages([*given, TEXT])] == [
        (source, SPLIT)
        for source in (
            *("passage 1", "Ebb", "Tide (passage 4)", "Tide (passage 5)", "atlas", "passage 7"),
        )
    ]


@pytest.mark.parametrize("given", [TEXT, RECORD, {"Tide": TEXT}, Passage("Tide", SPLIT)])
def test_one_held_passage_needs_no_list(given):
    assert [p.sentences for p in held_passages(given)] == [SPLIT]


def test_a_long_held_text_is_split_but_given_sentences_keep_their_places():
    assert [p.source for p in held_passages(f"{TEXT} " * 30)] == ["passage 1"] * 2
    sentences = ["", "Tide is. A port", *SPLIT * 30, "It is two.{{Inconsistent}}"]
    (kept,) = held = held_passages([("Tide", sentences)])
    assert kept.sentences == (*sentences[:-1], "It is two.")
    assert kept.marks == (Mark(62, "Inconsistent"),)
    assert held_passages(held) == held


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (5, "must be a list"),
        (b"text", "must be a list"),
        (["a", ("a", "b", "c")], "Passage 2: .*3 values"),
        (["\ud800"], "Passage 1: .*half"),
        (repeat("a"), "10,000 passages"),
        ([("a", ["x" * 100_000] * 19)] * 3, "5,000,000 characters"),
        (["x" * 2_000_001], "2,000,000 characters"),
    ],
    ids=range(7),
)
def test_bad_or_oversized_held_passages_are_refused(given, cause):
    with pytest.raises(FactmendError, match=cause):
        held_passages(given)
