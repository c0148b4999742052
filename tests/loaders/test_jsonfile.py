import json

import pytest

from factmend.graph.rows import IgnoredColumn, Name, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders import read

ONE = '{"subject": "a", "relation": "b", "object": "c"}'


def with_object(text):
    return ONE.replace('"c"', text)


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (ONE, [1]),
        ("[]", []),
        (f"[{ONE},{ONE}]", [1, 1]),
        (f"\n[\n{ONE},\n\n{ONE},\n]\n", [3, 5]),
        (f"{ONE}\r\n\r\n{ONE}\r\n", [1, 3]),
        (json.dumps([json.loads(ONE)] * 2, indent=2), [2, 7]),
        (f'[{ONE},\n{{}},\n{{"subject": null}}]\n[{ONE}]', [1, 4]),
    ],
)
@pytest.mark.parametrize("name", ["facts.json", "facts.jsonl"])
def test_each_object_is_a_row_on_the_line_where_it_starts(load, content, lines, name):
    assert [row.line for row in load(content, name)] == lines


def test_a_file_of_many_buffers_on_one_line_or_many_loses_nothing(load):
    records = [{"subject": n, "relation": "b", "object": "é" * 999} for n in range(1_500)]
    for indent, last_line in ((None, 1), (0, 2 + 5 * 1_499)):
        rows = load(json.dumps(records, indent=indent), "facts.json")
        assert [row.subject.label for row in rows] == [str(n) for n in range(1_500)]
        assert rows[-1].line == last_line


@pytest.mark.parametrize("spelling", ["1.50", "-0.0", "1e5", "12345678901234567890.10"])
def test_a_number_keeps_its_spelling(load, spelling):
    (row,) = load(with_object(spelling), "facts.json")
    assert row.object == Literal(Kind.NUMBER, spelling)


@pytest.mark.parametrize("cell", ["007", "1.50", " 1952-03 ", "None", "Zoë"])
def test_a_string_is_read_as_a_csv_cell_is(facts, cell):
    expected = facts(f"subject,relation,object\na,b,{cell}\n")
    assert facts(with_object(json.dumps(cell)), "facts.json") == expected


def test_a_list_gives_a_row_for_each_value(load):
    rows = load(with_object('["x", 2, true]'), "facts.json")
    assert [row.object for row in rows] == [Name("x"), Literal(Kind.NUMBER, "2"), Name("true")]


def test_other_keys_are_named_once_whatever_they_hold(load):
    rows = load(with_object('"c", "meta": {"by": [1]}') * 2, "facts.jsonl")
    assert [row for row in rows if isinstance(row, IgnoredColumn)] == [IgnoredColumn("meta")]


TRIPLES = [["Norland", "capital", "Tide"], ["Norland", "area", 1.234]]


def keyed(*keys):
    return [dict(zip(keys, triple, strict=True)) for triple in TRIPLES]


PLAIN = keyed("subject", "relation", "object")
VARIANTS = {
    "wrapped": ({"version": 2, "facts": PLAIN, "tags": ["a"]}, {}),
    "wrapped twice": ({"data": {"nodes": [{"id": 1}], "edges": PLAIN}}, {}),
    "synonyms": (keyed("head", "predicate", "tail"), {}),
    "letters": (keyed("s", "p", "o"), {}),
    "arrays": (TRIPLES, {}),
    "wrapped arrays": ({"triples": TRIPLES}, {}),
    "arrays with a header": ([["o", "p", "s"], *(t[::-1] for t in TRIPLES)], {}),
    "split": (
        {"columns": ["o", "p", "s"], "index": [0, 1], "data": [t[::-1] for t in TRIPLES]},
        {},
    ),
    "by column": ({k: {str(n): r[k] for n, r in enumerate(PLAIN)} for k in PLAIN[0]}, {}),
    "parallel lists": ({key: [record[key] for record in PLAIN] for key in PLAIN[0]}, {}),
    "own keys": ({"x": keyed("A", "B", "C")}, {"columns": "subject=A,relation=B,object=C"}),
    "own order": ([t[::-1] for t in TRIPLES], {"columns": "object,relation,subject"}),
    "wide": ([{"name": "Norland", "capital": "Tide", "area": 1.234}], {"wide": True}),
    "wide arrays": ([["name", "capital", "area"], ["Norland", "Tide", 1.234]], {"wide": True}),
}


