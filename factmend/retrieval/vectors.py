"""Search in FAISS, on a GPU where there is one, and the kinds of index for letter vectors."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factmend.retrieval.encoder import Vectors
from factmend.retrieval.letters import DIMENSIONS

LARGEST_FLAT = 10_000
PROBES = 32
# FAISS asks for at least 39.
SAMPLES_PER_LIST = 40
# A GPU returns no more, and the CPU keeps to that so that both give the same.
MOST_NEIGHBOURS = 2048


def gpu_count() -> int:
    import faiss

    return int(faiss.get_num_gpus()) if hasattr(faiss, "StandardGpuResources") else 0


def lists_for(size: int) -> int:
    """How many lists so many vectors are sorted into. None are, while a full scan is as fast."""
    return 0 if size <= LARGEST_FLAT else 2 * math.isqrt(size)


class VectorSearch:
    """A vector is known by its place. The index lives on the CPU, and a GPU searches a copy."""

    def __init__(self, index: Any) -> None:
        self._index = index
        self._on_gpu: Any = None

    @classmethod
    def flat(cls) -> "VectorSearch":
        import faiss

        return cls(faiss.IndexFlatL2(DIMENSIONS))

    @classmethod
    def clustered(cls, lists: int, sample: Vectors) -> "VectorSearch":
        import faiss

        # Counts are small whole numbers, so a byte holds each exactly.
        byte = faiss.ScalarQuantizer.QT_8bit_direct
        centres = faiss.IndexFlatL2(DIMENSIONS)
        index = faiss.IndexIVFScalarQuantizer(
            centres, DIMENSIONS, lists, byte, faiss.METRIC_L2, False
        )
        index.train(sample)
        index.nprobe = PROBES
        return cls(index)

    @classmethod
    def decode(cls, data: bytes) -> "VectorSearch":
        import faiss

        return cls(faiss.deserialize_index(np.frombuffer(data, np.uint8)))

    def encode(self) -> bytes:
        import faiss

        return bytes(faiss.serialize_index(self._index))

    @property
    def lists(self) -> int:
        return int(getattr(self._index, "nlist", 0))

    def copy_to_gpu(self) -> None:
        """Raises FAISS's RuntimeError if the device cannot take it."""
        import faiss

        options = faiss.GpuClonerOptions()
        # A build with cuVS may refuse scalar quantizers unless it is told not to use it.
        options.use_cuvs = False
        self._on_gpu = faiss.index_cpu_to_gpu(faiss.StandardGpuResources(), 0, self._index, options)

    def prefer_gpu(self) -> None:
        if self._on_gpu is None and gpu_count():
            # A device that a language model has filled is no reason to fail.
            with suppress(RuntimeError):
                self.copy_to_gpu()

    def add(self, vectors: Vectors) -> None:
        self._index.add(vectors)
        if self._on_gpu is not None:
            try:
                self._on_gpu.add(vectors)
            except RuntimeError:
                self._on_gpu = None

    def search(self, vectors: Vectors, count: int) -> tuple[Vectors, NDArray[np.int64]]:
        """Squared distances and places, nearest first. A place is -1 where there are no more."""
        index = self._index if self._on_gpu is None else self._on_gpu
        distances, places = index.search(vectors, min(count, MOST_NEIGHBOURS))
        return distances, places
