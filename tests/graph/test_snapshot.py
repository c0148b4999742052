"""What a snapshot finds in its history, and that what it keeps in memory is never stale."""

from itertools import permutations

import pytest

import factmend
from factmend.graph.records import SLOT
from factmend.graph.snapshot import Snapshot

NORLAND, SUDLAND = ("Norland", "leader", "Ann"), ("Sudland", "leader", "Bo")


@pytest.mark.parametrize("write", ["load", "apply"])
def test_replace_drops_what_came_through_merges(kb, triples, write):
    kb.load([("Ann", "spouse", "Cy")], name="other")
    draft = kb.branch("draft")
    getattr(draft.branch("inner"), write)([NORLAND], name="world")
    draft.merge("inner")
    kb.merge("draft")
    kb.delete_branch("inner")
    assert getattr(kb, write)([SUDLAND], name="world", replace=True).report.removed == 1
    assert triples(kb) == [("Ann", "spouse", "Cy"), SUDLAND]


def test_replace_drops_what_a_revert_brought_back(kb, triples):
    kb.branch("draft").load([NORLAND], name="world")
    kb.revert(kb.revert(kb.merge("draft")))
    assert triples(kb) == [NORLAND]
    kb.load([SUDLAND], name="world", replace=True)
    assert triples(kb) == [SUDLAND]


def test_replace_is_not_misled_by_a_branch_that_was_never_merged(kb, triples):
    draft = kb.branch("draft")
    draft.load([NORLAND, ("Ann", "spouse", "Cy")], name="world")
    kb.load([NORLAND], name="other")
    assert kb.load([SUDLAND], name="world", replace=True).report.removed == 0
    assert (triples(kb), len(triples(draft))) == ([NORLAND, SUDLAND], 2)


def test_a_get_sees_what_another_connection_has_just_committed(kb, target, held):
    kb.load([NORLAND, SUDLAND])
    assert (held("Norland", "leader"), held("Nordland", "leader")) == (["Ann"], [])
    with factmend.connect(**target) as other:
        other.edit("Sudland", "leader", "Cy")
        assert held("Sudland", "leader") == ["Cy"]
        other.edit("Sudland", "leader", "Di")
        assert held("Sudland", "leader") == ["Di"]
        other.load([("Nordland", "anthem", "Ode")])
        assert held("Nordland", "anthem") == ["Ode"]


def test_a_get_notices_that_its_branch_has_gone_or_is_another(kb):
    first = kb.load([NORLAND, SUDLAND])
    draft = kb.branch("draft")
    assert draft.get("Norland", "leader")
    kb.delete_branch("draft")
    kb.tag("draft", first)
    with pytest.raises(factmend.FactmendError, match="is a tag"):
        draft.get("Sudland", "leader")
    kb.delete_tag("draft")
    kb.branch("draft", kb.edit("Sudland", "leader", "Cy"))
    assert [str(fact.object) for fact in draft.get("Sudland", "leader")] == ["Cy"]


def test_relations_carried_between_versions_are_those_of_a_fresh_read(kb):
    commits = [kb.load([("Norland", f"trait {n}", "Thing") for n in range(6)])]
    draft = kb.branch("draft")
    commits += [kb.edit(*NORLAND), draft.relation("trait 1", aliases=["mark"])]
    commits += [kb.revert(commits[1]), kb.merge("draft")]
    store = kb._history.store
    for old, new in permutations([None, *commits], 2):
        known = Snapshot(store, old)
        known.relations()
        assert known.moved_to(new).relations() == Snapshot(store, new).relations()


@pytest.mark.usefixtures("small_pages")
def test_every_slot_of_a_subject_is_listed_once_whatever_their_histories(kb):
    traits = [f"trait {n}" for n in range(45)]
    for round in range(8):
        rows = [("Norland", trait, f"Thing {round}") for trait in traits[:: round % 2 + 1]]
        kb.load([*rows, SUDLAND], name="world", replace=True)
    snapshot, now = kb._view().snapshot, sorted(traits[::2])
    assert [fact.relation.label for fact in kb.get("Norland")] == now
    slots = snapshot.slots_of(["name:norland", "name:sudland", "name:bo"])
    assert [len(keys) for keys in slots.values()] == [len(now), 1, 0]
    keys = [key for page in snapshot.keys(SLOT) for key in page]
    assert len(keys) == len(set(keys)) == len(traits) + 1
