"""What tells one graph from another, however its path or URL is spelled."""

from typing import Any, NamedTuple

from factmend.graph.store import Store


class Identity(NamedTuple):
    # None for a file that is not there yet.
    database: str | None
    graph: str


def identity(store: Store) -> Identity:
    from factmend.graph.sqlite import inspection as sqlite
    from factmend.graph.sqlite.store import SqliteStore

    opened: Any = store
    if isinstance(store, SqliteStore):
        return Identity(sqlite.database_id(opened._database), opened._graph)
    from factmend.graph.neo4j import inspection as neo4j

    return Identity(neo4j.database_id(opened._server), opened._addresses.name)
