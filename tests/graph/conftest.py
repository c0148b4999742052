"""A knowledge base on each store, and short ways to feed and read it."""

import uuid

import pytest
from neo4j import GraphDatabase

import factmend


@pytest.fixture
def kb(target):
    with factmend.connect(**target) as kb:
        yield kb


@pytest.fixture
def held(kb):
    """A slot's values, as sorted labels."""
    return lambda subject, relation: sorted(str(f.object) for f in kb.get(subject, relation))


@pytest.fixture(scope="session")
def triples():
    """The facts of a knowledge base or a view, as sorted labels."""
    return lambda view: sorted(
        (str(fact.subject), str(fact.relation), str(fact.object)) for fact in view.facts()
    )


@pytest.fixture
def table(tmp_path):
    """Write a CSV file. Its first row is on line 2."""

    def write(name, *rows, more=""):
        path = tmp_path / name
        header = "subject,relation,object" + (f",{more}" if more else "")
        path.write_text("\n".join([header, *rows, ""]), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def neo4j_driver(neo4j_server):
    with GraphDatabase.driver(
        neo4j_server.url, auth=neo4j_server.auth, notifications_min_severity="OFF"
    ) as driver:
        yield driver


@pytest.fixture(scope="session")
def cypher(neo4j_driver):
    """Run a query as another client of the server would."""
    return lambda query, **values: neo4j_driver.execute_query(query, values).records


@pytest.fixture
def neo4j_target(neo4j_server):
    graph = f"test_{uuid.uuid4().hex}"
    return {"target": neo4j_server.url, "graph": graph, "auth": neo4j_server.auth}


@pytest.fixture
def neo4j_kb(neo4j_target):
    with factmend.connect(**neo4j_target) as kb:
        yield kb


@pytest.fixture
def small_pages(monkeypatch):
    """Make a few dozen rows a large batch: spilled to disk, paged, and staged in chunks."""
    monkeypatch.setattr("factmend.graph.mentions.HELD_BYTES", 5000)
    monkeypatch.setattr("factmend.graph.matching.PAGE", 3)
    monkeypatch.setattr("factmend.graph.sqlite.writer.DIRECT_TERMS", 10)
    monkeypatch.setattr("factmend.graph.sqlite.inserting._ROWS", 3)
    monkeypatch.setattr("factmend.graph.spool.RUN", 16)
    monkeypatch.setattr("factmend.graph.spool.BLOCK", 5)
    monkeypatch.setattr("factmend.graph.neo4j.writer.CHUNK", 25)
    for module in ("changes", "diff", "merging", "snapshot", "sqlite.store", "neo4j.store"):
        monkeypatch.setattr(f"factmend.graph.{module}.PAGE", 20)
