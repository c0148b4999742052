"""Backward hops, samples, and what a subject has: all read through indexes that only grow."""

from factmend.graph.lookup import Lookup, look_up, relations_of
from factmend.graph.values import Kind, Literal

OWNED = [("auth", "owner", "Core"), ("billing", "owner", "Core"), ("search", "owner", "Growth")]


def entity(view, name):
    return view.entities_named([name])[name][0]


def holders(view, value, relation="owner", limit=100):
    start = entity(view, value) if isinstance(value, str) else value
    (found,) = look_up([Lookup(view, start, view.relations_named(relation)[0], True)], limit)
    return found.facts and [str(fact.subject) for fact in found.facts], found.is_cut


def test_a_backward_hop_gives_what_holds_in_that_version(kb):
    loaded = kb.load(OWNED)
    kb.edit("billing", "owner", "Growth")
    assert holders(kb._view(), "Core") == (["auth"], False)
    assert holders(kb._view(), "Growth") == (["billing", "search"], False)
    assert holders(kb.at(loaded)._view(), "Growth") == (["search"], False)


def test_a_backward_hop_honours_an_overlay(kb):
    kb.load(OWNED)
    kb.edit("billing", "owner", "Growth")
    masked = kb._view().hiding([("name:billing", "name:owner")])
    assert holders(masked, "Core")[0] == ["auth", "billing"]
    assert holders(masked, "Growth")[0] == ["search"]


def test_silence_is_told_from_what_edits_removed(kb):
    kb.load(OWNED)
    kb.edit("search", "owner", "Core")
    assert holders(kb._view(), "Growth")[0] == ()
    assert holders(kb._view(), "auth")[0] is None


def test_long_values_that_begin_alike_are_told_apart(kb):
    texts = ["so " * 4000 + ending for ending in "ab"]
    row = {"relation": "motto", "object_type": "text"}
    kb.load([row | {"subject": text[-1], "object": text} for text in texts])
    assert holders(kb._view(), Literal(Kind.TEXT, texts[1]), "motto")[0] == ["b"]


def test_every_store_cuts_a_list_at_the_same_place(kb):
    kb.load([(f"svc {n}", "owner", f"Team {n % 3}") for n in range(12)])
    view = kb._view()
    assert holders(view, "Team 1", limit=2) == (["svc 1", "svc 10"], True)
    assert holders(view, "Team 1") == (["svc 1", "svc 10", "svc 4", "svc 7"], False)


def test_a_subjects_relations_are_those_of_that_version(kb):
    loaded = kb.load([*OWNED, ("auth 2", "tier", "1")])
    edit = kb.edit("auth", "language", "Go")
    kb.revert(edit)
    views = [kb.at(loaded)._view(), kb.at(edit)._view(), kb._view()]
    found = relations_of([(view, entity(view, "auth")) for view in views])
    assert list(map(sorted, found)) == [
        ["name:owner"],
        ["name:language", "name:owner"],
        ["name:owner"],
    ]


def test_a_level_of_hops_both_ways_is_one_round_trip(neo4j_kb, monkeypatch):
    neo4j_kb.load(OWNED)
    view = neo4j_kb._view()
    (owner,), core, search = view.relations(), entity(view, "Core"), entity(view, "search")
    server, trips = view.snapshot.store._server, []
    query = server._read
    monkeypatch.setattr(server, "_read", lambda *a: trips.append(a) or query(*a))
    found = look_up([Lookup(view, core, owner, True), Lookup(view, search, owner)], 10)
    assert [len(facts) for facts, _, _ in found] == [2, 1]
    assert len(trips) == 1
