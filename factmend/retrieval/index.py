"""Nearest texts by embedding, in FAISS."""

from collections.abc import Iterable, Sequence
from typing import Any

from factmend.graph.spool import pages
from factmend.retrieval.encoder import Encoder

PAGE = 10_000


class TextIndex:
    """It only grows, by one vector for each distinct text, so it serves every version."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._index: Any = None
        self._texts: list[str] = []
        self._known: set[str] = set()

    def add(self, texts: Iterable[str]) -> None:
        for page in pages(sorted(set(texts) - self._known), PAGE):
            vectors = self._encoder.encode(page)
            if self._index is None:
                import faiss

                self._index = faiss.IndexFlatIP(vectors.shape[1])
            self._index.add(vectors)
            self._texts += page
            self._known.update(page)

    def nearest(self, texts: Sequence[str], count: int) -> list[list[str]]:
        """For each text, the nearest in the index, nearest first."""
        if self._index is None or not texts:
            return [[] for _ in texts]
        _, places = self._index.search(self._encoder.encode(texts), min(count, len(self._texts)))
        return [[self._texts[place] for place in row] for row in places]
