"""How well a text answers a question, by a model that reads the two together."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from factmend.retrieval.passages.minilm import MiniLM

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MOST_TOKENS = 320
REMEMBERED = 20_000


class Reranker:
    """The model is loaded at the first pair."""

    def __init__(self) -> None:
        self._model: MiniLM | None = None
        self._known: dict[tuple[str, str], float] = {}
        self._lock = threading.Lock()

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """A logit for each question and text: from about -11, for no bearing, to about 11."""
        with self._lock:
            if len(self._known) > REMEMBERED:
                self._known.clear()
            if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._known]:
                self._known.update(zip(new, self._run(new), strict=True))
            return [self._known[pair] for pair in pairs]

    def _run(self, pairs: list[tuple[str, str]]) -> list[float]:
        from factmend.retrieval.passages.minilm import MiniLM

        model = self._model = self._model or MiniLM(RERANKER, MOST_TOKENS)
        pooled = model.linear("pooler.dense", model.firsts(pairs)).tanh()
        return list(model.linear("classifier", pooled)[:, 0].tolist())


@cache
def shared_reranker() -> Reranker:
    return Reranker()
