"""Sentence embeddings."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factmend.retrieval.models import best_device, loading

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

Vectors = NDArray[np.float32]


class Encoder:
    """The model is loaded at the first text, so exact names never wait for it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Any = None
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors, so that an inner product is a cosine."""
        with self._lock:
            if self._model is None:
                from sentence_transformers import SentenceTransformer

                with loading(self._name):
                    self._model = SentenceTransformer(self._name, device=best_device())
            vectors = self._model.encode(
                list(texts), batch_size=128, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)


@cache
def shared_encoder() -> Encoder:
    return Encoder(DEFAULT_ENCODER)
