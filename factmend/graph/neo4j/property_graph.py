"""Someone's own nodes and relationships in Neo4j, which are only ever read."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

from neo4j import READ_ACCESS

from factmend.graph.neo4j.server import Server
from factmend.graph.store import StoreError

T = TypeVar("T")

_OWN_LABEL, _OWN_TYPE = "Factmend", "FACTMEND_FACT"
# The server's messages name the arguments of `connect`, and a source has its own.
_ARGUMENTS = {
    "NEO4J_USERNAME and NEO4J_PASSWORD": "FACTMEND_FROM_USERNAME and FACTMEND_FROM_PASSWORD",
    "pass auth": "pass source_auth",
    "auth must": "source_auth must",
    "`database`": "source_database",
}

_PLAIN = re.compile(r"[A-Za-z0-9_]+")
_MOST_NARROWED = 100

_CHOSEN = """
WHERE none(label IN labels(n) WHERE label STARTS WITH $own)
  AND ($labels = [] OR any(label IN labels(n) WHERE label IN $labels))
"""
_COUNTS = "UNWIND labels(n) AS label RETURN label, count(*)"
# What is too large never leaves the server. Times come as text, as Python lacks most years.
_NODES = """
WITH n, keys(n) AS keys
RETURN elementId(n), labels(n), keys, [value IN [key IN keys | n[key]] | CASE
  WHEN value IS :: STRING THEN CASE WHEN size(value) <= $longest THEN value END
  WHEN value IS :: INTEGER | FLOAT | BOOLEAN | POINT THEN value
  WHEN NOT value IS :: LIST<ANY> THEN toStringOrNull(value)
  WHEN size(value) > $most THEN null
  WHEN value IS :: LIST<FLOAT> THEN CASE WHEN size(value) <= $most_floats THEN value END
  WHEN value IS :: LIST<INTEGER> | LIST<BOOLEAN> | LIST<POINT> THEN value
  ELSE [item IN toStringList(value) | CASE WHEN size(item) <= $longest THEN item END]
END]
"""
_RELATIONSHIPS = """
WHERE type(r) IN $types
  AND ($labels = [] OR any(label IN labels(a) WHERE label IN $labels)
    AND any(label IN labels(b) WHERE label IN $labels))
RETURN elementId(a), elementId(b), type(r), keys(r)
"""
_NEIGHBOURS = """
UNWIND $elements AS element
MATCH (n) WHERE elementId(n) = element
RETURN element, COLLECT {
  MATCH (n)-->(other) WITH other LIMIT 100
  UNWIND keys(other) AS key
  WITH other[key] AS value WHERE value IS :: STRING
  RETURN DISTINCT left(value, $longest)
}
"""


class PropertyGraph(Server):
    """Records are handed to `take` as they arrive. It is called anew if the connection drops."""

    def __init__(self, url: str, database: str | None, auth: Any) -> None:
        if auth is None and (password := os.environ.get("FACTMEND_FROM_PASSWORD")):
            auth = (os.environ.get("FACTMEND_FROM_USERNAME") or "neo4j", password)
        try:
            super().__init__(url, database, auth)
        except StoreError as error:
            raise StoreError(_reworded(str(error))) from error.__cause__

    def database_name(self) -> str:
        return str(self.read("CALL db.info() YIELD name RETURN name")[0][0])

    def labels(self) -> list[str]:
        found = self.read("CALL db.labels()")
        return [name for (name,) in found if not name.startswith(_OWN_LABEL)]

    def label_counts(self, labels: Collection[str]) -> dict[str, int]:
        """Among the nodes that have one of `labels`. If there are none, among all."""
        cypher = f"MATCH (n{_narrowed(labels)}) {_CHOSEN} {_COUNTS}"
        return dict(map(tuple, self.read(cypher, own=_OWN_LABEL, labels=list(labels))))

    def types(self) -> list[str]:
        return [name for (name,) in self.read("CALL db.relationshipTypes()") if name != _OWN_TYPE]

    def nodes(
        self,
        labels: Collection[str],
        take: Callable[[Iterable[Any]], T],
        *,
        longest: int,
        most: int,
        most_floats: int,
    ) -> T:
        """Each is its element id, labels, keys and values. A value past a limit is None."""
        limits = {"longest": longest, "most": most, "most_floats": most_floats}
        cypher = f"MATCH (n{_narrowed(labels)}) {_CHOSEN} {_NODES}"
        return self._streamed(cypher, take, own=_OWN_LABEL, labels=list(labels), **limits)

    def relationships(
        self, labels: Collection[str], types: Collection[str], take: Callable[[Iterable[Any]], T]
    ) -> T:
        """Each is the element ids of its start and its end, its type and its keys."""
        cypher = f"MATCH (a{_narrowed(labels)})-[r{_narrowed(types)}]->(b) {_RELATIONSHIPS}"
        return self._streamed(cypher, take, labels=list(labels), types=list(types))

    def neighbours(self, elements: Collection[str], longest: int) -> dict[str, list[str]]:
        """For each node, how the texts begin of some of the nodes that it points to."""
        found = self.read(_NEIGHBOURS, elements=list(elements), longest=longest)
        return dict(map(tuple, found))

    def _streamed(self, cypher: str, take: Callable[[Iterable[Any]], T], **values: Any) -> T:
        """The driver reads a record from the socket only when it is asked for the next."""
        return self._retrying(
            READ_ACCESS, lambda session, _: take(session.run(cypher, values)), None
        )

    def _explain(self, error: Exception) -> str:
        return _reworded(super()._explain(error))


def _narrowed(names: Collection[str]) -> str:
    """Parameters make the choice. Plain words in the pattern only spare a scan of everything."""
    if not 0 < len(names) <= _MOST_NARROWED or not all(map(_PLAIN.fullmatch, names)):
        return ""
    return ":" + "|".join(f"`{name}`" for name in names)


def _reworded(problem: str) -> str:
    for of_store, of_source in _ARGUMENTS.items():
        if of_source not in problem:
            problem = problem.replace(of_store, of_source)
    return problem
