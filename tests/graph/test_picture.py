"""The documented Cypher query shows what `kb.facts()` gives."""

import re
from pathlib import Path

import pytest

from factmend import FactmendError
from factmend.graph.neo4j.writer import Neo4jWriter

DOC = Path(__file__).resolve().parents[2] / "docs" / "neo4j.md"
IDS = "subject_id,relation_id"


@pytest.fixture
def kb(neo4j_kb):
    return neo4j_kb


@pytest.fixture
def picture(neo4j_target, cypher):
    query = re.search(r"```cypher\n(.*?)```", DOC.read_text(encoding="utf-8"), re.DOTALL)[1]
    query = query.replace("'default'", "$graph")
    return lambda: sorted(
        (s["label"], f["relation"], o["label"], o.get("type", "entity"), f["origin"], f["source"])
        for s, f, o in cypher(query, graph=neo4j_target["graph"])
    )


def facts(kb):
    return sorted(
        (str(f.subject), str(f.relation), str(f.object), f.object.kind, f.origin, f.source)
        for f in kb.facts()
    )


def test_the_query_follows_loads_edits_and_reverts(kb, picture, table):
    rows = "Norland,leader,Ann,Q1,P1", "Norland,area,1.50,Q1,", "Ship,crew,Ann,,", "Ship,crew,Bo,,"
    steps = [
        lambda: kb.load(table("world.csv", *rows, more=IDS)),
        lambda: kb.load([("Norland", "leader", "Cy"), ("Ann", "born", "1952-03")], name="rival"),
        lambda: kb.apply([("Norland", "leader", "Ann"), ("Norland", "area", 2)], name="march"),
        lambda: kb.edit("Ship", "crew", "Di", old_object="Bo", source="log book"),
        lambda: kb.revert(kb.log()[1]),
        lambda: kb.load(table("world.csv", "Nordia,head,Ann,Q1,P1", more=IDS), replace=True),
        lambda: kb.revert(kb.head),
        lambda: kb.edit("Ship", "crew", op="lift"),
    ]
    for step in steps:
        before = picture()
        step()
        assert picture() == facts(kb) != before


def test_the_query_shows_no_part_of_a_batch_that_is_being_written(
    kb, picture, small_pages, monkeypatch
):
    kb.load([(f"City {n}", "mayor", "Ann") for n in range(30)])
    before, seen, publish = picture(), [], Neo4jWriter.publish

    def look_then_publish(self, commit):
        seen.append(picture())
        publish(self, commit)

    monkeypatch.setattr(Neo4jWriter, "publish", look_then_publish)
    kb.apply([(f"City {n}", "mayor", "Bo") for n in range(60)])
    assert seen == [before]
    assert picture() == facts(kb) != before


def test_a_failed_batch_is_wiped_off(kb, picture, table, neo4j_target, cypher, small_pages):
    def drawn():
        nodes = "MATCH (n:FactmendEntity|FactmendValue {graph: $graph}) RETURN n.label"
        return sorted(row[0] for row in cypher(nodes, graph=neo4j_target["graph"]))

    kb.load(table("w.csv", "Norland,area,7,A1,P1", "Sudland,area,8,A2,P1", more=IDS))
    before = picture(), drawn()
    rows = ["Nordia,size,9,A1,P1", *(f"Town {n:02},size,{n},,P1" for n in range(60))]
    with pytest.raises(FactmendError, match="contradicts"):
        kb.apply(table("w.csv", *rows, "Town 59,size,0,,P1", more=IDS))
    assert (picture(), drawn()) == before
    # The next commit takes the number that the failed one had.
    kb.edit("Sudland", "area", 10)
    assert picture() == facts(kb)


def test_a_branch_is_drawn_only_once_it_is_merged(kb, picture, table):
    kb.load(table("w.csv", "Norland,leader,Ann,Q1,P1", "Sudland,leader,Cy,Q2,P1", more=IDS))
    before, draft = picture(), kb.branch("draft")
    draft.load(table("w.csv", "Nordia,head,Ann,Q1,P1", more=IDS), replace=True)
    draft.apply([("Nordia", "head", "Bo"), ("Bo", "born", "1952-03")])
    assert picture() == before
    merge = kb.merge("draft")
    assert picture() == facts(kb) == facts(draft) != before
    undone = kb.revert(merge)
    assert picture() == facts(kb) == before
    kb.revert(undone)
    assert picture() == facts(draft)
