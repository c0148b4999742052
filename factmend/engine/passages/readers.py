"""Choosing a reader. No model is loaded until something has to be read."""

import threading
from collections.abc import Callable, Sequence
from functools import cache

from factmend.engine.llm.driver import Driver
from factmend.engine.passages.reading import Asked, Finding, Reader

DEFAULT = "google/flan-t5-large"
FINDINGS_KEPT = 50_000


def reader_loader(choice: str | Reader | None) -> Callable[[Driver | None], Reader]:
    if choice is None or isinstance(choice, str):
        return lambda llm: _local(choice or DEFAULT)
    return lambda llm: choice


class CachedReader:
    def __init__(self, name: str, load: Callable[[], Reader]) -> None:
        self.name = name
        self._load = cache(load)
        self._lock = threading.Lock()
        self._found: dict[Asked, Finding | None] = {}

    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        with self._lock:
            if new := [one for one in dict.fromkeys(asked) if one not in self._found]:
                self._found.update(zip(new, self._load().read(new), strict=True))
            return [self._found[one] for one in asked]


@cache
def _local(name: str) -> Reader:
    def load() -> Reader:
        from factmend.engine.passages.local_reader import LocalReader

        return LocalReader(name)

    return CachedReader(name, load)