@pytest.mark.parametrize("how", VARIANTS)
@pytest.mark.parametrize("indent", [None, 2])
def test_ordinary_shapes_give_the_same_rows(save, how, indent):
    document, options = VARIANTS[how]
    path = save(json.dumps(document, indent=indent), "facts.json")
    rows = read(path, edits=False, options=options | {"decimal": ","})
    assert [row[:3] for row in rows if isinstance(row, Row)] == [
        (Name("Norland"), Name("capital"), Name("Tide")),
        (Name("Norland"), Name("area"), Literal(Kind.NUMBER, "1.234")),
    ]


def test_each_line_may_be_an_array(facts):
    lines = "\n".join(map(json.dumps, TRIPLES))
    assert facts(lines, "facts.jsonl") == facts(json.dumps(PLAIN), "facts.json")


def test_a_wrapper_of_any_size_is_streamed_and_its_other_keys_named(load):
    records = [{"subject": n, "relation": "b", "object": "x" * 999} for n in range(5_000)]
    *rows, other = load(json.dumps({"facts": records, "by": "me"}, indent=0), "facts.json")
    assert (len(rows), rows[-1].line, other) == (5_000, 3 + 5 * 4_999, IgnoredColumn("by"))


REFUSED = {
    "cut after an object": (f"[\n{ONE}", 2, "ends in the middle"),
    "cut after a comma": (f"[\n{ONE},", 2, "ends in the middle"),
    "cut in a string": (f"{ONE}\n{ONE[:-3]}", 2, "ends in the middle"),
    "cut line": (f"{ONE[:-1]}\n{ONE}", 2, "starts on line 1"),
    "no comma": (f"[{ONE}\n{ONE}]", 2, "expected a comma"),
    "single quotes": (ONE + "\n" + ONE.replace('"', "'"), 2, "double quotes"),
    "repeated key": (with_object('"c", "object": "d"'), 1, "'object' is given twice"),
    "not an object": (f"[{ONE},\n3]", 2, "expected an object"),
    "unknown keys": ('{"facts": [{"who": "a", "what": "b"}]}', 1, "found 'facts'"),
    "two lists": (f'{{"facts": [{ONE}],\n"edits": [{ONE}]}}', 2, "'facts' and 'edits'"),
    "cut wrapper": (f'{{"facts": [{ONE}]', 1, "ends in the middle"),
    "late header": ('{"data": [["c", "b", "a"]], "columns": ["o", "p", "s"]}', 1, "put it first"),
    "short array": ('[["a", "b", "c"],\n["a", "b"]]', 2, "found 2 values"),
    "nested object": (with_object('{"str": "c"}'), 1, "not a dict"),
    "empty list": (with_object("[]"), 1, "no object"),
    "list with one id": (with_object('["c", "d"], "object_id": "Q1"'), 1, "give each a row"),
    "surrogate": (with_object('"\\ud83d"'), 1, "U+D83D"),
    "deep": (with_object("[" * 32 + "]" * 32), 1, "32 levels"),
    "very deep": (with_object("[" * 100_000), 1, "32 levels"),
    "long": (with_object(f'"{"x" * 1_000_000}"'), 1, "1,000,000"),
    "longer than the buffer": (with_object(f'"{"x" * 5_000_000}"'), 1, "1,000,000"),
}


@pytest.mark.parametrize("how", REFUSED)
def test_bad_json_is_refused_with_line_and_cause(refusal, how):
    content, line, cause = REFUSED[how]
    error = refusal(content, "facts.json")
    assert cause in error.cause
    assert error.line == line
