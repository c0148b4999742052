import json
import tracemalloc
from datetime import datetime
from decimal import Decimal

import pytest

import factmend
from factmend.errors import InputError
from factmend.graph import spool
from factmend.graph.rows import Name, Notice, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders import make_row, read, read_records


def date(label):
    return Literal(Kind.DATE, label)


def number(label):
    return Literal(Kind.NUMBER, label)


def alone(cell, **columns):
    return make_row({"subject": "a", "relation": "r", "object": cell, **columns}, edits=True)


def rows_of(*cells, **options):
    """A cell is of the relation r, unless it comes with another."""
    records = [("a", *cell) if isinstance(cell, tuple) else ("a", "r", cell) for cell in cells]
    return list(read_records(records, edits=False, options=options))


def objects(*cells, **options):
    return [row.object for row in rows_of(*cells, **options) if isinstance(row, Row)]


def notices(*cells, **options):
    return [row.text for row in rows_of(*cells, **options) if isinstance(row, Notice)]


def refusal(*cells, **options):
    with pytest.raises(InputError) as caught:
        rows_of(*cells, **options)
    return caught.value


DATES = {
    "1952-03-11": (
        *("11 March 1952", "11th of March, 1952", "Mar 11, 1952", "MARCH 11TH 1952", "11MAR1952"),
        *("11-Mar-1952", "11 Mar. 1952", "Tuesday, March 11, 1952", "11\xa0March\xa01952"),
        *("1952/03/11", "1952-3-11", "1952.03.11", "1952-Mar-11", "11.03.1952", "11. 3. 1952"),
        *("1952-03-11 00:00:00", "1952-03-11T00:00:00.000", "Mar 11, 1952 12:00 AM"),
    ),
    "1952-03-25": ("25/03/1952", "3/25/1952 0:00", "25-3-1952", "03.25.1952"),
    "1952-03-03": ("3/3/1952",),
    "1952-09": ("September 1952", "Sept. 1952", "sep-1952"),
    "1952-03-25T14:05": ("3/25/1952 2:05 PM", "25 March 1952 at 14:05", "1952-03-25 14:05"),
    "1952-03-25T00:00:00Z": ("1952-03-25T00:00:00Z", "1952-03-25 00:00:00 UTC"),
    "1952-03-25T08:05:00+01:00": ("1952/03/25 08:05:00 +0100",),
}
NUMBERS = {
    "1234.50": ("1,234.50", "1.234,50", "1 234,50", "1\u202f234,50", "1'234.50", "1234,50"),
    "1234": ("1'234", "1’234", "1 234", "１２３４", "1.234E+03"),
    "1234567": ("1,234,567", "1.234.567", "1 234 567", "12,34,567"),
    "-1.5": ("-1,5", "−1.5", "–1,5"),
    "0.125": ("0,125",),
    "1.234": ("1.234",),
    "1500000": ("1.5E+06", "1,5E+06", "1.5e6"),
    "0.0000001": ("1e-07",),
    "1200000000": ("1.200.000.000",),
}
NAMES = (
    *("007", "NA", "None", "2E5", "1.2.3", "1.2.10", "2020.1.2", "10.0.19041", "192.168.100.200"),
    *("+44 20 7946 0958", "020 794 600", "555-123-4567", "555.123.4567", "612 345 678"),
    *("4 July", "May 4", "Marathon 2020", "2019/20", "24/7", "1,2,3", "01,5", "5'11", "10-11-12"),
    *("31/02/2020", "30 February 2020", "12%", "$1,234", "-", "(", "11 ſep 1952"),
)


@pytest.mark.parametrize(("spellings", "kind"), [(DATES, date), (NUMBERS, number)])
def test_the_usual_spellings_give_what_a_clean_file_gives(spellings, kind):
    expected = {cell: kind(plain) for plain, cells in spellings.items() for cell in cells}
    assert {cell: alone(cell).object for cell in expected} == expected
    declared = {cell: alone(cell, object_type=kind("").kind).object for cell in expected}
    # A declared value keeps any spelling that XSD allows.
    kept = {"1952-03-11T00:00:00.000", "1.234E+03", "1.5E+06", "1.5e6", "1e-07"}
    assert declared == {c: kind(c) if c in kept else value for c, value in expected.items()}


def test_what_only_resembles_a_value_stays_as_typed():
    assert objects(*NAMES) == list(map(Name, NAMES))


@pytest.mark.parametrize("cell", ["May 2020", "03/04/2020", "1,234", "3/11/52"])
def test_a_type_or_an_id_keeps_a_name(cell):
    row = alone(cell, object_type="entity", old_object=cell)
    assert row.object == row.old_object == Name(cell)
    assert alone(cell, object_id="Q1").object == Name(cell, "Q1")
    assert alone(cell, object_type="text").object == Literal(Kind.TEXT, cell)


@pytest.mark.parametrize(
    ("cell", "evidence", "meaning"),
    [
        ("03/04/2020", "25/12/2020", date("2020-04-03")),
        ("03/04/2020", "12/25/2020", date("2020-03-04")),
        ("03.04.2020", "12.25.2020", date("2020-03-04")),
        ("1,234", "2.5", number("1234")),
        ("1,234", "7,654,321", number("1234")),
        ("1,234", "2,5", number("1.234")),
        ("1.234", "2,5", number("1234")),
        ("1.234", "0.125", number("1.234")),
    ],
)
@pytest.mark.parametrize("relation", ["r", "another"])
def test_an_earlier_or_a_later_row_settles_a_cell(cell, evidence, meaning, relation):
    assert objects(cell, "x", (relation, evidence))[:2] == [meaning, Name("x")]
    assert objects((relation, evidence), cell)[1] == meaning


