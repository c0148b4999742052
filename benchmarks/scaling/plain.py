"""The baseline on Neo4j: the same facts as a plain property graph, and a hand-written hop."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from neo4j import READ_ACCESS, Driver, GraphDatabase, Record, RoutingControl

from benchmarks.companies import company
from benchmarks.scaling.graphs import Graph
from benchmarks.scaling.timing import Trial
from benchmarks.scaling.trials import managers
from factmend.graph.spool import pages

HOP = "MATCH (s:Thing {name: $name})-[:MANAGER]->(o) RETURN o.name"
DATABASE = "neo4j"


def fill_plain(graph: Graph) -> None:
    pairs = defaultdict(list)
    for subject, relation, value in company(graph.people):
        pairs[relation.upper().replace(" ", "_")].append([subject, str(value)])
    with _driver(graph) as driver:
        driver.execute_query("CREATE CONSTRAINT FOR (t:Thing) REQUIRE t.name IS UNIQUE")
        for kind, rows in pairs.items():
            for page in pages(rows, 5000):
                driver.execute_query(
                    "UNWIND $rows AS row MERGE (s:Thing {name: row[0]}) "
                    f"MERGE (o:Thing {{name: row[1]}}) CREATE (s)-[:{kind}]->(o)",
                    rows=page,
                )


@contextmanager
def plain_hops(graph: Graph) -> Iterator[dict[str, Iterator[Trial]]]:
    """One side for each way to send a query, from the most usual to the fastest."""
    with _driver(graph) as driver:
        session = partial(driver.session, database=DATABASE, default_access_mode=READ_ACCESS)

        def managed(name: str) -> list[Record]:
            return driver.execute_query(HOP, {"name": name}, RoutingControl.READ, DATABASE).records

        def in_own_session(name: str) -> list[Record]:
            with session() as own:
                return list(own.run(HOP, name=name))

        with session() as kept:
            ways: dict[str, Callable[[str], Iterable[Record]]] = {
                "execute_query": managed,
                "session.run": in_own_session,
                "session.run, in one kept session": lambda name: kept.run(HOP, name=name),
            }
            yield {title: _trials(graph, title, run) for title, run in ways.items()}


def _trials(graph: Graph, seed: str, run: Callable[[str], Iterable[Record]]) -> Iterator[Trial]:
    def hop(name: str) -> list[str]:
        return [record[0] for record in run(name)]

    while True:
        for person, manager in managers(graph, seed):
            yield Trial(partial(hop, person), [manager])


def _driver(graph: Graph) -> Driver:
    return GraphDatabase.driver(graph.target, auth=graph.auth, notifications_min_severity="OFF")
