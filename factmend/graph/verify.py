"""Checking a graph's invariants. It takes no lock, and looks only at what the refs covered when it
began, which later commits do not change."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from factmend.graph.batch import Progress
from factmend.graph.commits import Commit, Tally
from factmend.graph.records import ENTITY, PASSAGE, RELATION, Slot, encode, names_in
from factmend.graph.refs import BACK
from factmend.graph.replay import (
    UNREADABLE,
    Records,
    commit_by_id,
    commit_records,
    counted,
    lane_commits,
    link_faults,
    name_faults,
    own_commits,
    readable,
    ref_faults,
    shown,
    shown_ref,
    tally_faults,
)
from factmend.graph.spool import Item, Spool, pages
from factmend.graph.store import PAGE, Ref, Store, StoreError

MAX_PROBLEMS = 100
NAMES_IN_MEMORY = 200_000


@dataclass(slots=True)
class Verification:
    """It is true if the graph is sound. The counts are of what was checked."""

    problems: list[str] = field(default_factory=list)
    more_problems: int = 0
    branches: int = 0
    tags: int = 0
    commits: int = 0
    records: int = 0

    def __bool__(self) -> bool:
        return not self.problems

    def __str__(self) -> str:
        found = len(self.problems) + self.more_problems
        verdict = counted(found, "problem") if found else "No problems"
        return (
            f"{verdict} in {counted(self.commits, 'commit')}, {counted(self.records, 'record')}, "
            f"{counted(self.branches, 'branch')} and {counted(self.tags, 'tag')}."
        )


def verify(store: Store, progress: Progress | None = None) -> Verification:
    walk = _Walk(store, progress)
    for faults in (store.faults, walk.faults):
        try:
            walk.note(faults())
        except StoreError as error:
            # A server that is out of reach says nothing of the graph.
            if walk.result:
                raise
            walk.note([f"The check could not go on: {error}"])
        except UNREADABLE as error:
            walk.note([f"The check could not go on past damaged data ({error!r:.200})."])
    return walk.result


class _Walk:
    """Every lane from its first commit, and every commit's records."""

    def __init__(self, store: Store, progress: Progress | None) -> None:
        self._store = store
        self._progress = progress
        self.result = Verification()
        # Entities and relations that exist at the commit being checked.
        self._known: set[str] = set()
        self._has_removals = False

    def note(self, faults: Iterable[str]) -> None:
        for fault in faults:
            if len(self.result.problems) < MAX_PROBLEMS:
                self.result.problems.append(fault)
            else:
                self.result.more_problems += 1

    def faults(self) -> Iterator[str]:
        lanes = {}
        for ref in sorted(self._store.refs(), key=lambda ref: str(ref.name)):
            if faults := list(ref_faults(ref)):
                yield from faults
                continue
            name, lane, commit = ref
            self.result.tags += lane is None
            self.result.branches += lane is not None and BACK not in name
            if lane is not None:
                lanes[lane] = ref
            if commit and (stored := commit_by_id(self._store, commit.id or "")) != commit:
                how = "but its copy differs" if stored else "which is missing or unreadable"
                yield f"The {shown_ref(name, lane)} names commit {commit.id}, {how}."
        uses = (use for _, ref in sorted(lanes.items()) for use in self._lane(ref))
        with closing(Spool(uses)) as spool:
            if self._has_removals:
                yield from self._removal_faults(spool)

    def _lane(self, ref: Ref) -> Iterator[Item]:
        """Checks it, and gives what `_removal_faults` needs: (slot, names) and (name, commit)."""
        assert ref.lane is not None
        self._known = set()
        before: Commit | None = None
        commits = lane_commits(self._store, ref.lane, 0, own_commits(ref))
        for number, commit in enumerate(commits, 1):
            if commit:
                if number == 1 and commit.lanes[1:]:
                    before = commit_by_id(self._store, commit.parent)
                self.note(self._link_faults(commit, before))
                yield from self._commit(commit, before)
            else:
                self._known = set()
                what = f"Commit number {number} of the {shown_ref(ref.name, ref.lane)}"
                self.note([f"{what} is missing or unreadable."])
            before = commit

    def _link_faults(self, commit: Commit, parent: Commit | None) -> Iterator[str]:
        (_, number), *below = commit.lanes
        if number == 1 and below:
            if not parent:
                yield f"The parent of commit {commit.id}, {commit.parent}, is missing."
                return
        elif number > 1 and not parent:
            return
        merged = commit_by_id(self._store, commit.merged) if commit.merged else None
        yield from link_faults(commit, parent, merged)

    def _commit(self, commit: Commit, parent: Commit | None) -> Iterator[Item]:
        tally, flawed = Tally(), 0
        passages = parent.passage_count if parent else 0
        for records, faults in commit_records(self._store, commit):
            self.note(faults)
            flawed += len(faults)
            tally.add((key, encode(state)) for key, state in records.items())
            passages += self._passages_gained(records, parent)
            if len(self._known) > NAMES_IN_MEMORY:
                self._known = set()
            for key, state in records.items():
                if isinstance(state, Slot):
                    yield key, tuple(names_in(key, state))
                elif key[0] in (ENTITY, RELATION) and state:
                    self._known.add(key)
                elif key[0] in (ENTITY, RELATION):
                    self._known.discard(key)
                    self._has_removals = True
                    yield key, (commit.id, commit.lanes)
            self.note(name_faults(self._store, commit, records, self._known))
            self.result.records += len(records) + len(faults)
            if self._progress:
                self._progress("Verifying", self.result.records, None)
        self.result.commits += 1
        if not flawed:
            self.note(tally_faults(commit, tally))
        # Where anything else is wrong, this would only repeat it.
        if self.result and passages != commit.passage_count:
            counts = f"{counted(commit.passage_count, 'passage')}, but has {passages:,}"
            self.note([f"Commit {commit.id} says that its version has {counts}."])

    def _passages_gained(self, records: Records, parent: Commit | None) -> int:
        keys = [key for key in records if key[0] == PASSAGE]
        had = 0
        if keys and parent and parent.passage_count:
            states, unreadable = readable(self._store, parent.lanes, keys)
            had = len(states) + len(unreadable)
        return sum(records[key] is not None for key in keys) - had

    def _removal_faults(self, uses: Spool) -> Iterator[str]:
        """Only a slot that once named something can still use it after its removal."""
        removals = (item for item in uses if item[0][0] in (ENTITY, RELATION))
        for page in pages(removals, NAMES_IN_MEMORY):
            removers: dict[str, list[Item]] = {}
            for name, commit in page:
                removers.setdefault(name, []).append(commit)
            suspects = (
                (commit, key, name)
                for key, names in uses
                if key[0] not in (ENTITY, RELATION)
                for name in removers.keys() & names
                for commit in removers[name]
            )
            with closing(Spool(suspects, sort=True)) as spool:
                for (id, lanes), group in groupby(spool, itemgetter(0)):
                    for found in pages((item[1:] for item, _ in groupby(group)), PAGE):
                        slots, _ = readable(self._store, lanes, list(dict(found)))
                        for key, name in found:
                            slot = slots.get(key)
                            if isinstance(slot, Slot) and name in names_in(key, slot):
                                yield f"Commit {id} removes {shown(name)}, which {shown(key)} uses."
