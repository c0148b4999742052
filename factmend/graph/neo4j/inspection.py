"""The invariants that only Cypher can see."""

from collections.abc import Iterator

from factmend.graph.neo4j.addresses import Addresses
from factmend.graph.neo4j.server import Server

_UNREADY = """
SHOW INDEXES YIELD name, state WHERE name STARTS WITH 'Factmend' AND state <> 'ONLINE'
RETURN name, state
"""


def faults(server: Server, addresses: Addresses) -> Iterator[str]:
    for name, state in server.read_fresh(_UNREADY):
        yield f"The index {name} is {state.lower()}."
