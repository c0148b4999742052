"""The version that a merge compares both its sides with."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from factmend.graph.ancestry import common_ancestors
from factmend.graph.commits import Commit
from factmend.graph.records import PASSAGE, State
from factmend.graph.snapshot import Snapshot
from factmend.graph.store import Store
from factmend.graph.three_way import as_base, combine


class Base:
    """What both sides started from: a commit, or several common ancestors read as if merged."""

    def __init__(self, store: Store, commits: Sequence[Commit]) -> None:
        self.snapshots = [Snapshot(store, commit) for commit in commits] or [Snapshot(store, None)]
        self._store, self._commits = store, commits
        self._below: dict[int, Base] = {}

    def read(self, keys: Collection[str]) -> dict[str, State]:
        states = self.snapshots[0].read(keys)
        for at, snapshot in enumerate(self.snapshots[1:], 1):
            new = snapshot.read(keys)
            # Merges may have crossed for years, so only what differs is followed further down.
            differing = [key for key in keys if states.get(key) != new.get(key)]
            old = self._base_of(at).read(differing) if differing else {}
            for key in differing:
                merged = combine(old.get(key), states.pop(key, None), new.get(key))
                if (state := as_base(merged, new.get(key))) is not None:
                    states[key] = state
        return states

    def differing(self, side: Snapshot) -> Iterator[list[str]]:
        """Candidates for the keys that a side has changed, but for passages, which merge apart."""
        for page in chain.from_iterable(map(side.changed_since, self.snapshots)):
            yield [key for key in page if key[0] != PASSAGE]

    def uncached(self) -> "Base":
        return Base(self._store, self._commits)

    def _base_of(self, at: int) -> "Base":
        """That of one ancestor and those before it."""
        if at not in self._below:
            shared = common_ancestors(self._store, self._commits[:at], [self._commits[at]])
            self._below[at] = Base(self._store, shared)
        return self._below[at]
