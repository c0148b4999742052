"""What a search looks through: a version's passages, or those that the caller holds."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np

from factmend.graph.corpus import read_passages
from factmend.graph.passages import Passage
from factmend.graph.records import PASSAGE
from factmend.graph.snapshot import Snapshot
from factmend.graph.spool import pages
from factmend.graph.view import View
from factmend.retrieval.encoder import Vectors
from factmend.retrieval.index_file import IndexFile
from factmend.retrieval.passages import meanings
from factmend.retrieval.passages.excerpts import whole
from factmend.retrieval.passages.index import KIND, PassageIndex, digest_of

INDEXED_AT_ONCE = 5_000
EMBEDDED_AT_ONCE = 128
# Saving costs as much as the index is large, so it waits until that is in proportion to what
# the next process would have to do again.
SAVED_PER_KEY_READ = 100
SAVED_PER_EMBEDDING = 2_000
SECONDS_BETWEEN_SAVES = 30.0
REMEMBERED_VECTORS = 20_000


class Shelf(Protocol):
    index: PassageIndex

    def at(self, places: Sequence[int], view: View) -> dict[int, list[Passage]]:
        """The passages that the view has at each place."""

    def embed(self, view: View) -> None:
        """Give a vector to each of the view's passages that lacks one."""


class HeldShelf:
    """`known` has the vectors of texts that were held before, by their digests."""

    def __init__(self, passages: Sequence[Passage], known: dict[bytes, Vectors]) -> None:
        self._passages = {str(number): passage for number, passage in enumerate(passages)}
        self._known = known
        self.index = PassageIndex()
        self.index.add(self._passages)

    def at(self, places: Sequence[int], view: View) -> dict[int, list[Passage]]:
        return {place: [self._passages[key] for key in self.index.keys[place]] for place in places}

    def embed(self, view: View) -> None:
        known, digests = self._known, self.index.digests
        if not (places := self.index.unembedded()):
            return
        if len(known) > REMEMBERED_VECTORS:
            known.clear()
        for page in _shown([place for place in places if digests[place] not in known]):
            vectors = meanings.embed([whole(some[0]) for some in self.at(page, view).values()])
            known.update(zip((digests[place] for place in page), vectors, strict=True))
        self.index.vectors.add(places, np.stack([known[digests[place]] for place in places]))


class CorpusShelf:
    """The passages of every version that it has been shown, from the cache file where possible."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._file = IndexFile(snapshot, KIND)
        # In units of what it costs to save one passage.
        self._unsaved = 0
        if saved := self._file.read(PassageIndex.load):
            self.index, self._newest = saved[0], Snapshot(snapshot.store, saved[1])
        else:
            self.index, self._newest = PassageIndex(), snapshot.moved_to(snapshot.commit)
            self._add(snapshot, snapshot.keys(PASSAGE))
            self._save_if_worth_it()
        self._covered = {self._newest.version}
        self._embedded: set[str] = set()

    def serves(self, snapshot: Snapshot) -> bool:
        """Whether the snapshot is of this graph."""
        return snapshot.version in self._covered or bool(
            snapshot.store.commit(self._newest.version)
        )

    def catch_up(self, snapshot: Snapshot) -> None:
        """An older version counts too: it may have passages that have gone since."""
        if snapshot.version in self._covered:
            return
        self._add(snapshot, snapshot.changed_since(self._newest))
        self._covered.add(snapshot.version)
        commit, newest = snapshot.commit, self._newest.commit
        if commit and newest and commit.generation > newest.generation:
            self._newest = snapshot.moved_to(commit)
            self._save_if_worth_it()

    def at(self, places: Sequence[int], view: View) -> dict[int, list[Passage]]:
        keys = self.index.keys
        found = read_passages(view, {key for place in places for key in keys[place]})
        # A key may hold another text in this version.
        return {
            place: [
                found[key]
                for key in keys[place]
                if key in found and digest_of(found[key]) == self.index.digests[place]
            ]
            for place in places
        }

    def embed(self, view: View) -> None:
        if view.version in self._embedded:
            return
        stored = View(view.snapshot)
        due = time.monotonic() + SECONDS_BETWEEN_SAVES
        try:
            for page in _shown(self.index.unembedded()):
                if found := {
                    p: whole(some[0]) for p, some in self.at(page, stored).items() if some
                }:
                    self.index.vectors.add(list(found), meanings.embed(list(found.values())))
                    self._unsaved += len(found) * SAVED_PER_EMBEDDING
                if (now := time.monotonic()) >= due:
                    self._save_if_worth_it()
                    due = now + max(SECONDS_BETWEEN_SAVES, 20 * (time.monotonic() - now))
        finally:
            self._save_if_worth_it()
        self._embedded.add(view.version)

    def _add(self, snapshot: Snapshot, listed: Iterable[list[str]]) -> None:
        def keys() -> Iterator[str]:
            for page in listed:
                self._unsaved += len(page) * SAVED_PER_KEY_READ
                yield from (key for key in page if key[0] == PASSAGE)

        for page in pages(keys(), INDEXED_AT_ONCE):
            self.index.add(read_passages(View(snapshot), sorted(page)))

    def _save_if_worth_it(self) -> None:
        if self._unsaved and self._unsaved >= len(self.index):
            self._file.write(self.index, self._newest.version)
            self._unsaved = 0


def _shown(places: list[int]) -> Iterator[list[int]]:
    """In pages. A terminal sees how far it has come, if there are several."""
    paged = pages(places, EMBEDDED_AT_ONCE)
    if len(places) <= EMBEDDED_AT_ONCE or not (sys.stderr and sys.stderr.isatty()):
        yield from paged
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(f"Indexing {len(places):,} passages", total=len(places))
        for page in paged:
            yield page
            progress.advance(task, len(page))
