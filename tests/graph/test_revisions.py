"""The history of one slot."""

import factmend
from tests.graph.marks import sqlite_only


def steps(revisions):
    return [str(revision).partition(": ")[2] for revision in revisions]


def test_a_revision_says_who_when_why_and_from_which_source(kb, target):
    kb.load([("Norland", "leader", "Ann")], name="atlas")
    kb.edit("Sudland", "leader", "Cy")
    with factmend.connect(**target, author="Vi") as other:
        edit = other.edit("Norland", "leader", "Bo", source="gazette", note="p. 3", message="Vote")
    new, old = kb.history("Norland", "leader")
    assert steps([new, old]) == ["Ann → Bo", "(nothing) → Ann"]
    assert (new.author, new.time, new.message) == ("Vi", edit.time, "Vote")
    assert (new.source, new.note, old.source) == ("gazette", "p. 3", "atlas")
    assert [str(fact.object) for fact in new.hidden] == ["Ann"]
    assert kb.at("main~1").history("Norland", "leader") == [old]


def test_it_lists_what_a_merge_took_in_though_the_branch_is_gone(kb):
    load = kb.load([("Norland", "leader", "Ann")])
    edits = [kb.branch("draft").edit("Norland", "leader", name) for name in ("Bo", "Cy")]
    assert [found.commit for found in kb.history("Norland", "leader")] == [load]
    merge = kb.merge("draft")
    kb.delete_branch("draft")
    found = kb.history("Norland", "leader")
    assert [revision.commit for revision in found] == [merge, *reversed(edits), load]
    assert steps(found) == ["Ann → Cy", "Bo → Cy", "Ann → Bo", "(nothing) → Ann"]


def test_it_finds_names_that_a_revert_removed(kb):
    kb.revert(kb.load([("Norland", "leader", "Ann")]))
    assert steps(kb.history("norland", "Leader")) == ["Ann → (nothing)", "(nothing) → Ann"]
    assert kb.history("Nowhere", "leader") == kb.history("Norland", "area") == []


@sqlite_only
def test_a_long_history_comes_whole_or_up_to_a_limit(kb):
    for n in range(41):
        kb.edit("Norland", "area", n)
    whole = [*(f"{n - 1} → {n}" for n in range(40, 0, -1)), "(nothing) → 0"]
    for limit in (None, 0, 7, 8, 9, 39, 10**30):
        assert steps(kb.history("Norland", "area", limit)) == whole[:limit]
