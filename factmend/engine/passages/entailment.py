"""Whether a text bears a statement out, denies it or is silent, by a model trained to tell."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from factmend.engine.passages.reading import Stance
from factmend.retrieval.passages.remembered import Remembered

if TYPE_CHECKING:
    from factmend.engine.passages.deberta import Deberta

CHECKER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"


class Checker:
    """The model is loaded at the first pair, and no pair is run twice."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Deberta | None = None
        self._remembered = Remembered(self._run)

    def stances(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        """Of each text towards its statement."""
        return self._remembered(pairs)

    def _run(self, pairs: list[tuple[str, str]]) -> list[Stance]:
        from factmend.engine.passages.deberta import Deberta

        model = self._model = self._model or Deberta(self._name)
        return [Stance(*chances) for chances in model.chances(pairs)]


@cache
def shared_checker() -> Checker:
    return Checker(CHECKER)
