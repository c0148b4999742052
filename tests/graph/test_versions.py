"""Commits, snapshots, reverts and named graphs."""

import pytest

import factmend
from factmend import FactmendError
from tests.graph.marks import sqlite_only

LEADER = [("Norland", "leader", "Ann")]


def test_a_new_graph_is_empty(kb):
    assert (kb.head, kb.log(), list(kb.facts()), kb.get("A", "b")) == ("empty", [], [], [])


def test_the_log_is_newest_first_and_outlives_the_connection(kb, target):
    first = kb.load(LEADER, message="start")
    second = kb.edit("Norland", "leader", "Bo")
    assert (first.parent, second.parent) == ("empty", first.id)
    with factmend.connect(**target) as again:
        assert again.log() == again.log(10**30) == [second, first]
        assert (again.log(1), again.log(0)) == ([second], [])
        assert again.at(first).log() == [first]


def test_a_snapshot_never_changes_and_cannot_be_written(kb, triples):
    commit = kb.load(LEADER)
    view, unread = kb.at("main"), kb.facts()
    kb.apply([("Norland", "leader", "Bo"), ("Sudland", "leader", "Cy")])
    assert triples(view) == triples(kb.at(commit)) == triples(kb.at(commit.id)) == LEADER
    assert [str(fact.object) for fact in unread] == ["Ann"]
    assert view.get("Sudland") == triples(kb.at("empty")) == []
    with pytest.raises(FactmendError, match="read-only"):
        view.edit("Norland", "leader", "Di")


def test_a_diff_lists_the_slots_that_differ_either_way(kb):
    first = kb.load([*LEADER, ("Norland", "capital", "Tide")])
    last = kb.apply([("Norland", "leader", "Bo"), ("Sudland", "leader", "Cy")])
    assert list(map(str, kb.diff(first))) == [
        "Norland — leader: Ann → Bo",
        "Sudland — leader: (nothing) → Cy",
    ]
    assert str(kb.diff(last, first)[0]) == "Norland — leader: Bo → Ann"


def test_a_revert_is_a_new_commit_that_can_itself_be_reverted(kb, held):
    load = kb.load(LEADER)
    edit = kb.edit("Norland", "leader", "Bo")
    revert = kb.revert(edit)
    assert (held("Norland", "leader"), kb.log()) == (["Ann"], [revert, edit, load])
    assert not kb.revert(edit.id)
    kb.revert(revert)
    assert held("Norland", "leader") == ["Bo"]


def test_a_revert_is_refused_whole_if_a_slot_has_changed_again(kb, held):
    first = kb.apply([*LEADER, ("Sudland", "leader", "Cy")])
    second = kb.edit("Norland", "leader", "Bo")
    with pytest.raises(FactmendError, match=r"changed \(Norland, leader\) again"):
        kb.revert(first)
    assert (kb.head, held("Sudland", "leader")) == (second.id, ["Cy"])
    kb.revert(second)
    kb.revert(first)
    assert list(kb.facts()) == []


def test_a_later_load_does_not_stand_in_the_way_of_reverting_an_edit(kb, held):
    edit = kb.edit("Norland", "leader", "Bo")
    kb.load(LEADER)
    kb.revert(edit)
    assert held("Norland", "leader") == ["Ann"]


def test_a_revert_removes_its_names_except_those_that_facts_still_use(kb, triples):
    load = kb.load(LEADER)
    kb.edit("Sudland", "leader", "ANN")
    kb.revert(load)
    assert triples(kb) == [("Sudland", "leader", "Ann")]
    assert kb.load([("NORLAND", "leader", "Ann")]).report.new_entities == 1


def test_a_revert_brings_back_the_names_that_its_facts_need(kb, triples):
    load = kb.load(LEADER, name="a")
    kb.load([("Sudland", "leader", "Ann")], name="b")
    drop = kb.load([], name="b", replace=True)
    kb.revert(load)
    kb.revert(drop)
    assert triples(kb) == [("Sudland", "leader", "Ann")]


def test_reverting_a_declaration_says_that_the_relation_changed_kind(kb):
    kb.load(LEADER)
    revert = kb.revert(kb.relation("leader", many=True, aliases=["head"]))
    assert revert.report.warnings == ["the relation 'leader' now holds one value"]
    relation = next(kb.facts()).relation
    assert (relation.many, relation.aliases) == (False, ())


def test_named_graphs_share_nothing(kb, target, triples):
    mine = kb.load(LEADER, name="x")
    with factmend.connect(**target | {"graph": target["graph"] + "'2"}) as other:
        assert (other.head, other.get("Norland")) == ("empty", [])
        other.load([("NORLAND", "leader", "Bo")], name="x", replace=True)
        assert triples(other) == [("NORLAND", "leader", "Bo")]
        for use in (other.at, other.revert, other.diff):
            with pytest.raises(FactmendError, match="has no commit"):
                use(mine)
    assert (triples(kb), kb.log()) == (LEADER, [mine])


def test_a_closed_connection_says_so(kb):
    kb.close()
    with pytest.raises(FactmendError, match="closed"):
        kb.get("Norland")


@sqlite_only
def test_a_revert_by_name_says_which_commit_the_name_stands_for(kb):
    kb.load(LEADER)
    kb.tag("v1")
    draft = kb.branch("draft")
    draft.edit("Sudland", "leader", "Cy")
    last = draft.edit("Westland", "leader", "Di")
    with pytest.raises(FactmendError, match=rf"{last.id} \('draft'\) is not in this branch's"):
        kb.revert("draft")
    kb.merge("draft")
    (warning,) = kb.revert("draft").report.warnings
    assert "only the last commit of 'draft'" in warning
    assert (len(kb.get("Sudland")), kb.get("Westland")) == (1, [])
    kb.load([("Norland", "leader", "Bo")])
    with pytest.raises(factmend.MergeConflict, match=r"\('v1'\) cannot be reverted"):
        kb.revert("v1")
    with pytest.raises(FactmendError, match="no commit 'empty' to revert"):
        kb.revert("empty")
