"""Views as the engine reads them: overlays, batched lookups, and several lanes."""

from contextlib import closing

import pytest

from factmend.graph.batch import Options
from factmend.graph.diff import diff
from factmend.graph.history import History, preview
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.opening import open_store
from factmend.graph.records import Entity, Relation
from factmend.loaders import read_records

LEADER = Relation("name:leader", "leader")
WORLD = [("A", "leader", "Ann"), ("B", "leader", "Bo"), ("C", "leader", "Cy")]
EDITS = Options(edits=True)


@pytest.fixture
def history(target):
    with closing(open_store(**target)) as store:
        yield History(store)


def rows(*records):
    return read_records(records, edits=True)


def leaders(*asked):
    slots = [(view, Entity(f"name:{name.lower()}", name), LEADER) for view, name in asked]
    return [
        facts and [str(fact.object) for fact in facts]
        for facts, _, _ in look_up([Lookup(*slot) for slot in slots])
    ]


def test_an_overlay_is_read_like_a_snapshot_and_writes_nothing(kb, history, triples):
    commit = kb.load(WORLD)
    head = history.head()
    view = preview(head, rows(("A", "leader", "Di"), ("New", "motto", "Ahoy")), EDITS)
    assert triples(view) == [("A", "leader", "Di"), *WORLD[1:], ("New", "motto", "Ahoy")]
    assert [str(fact.object) for fact in view.edits()] == ["Di", "Ahoy"]
    assert [entity.label for entity in view.entities_named(["new"])["new"]] == ["New"]
    assert [relation.label for relation in view.relations_named("Motto")] == ["motto"]
    assert [str(difference.subject) for difference in diff(head, view)] == ["A", "New"]
    assert (triples(head), kb.log()) == (WORLD, [commit])


def test_a_preview_of_replace_drops_what_the_commit_would(kb, history, triples):
    kb.load(WORLD, name="x")
    view = preview(history.head(), rows(("D", "leader", "Di")), Options(False, "x"))
    view = preview(view, rows(WORLD[0]), Options(False, "x", replace=True))
    assert triples(view) == WORLD[:1]


def test_hiding_an_edit_is_not_retracting_it(kb, history):
    kb.load(WORLD)
    kb.apply([("A", "leader", "Di"), ("D", "leader", "Ed")])
    kb.edit("B", "leader", "Bo", op="retract")
    head = history.head()
    masked = head.hiding([(id, LEADER.id) for id in ("name:a", "name:b", "name:d")])
    # No facts means that edits emptied the slot, and None that a lower rank may be asked.
    assert leaders(*((head, name) for name in "ABDZ")) == [["Di"], (), ["Ed"], None]
    assert leaders(*((masked, name) for name in "ABDZ")) == [["Ann"], ["Bo"], None, None]
    assert (len(head.edits()), masked.edits()) == (2, [])


@pytest.mark.parametrize("cached", [False, True])
def test_a_batch_of_lookups_in_different_overlays_is_one_store_call(
    kb, history, monkeypatch, cached
):
    kb.load(WORLD)
    kb.edit("A", "leader", "Di")
    head = history.head()
    masked = head.hiding([("name:a", LEADER.id)])
    if cached:
        head.hiding([("name:b", LEADER.id), ("name:c", LEADER.id)])
    calls, read = [], history.store.read
    monkeypatch.setattr(history.store, "read", lambda *a, **k: calls.append(a) or read(*a, **k))
    found = leaders((head, "A"), (masked, "A"), (head, "B"), (masked, "C"))
    assert found == [["Di"], ["Ann"], ["Bo"], ["Cy"]]
    assert len(calls) == 1


def test_a_read_takes_the_nearest_lane_that_has_the_key(kb, history, target, request, triples):
    fork = kb.load(WORLD, name="x")
    # No call makes a branch, so the test writes one as the format describes it.
    kb.branch("draft")
    draft = History(history.store, "draft")
    drop = draft.commit(rows(*WORLD[:2]), Options(False, "x", replace=True))
    edit = draft.commit(rows(("A", "leader", "Di")), EDITS)
    kb.edit("B", "leader", "Ed")

    assert edit.lanes == ((1, 2), (0, 1))
    assert leaders(*((draft.head(), name) for name in "ABC")) == [["Di"], ["Bo"], None]
    assert triples(draft.at(drop.id)) == WORLD[:2]
    assert triples(kb) == [WORLD[0], ("B", "leader", "Ed"), WORLD[2]]
    assert draft.log(draft.head()) == [edit, drop, fork]
    assert [str(d.subject) for d in diff(history.head(), draft.head())] == ["A", "B", "C"]
