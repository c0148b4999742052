"""Which commits lead to which, merges included. A walk goes back only to where two lines meet."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence

from factmend.graph.commits import Commit
from factmend.graph.store import PAGE, Store, lost_commit

_OURS, _THEIRS, _BEHIND_A_BASE = 1, 2, 4


def common_ancestors(
    store: Store, ours: Sequence[Commit], theirs: Sequence[Commit]
) -> list[Commit]:
    """The newest that both sides have: several only where merges have crossed.

    Their order can bear on a merge, so it is by generation and lane, never by their random ids.
    """
    parents = _Parents(store)
    marks: dict[str | None, int] = {}
    waiting: Counter[int] = Counter()
    queue: list[tuple[int, tuple[int, int], Commit]] = []

    def reach(commit: Commit, mark: int) -> None:
        if had := marks.get(commit.id, 0):
            waiting[had] -= 1
        else:
            heapq.heappush(queue, (-commit.generation, commit.lanes[0], commit))
        marks[commit.id] = had | mark
        waiting[had | mark] += 1

    for commits, side in ((ours, _OURS), (theirs, _THEIRS)):
        for commit in commits:
            reach(commit, side)
    found = []
    # Children come out of the queue before their parents, so a commit's mark is then complete.
    while waiting[_OURS | _THEIRS] or (waiting[_OURS] and waiting[_THEIRS]):
        *_, commit = heapq.heappop(queue)
        mark = marks.pop(commit.id)
        waiting[mark] -= 1
        if mark == _OURS | _THEIRS:
            found.append(commit)
            mark |= _BEHIND_A_BASE
        for parent in parents.of(commit):
            reach(parent, mark)
    return found


def leads_to(store: Store, commit: Commit, head: Commit | None) -> bool:
    """Whether a commit is part of a head's history."""
    if head is None:
        return False
    lane, number = commit.lanes[0]
    if number <= dict(head.lanes).get(lane, 0):
        return True
    return [found.id for found in common_ancestors(store, [head], [commit])] == [commit.id]


def stored_commit(store: Store, id: str) -> Commit:
    """One that another commit names."""
    if commit := store.commit(id):
        return commit
    raise lost_commit(id)


class _Parents:
    """Reads each lane backwards, in pages that double."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._read: dict[str | None, Commit] = {}
        self._sizes: dict[int, int] = {}

    def of(self, commit: Commit) -> Iterator[Commit]:
        (lane, number), *below = commit.lanes
        if number > 1 or below:
            if commit.parent not in self._read:
                lane, last = (lane, number - 1) if number > 1 else below[0]
                size = self._sizes[lane] = min(2 * self._sizes.get(lane, 4), PAGE)
                self._read.update((c.id, c) for c in self._store.commits(lane, last, limit=size))
            yield self._commit(commit.parent)
        if commit.merged:
            yield self._commit(commit.merged)

    def _commit(self, id: str) -> Commit:
        return self._read.get(id) or stored_commit(self._store, id)
