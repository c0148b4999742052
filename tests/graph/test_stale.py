"""Edits that their base facts have overtaken, and writes that others have."""

import pytest

from factmend import FactmendError, StaleWrite
from tests.graph.marks import sqlite_only


def world(kb, *leaders, **how):
    return kb.load([("Norland", "leader", name) for name in leaders], name="world", **how)


def stale(commit):
    return [list(map(str, edits)) for edits in (commit.report.hiding, commit.report.unneeded)]


def test_a_reload_names_the_edits_that_hide_a_change_or_are_not_needed(kb):
    world(kb, "Ann")
    edit = kb.edit("Norland", "leader", "Bo")
    reload = world(kb, "Cy")
    assert stale(reload) == [["Norland — leader: set Bo (base: Ann → Cy)"], []]
    assert reload.report.hiding[0].commit == edit.id
    assert "edits hiding a changed fact: (Norland, leader)" in str(reload)
    caught_up = world(kb, "Bo")
    assert stale(caught_up) == [[], ["Norland — leader: set Bo (base: Cy → Bo)"]]
    assert stale(kb.revert(caught_up))[0] == ["Norland — leader: set Bo (base: Bo → Cy)"]
    assert kb.log(3)[1:] == [caught_up, reload]


@sqlite_only
def test_of_several_values_only_those_that_changed_count(kb):
    world(kb, "Ann", "Bo")
    for op, name in (("add", "Cy"), ("add", "Di"), ("retract", "Ann"), ("retract", "Ed")):
        kb.edit("Norland", "leader", name, op=op)
    report = world(kb, "Bo", "Cy", "Ed").report
    assert [(edit.op, edit.object) for edit in report.hiding] == [("retract", "Ed")]
    assert [edit.object for edit in report.unneeded] == ["Ann", "Cy"]


@pytest.mark.parametrize("editor", ["main", "draft"])
@sqlite_only
def test_a_merge_names_an_edit_that_meets_the_other_sides_reload(kb, editor):
    world(kb, "Ann")
    kb.branch("draft")
    kb.branch(editor).edit("Norland", "leader", "Bo")
    world(kb.branch("draft" if editor == "main" else "main"), "Cy")
    assert stale(kb.merge("draft")) == [["Norland — leader: set Bo (base: Ann → Cy)"], []]


@sqlite_only
def test_an_edit_made_after_its_own_sides_reload_is_not_stale(kb):
    world(kb, "Ann")
    draft = kb.branch("draft")
    world(draft, "Cy")
    draft.edit("Norland", "leader", "Bo")
    assert stale(kb.merge("draft")) == [[], []]


def test_every_kind_of_write_is_refused_at_an_unexpected_version(kb):
    seen = world(kb, "Ann")
    kb.branch("draft").edit("Sudland", "leader", "Cy")
    newer = kb.edit("Norland", "leader", "Bo", expect=seen)
    writes = [
        lambda **how: world(kb, "Di", **how),
        lambda **how: kb.edit("Norland", "leader", "Bo", **how),
        lambda **how: kb.relation("leader", many=True, **how),
        lambda **how: kb.merge("draft", **how),
        lambda **how: kb.revert(newer, dry_run=True, **how),
    ]
    for write in writes:
        with pytest.raises(StaleWrite, match=f"is at {newer.id}, not at {seen.id}"):
            write(expect=seen)
    with pytest.raises(StaleWrite):
        world(kb, "Di", expect="empty")
    assert kb.head == newer.id


@pytest.mark.parametrize(("op", "name"), [("set", "Bo"), ("retract", "Ann")])
@sqlite_only
def test_old_object_refuses_a_slot_that_has_changed_or_been_emptied(kb, op, name):
    world(kb, "Ann")
    head = kb.edit("Norland", "leader", name, op=op)
    with pytest.raises(FactmendError, match="old_object is not a current value"):
        kb.edit("Norland", "leader", "Cy", old_object="Ann")
    assert kb.head == head.id


def test_a_dry_run_shows_what_the_write_then_does(kb):
    world(kb, "Ann")
    kb.branch("draft").edit("Norland", "leader", "Bo")
    writes = [
        lambda **how: world(kb, "Cy", **how),
        lambda **how: kb.merge("draft", **how),
        lambda **how: kb.revert("main", **how),
    ]
    for write in writes:
        head, dry = kb.head, write(dry_run=True)
        assert (bool(dry), kb.head, len(dry.diff)) == (False, head, 1)
        assert write().report == dry.report
        assert list(map(str, kb.diff(head))) == list(map(str, dry.diff))
