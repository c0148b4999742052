from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from factmend.errors import InputError
from factmend.graph.rows import EntityRow, IgnoredColumn, Name, Op, RelationRow, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders import make_row, read_records

SLOT = {"subject": "Norland", "relation": "motto"}


def edit(**columns):
    return make_row(SLOT | columns, edits=True)


def test_every_column_reaches_the_row():
    record = {
        "Subject": " Norland ",
        "subjectId": "Q1",
        "relation": "capital",
        "relation_id": "P36",
        "object": "Tide",
        "Object ID": 7,
        "source": "atlas",
        "note": "moved",
        "op": "Set",
        "old_object": "Ebb",
    }
    assert make_row(record, edits=True, file="f", line=4) == Row(
        *(Name("Norland", "Q1"), Name("capital", "P36"), Name("Tide", "7")),
        *(Op.SET, Name("Ebb"), "atlas", "moved", "f", 4),
    )


def test_ids_need_no_labels():
    row = make_row({"subject_id": "Q1", "relation_id": "P1", "object_id": "Q2"}, edits=False)
    assert row == Row(Name(id="Q1"), Name(id="P1"), Name(id="Q2"))


@pytest.mark.parametrize("text", ["007", "NA", "None", "null", "2E5", "+4420794", "2021-02-30"])
def test_a_name_stays_as_typed(text):
    assert edit(object=text).object == Name(text)


@pytest.mark.parametrize(
    ("value", "kind", "label"),
    [
        ("1.50", Kind.NUMBER, "1.50"),
        ("1952-03", Kind.DATE, "1952-03"),
        (0, Kind.NUMBER, "0"),
        (0.1, Kind.NUMBER, "0.1"),
        (1e-7, Kind.NUMBER, "0.0000001"),
        (Decimal("1.50"), Kind.NUMBER, "1.50"),
        (date(1952, 3, 11), Kind.DATE, "1952-03-11"),
        (datetime(1952, 3, 11, 8, 5, tzinfo=UTC), Kind.DATE, "1952-03-11T08:05:00+00:00"),
        (Literal(Kind.TEXT, "12"), Kind.TEXT, "12"),
    ],
)
def test_numbers_and_dates_keep_their_type_and_precision(value, kind, label):
    assert edit(object=value).object == Literal(kind, label)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"object_type": "entity"}, Name("1984")),
        ({"object_type": "Text"}, Literal(Kind.TEXT, "1984")),
        ({"object_type": "date"}, Literal(Kind.DATE, "1984")),
        ({"object_type": "number"}, Literal(Kind.NUMBER, "1984")),
        ({"object_id": "Q9"}, Name("1984", "Q9")),
    ],
)
def test_a_type_or_an_id_overrides_the_guess(columns, expected):
    assert edit(object=1984, **columns).object == expected


def test_an_old_object_takes_the_declared_type_where_it_can():
    dated = {"object": "1985", "object_type": "date"}
    assert edit(**dated, old_object="1984").old_object == Literal(Kind.DATE, "1984")
    assert edit(**dated, old_object="unknown").old_object == Name("unknown")


@pytest.mark.parametrize(("op", "expected"), [("", None), (" ADD ", Op.ADD), (Op.SET, Op.SET)])
def test_an_op_may_be_in_any_case_or_absent(op, expected):
    assert edit(object="x", op=op).op is expected


def test_lift_has_no_object():
    assert edit(op="lift") == edit(op="lift", object="x")
    assert edit(op="lift").object is None


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"subject": " ", "object": "x"}, "no subject"),
        ({"relation": None, "object": "x"}, "no relation"),
        ({"op": "retract"}, "no object"),
        ({"object": float("nan")}, "no object"),
        ({"object": float("inf")}, "out of range"),
        ({"object": Decimal("1e999999999")}, "out of range"),
        ({"object": ["a", "b"]}, "not a list"),
        ({"object": "x", "Object": "y"}, "two keys stand for object"),
        ({"object": "x", "op": "delete"}, "'delete' is not an op"),
        ({"object": "x", "op": "add", "old_object": "y"}, "which add does not do"),
        ({"object": "x", "object_type": "colour"}, "'colour' is not an object_type"),
        ({"object": "1,2,3", "object_type": "number"}, "'1,2,3' is not a number"),
        ({"object": "31/02/2020", "object_type": "date"}, "is not a date"),
        ({"object": "5", "object_type": "number", "object_id": "Q5"}, "only an entity"),
        ({"object": "x", "relation_holds": "few"}, "write one or many"),
        ({"object": "x", "relation_question": "Who?"}, "where the subject goes"),
        ({"object": "x", "subject_aliases": '["a", 1]'}, "no list of aliases"),
        ({"object": 5, "object_aliases": "five"}, "no entity as its object"),
        ({"subject_aliases": "N"}, "no object"),
        ({"object": "x", "note": "\0"}, "the note holds a NUL"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(columns, cause):
    with pytest.raises(InputError, match=cause):
        edit(**columns)


@pytest.mark.parametrize("column", ["op", "old_object"])
def test_an_edit_among_base_facts_points_to_apply(column):
    with pytest.raises(InputError, match=f"has an {column}.*`apply`"):
        make_row(SLOT | {"object": "x", column: "set"}, edits=False)


def test_records_are_dicts_or_triples_numbered_from_one():
    extra = SLOT | {"object": "x", "checked by": "me"}
    rows = list(read_records([("a", "b", 3), extra, extra], edits=False))
    assert rows[0] == Row(Name("a"), Name("b"), Literal(Kind.NUMBER, "3"), file="records", line=1)
    assert rows[1] == IgnoredColumn("checked by")
    assert [row.line for row in rows[2:]] == [2, 3]


@pytest.mark.parametrize(("record", "found"), [(("a", "b"), "2 values"), ("abc", "a str")])
def test_a_record_of_another_shape_is_refused_by_position(record, found):
    with pytest.raises(InputError, match=f"line 2: .*found {found}"):
        list(read_records([("a", "b", "c"), record], edits=False))


def test_one_record_is_not_taken_for_a_list_of_its_keys():
    with pytest.raises(InputError, match="not one dict"):
        read_records(SLOT, edits=False)


def test_a_row_may_describe_its_names_or_do_only_that():
    records = [
        SLOT | {"object": "x", "subject_aliases": "North | NL", "relation_holds": "Many"},
        {"subject": "x", "subject_aliases": ["a|b"]},
    ]
    entity, relation, fact, alone = read_records(records, edits=False)
    assert entity == EntityRow(Name("Norland"), ("North", "NL"), "records", 1)
    assert relation == RelationRow(Name("motto"), many=True, file="records", line=1)
    assert (type(fact), fact.object) == (Row, Name("x"))
    assert alone == EntityRow(Name("x"), ("a|b",), "records", 2)


def test_a_key_that_was_ignored_does_not_stand_in_for_a_missing_one():
    records = [SLOT | {"object": "x", "value": 0.9}, SLOT | {"value": 0.8}]
    with pytest.raises(InputError, match="line 2: the row has no object"):
        list(read_records(records, edits=False))
