"""An edit lands on the slot that was meant, however its names are written."""

import pytest

from factmend import FactmendError
from factmend.graph.values import Kind
from tests.graph.marks import sqlite_only

IDS = "subject_id,object_id"


def entity(subject, relation, label):
    return {"subject": subject, "relation": relation, "object": label, "object_type": "entity"}


@pytest.mark.parametrize(
    "relation",
    ["head-of-state", "HEAD_OF_STATE", "HeadOfState", "headofstate", "P35", "p35", "Top-Dog"],
)
@sqlite_only
def test_a_relation_is_found_however_its_words_are_parted(kb, held, relation):
    known = {"relation": "head of state", "relation_id": "http://example.org/prop/P35"}
    kb.load([{"subject": "Norland", "object": "Ann", **known}])
    kb.relation("head of state", aliases=["top dog"])
    report = kb.edit("Norland", relation, "Bo").report
    assert (report.new_relations, held("Norland", "head of state")) == ([], ["Bo"])
    assert held("Norland", relation) == ["Bo"]


@sqlite_only
def test_one_file_may_part_a_relation_in_two_ways_but_numbers_stay_apart(kb):
    relations = ["co-founder", "Cofounder", "line 1-2", "line 12"]
    report = kb.load([(f"Firm {n}", name, "Ann") for n, name in enumerate(relations)]).report
    assert report.new_relations == ["co-founder", "line 1-2", "line 12"]


@pytest.mark.parametrize("name", ["Q2", "q2", "Paris (Q2)", "paris  (q2)"])
def test_an_id_serves_as_a_name_in_any_case_and_as_a_refusal_lists_it(kb, held, table, name):
    kb.load(table("p.csv", "Paris,country,France,Q1,", "Paris,country,Texas,Q2,", more=IDS))
    assert kb.edit(name, "country", "France").report.new_entities == 0
    assert held("Q2", "country") == held(name, "country") == ["France"]


def test_a_name_without_its_qualifier_lands_where_only_one_fits(kb, held):
    kb.load([("Mercury (planet)", "moons", 0)])
    report = kb.edit("mercury", "moons", 1).report
    assert "taken to mean 'Mercury (planet)'" in report.warnings[0]
    assert held("Mercury (planet)", "moons") == held("Mercury", "moons") == ["1"]
    kb.load([("Mercury (god)", "moons", 0)])
    with pytest.raises(FactmendError, match=r"could be Mercury \(god\).*Mercury \(planet\)"):
        kb.edit("Mercury", "moons", 2)


@sqlite_only
def test_a_load_may_bring_the_bare_name_of_a_qualified_one(kb):
    kb.load([("Georgia (state)", "capital", "Atlanta")])
    assert kb.load([("Georgia", "capital", "Tbilisi")]).report.new_entities == 2


def test_a_number_is_the_entity_of_that_name_where_the_relation_holds_entities(kb):
    kb.load([("1984", "genre", "Dystopia"), ("Ann", "likes", "Emma"), ("Ann", "born", 1970)])
    kb.load([{"subject": "Cy", "subject_id": "1042", "relation": "boss", "object": "Ann"}])
    rows = [("Bo", "likes", "1984"), ("Bo", "born", "1984"), ("Bo", "boss", "1042")]
    assert "(Bo, boss) takes 1042 as the entity 1042" in kb.apply(rows).report.warnings[0]
    kb.apply([("Bo", "code", "1984"), ("Ann", "likes", "1985")])
    found = {(str(f.subject), str(f.relation)): f.object for f in kb.facts()}
    assert (found["Bo", "likes"].kind, str(found["Bo", "boss"])) == (Kind.ENTITY, "Cy")
    numbers = [("Bo", "born"), ("Bo", "code"), ("Ann", "likes")]
    assert {found[slot].kind for slot in numbers} == {Kind.NUMBER}


