"""Bringing together what belongs together, in bounded memory, wherever in a file it is."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from factmend.graph.spool import BLOCK, Item, Spool
from factmend.loaders.rdf.terms import Lexical


class Sorter:
    """Takes tuples one at a time, and gives them back in groups that begin alike."""

    def __init__(self) -> None:
        self._spool = Spool(sort=True)
        self._block: list[Item] = []

    def add(self, *item: object) -> None:
        self._block.append(item)
        if len(self._block) >= BLOCK:
            self._flush()

    def groups(self, width: int = 1) -> Iterator[list[Item]]:
        """In order, the items that share their first `width` fields."""
        self._flush()
        for _, group in groupby(self._spool, itemgetter(slice(width))):
            yield list(group)

    def close(self) -> None:
        self._spool.close()

    def _flush(self) -> None:
        self._spool.extend(self._block)
        self._block.clear()


def packed(term: str | Lexical) -> tuple[str, ...]:
    """A form in which nodes and literals can be sorted together."""
    return (term,) if isinstance(term, str) else tuple(term)


def unpacked(term: tuple[str, ...]) -> str | Lexical:
    return term[0] if len(term) == 1 else Lexical(*term)
