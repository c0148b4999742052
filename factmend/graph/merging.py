"""The records that bring one side's changes to another. A revert is such a merge too."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby
from operator import itemgetter
from typing import cast

from factmend.graph.ancestry import common_ancestors
from factmend.graph.commits import Commit, Report
from factmend.graph.conflicts import Conflict, MergeConflict, Settlement, conflicts_in
from factmend.graph.diff import distinct
from factmend.graph.records import (
    CHECK,
    EMPTY_SLOT,
    SLOT,
    Change,
    Entity,
    Named,
    Relation,
    Slot,
    State,
    names_in,
    slot_parts,
)
from factmend.graph.snapshot import Snapshot
from factmend.graph.spool import Spool, pages
from factmend.graph.stale import note_stale_edits
from factmend.graph.store import PAGE, Store
from factmend.graph.three_way import as_base, combine
from factmend.graph.twins import twins
from factmend.graph.view import View


class Base:
    """What both sides started from: a commit, or several common ancestors read as if merged."""

    def __init__(self, store: Store, commits: Sequence[Commit]) -> None:
        self.snapshots = [Snapshot(store, commit) for commit in commits] or [Snapshot(store, None)]
        self._below = [
            Base(store, common_ancestors(store, commits[:at], [commits[at]]))
            for at in range(1, len(commits))
        ]

    def read(self, keys: Collection[str]) -> dict[str, State]:
        states = self.snapshots[0].read(keys)
        for snapshot, below in zip(self.snapshots[1:], self._below, strict=True):
            old, new = below.read(keys), snapshot.read(keys)
            merged = (
                (key, as_base(combine(old.get(key), states.get(key), new.get(key)), new.get(key)))
                for key in keys
            )
            states = {key: state for key, state in merged if state is not None}
        return states

    def differing(self, side: Snapshot) -> Iterator[list[str]]:
        """Candidates for the keys that a side has changed."""
        return chain.from_iterable(map(side.changed_since, self.snapshots))


class Merge:
    """Iterate once. Every key is looked at before the first change comes out."""

    def __init__(
        self,
        base: Base,
        ours: Snapshot,
        theirs: Snapshot,
        settlement: Settlement,
        report: Report,
        refusal: Callable[[list[Conflict]], str],
    ) -> None:
        self._base, self._ours, self._theirs = base, ours, theirs
        self._settlement = settlement
        self._report = report
        self._refusal = refusal
        self._conflicts: dict[str, Conflict] = {}

    def __iter__(self) -> Iterator[list[Change]]:
        with (
            closing(Spool(self._slot_changes())) as slots,
            closing(Spool(self._other_changes(slots))) as others,
        ):
            self._settlement.check_used()
            if conflicts := [conflict for _, conflict in sorted(self._conflicts.items())]:
                raise MergeConflict(self._refusal(conflicts), conflicts)
            for spool in (others, slots):
                yield from pages(map(Change._make, spool), PAGE)

    def _combined(self, keys: list[str]) -> list[Change]:
        """For each key, ours and the result."""
        base, ours, theirs = (side.read(keys) for side in (self._base, self._ours, self._theirs))
        results = {key: combine(base.get(key), ours.get(key), theirs.get(key)) for key in keys}
        if clashes := {key: found.clashes for key, found in results.items() if found.clashes}:
            views = [View(side) for side in (self._base.snapshots[0], self._ours, self._theirs)]
            for key, conflict in zip(clashes, conflicts_in(clashes, views), strict=True):
                side = self._settlement.side(conflict)
                many = bool(conflict.relation and conflict.relation.many)
                sides = (base.get(key), ours.get(key), theirs.get(key))
                results[key] = combine(*sides, side, many=many)
                if results[key].clashes:
                    self._conflicts[key] = conflict
        return [Change(key, ours.get(key), results[key].state) for key in keys]

    def _slot_changes(self) -> Iterator[Change]:
        for page in distinct(self._keys(self._theirs, slots=True)):
            changes = [change for change in self._combined(page) if change.before != change.after]
            note_stale_edits(self._report, changes, self._names)
            for key, before, after in changes:
                was, now = (set(_slot(state).current()) for state in (before, after))
                self._report.count(was, now, set())
                if len(now) > 1 and not self._holds_many(slot_parts(key)[1]):
                    self._report.conflicts += 1
            yield from changes

    def _other_changes(self, slots: Spool) -> Iterator[Change]:
        """Nothing that a fact uses is removed, and what ours removed comes back if one needs it."""
        written = ((key, False) for page in self._keys(self._theirs, slots=False) for key in page)
        needed = (
            (name, True)
            for page in pages(slots, PAGE)
            for name in {name for key, _, slot in page for name in names_in(key, _slot(slot))}
        )
        with closing(Spool(chain(written, needed), sort=True)) as marked:
            keys = ((key, max(group)[1]) for key, group in groupby(marked, itemgetter(0)))
            for is_needed in map(dict, pages(keys, PAGE)):
                kept = (self._kept(c, is_needed[c.key]) for c in self._combined(list(is_needed)))
                changes = [change for change in kept if change.before != change.after]
                self._note_definitions(changes)
                yield from changes

    def _kept(self, change: Change, is_needed: bool) -> Change:
        key, ours, result = change
        if key[0] == CHECK:
            return change
        if result is None and (is_needed or (ours and key in self._used_by_ours)):
            return Change(key, ours, self._names({key})[key])
        is_undeclared = isinstance(result, Relation) and result.many is None
        if is_undeclared and isinstance(ours, Relation) and key in self._used_by_ours:
            # Later facts were taken on the strength of what was inferred.
            return Change(key, ours, replace(cast(Relation, result), many=ours.many))
        return change

    @cached_property
    def _used_by_ours(self) -> set[str]:
        """Only a slot that ours changed can use what theirs removed."""
        return {
            name
            for page in distinct(self._keys(self._ours, slots=True))
            for key, _, slot in self._combined(page)
            for name in names_in(key, _slot(slot))
        }

    def _note_definitions(self, changes: list[Change]) -> None:
        for _, was, now in changes:
            if isinstance(now, Entity):
                self._report.new_entities += was is None
            elif isinstance(now, Relation) and not isinstance(was, Relation):
                self._report.new_relations.append(now.label)
            elif isinstance(now, Relation) and bool(cast(Relation, was).many) != bool(now.many):
                kind = "many values" if now.many else "one value"
                self._report.warn(f"the relation {now.label!r} now holds {kind}")
        new = [now for _, was, now in changes if was is None and isinstance(now, Named)]
        for text in twins(new, View(self._ours), View(self._theirs)):
            self._report.warn(text)

    def _holds_many(self, key: str) -> bool:
        sides = (side.relations().get(key) for side in (self._ours, self._theirs))
        return any(relation and relation.many for relation in sides)

    def _keys(self, side: Snapshot, *, slots: bool) -> Iterator[list[str]]:
        for page in self._base.differing(side):
            yield [key for key in page if (key[0] == SLOT) == slots]

    def _names(self, keys: set[str]) -> dict[str, State]:
        return self._theirs.read(keys) | self._ours.read(keys)


def _slot(state: State | None) -> Slot:
    return state if isinstance(state, Slot) else EMPTY_SLOT
