"""Hold and sort more rows than fit in memory."""

import heapq
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any, TypeVar

from factmend.errors import FactmendError

T = TypeVar("T")
Item = tuple[Any, ...]

RUN = 200_000
BLOCK = 2000


def pages(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while page := list(islice(iterator, size)):
        yield page


class Spool:
    """Tuples, to be read any number of times: in the order given, or with `sort` in their own."""

    def __init__(self, items: Iterable[Item], *, sort: bool = False) -> None:
        self._sort = sort
        self._file: IO[bytes] | None = None
        self._runs: list[list[int]] = []
        self._held: list[Item] = []
        try:
            for run in pages(items, RUN):
                if sort:
                    run.sort()
                if len(run) == RUN:
                    self._spill(run)
                else:
                    self._held = run
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[Item]:
        runs = [*map(self._read, self._runs), iter(self._held)]
        return heapq.merge(*runs) if self._sort and self._runs else chain(*runs)

    def close(self) -> None:
        self._held = []
        if self._file:
            # On a full disk, closing tries once more to write what is no longer wanted.
            with suppress(OSError):
                self._file.close()

    def _spill(self, run: list[Item]) -> None:
        offsets = []
        try:
            # The file has no name, so nobody else can write what is unpickled from it.
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            for block in pages(run, BLOCK):
                offsets.append(self._file.tell())
                pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise FactmendError(
                f"A large batch is sorted in a temporary file, which failed ({error.strerror}): "
                "set TMPDIR to a folder with more room."
            ) from error
        self._runs.append(offsets)

    def _read(self, offsets: list[int]) -> Iterator[Item]:
        assert self._file
        for offset in offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
