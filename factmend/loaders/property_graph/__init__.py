"""A property graph in Neo4j, as base facts. The driver is imported only when one is read."""

import re
from collections.abc import Generator

from factmend.errors import FactmendError
from factmend.graph.opening import NEO4J_SCHEMES
from factmend.graph.rows import AnyRow, Notice
from factmend.graph.snapshot import Snapshot
from factmend.loaders.format import ReadOptions

# One slash is a mistyped URL, whose password must not be shown as the name of a missing file.
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+]+://|(?i:neo4j|bolt)(\+\w+)?:/")


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_URL.match(source))


def read_graph(
    url: str, earlier: Snapshot, *, edits: bool, options: ReadOptions
) -> tuple[Generator[AnyRow, None, None], str]:
    """The rows, and a name for their batch. Nodes keep the ids that they have in `earlier`."""
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in NEO4J_SCHEMES:
        raise FactmendError(
            "The only URL that can be read is Neo4j's, such as neo4j://host:7687: "
            "download a file first, and give its path."
        )
    if edits:
        raise FactmendError("A property graph gives base facts: use load, not apply.")
    from factmend.loaders.property_graph import reading

    rows = reading.rows(f"{scheme.lower()}://{rest}", options, earlier)
    name = next(rows)
    assert isinstance(name, Notice)
    return rows, name.text
