"""What a call costs, counted in the store's own steps and in round trips."""

import sqlite3

import pytest

import factmend
from factmend.graph.lookup import relations_of
from factmend.graph.neo4j.server import Server

SLOT = ("Norland", "leader")
WORLD = [(*SLOT, "Ann"), ("Norland", "capital", "Oss"), ("Ann", "born in", "Sudland")]


def operators(plan):
    yield plan
    for child in plan.get("children", ()):
        yield from operators(child)


@pytest.fixture
def queries(monkeypatch):
    """Every read that goes to Neo4j from now on, with its parameters."""
    sent = []

    def noted(read):
        return lambda self, cypher, **v: sent.append((cypher, v)) or read(self, cypher, **v)

    for name in ("read", "read_fresh"):
        monkeypatch.setattr(Server, name, noted(getattr(Server, name)))
    return sent


@pytest.fixture
def steps(target, queries, monkeypatch, request):
    """Of a call on a new connection: SQLite's instructions, or the hits of its reads on Neo4j."""
    instructions, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(lambda: instructions.append(None), 1)
        return db

    def hits(cypher, values):
        driver = request.getfixturevalue("neo4j_driver")
        plan = list(operators(driver.execute_query(f"PROFILE {cypher}", values).summary.profile))
        kinds = " ".join(step["operatorType"] for step in plan)
        assert "FactmendFormat" in cypher or not any(kind in kinds for kind in ("Scan", "Expand"))
        return sum(step["dbHits"] for step in plan)

    def count(call):
        instructions.clear()
        queries.clear()
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", counting)
            with factmend.connect(**target) as kb:
                assert call(kb)
        return len(instructions) + sum(hits(*query) for query in queries)

    return count


def test_no_call_costs_more_in_a_larger_graph_with_a_longer_history(kb, steps, monkeypatch):
    # So that even the short history is longer than what is read at once.
    monkeypatch.setattr("factmend.graph.neo4j.store.FIRST_LEAP", 4)
    monkeypatch.setattr("factmend.graph.revisions._FIRST_PAGE", 4)

    def own_relations(kb):
        view = kb._view()
        return relations_of([(view, view.entities_named(["Norland"])["Norland"][0])])[0]

    # How far the search for close names goes depends on a name's letters, so they are fixed.
    heirs = iter(["Heir Oswin", "Heir Tamar"])
    calls = {
        "get": lambda kb: kb.get(*SLOT) and kb.get("Ann", "born in"),
        "get all": lambda kb: kb.get("Norland"),
        "get on a branch": lambda kb: kb.branch("last draft").get("Norland", "capital"),
        "own relations": own_relations,
        "history": lambda kb: kb.history(*SLOT, limit=2),
        "log": lambda kb: kb.log(limit=2),
        "diff": lambda kb: kb.diff("main~1"),
        "branch": lambda kb: kb.branch(f"at {kb.head}"),
        "commit": lambda kb: kb.edit(*SLOT, next(heirs)) and kb.get(*SLOT),
    }

    def grow(era, facts):
        kb.load([(f"Fan {era} {n}", "born in", "Norland") for n in range(facts)])
        for n in range(5):
            kb.relation("leader", question=f"Who led {{}} in {era}{n}?")
            kb.branch(f"draft {era} {n}").edit(*SLOT, "Pretender")
            kb.edit(*SLOT, f"Leader {era} {n}")
        kb.branch("last draft").edit(*SLOT, "Pretender")
        costs = {title: steps(call) for title, call in calls.items()}
        kb.delete_branch("last draft")
        return costs

    kb.load(WORLD)
    early, late = grow(1, 2), grow(2, 200)
    assert min(early.values()) > 0
    # Whether a seek ends on another key or on the index's end makes a step's difference.
    assert {title: cost for title, cost in late.items() if cost > early[title] + 3} == {}


def test_a_get_is_one_round_trip_while_the_head_stands_still(neo4j_kb, queries):
    loaded = neo4j_kb.load(WORLD)
    draft = neo4j_kb.branch("draft")
    for kb in (neo4j_kb, draft, neo4j_kb.at(loaded)):
        (fact,) = kb.get(*SLOT)
        queries.clear()
        found = [
            kb.get(fact.subject, "capital"),
            kb.get("ann", "bornIn"),
            kb.get("Bo", fact.relation),
        ]
        assert [[str(fact.object) for fact in facts] for facts in found] == [
            ["Oss"],
            ["Sudland"],
            [],
        ]
        assert len(queries) <= 3


def test_a_commit_does_not_make_all_relations_be_read_again(kb, steps):
    def after_commits(reader):
        reader.get(*SLOT)
        kb.edit(*SLOT, f"Heir {kb.head}")
        kb.relation("leader", aliases=[alias := f"chief {kb.head}"])
        return reader.get("Norland", alias)

    def added_cost():
        # The writer's steps are counted too, so it first catches up with its own load.
        kb.get(*SLOT)
        return steps(after_commits) - steps(lambda reader: reader.get(*SLOT))

    kb.load(WORLD)
    few = added_cost()
    kb.load([("Sudland", f"trait {n}", "Thing") for n in range(50)])
    assert added_cost() < few + 50
