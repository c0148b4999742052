"""Texts as vectors, and the nearest of them in FAISS."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from factmend.retrieval.encoder import DEFAULT_ENCODER, Vectors
from factmend.retrieval.passages.terms import Places
from factmend.retrieval.vectors import MOST_NEIGHBOURS, SAMPLES_PER_LIST, VectorSearch

if TYPE_CHECKING:
    from factmend.retrieval.passages.minilm import MiniLM

# The length that the encoder was trained on. BM25 sees the rest of a passage.
MOST_TOKENS = 128
# Up to here a full scan, which is exact, costs little beside the reranker.
LARGEST_FLAT = 100_000
PROBES = 64


def embed(texts: Sequence[str]) -> Vectors:
    """Unit vectors."""
    vectors = _encoder().means(texts).cpu().numpy()
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


@cache
def _encoder() -> "MiniLM":
    from factmend.retrieval.passages.minilm import MiniLM

    return MiniLM(DEFAULT_ENCODER, MOST_TOKENS)


class VectorIndex:
    """The vectors of some of the texts, which are known by their places."""

    def __init__(self, arrays: Mapping[str, Any] | None = None) -> None:
        self._places: Places = arrays["embedded"] if arrays else np.empty(0, np.int32)
        # A search by name needs no vectors, and so does not wait for FAISS.
        self._stored = arrays["vectors"] if arrays else np.empty(0, np.uint8)
        self._index: Any = None
        self._search: VectorSearch | None = None

    @property
    def places(self) -> Places:
        """Those that FAISS has taken, even if an `add` was interrupted."""
        return self._places if self._index is None else self._places[: self._index.ntotal]

    def arrays(self) -> dict[str, Any]:
        if self._index is None:
            return {"embedded": self.places, "vectors": self._stored}
        import faiss

        return {"embedded": self.places, "vectors": faiss.serialize_index(self._index)}

    def add(self, places: Sequence[int], vectors: Vectors) -> None:
        search = self._opened(vectors.shape[1])
        self._places = np.concatenate([self.places, np.array(places, np.int32)])
        search.add(vectors)
        size = len(self.places)
        # Lists are made anew each time that the index has grown fourfold.
        if size > LARGEST_FLAT and math.isqrt(size) >= getattr(self._index, "nlist", 0):
            self._index, self._search = _clustered(self._index), None

    def nearest(self, vector: Vectors, count: int) -> Places:
        if not len(self.places):
            return self.places
        search = self._opened(len(vector))
        search.prefer_gpu()
        # More than a GPU gives are found on the CPU.
        _, (rows,) = (search if count <= MOST_NEIGHBOURS else self._index).search(
            vector[None], min(count, len(self.places))
        )
        found: Places = self.places[rows[rows >= 0]]
        return found

    def _opened(self, width: int) -> VectorSearch:
        import faiss

        if self._index is None:
            stored, self._stored = self._stored, self._stored[:0].copy()
            self._index = (
                faiss.deserialize_index(stored) if len(stored) else faiss.IndexFlatL2(width)
            )
        self._search = self._search or VectorSearch(self._index)
        return self._search


def _clustered(old: Any) -> Any:
    import faiss

    vectors = old.reconstruct_n(0, old.ntotal)
    lists = 2 * math.isqrt(len(vectors))
    # Half precision loses nothing more when the vectors are sorted into lists again.
    index = faiss.IndexIVFScalarQuantizer(
        faiss.IndexFlatL2(old.d),
        old.d,
        lists,
        faiss.ScalarQuantizer.QT_fp16,
        old.metric_type,
        False,
    )
    index.cp.min_points_per_centroid = 1
    index.train(vectors[:: max(1, len(vectors) // (lists * SAMPLES_PER_LIST))])
    index.add(vectors)
    index.nprobe = PROBES
    return index