def test_the_cells_own_relation_outranks_the_rest_of_the_file():
    cells = (("version", "2.5"), ("Net_Weight", "1,234"), ("net weight", "2,5"))
    assert objects(*cells) == [number("2.5"), number("1.234"), number("2.5")]
    assert notices(*cells) == []


def test_a_reading_that_its_relation_does_not_show_is_pointed_out_once():
    (told,) = notices("1.234", "5.678", ("other", "2,5"))
    assert "line 1: '1.234' (and 1 more like it) was read as 1234, going by '2,5' on line 3" in told
    assert "as is usual" in notices("1.234")[0]
    assert "was read as a name" in notices("31/02/2020")[0]
    assert notices("1.234", ("other", "2.5"), "11 March 1952") == []


def test_only_its_own_relation_makes_a_telephone_number_an_amount():
    assert objects("612 345 678", "12 345")[0] == number("612345678")
    assert objects("612 345 678", ("other", "12 345"))[0] == Name("612 345 678")


def test_options_settle_what_the_file_does_not():
    cells = ("03/04/2020", ("n", "1,234"), ("n", "1.234"))
    assert list(map(str, objects(*cells, dates="mdy", decimal=","))) == [
        *("2020-03-04", "1.234", "1234")
    ]
    assert "against the option" in notices("12/25/2020", dates="dmy")[0]


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("03/04/2020", ["2020-04-03 or 2020-03-04", "dates='dmy' or 'mdy'"]),
        ("1,234", ["1234 or 1.234", "decimal='.' or ','"]),
        ("3/25/52", ["century", "object_type"]),
        ("11-Mar-52", ["century"]),
    ],
)
def test_what_nothing_settles_is_refused_with_both_readings_and_the_option(cell, words):
    error = refusal("x", cell, "2020-12-25", 5)
    assert error.line == 2
    assert all(word in error.cause for word in (repr(cell), *words))
    with pytest.raises(InputError, match=words[0]):
        alone("x", old_object=cell)


@pytest.mark.parametrize(
    ("cells", "options", "line", "witness"),
    [
        (("25/12/2020", "03/04/2020", "12/25/2020"), {}, 2, "'12/25/2020' on line 3"),
        ((("p", "2.5"), ("q", "2,5"), "1,234"), {}, 3, "'2,5' on line 2"),
        (("03/04/2020", "12/25/2020"), {"dates": "dmy"}, 1, "the option dates='dmy'"),
    ],
)
def test_evidence_that_disagrees_is_refused(cells, options, line, witness):
    error = refusal(*cells, **options)
    assert error.line == line
    assert f"{witness} disagree" in error.cause


def test_a_value_that_came_typed_neither_needs_nor_gives_evidence(facts):
    assert objects(1.234, Decimal("5.678"), "2,5", decimal=",")[:2] == [
        *(number("1.234"), number("5.678"))
    ]
    assert refusal(2.5, "1,234").line == 2
    assert objects(datetime(1952, 3, 11)) == [date("1952-03-11")]
    rows = facts('[["a", "r", 1.234], ["a", "r", "2,5"]]', "facts.json")
    assert rows[0][2] == number("1.234")


def test_tables_and_json_are_settled_alike(save):
    rows = [("a", "born", "03/04/1952"), ("b", "born", "25/12/1960"), ("a", "area", "1.234")]
    table = save("subject;relation;object\n" + "".join(f"{';'.join(row)}\n" for row in rows))
    for path in (table, save(json.dumps(rows), "facts.json")):
        found = [str(row.object) for row in read(path, edits=False, options={"decimal": ","})]
        assert found == ["1952-04-03", "1960-12-25", "1234"]


def test_rows_that_wait_keep_their_order_and_leave_memory(monkeypatch):
    monkeypatch.setattr(spool, "RUN", 1_000)
    monkeypatch.setattr(spool, "BLOCK", 100)
    cells = ("03/04/2020", *["x" * 1_000] * 6_000, "25/12/2020")
    records = (("a", "r", f"{cell} ") for cell in cells)
    tracemalloc.start()
    try:
        lines = [row.line for row in read_records(records, edits=False)]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert lines == list(range(1, len(cells) + 1))
    assert peak < 4_000_000


def test_an_edit_finds_a_value_however_each_was_spelled(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load([("Ada", "born", "Mar 11, 1952")])
        kb.edit("Ada", "born", "12 March 1952", old_object="11-Mar-1952")
        with pytest.raises(factmend.FactmendError, match="2020-04-03 or 2020-03-04; write it"):
            kb.edit("Ada", "born", "03/04/2020")
        assert [fact.object for fact in kb.get("Ada", "born")] == [date("1952-03-12")]


@pytest.mark.parametrize("cell", ["#N/A", "#DIV/0!", "########"])
def test_what_a_spreadsheet_saves_for_an_error_is_pointed_out(cell):
    assert objects(cell) == [Name(cell)]
    assert repr(cell) in notices(cell)[0]


def test_a_fraction_needs_no_zero_and_keeps_its_spelling_if_declared():
    assert objects(".125", "-.5", ".NET") == [number("0.125"), number("-0.5"), Name(".NET")]
    assert alone(".5", object_type="number").object == number(".5")
