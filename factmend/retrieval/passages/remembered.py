"""A model of pairs of texts, which threads take turns with and which runs no pair twice."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

REMEMBERED = 20_000

Pair = tuple[str, str]
_Result = TypeVar("_Result")


class Remembered(Generic[_Result]):
    def __init__(self, run: Callable[[list[Pair]], list[_Result]]) -> None:
        self._run = run
        self._known: dict[Pair, _Result] = {}
        self._lock = threading.Lock()

    def __call__(self, pairs: Sequence[Pair]) -> list[_Result]:
        with self._lock:
            if len(self._known) > REMEMBERED:
                self._known.clear()
            if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._known]:
                self._known.update(zip(new, self._run(new), strict=True))
            return [self._known[pair] for pair in pairs]
