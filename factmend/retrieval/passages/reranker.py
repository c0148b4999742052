"""How well a text answers a question, by a model that reads the two together."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from factmend.retrieval.passages.remembered import Remembered

if TYPE_CHECKING:
    from factmend.retrieval.passages.minilm import MiniLM

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MOST_TOKENS = 320


class Reranker:
    """The model is loaded at the first pair."""

    def __init__(self) -> None:
        self._model: MiniLM | None = None
        self._remembered = Remembered(self._run)

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """A logit for each question and text: from about -11, for no bearing, to about 11."""
        return self._remembered(pairs)

    def _run(self, pairs: list[tuple[str, str]]) -> list[float]:
        from factmend.retrieval.passages.minilm import MiniLM

        model = self._model = self._model or MiniLM(RERANKER, MOST_TOKENS)
        pooled = model.linear("pooler.dense", model.firsts(pairs)).tanh()
        return list(model.linear("classifier", pooled)[:, 0].tolist())


@cache
def shared_reranker() -> Reranker:
    return Reranker()
