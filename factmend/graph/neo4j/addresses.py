"""The strings by which Neo4j's indexes find things.

Index keys stop at about 8 kB, so users' text is hashed. Every part has a fixed width, so that a
prefix or a range of addresses is one seek in one single-property index.
"""

from hashlib import blake2b

from factmend.graph.records import INDEXED_LENGTH, SEPARATOR

# It sorts after every character of an address.
END = "~"
DIGEST = 24


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=DIGEST // 2).hexdigest()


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
        first, _, second = key[1:].partition(SEPARATOR)
        return f"{self.graph}{key[0]}{first and digest(first)}{second and digest(second)}"

    def text(self, text: str) -> str:
        """Of a value, a branch's name or a commit's id."""
        return self.graph + digest(text)

    def term(self, term: str, key: str = "") -> str:
        """Of a key's entry under a term. With no key, it is how all the term's entries begin.

        A slot's value and key are not hashed, so that both stores list slots in the same order.
        """
        start, is_of_slots, value = term.partition(SEPARATOR)
        if not is_of_slots:
            return self.text(term) + (key and digest(key))
        return self.text(start) + value + (key and key[:INDEXED_LENGTH] + digest(key))

    def commit(self, lane: int, number: int) -> str:
        return self.graph + position(lane, number)
