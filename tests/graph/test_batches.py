"""Batches: their names, their reports, conflicts, and what they show of a relation."""

import pytest

from factmend import FactmendError
from factmend.graph.batch import Batch, Options
from factmend.graph.rows import Sentence


def counts(commit):
    report = commit.report
    return report.added, report.replaced, report.unchanged, report.removed


@pytest.mark.parametrize("take", ["load", "apply"])
def test_taking_a_file_twice_makes_one_commit(kb, table, take):
    path = table("world.csv", "Norland,leader,Ann", "Norland,area,1.50")
    first, second = getattr(kb, take)(path), getattr(kb, take)(path)
    assert (first.name, counts(first)) == ("world.csv", (2, 0, 0, 0))
    assert (second.id, counts(second)) == (None, (0, 0, 2, 0))
    assert kb.log() == [first]


@pytest.mark.parametrize("take", ["load", "apply"])
def test_a_name_used_again_replaces_only_the_slots_that_it_mentions(kb, triples, take):
    take = getattr(kb, take)
    first = take([("A", "leader", "Ann"), ("B", "leader", "Bo"), ("C", "leader", "Cy")], name="x")
    commit = take([("A", "leader", "Di"), ("B", "leader", "Bo")], name="x")
    assert counts(commit) == (0, 1, 1, 0)
    assert triples(kb) == [("A", "leader", "Di"), ("B", "leader", "Bo"), ("C", "leader", "Cy")]
    assert kb.get("B", "leader")[0].commit == first.id


@pytest.mark.parametrize("take", ["load", "apply"])
def test_replace_drops_the_rest_of_that_name_and_nothing_of_others(kb, triples, take):
    take = getattr(kb, take)
    take([("A", "leader", "Ann"), ("B", "leader", "Bo")], name="x")
    take([("C", "leader", "Cy")], name="x")
    take([("D", "leader", "Di")], name="y")
    assert counts(take([("A", "leader", "Ann")], name="x", replace=True)) == (0, 0, 1, 2)
    assert triples(kb) == [("A", "leader", "Ann"), ("D", "leader", "Di")]


def test_replace_needs_a_name(kb):
    with pytest.raises(FactmendError, match="give a name"):
        kb.load([("A", "leader", "Ann")], replace=True)


def test_a_bad_row_leaves_the_graph_as_it_was(kb, table, triples):
    head = kb.load([("A", "leader", "Ann")]).id
    with pytest.raises(FactmendError, match=r"bad\.csv, line 3"):
        kb.load(table("bad.csv", "B,leader,Bo", "C,,Cy"))
    assert (kb.head, triples(kb)) == (head, [("A", "leader", "Ann")])


def test_the_report_names_ignored_columns_and_new_relations(kb, table):
    report = kb.load(table("w.csv", "A,leader,Ann,red", more="colour")).report
    assert (report.ignored_columns, report.new_relations) == (["colour"], ["leader"])
    assert report.new_entities == 2


def test_batches_that_disagree_are_a_conflict_until_an_edit_settles_it(kb, held):
    kb.load([("Norland", "leader", "Ann")], name="atlas")
    report = kb.load([("Norland", "leader", "Bo")], name="almanac").report
    assert report.conflicts == 1
    assert "(Norland, leader)" in report.warnings[0]
    said = {str(fact.object): fact.source for fact in kb.get("Norland", "leader")}
    assert said == {"Ann": "atlas", "Bo": "almanac"}
    kb.edit("Norland", "leader", "Bo")
    assert held("Norland", "leader") == ["Bo"]


def test_a_value_that_two_batches_give_is_one_fact_and_outlives_either(kb, held):
    kb.load([("Norland", "leader", "Ann")], name="atlas")
    assert kb.load([("Norland", "leader", "Ann")], name="almanac").report.conflicts == 0
    assert held("Norland", "leader") == ["Ann"]
    kb.load([], name="atlas", replace=True)
    assert [fact.source for fact in kb.get("Norland", "leader")] == ["almanac"]


def test_sources_that_disagree_within_a_file_conflict_and_do_not_make_many(kb, table):
    path = table("w.csv", "Norland,leader,Ann,atlas", "Norland,leader,Bo,almanac", more="source")
    report = kb.load(path).report
    assert (report.inferred, report.conflicts) == ({"leader": "one"}, 1)


def test_the_first_load_infers_one_or_many_and_later_ones_do_not_change_it(kb):
    first = kb.load([("Ship", "crew", "Ann"), ("Ship", "crew", "Bo"), ("Ship", "flag", "Norland")])
    assert first.report.inferred == {"crew": "many", "flag": "one"}
    later = kb.load([("Raft", "crew", "Cy"), ("Raft", "flag", "A"), ("Raft", "flag", "B")])
    assert (later.report.inferred, later.report.conflicts) == ({}, 1)
    assert {f.relation.label: f.relation.many for f in kb.facts()} == {"crew": True, "flag": False}


def test_a_declaration_overrules_inference(kb, held):
    kb.relation("crew", many=True)
    assert kb.load([("Ship", "crew", "Ann")]).report.inferred == {}
    kb.edit("Ship", "crew", "Bo", op="add")
    assert held("Ship", "crew") == ["Ann", "Bo"]


def test_only_an_add_lets_edits_show_that_a_relation_holds_many(kb):
    assert kb.edit("Ship", "crew", "Ann").report.inferred == {}
    assert kb.edit("Ship", "crew", "Bo", op="add").report.inferred == {"crew": "many"}


def test_a_declaration_adds_to_what_is_known_of_a_relation(kb):
    kb.load([("Club", "member", "Ann")])
    kb.relation("member", many=True, aliases=["staff"], question="Who is in {}?")
    kb.relation("staff", statement="{} has the member")
    assert not kb.relation("member", aliases=["Staff"])
    relation = kb.get("Club", "staff")[0].relation
    assert (relation.label, relation.aliases, relation.many) == ("member", ("staff",), True)
    assert (relation.question, relation.statement) == ("Who is in {}?", "{} has the member")


def test_a_sentence_that_nothing_has_read_is_refused_with_its_line():
    with pytest.raises(FactmendError, match=r"notes\.txt, line 3: .*sentences"):
        Batch([Sentence("Ada sails Petrel", "notes.txt", 3)], Options(edits=True))
