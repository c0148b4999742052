"""The records that bring one side's changes to another. A revert is such a merge too."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from typing import cast

from factmend.graph.commits import Report
from factmend.graph.conflicts import Conflict, MergeConflict, Settlement, conflicts_in
from factmend.graph.corpus import PASSAGE_PAGE
from factmend.graph.diff import distinct
from factmend.graph.merge_base import Base
from factmend.graph.passage_changes import count_passages
from factmend.graph.passage_merging import PassageMerge
from factmend.graph.records import (
    CHECK,
    LABEL,
    SLOT,
    Change,
    Entity,
    Relation,
    Slot,
    State,
    as_slot,
    names_in,
    slot_parts,
)
from factmend.graph.rerouting import Sides
from factmend.graph.snapshot import Snapshot
from factmend.graph.spare_labels import with_labels_used
from factmend.graph.spool import Spool, pages
from factmend.graph.stale import note_stale_edits
from factmend.graph.store import PAGE
from factmend.graph.three_way import combine
from factmend.graph.twins import Twins
from factmend.graph.usage import names_in_use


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
        self._many: dict[str, bool] = {}
        self._used: set[str] | None = None
        self._sides = Sides(base, ours, theirs)
        self._twins = Twins(ours, theirs, base.differing(ours), self._definitions)

    def __iter__(self) -> Iterator[list[Change]]:
        merge = PassageMerge(self._base, self._ours, self._theirs, self._settlement)
        with (
            closing(Spool(self._slot_changes())) as slots,
            closing(Spool(with_labels_used(self._other_changes(slots), self._ours))) as others,
            closing(Spool(merge)) as passages,
        ):
            self._settlement.check_used()
            self._conflicts |= merge.conflicts
            if conflicts := [conflict for _, conflict in sorted(self._conflicts.items())]:
                raise MergeConflict(self._refusal(conflicts), conflicts)
            for spool in (others, slots):
                yield from pages(map(Change._make, spool), PAGE)
            for page in pages(map(Change._make, passages), PASSAGE_PAGE):
                count_passages(self._report, page)
                yield page

    def _combined(self, keys: list[str]) -> list[Change]:
        """For each key, ours and the result."""
        base, ours, theirs = self._sides.read(keys)
        results = {key: combine(base.get(key), ours.get(key), theirs.get(key)) for key in keys}
        if clashes := {key: found.clashes for key, found in results.items() if found.clashes}:
            views = self._sides.views(clashes)
            self._learn_kinds(clashes)
            for key, conflict in zip(clashes, conflicts_in(clashes, views), strict=True):
                side = self._settlement.side(conflict)
                many = key[0] == SLOT and self._holds_many(key)
                sides = (base.get(key), ours.get(key), theirs.get(key))
                results[key] = combine(*sides, side, many=many)
                if results[key].clashes:
                    self._conflicts[key] = conflict
        stored = self._ours.read(keys) if self._sides.gone else ours
        return [Change(key, stored.get(key), results[key].state) for key in keys]

    def _slot_changes(self) -> Iterator[Change]:
        for page in distinct(self._sides.changed(slots=True)):
            changes = [change for change in self._combined(page) if change.before != change.after]
            self._note_slots(changes)
            yield from changes

    def _other_changes(self, slots: Spool) -> Iterator[Change]:
        """Nothing that a fact uses is removed, and what ours removed comes back if one needs it."""
        written = ((key, False) for page in self._sides.changed(slots=False) for key in page)
        needed = (
            (name, True)
            for page in pages(slots, PAGE)
            for name in {name for key, _, slot in page for name in names_in(key, as_slot(slot))}
        )
        with closing(Spool(chain(written, needed), sort=True)) as marked:
            keys = ((key, max(group)[1]) for key, group in groupby(marked, itemgetter(0)))
            for is_needed in map(dict, pages(keys, PAGE)):
                needs = {key for key, needs_it in is_needed.items() if needs_it}
                found = self._definitions(list(is_needed), needs)
                changes = [change for change in found if change.before != change.after]
                self._note_definitions(changes)
                yield from changes

    def _definitions(self, keys: list[str], needed: Collection[str] = ()) -> list[Change]:
        """`needed` are those that the slots which come from theirs use."""
        changes = self._combined(keys)
        taken = [c.key for c in changes if _is_taken_away(c) and c.key not in self._sides.gone]
        used = self._used_by_ours(taken)
        names = self._names({key for key, _, result in changes if result is None})

        def kept(change: Change) -> Change:
            key, ours, result = change
            if result is None and (key in needed or key in used):
                return Change(key, ours, names[key])
            if key in used and isinstance(result, Relation):
                # Later facts were taken on the strength of what was inferred.
                return Change(key, ours, replace(result, many=cast(Relation, ours).many))
            return change

        return list(map(kept, changes))

    def _used_by_ours(self, names: list[str]) -> set[str]:
        """The index answers for a few. Otherwise every slot that ours changed is read, once."""
        if not names:
            return set()
        if self._used is None:
            if (found := names_in_use(self._ours, names, self._named_by_ours)) is not None:
                return found
            written = self._base.differing(self._ours)
            changed = distinct([key for key in page if key[0] == SLOT] for page in written)
            self._used = {name for page in changed for name in self._named_by_ours(page)}
        return self._used.intersection(names)

    def _named_by_ours(self, keys: list[str]) -> set[str]:
        """Only a slot that ours changed can use what theirs removed."""
        base, ours = self._base.read(keys), self._ours.read(keys)
        changes = self._combined([key for key in keys if base.get(key) != ours.get(key)])
        return {name for key, _, slot in changes for name in names_in(key, as_slot(slot))}

    def _note_slots(self, changes: list[Change]) -> None:
        theirs = self._theirs.read([key for key, _, after in changes if as_slot(after).edits])
        # An edit was made against the base facts of the side that it comes from.
        seen = list(changes)
        for key, before, after in changes:
            if key in theirs:
                own = set(as_slot(before).edits)
                brought = tuple(edit for edit in as_slot(after).edits if edit not in own)
                seen.append(Change(key, Slot(as_slot(theirs[key]).base, brought), after))
        note_stale_edits(self._report, seen, self._names)
        several = {}
        for key, before, after in changes:
            was, now = (set(as_slot(state).current()) for state in (before, after))
            self._report.count(was, now, set())
            if len(now) > 1:
                several[key] = len(now)
        self._learn_kinds(several)
        overfull = [key for key in several if not self._holds_many(key)]
        self._report.conflicts += len(overfull)
        names = self._names({part for key in overfull for part in slot_parts(key)})
        for key in overfull:
            subject, relation = map(names.get, slot_parts(key))
            self._report.warn(
                f"({subject}, {relation}) holds one value, but now has {several[key]}"
            )

    def _note_definitions(self, changes: list[Change]) -> None:
        for _, was, now in changes:
            if isinstance(now, Entity):
                self._report.new_entities += was is None
            elif isinstance(now, Relation) and not isinstance(was, Relation):
                self._report.new_relations.append(now.label)
            elif isinstance(now, Relation) and bool(cast(Relation, was).many) != bool(now.many):
                kind = "many values" if now.many else "one value"
                self._report.warn(f"the relation {now.label!r} now holds {kind}")
        for text in self._twins.warnings(changes):
            self._report.warn(text)

    def _learn_kinds(self, keys: Iterable[str]) -> None:
        """A slot holds one value or many as its relation will after the merge."""
        new = {slot_parts(key)[1] for key in keys if key[0] == SLOT} - self._many.keys()
        changes, names = self._combined(sorted(new)), self._names(new)
        for key, _, result in changes:
            # Where a side only took back the relation or its kind, facts that stay will keep it.
            is_settled = isinstance(result, Relation) and result.many is not None
            self._many[key] = bool(cast(Relation, result if is_settled else names[key]).many)

    def _holds_many(self, key: str) -> bool:
        return self._many[slot_parts(key)[1]]

    def _names(self, keys: set[str]) -> dict[str, State]:
        return self._theirs.read(keys) | self._ours.read(keys)


def _is_taken_away(change: Change) -> bool:
    """Whether ours would lose an entity, a relation or a relation's kind."""
    key, ours, result = change
    if isinstance(ours, Relation) and isinstance(result, Relation):
        return ours.many is not None and result.many is None
    return key[0] not in (CHECK, LABEL) and ours is not None and result is None
