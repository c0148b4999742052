"""The strings by which Neo4j's indexes find things.

Index keys stop at about 8 kB, so users' text is hashed. Every part has a fixed width, so that a
prefix or a range of addresses is one seek in one single-property index.
"""

from hashlib import blake2b

from factmend.graph.records import SEPARATOR

# It sorts after every character of an address.
END = "~"


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=12).hexdigest()


def position(lane: int, number: int) -> str:
    return f"{lane_part(lane)}{number:010x}"


def lane_part(lane: int) -> str:
    return f"{lane:06x}"


class Addresses:
    """All begin with the hash of the named graph."""

    def __init__(self, graph: str) -> None:
        self.name = graph
        self.graph = digest(graph)

    def key(self, key: str) -> str:
        """Of a key, or of a key's prefix: a slot's subject and relation are hashed apart."""
        parts = (digest(part) for part in key[1:].split(SEPARATOR) if part)
        return self.graph + key[0] + "".join(parts)

    def text(self, text: str) -> str:
        """Of a term, a value, a branch's name or a commit's id."""
        return self.graph + digest(text)

    def commit(self, lane: int, number: int) -> str:
        return self.graph + position(lane, number)
