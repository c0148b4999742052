"""Whether a text bears a statement out, denies it or is silent, by a model trained to tell."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from factmend.engine.passages.reading import Stance

if TYPE_CHECKING:
    from factmend.engine.passages.deberta import Deberta

CHECKER = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
REMEMBERED = 20_000


class Checker:
    """The model is loaded at the first pair, and no pair is run twice."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Deberta | None = None
        self._known: dict[tuple[str, str], Stance] = {}
        self._lock = threading.Lock()

    def stances(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        """Of each text towards its statement."""
        with self._lock:
            if len(self._known) > REMEMBERED:
                self._known.clear()
            if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._known]:
                self._known.update(zip(new, self._run(new), strict=True))
            return [self._known[pair] for pair in pairs]

    def _run(self, pairs: list[tuple[str, str]]) -> list[Stance]:
        from factmend.engine.passages.deberta import Deberta

        model = self._model = self._model or Deberta(self._name)
        return [Stance(*chances) for chances in model.chances(pairs)]


@cache
def shared_checker() -> Checker:
    return Checker(CHECKER)