@sqlite_only
def test_where_a_relation_holds_both_kinds_the_slot_decides_or_the_report_asks(kb):
    kb.load([entity("Ann", "likes", "1984"), ("Bo", "likes", "Emma"), ("Cy", "likes", 7)])
    report = kb.apply([("Ann", "likes", "1984"), ("Bo", "likes", "1984")]).report
    kinds = [kb.get(name, "likes")[0].object.kind for name in ("Ann", "Bo")]
    assert kinds == [Kind.ENTITY, Kind.NUMBER]
    assert ["line 2: (Bo, likes) takes 1984 as a value" in w for w in report.warnings] == [True]


@sqlite_only
def test_a_number_that_names_several_entities_is_refused_with_them(kb, table):
    kb.load(table("b.csv", "Ann,likes,1984,,Q1", "Bo,likes,1984,,Q2", more=IDS))
    with pytest.raises(FactmendError, match=r"1984 \(Q1\), 1984 \(Q2\)"):
        kb.edit("Cy", "likes", "1984")


@sqlite_only
def test_a_text_is_retracted_or_replaced_whatever_its_case(kb, held):
    tags = ["Dark Red", "Blue"]
    kb.load([{"subject": "A", "relation": "tag", "object": tags, "object_type": "text"}])
    kb.edit("A", "tag", "dark_red", op="retract")
    kb.edit("A", "tag", "Green", old_object="BLUE")
    assert held("A", "tag") == ["Green"]


def test_a_name_lands_however_it_is_typeset_and_with_a_warning_however_it_is_spaced(kb):
    typeset = {
        "\u202aFrance\u202c": "France",
        "Jean‑Luc O´Neil": "Jean-Luc O'Neil",
        "Baden-Baden": "Baden–Baden",
        "ISTANBUL": "İstanbul",
    }
    spaced = {"J.K. Rowling": "J. K. Rowling", "Apollo11": "Apollo 11", "Wal Mart": "Walmart"}
    kb.load([(known, "rank", 1) for known in (*typeset.values(), *spaced.values(), "Route 12")])
    report = kb.apply([(name, "rank", 2) for name in (*typeset, *spaced, "Route 1 2")]).report
    assert (report.replaced, report.new_entities) == (len(typeset | spaced), 1)
    assert [warning.split("'")[1] for warning in report.warnings] == list(spaced)
    assert all(kb.get(name, "rank") for name in (*typeset, *spaced))


@sqlite_only
def test_a_name_spaced_otherwise_fits_a_label_before_an_alias_and_never_one_of_two(kb, held):
    kb.load([("Red Wood", "rank", 1), ("Elm", "rank", 1)])
    kb.alias("Elm", "Re Dwood", "Old Tree")
    kb.apply([("Redwood", "rank", 2), ("OldTree", "rank", 3)])
    assert (held("Red Wood", "rank"), held("Elm", "rank")) == (["2"], ["3"])
    assert kb.load([("Redw Ood", "rank", 1)]).report.new_entities == 1
    with pytest.raises(FactmendError, match=r"could be Red Wood .*Redw Ood"):
        kb.edit("Redwood", "rank", 4)


@sqlite_only
@pytest.mark.parametrize(
    ("cell", "kind"), [("1984", "number"), ("1984", "date"), ("2.5", "number")]
)
def test_a_declared_number_or_date_is_never_the_entity_of_that_name(kb, cell, kind):
    kb.load([entity("Ann", "likes", cell)])
    rows = [{**entity(name, "likes", cell), "object_type": kind} for name in ("Ann", "Bo")]
    assert kb.apply(rows).report.warnings == []
    assert [fact.object.kind for fact in kb.facts()] == [kind, kind]


@sqlite_only
def test_a_number_is_retracted_or_replaced_whatever_zeros_end_it(kb, held):
    kb.load([("A", "fare", fare) for fare in ("1.50", "2", "20")])
    kb.edit("A", "fare", 1.5, op="retract")
    kb.edit("A", "fare", 3, old_object=2.0)
    assert held("A", "fare") == ["20", "3"]
