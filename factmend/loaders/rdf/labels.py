"""Bringing each node's labels together, in bounded memory, wherever in a file they are."""

import heapq
import json
import tempfile
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import IO, NamedTuple


class Label(NamedTuple):
    """One name of a node. The fields are in the order that sorts the best name first."""

    node: str
    is_alias: bool
    language_rank: int
    predicate_rank: int
    language: str
    text: str
    line: int


class LabelSorter:
    """An external merge sort: labels past `held` go to temporary files, in sorted runs."""

    def __init__(self, held: int = 250_000) -> None:
        self._held = held
        self._labels: list[Label] = []
        self._runs: list[IO[str]] = []

    def add(self, label: Label) -> None:
        """Take one label."""
        self._labels.append(label)
        if len(self._labels) >= self._held:
            run = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115 (`close` does it)
            self._runs.append(run)
            run.writelines(json.dumps(label) + "\n" for label in sorted(self._labels))
            run.seek(0)
            self._labels.clear()

    def by_node(self) -> Iterator[list[Label]]:
        """Each node's labels, the best first."""
        runs = [(Label(*json.loads(text)) for text in run) for run in self._runs]
        for _, labels in groupby(heapq.merge(sorted(self._labels), *runs), attrgetter("node")):
            yield list(labels)

    def close(self) -> None:
        """Remove the temporary files."""
        for run in self._runs:
            run.close()
