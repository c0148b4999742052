"""Names, found by their spelling or by one of their words."""

import json
import random
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from zipfile import ZipFile

import numpy as np

from factmend.graph.spelling import name_words
from factmend.graph.spool import pages
from factmend.retrieval.letters import ONE_SLIP, letter_vectors
from factmend.retrieval.vectors import MOST_NEIGHBOURS, SAMPLES_PER_LIST, VectorSearch, lists_for

KIND = "names1"
PAGE = 10_000
NEIGHBOURS = 16
WIDENING = 8
# Pairs that share a dimension make a slip look longer than it is.
REACH = 2 * ONE_SLIP

_PLACE_BITS = 32


def trained_search(names: Sequence[str]) -> VectorSearch:
    """The names' vectors, in the kind of index that suits so many."""
    if lists := lists_for(len(names)):
        sample = random.Random(0).sample(names, lists * SAMPLES_PER_LIST)
        search = VectorSearch.clustered(lists, letter_vectors(sample))
    else:
        search = VectorSearch.flat()
    for page in pages(names, PAGE):
        search.add(letter_vectors(page))
    return search


class NameIndex:
    """It only grows, by one vector for each distinct name, so it serves every version."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._search = VectorSearch.flat()
        # Each use of a word is its hash, then its name's place, in one number. They are sorted,
        # and recent ones are kept apart so that adding a name does not sort them all again.
        self._uses = self._recent_uses = np.empty(0, np.uint64)

    def __len__(self) -> int:
        return len(self._names)

    @classmethod
    def load(cls, archive: ZipFile) -> "NameIndex":
        index = cls()
        index._names = json.loads(archive.read("names"))
        index._uses = np.frombuffer(archive.read("words"), "<u8")
        index._search = VectorSearch.decode(archive.read("vectors"))
        index._search.prefer_gpu()
        return index

    def save(self, archive: ZipFile) -> None:
        self._merge_uses()
        archive.writestr("names", json.dumps(self._names))
        archive.writestr("words", self._uses.astype("<u8").tobytes())
        archive.writestr("vectors", self._search.encode())

    def add(self, names: Iterable[str]) -> None:
        new = [name for name in dict.fromkeys(names) if name not in self._known]
        if not new:
            return
        uses = (
            _first_use(word) | place
            for place, name in enumerate(new, len(self._names))
            for word in name_words(name)
        )
        self._recent_uses = np.sort(np.append(self._recent_uses, np.fromiter(uses, np.uint64)))
        if len(self._recent_uses) > PAGE:
            self._merge_uses()
        self._names += new
        self._known.update(new)
        if lists_for(len(self._names)) > 2 * self._search.lists:
            self._search = trained_search(self._names)
        else:
            for page in pages(new, PAGE):
                self._search.add(letter_vectors(page))
        self._search.prefer_gpu()

    def near(self, names: Sequence[str]) -> list[list[str]]:
        """For each name, those that may be one slip away, nearest first.

        The search widens while its last hit is within a slip, so that names which the caller
        turns down, such as those of other versions, do not crowd out the one that it wants.
        """
        found: list[list[str]] = [[] for _ in names]
        for page in pages(range(len(names) if self._names else 0), PAGE):
            waiting, count = np.array(page), NEIGHBOURS
            vectors = letter_vectors([names[at] for at in page])
            while len(waiting):
                distances, places = self._search.search(vectors, count)
                for at, row, reached in zip(waiting, places, distances <= REACH, strict=True):
                    found[at] = [self._names[place] for place in row[reached].tolist()]
                crowded = (distances[:, -1] <= ONE_SLIP) & (count < MOST_NEIGHBOURS)
                waiting, vectors, count = waiting[crowded], vectors[crowded], count * WIDENING
        return found

    def using(self, word: str, limit: int) -> list[str]:
        """The first names that were added with a word."""
        first = _first_use(word)
        bounds = np.array([first, first + 2**_PLACE_BITS - 1], np.uint64)
        names = []
        for uses in (self._uses, self._recent_uses):
            start, end = uses.searchsorted(bounds)
            names += [self._names[use - first] for use in uses[start:end][:limit].tolist()]
        return [name for name in names[:limit] if word in name_words(name)]

    @cached_property
    def _known(self) -> set[str]:
        return set(self._names)

    def _merge_uses(self) -> None:
        self._uses = np.sort(np.append(self._uses, self._recent_uses))
        self._recent_uses = np.empty(0, np.uint64)


def _first_use(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "surrogatepass")) << _PLACE_BITS
