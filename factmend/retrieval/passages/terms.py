"""BM25 over texts that keep coming.

bm25s builds an index once and for all. So each addition is a segment of its own, small ones are
merged, and a term's rarity is applied at search time, from all that is searched.
"""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

K1, B = 1.2, 0.75

Places = NDArray[np.int32]
Weights = NDArray[np.float32]


class _Segment(NamedTuple):
    """A row for each term of each text, sorted by the term's hash."""

    terms: NDArray[np.uint64]
    places: Places
    weights: Weights


def rarity(texts: Any, size: int) -> Any:
    """Lucene's inverse document frequency of a term that so many texts have."""
    return np.log1p((size - texts + 0.5) / (texts + 0.5))


class TermIndex:
    """A text is known by its place."""

    def __init__(self, arrays: Mapping[str, Any] | None = None) -> None:
        self._segments = [_Segment(*(arrays[name] for name in _Segment._fields))] if arrays else []

    def arrays(self) -> dict[str, Any]:
        self._segments = [_merged(self._segments)]
        return self._segments[0]._asdict()

    def add(self, texts: Sequence[list[str]], first_place: int) -> None:
        if not any(texts):
            return
        import bm25s

        ids: dict[str, int] = {}
        numbered = [[ids.setdefault(term, len(ids)) for term in text] for text in texts]
        model = bm25s.BM25(k1=K1, b=B, method="lucene")
        # `index` would write to the application's log, whatever its level.
        built = model.build_index_from_ids(list(ids.values()), numbered, show_progress=False)
        counts = np.diff(built["indptr"])
        weights = built["data"] / np.repeat(rarity(counts, len(texts)), counts)
        hashes = np.repeat(_hashes(list(ids)), counts)
        new = _Segment(hashes, built["indices"] + first_place, weights)
        kept, joined = list(self._segments), [new]
        while kept and len(kept[-1].terms) <= 2 * sum(len(one.terms) for one in joined):
            joined.insert(0, kept.pop())
        self._segments = [*kept, _merged(joined)]

    def postings(self, terms: Collection[str]) -> dict[str, tuple[Places, Weights]]:
        """For each term that any text has, those texts, and its weight in each before rarity."""
        listed = list(terms)
        hashes = _hashes(listed)
        parts: dict[str, list[tuple[Places, Weights]]] = {}
        for segment in self._segments:
            starts = segment.terms.searchsorted(hashes, "left")
            ends = segment.terms.searchsorted(hashes, "right")
            for number in np.flatnonzero(starts < ends):
                rows = slice(starts[number], ends[number])
                part = segment.places[rows], segment.weights[rows]
                parts.setdefault(listed[number], []).append(part)
        return {
            term: (np.concatenate([p for p, _ in some]), np.concatenate([w for _, w in some]))
            for term, some in parts.items()
        }


def _merged(segments: list[_Segment]) -> _Segment:
    terms, places, weights = (
        np.concatenate([np.empty(0, kind), *(segment[column] for segment in segments)], dtype=kind)
        for column, kind in enumerate((np.uint64, np.int32, np.float32))
    )
    order = terms.argsort(kind="stable")
    return _Segment(terms[order], places[order], weights[order])


def _hashes(terms: list[str]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(map(_hash, terms)), "<u8")


@lru_cache(maxsize=50_000)
def _hash(term: str) -> bytes:
    return hashlib.blake2b(term.encode(errors="replace"), digest_size=8).digest()
