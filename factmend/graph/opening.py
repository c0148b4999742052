"""From a target to its store."""

import os
import re
from pathlib import Path
from typing import Any

from factmend.graph.store import Store, StoreError

NEO4J_SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")
MAX_GRAPH_NAME = 200

# One slash is a URL too: mistyped, or passed through `Path`.
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+]+):/")
# With no scheme, a user and password must still not become a file's name.
_HOST_AND_PORT = re.compile(r"(.*@)?[\w.-]{2,}:\d{2,5}")


def is_server(target: str) -> bool:
    return bool(_URL.match(target) or _HOST_AND_PORT.fullmatch(target))


def open_store(
    target: str | os.PathLike[str], graph: str, database: str | None = None, auth: Any = None
) -> Store:
    """A Neo4j URL names a server. Anything else is the path of an SQLite file."""
    target = os.fsdecode(target) if isinstance(target, str | os.PathLike) else ""
    if not (isinstance(graph, str) and 0 < len(graph) <= MAX_GRAPH_NAME and graph.isprintable()):
        raise StoreError(f"A graph's name must have 1 to {MAX_GRAPH_NAME} printable characters.")
    if is_server(target):
        scheme, _, rest = target.partition("://")
        if scheme.lower() not in NEO4J_SCHEMES:
            # The target is not repeated, as it may hold a password.
            raise StoreError(
                "The target must be a file's path or a Neo4j URL such as neo4j://host:7687 "
                f"(the schemes are {', '.join(NEO4J_SCHEMES)})."
            )
        # Importing the driver takes longer than most commands on SQLite.
        from factmend.graph.neo4j.store import Neo4jStore

        return Neo4jStore(f"{scheme.lower()}://{rest}", graph, database, auth)
    if not target.strip() or target == ":memory:" or "\0" in target:
        raise StoreError("The target must be a file's path, such as facts.db, or a Neo4j URL.")
    if database is not None:
        raise StoreError("`database` is for Neo4j: in an SQLite file, choose a `graph` instead.")
    from factmend.graph.sqlite.store import SqliteStore

    try:
        path = Path(target).expanduser()
    except RuntimeError:
        raise StoreError(f"{target} starts with an unknown home folder: check the path.") from None
    return SqliteStore(path, graph)
