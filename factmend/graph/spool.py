"""Hold and sort more rows than fit in memory."""

import pickle
import tempfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any, TypeVar

from factmend.errors import FactmendError

T = TypeVar("T")
Item = tuple[Any, ...]

# A run ends at so many items or so many pickled bytes. It is read back a block at a time.
RUN = 200_000
RUN_BYTES = 24 << 20
BLOCK = 500
PAGE_BYTES = 2 << 20
# One item in so many is weighed. A prime does not fall into step with a file's pattern.
_SAMPLE = 13


def pages(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while page := list(islice(iterator, size)):
        yield page


def no_room(reason: object) -> FactmendError:
    return FactmendError(
        f"A large batch is sorted in a temporary file, which failed ({reason}): "
        "set TMPDIR to a folder with more room."
    )


class Spool:
    """Tuples, to be read any number of times: in the order given, or with `sort` in their own."""

    def __init__(self, items: Iterable[Item] = (), *, sort: bool = False) -> None:
        self._sort = sort
        self._file: IO[bytes] | None = None
        self._runs: list[list[int]] = []
        self._held: list[Item] = []
        self._held_bytes = 0
        self._item_bytes = 1
        self.extend(items)
        self._settle()

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(self.blocks())

    def extend(self, items: Iterable[Item]) -> None:
        try:
            for block in pages(items, BLOCK):
                self._held += block
                if len(self._held) > _SAMPLE:
                    self._weigh(block)
                if len(self._held) >= RUN or self._held_bytes >= RUN_BYTES:
                    self._spill()
        except BaseException:
            self.close()
            raise

    def blocks(self) -> Iterator[list[Item]]:
        """The items in order, in lists that are not empty."""
        self._settle()
        if not self._runs:
            return iter([self._held] if self._held else [])
        runs = list(map(self._read, self._runs))
        return _merged(runs) if self._sort else chain(*runs)

    def page_size(self, most: int) -> int:
        """How many items to work on at once: fewer where they are long."""
        return max(1, min(most, PAGE_BYTES // self._item_bytes))

    def close(self) -> None:
        self._held = []
        if self._file:
            # On a full disk, closing tries once more to write what is no longer wanted.
            with suppress(OSError):
                self._file.close()

    def _settle(self) -> None:
        """Once some items are on disk all go there, as a batch keeps several spools open."""
        if self._runs and self._held:
            self._spill()
        elif self._sort:
            self._held.sort()

    def _weigh(self, block: list[Item]) -> None:
        sample = block[::_SAMPLE]
        size = len(pickle.dumps(sample)) // len(sample)
        self._item_bytes = max(self._item_bytes, size)
        self._held_bytes += size * len(block)

    def _spill(self) -> None:
        run, self._held, self._held_bytes = self._held, [], 0
        if self._sort:
            run.sort()
        offsets = []
        try:
            # The file has no name, so nobody else can write what is unpickled from it.
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.seek(0, 2)
            # A merge holds a block of every run, so a run of long items has short blocks.
            for block in pages(run, max(1, len(run) * BLOCK // RUN)):
                offsets.append(self._file.tell())
                pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            self.close()
            raise no_room(error.strerror) from error
        self._runs.append(offsets)

    def _read(self, offsets: list[int]) -> Iterator[list[Item]]:
        assert self._file
        for offset in offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)


def _merged(runs: list[Iterator[list[Item]]]) -> Iterator[list[Item]]:
    """A block at a time, as `list.sort` merges several times faster than `heapq.merge`."""
    heads: list[list[Item]] = [[] for _ in runs]
    enough = [0] * len(runs)
    while True:
        for at, head in enumerate(heads):
            if len(head) <= enough[at]:
                block = next(runs[at], [])
                head += block
                enough[at] = len(block) // 2
        if not any(heads):
            return
        # Nothing that is still on disk comes before this.
        bound = min(head[-1] for head in heads if head)
        merged = []
        for head in heads:
            if head and head[0] <= bound:
                cut = bisect_right(head, bound)
                merged += head[:cut]
                del head[:cut]
        merged.sort()
        yield merged
