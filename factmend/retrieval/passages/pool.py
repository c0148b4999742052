"""The passages that one query may find, and the ways to find them that need no reranker."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np

from factmend.graph.passages import Passage
from factmend.retrieval.encoder import Vectors
from factmend.retrieval.passages.index import title_terms
from factmend.retrieval.passages.naming import (
    Naming,
    name_of,
    naming,
    possible_titles,
    telling_terms,
    term,
    words_of,
)
from factmend.retrieval.passages.queries import Query
from factmend.retrieval.passages.shelves import Shelf
from factmend.retrieval.passages.terms import Places, Weights, rarity

# So few passages can all be reranked, which takes no longer than embedding them would.
FEW = 12
FIRST_PAGE = 16
LARGEST_PAGE = 1024

# A shelf's number, and a place on it.
Spot = tuple[int, int]


class Pool:
    """Each way lists passages lazily, the best first, and leaves out what the view lacks.

    Of passages with one title and text, one stands for all: a marked one, if there is any.
    """

    def __init__(self, query: Query, shelves: Sequence[Shelf]) -> None:
        self.query = query
        self.shelves = shelves
        self.size = sum(len(shelf.index) for shelf in shelves)
        self.large = [shelf for shelf in shelves if len(shelf.index) > FEW]
        self.terms = telling_terms(query.text) or list(words_of(query.text).plain)
        self._read: dict[Spot, Passage | None] = {}
        self._by_digest: dict[bytes, Passage] = {}

    def everything(self) -> Iterator[Passage]:
        return self._ranked(self.terms, [np.arange(len(s.index), dtype="i4") for s in self.shelves])

    def by_words(self, terms: Collection[str]) -> Iterator[Passage]:
        return self._ranked(terms, None)

    def by_meaning(self, vector: Vectors) -> Iterator[Passage]:
        """The shelves take turns. One that is not large has no vectors, and goes by words."""
        rows = zip_longest(*(self._nearest(number, vector) for number in range(len(self.shelves))))
        return self._passages(spot for row in rows for spot in row if spot)

    def mentioned_in(self, text: str, terms: Collection[str]) -> Iterator[Passage]:
        """Those whose titles the text may mention, by how well they fit the terms."""
        titles = {"=" + " ".join(name) for name in possible_titles(text)}
        return self._ranked(terms, [_with_any(shelf, titles) for shelf in self.shelves])

    def titled(self, names: Sequence[str]) -> Iterator[Passage]:
        titles = {one for name in names for one in title_terms(name_of(name))}
        found = self._ranked(self.terms, [_with_any(shelf, titles) for shelf in self.shelves])
        return (passage for passage in found if naming(passage, names) < Naming.TEXT)

    def mentioning(self, names: Sequence[str]) -> Iterator[Passage]:
        """Those that name the thing, but not as their title."""
        ends = [(term(words[0]), term(words[-1])) for name in names if (words := name_of(name))]
        among = [
            _joined(np.intersect1d(_with_any(shelf, [a]), _with_any(shelf, [z])) for a, z in ends)
            for shelf in self.shelves
        ]
        return (one for one in self._ranked(self.terms, among) if naming(one, names) is Naming.TEXT)

    def _ranked(self, terms: Collection[str], among: list[Places] | None) -> Iterator[Passage]:
        """By BM25: those at the places given for each shelf, or else all that have a term."""
        if not self.shelves or (among is not None and not any(map(len, among))):
            return iter(())
        scores = self._scores(terms)
        among = among or [np.flatnonzero(some).astype(np.int32) for some in scores]
        numbers = np.repeat(np.arange(len(among)), [len(places) for places in among])
        places = np.concatenate(among)
        chosen = np.concatenate([some[at] for some, at in zip(scores, among, strict=True)])
        return self._passages((int(numbers[row]), int(places[row])) for row in _best_first(chosen))

    def _scores(self, terms: Collection[str]) -> list[Weights]:
        postings = [shelf.index.terms.postings(sorted(set(terms))) for shelf in self.shelves]
        texts: Counter[str] = Counter()
        for found in postings:
            texts.update({one: len(places) for one, (places, _) in found.items()})
        scores = [np.zeros(len(shelf.index), np.float32) for shelf in self.shelves]
        for some, found in zip(scores, postings, strict=True):
            for one, (places, weights) in found.items():
                some[places] += weights * float(rarity(texts[one], self.size))
        return scores

    def _nearest(self, number: int, vector: Vectors) -> Iterator[Spot]:
        """The search widens for as long as more are wanted."""
        if self.shelves[number] not in self.large:
            yield from ((number, place) for place in _best_first(self._scores(self.terms)[number]))
            return
        seen: set[int] = set()
        count = 2 * FIRST_PAGE
        while True:
            places = self.shelves[number].index.vectors.nearest(vector, count).tolist()
            yield from ((number, place) for place in places if place not in seen)
            if len(places) < count:
                return
            seen.update(places)
            count *= 4

    def _passages(self, spots: Iterator[Spot]) -> Iterator[Passage]:
        seen: set[Passage] = set()
        size = FIRST_PAGE
        while page := list(islice(spots, size)):
            self._fetch([spot for spot in page if spot not in self._read])
            for passage in filter(None, map(self._read.__getitem__, page)):
                if passage not in seen:
                    seen.add(passage)
                    yield passage
            size = min(2 * size, LARGEST_PAGE)

    def _fetch(self, spots: list[Spot]) -> None:
        for number, shelf in enumerate(self.shelves):
            if not (places := [place for on, place in spots if on == number]):
                continue
            for place, copies in shelf.at(places, self.query.view).items():
                self._read[number, place] = None
                if shown := [copy for copy in copies if copy not in self.query.hidden]:
                    best = max(shown, key=lambda copy: len(copy.marks))
                    digest = shelf.index.digests[place]
                    self._read[number, place] = self._by_digest.setdefault(digest, best)


def _with_any(shelf: Shelf, terms: Collection[str]) -> Places:
    return _joined(places for places, _ in shelf.index.terms.postings(terms).values())


def _joined(some: Iterable[Places]) -> Places:
    return np.unique(np.concatenate([np.empty(0, np.int32), *some]))


def _best_first(scores: Weights) -> Iterator[int]:
    """Rows, of equals the earliest first. Few searches go past the top, so that is sorted alone."""
    floor = np.partition(scores, -LARGEST_PAGE)[-LARGEST_PAGE] if len(scores) > LARGEST_PAGE else 0
    for part in (scores >= floor, scores < floor):
        rows = np.flatnonzero(part)
        yield from rows[np.argsort(-scores[rows], kind="stable")].tolist()
