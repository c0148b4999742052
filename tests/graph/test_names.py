"""Names, ids, aliases and namesakes, and values that keep their type."""

import secrets
from datetime import date

import pytest

from factmend import FactmendError
from factmend.graph.values import Kind

IDS = "subject_id,object_id"


@pytest.fixture
def parises(kb, table):
    kb.load(table("p.csv", "Paris,country,France,Q1,", "Paris,country,Texas,Q2,", more=IDS))


def test_case_spacing_and_unicode_form_make_no_new_entity(kb):
    kb.load([("Zoë  Quill", "born in", "Norland"), ("ZOE\u0308_quill", "bornIn", "norland")])
    (fact,) = kb.facts()
    assert (fact.subject.id, fact.subject.label) == ("name:zoë quill", "Zoë  Quill")


def test_a_lookup_forgives_accents_but_a_write_keeps_them_apart(kb, held):
    kb.load([("The Café", "city", "Tide"), ("Peña", "city", "A"), ("Pena", "city", "B")])
    assert held("cafe", "city") == ["Tide"]
    assert (held("Peña", "city"), held("Pena", "city")) == (["A"], ["B"])


def test_a_lookup_does_not_slide_to_another_number(kb, held):
    kb.load([("Mark 15", "maker", "A"), ("Cup 2010–11", "maker", "B"), ("Top 1000", "maker", "C")])
    assert held("Mark 1.5", "maker") == held("Cup 201-011", "maker") == []
    assert held("mark-15", "maker") == ["A"]
    assert held("Cup 2010-11", "maker") == ["B"]
    assert held("Top 1,000", "maker") == ["C"]


def test_an_object_is_the_entity_that_later_becomes_a_subject(kb):
    kb.load([("Tidewater", "author", "Ada")])
    kb.load([("ada", "born in", "Norland")])
    (author,) = kb.get("Tidewater", "author")
    assert [str(fact.object) for fact in kb.get(author.object)] == ["Norland"]


def test_a_derived_id_stays_when_a_real_one_arrives(kb, held, table):
    kb.load([("Norland", "leader", "Ann")])
    kb.load(table("ids.csv", "Norland,capital,Tide,Q7,", more=IDS))
    kb.apply([{"subject_id": "Q7", "relation": "leader", "object": "Bo"}])
    assert [fact.subject.id for fact in kb.get("Q7")] == ["name:norland"] * 2
    assert held("Norland", "leader") == ["Bo"]


def test_a_batch_may_rename_its_entity_and_the_old_label_becomes_an_alias(kb, table):
    before = kb.load(table("w.csv", "Norland,leader,Ann,Q7,", more=IDS))
    kb.load(table("w.csv", "Nordia,leader,Ann,Q7,", more=IDS))
    subject = kb.get("Norland", "leader")[0].subject
    assert (subject.id, subject.label, subject.aliases) == ("Q7", "Nordia", ("Norland",))
    assert kb.at(before).get("Nordia") == []


def test_another_batchs_label_becomes_an_alias_that_edits_can_use(kb, table, triples):
    kb.load(table("a.csv", "Norland,leader,Ann,Q7,", more=IDS))
    commit = kb.load(table("b.csv", "Nordia,leader,Ann,Q7,", more=IDS))
    assert "became an alias" in commit.report.warnings[0]
    kb.edit("Nordia", "leader", "Bo")
    assert triples(kb) == [("Norland", "leader", "Bo")]


def test_namesakes_stay_apart_and_a_lookup_gives_both(parises, held):
    assert held("Paris", "country") == ["France", "Texas"]
    assert held("Q2", "country") == ["Texas"]


def test_an_edit_to_a_shared_name_is_refused_with_the_ids_to_choose_from(parises, kb, held):
    with pytest.raises(FactmendError, match=r"Paris \(Q1\), Paris \(Q2\)"):
        kb.edit("Paris", "country", "Norland")
    kb.edit("Q2", "country", "Norland")
    assert held("Paris", "country") == ["France", "Norland"]


def test_the_slot_tells_which_namesake_is_retracted(parises, kb, held):
    kb.load([("Ann", "home", "Q2")])
    kb.edit("Ann", "home", "Paris", op="retract")
    assert held("Ann", "home") == []


def test_an_id_with_the_separator_of_keys_is_refused(kb):
    with pytest.raises(FactmendError, match="control character"):
        kb.load([{"subject_id": "a\x1fb", "relation": "r", "object": "o"}])


def test_values_keep_their_type_and_precision(kb):
    cases = [
        ({"object": "1.50"}, Kind.NUMBER, "1.50"),
        ({"object": 10**30}, Kind.NUMBER, "1" + "0" * 30),
        ({"object": "1952-03"}, Kind.DATE, "1952-03"),
        ({"object": date(1952, 3, 11)}, Kind.DATE, "1952-03-11"),
        ({"object": "1952", "object_type": "date"}, Kind.DATE, "1952"),
        ({"object": "1952", "object_type": "entity"}, Kind.ENTITY, "1952"),
        ({"object": "1952", "object_type": "text"}, Kind.TEXT, "1952"),
        ({"object": "1952"}, Kind.NUMBER, "1952"),
        ({"object": "007"}, Kind.ENTITY, "007"),
    ]
    kb.load([{"subject": "A", "relation": "has", **cells} for cells, _, _ in cases])
    found = sorted((fact.object.kind, str(fact.object)) for fact in kb.facts())
    assert found == sorted((kind, label) for _, kind, label in cases)


@pytest.mark.parametrize(
    ("value", "kind"), [("1984", "entity"), ("1984", "date"), ("red", "text"), ("2E5", "number")]
)
def test_an_untyped_retraction_finds_the_value_whatever_its_type(kb, held, value, kind):
    kb.load([{"subject": "A", "relation": "has", "object": value, "object_type": kind}])
    assert kb.edit("A", "has", value, op="retract").report.removed == 1
    assert held("A", "has") == []


def test_any_text_is_only_a_label(kb, held, triples):
    labels = [
        "O'Brien'); SELECT 1; --",
        'x"}) MATCH (n) RETURN n //',
        "`$rows` {0} %s :graph \\u0041 \\",
        "two\nlines\tand a tab",
        "東京 🌊 القاهرة",
        "null",
        "...",
        "_\x1f_",
        # Random, so that no index can compress it to fit.
        secrets.token_hex(20_000) + "x",
    ]
    kb.load([(label, label, label) for label in labels], name=labels[-1], message=labels[0])
    assert triples(kb) == sorted((label, label, label) for label in labels)
    assert [held(label, label) for label in labels] == [[label] for label in labels]
    assert (kb.log()[0].name, kb.log()[0].message) == (labels[-1], labels[0])
