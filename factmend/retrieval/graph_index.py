"""Keeping a name index up with a graph's commits."""

from collections.abc import Iterable, Iterator

from factmend.graph.records import ENTITY, Entity, State
from factmend.graph.snapshot import Snapshot
from factmend.retrieval.index import KIND, NameIndex
from factmend.retrieval.index_file import IndexFile

# Saving costs as much as the index is large, so it waits until that is in proportion to what
# the next process would have to read again.
NAMES_SAVED_PER_KEY_READ = 100


def entity_names(states: Iterable[State | None]) -> Iterator[str]:
    return (name for state in states if isinstance(state, Entity) for name in state.names)


class GraphIndex:
    """The names of every version that it has been shown, from the cache file where possible."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._file = IndexFile(snapshot, KIND)
        self._unsaved_keys = 0
        if saved := self._file.read(NameIndex.load):
            self.names, commit = saved
            self._newest = Snapshot(snapshot.store, commit)
        else:
            self.names, self._newest = NameIndex(), snapshot
            self.names.add(self._names_in(snapshot, snapshot.keys(ENTITY)))
            self._save()
        self._covered = {self._newest.version}

    def serves(self, snapshot: Snapshot) -> bool:
        """Whether the snapshot is of this graph."""
        if snapshot.version in self._covered:
            return True
        return snapshot.store.commit(self._newest.version) is not None

    def catch_up(self, snapshot: Snapshot) -> None:
        """An older version counts too: it may have names that have gone since."""
        if snapshot.version in self._covered:
            return
        self.names.add(self._names_in(snapshot, snapshot.changed_since(self._newest)))
        self._covered.add(snapshot.version)
        if _length(snapshot) > _length(self._newest):
            self._newest = snapshot
            if self._unsaved_keys * NAMES_SAVED_PER_KEY_READ >= len(self.names):
                self._save()

    def _names_in(self, snapshot: Snapshot, pages: Iterable[list[str]]) -> Iterator[str]:
        for page in pages:
            self._unsaved_keys += len(page)
            if keys := {key for key in page if key[0] == ENTITY}:
                # Past the snapshot's cache, which is for what questions need.
                states = snapshot.store.read(snapshot.lanes, keys, follow=False)
                yield from entity_names(states[key] for key in sorted(states))

    def _save(self) -> None:
        self._file.write(self.names, self._newest.version)
        self._unsaved_keys = 0


def _length(snapshot: Snapshot) -> int:
    """How many commits lead to it."""
    return snapshot.commit.generation if snapshot.commit else 0
