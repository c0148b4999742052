"""The Neo4j database: its format, the cost of a read, and its other users."""

import uuid

import pytest

import factmend
from factmend import FactmendError
from factmend.graph.neo4j.addresses import Addresses
from factmend.graph.neo4j.migrations import MIGRATIONS
from factmend.graph.neo4j.queries import FIND, READ, READ_AND_FOLLOW, lane_bounds
from factmend.graph.neo4j.server import Server
from factmend.graph.records import name_term, slot_key

LEADER = [("Norland", "leader", "Ann")]


@pytest.fixture
def own_label(cypher):
    label = f"Test{uuid.uuid4().hex}"
    yield label
    cypher(f"MATCH (n:{label}) DETACH DELETE n")


@pytest.fixture
def own_format(neo4j_kb, own_label, cypher, monkeypatch):
    """The label of a format node that stands in for the server's, which others may be using."""
    neo4j_kb.load(LEADER)
    cypher(
        f"CREATE (:{own_label} {{name: 'factmend', version: $version}})", version=len(MIGRATIONS)
    )

    def redirected(run):
        own = f"(f:{own_label}"
        return lambda self, query, **v: run(self, query.replace("(f:FactmendFormat", own), **v)

    for name in ("on_leader", "read_fresh"):
        monkeypatch.setattr(Server, name, redirected(getattr(Server, name)))
    return own_label


def operators(plan):
    yield plan
    for child in plan.get("children", ()):
        yield from operators(child)


def test_a_newer_format_is_neither_opened_nor_written(neo4j_kb, neo4j_target, own_format, cypher):
    cypher(f"MATCH (f:{own_format}) SET f.version = f.version + 1")
    with pytest.raises(FactmendError, match="upgrade factmend"):
        factmend.connect(**neo4j_target)
    with pytest.raises(FactmendError, match="upgrade factmend"):
        neo4j_kb.edit("Norland", "leader", "Bo")
    assert len(neo4j_kb.log()) == 1
    assert cypher(f"MATCH (f:{own_format}) RETURN f.version")[0][0] == len(MIGRATIONS) + 1


def test_an_older_format_is_migrated_once_on_opening(
    neo4j_target, own_format, cypher, monkeypatch, triples
):
    step = (f"MATCH (f:{own_format}) SET f.runs = coalesce(f.runs, 0) + 1",)
    for module in ("migrations", "store"):
        monkeypatch.setattr(f"factmend.graph.neo4j.{module}.MIGRATIONS", [*MIGRATIONS, step])
    for _ in range(2):
        with factmend.connect(**neo4j_target) as kb:
            assert triples(kb) == LEADER
    (stored,) = cypher(f"MATCH (f:{own_format}) RETURN f.version, f.runs")
    assert tuple(stored) == (len(MIGRATIONS) + 1, 1)


@pytest.mark.parametrize("query", [READ, READ_AND_FOLLOW, FIND], ids=["read", "follow", "find"])
def test_a_hop_is_index_seeks_whatever_the_graph_and_its_history(
    neo4j_kb, neo4j_target, neo4j_driver, query
):
    addresses = Addresses(neo4j_target["graph"])
    slot = addresses.key(slot_key("name:norland", "name:leader"))
    address = addresses.text(name_term("Norland")) if query is FIND else slot

    def hits(commit):
        values = {"addresses": [address], "terms": [address], "lanes": lane_bounds(commit.lanes)}
        records, summary, _ = neo4j_driver.execute_query(f"PROFILE {query}", values)
        steps = list(operators(summary.profile))
        kinds = " ".join(step["operatorType"] for step in steps)
        assert records[0][0]
        assert "IndexSeek" in kinds
        assert not any(word in kinds for word in ("Scan", "Expand", "Sort", "Top"))
        return sum(step["dbHits"] for step in steps)

    at_first = hits(neo4j_kb.load(LEADER, name="x"))
    neo4j_kb.load([("Norland", f"trait {n}", f"Thing {n}") for n in range(100)])
    for n in range(5):
        commit = neo4j_kb.load([("Norland", "leader", f"Leader {n}")], name="x")
    assert hits(commit) <= at_first


def test_other_peoples_nodes_are_neither_read_nor_changed(neo4j_kb, own_label, cypher, triples):
    # They look as much like factmend's as they can without its labels.
    cypher(
        f"CREATE (:{own_label} $like)-[:KNOWS {{relation: 'leader'}}]->(:{own_label} $like)",
        like={"id": "name:norland", "label": "Norland", "graph": "default", "name": "main"},
    )
    theirs = (
        f"MATCH (n:{own_label})-[r]-() "
        "RETURN labels(n), properties(n), type(r), properties(r) ORDER BY elementId(n)"
    )
    before = cypher(theirs)
    assert neo4j_kb.get("Norland") == []
    neo4j_kb.load(LEADER)
    neo4j_kb.revert(neo4j_kb.edit("Norland", "leader", "Bo"))
    assert (triples(neo4j_kb), cypher(theirs), len(before)) == (LEADER, before, 2)


def test_a_routing_url_and_the_environments_password_work(neo4j_kb, neo4j_target, monkeypatch):
    commit = neo4j_kb.load(LEADER)
    user, password = neo4j_target["auth"]
    monkeypatch.setenv("NEO4J_USERNAME", user)
    monkeypatch.setenv("NEO4J_PASSWORD", password)
    url = neo4j_target["target"].replace("bolt", "neo4j", 1)
    with factmend.connect(url, graph=neo4j_target["graph"], database="neo4j") as kb:
        assert kb.revert(commit).parent == commit.id


def test_an_unknown_database_is_named(neo4j_target):
    with pytest.raises(FactmendError, match="has no database 'nowhere'"):
        factmend.connect(**neo4j_target, database="nowhere")
