"""A merge in which one side has unified things that the other still has apart.

All three versions are read as if they had unified them too. What the other side did to the thing
that went is so done to its survivor, or conflicts there.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

from factmend.errors import FactmendError
from factmend.graph.merge_base import Base
from factmend.graph.records import (
    CHECK,
    SLOT,
    Named,
    Slot,
    State,
    as_slot,
    key_of,
    names_in,
    slot_parts,
)
from factmend.graph.redirects import Redirects, absorbed
from factmend.graph.snapshot import Snapshot
from factmend.graph.three_way import DISPUTED
from factmend.graph.usage import slots_using
from factmend.graph.view import View

States = dict[str, State]


class Sides:
    """The base, ours and theirs."""

    def __init__(self, base: Base, ours: Snapshot, theirs: Snapshot) -> None:
        self._base, self._ours, self._theirs = base, ours, theirs
        is_behind = [snapshot.version for snapshot in base.snapshots] == [ours.version]
        self._redirects = Redirects({} if is_behind else self._moved())
        self.gone = self._redirects.moved.keys()

    def read(self, keys: Collection[str]) -> list[States]:
        versions = (self._base, self._ours, self._theirs)
        if not self.gone:
            return [version.read(keys) for version in versions]
        sources = {key: self._redirects.sources(key) for key in keys}
        wanted = [key for some in sources.values() for key in some]
        stored = [version.read(wanted) for version in versions]
        found: list[States] = [{}, {}, {}]
        for key, some in sources.items():
            if key[0] == SLOT:
                states: Iterable[State | None] = self._slots(some, stored)
            else:
                states = [_named(some, held, stored) for held in stored] if some else [None] * 3
            for side, state in zip(found, states, strict=True):
                if state:
                    side[key] = state
        return found

    def views(self, keys: Collection[str]) -> list[View]:
        """Of each version, good for these keys."""
        snapshots = (self._base.snapshots[0], self._ours, self._theirs)
        if not self.gone:
            return list(map(View, snapshots))
        # Its first ancestor stands for a base that is in dispute.
        first, sources = View(snapshots[0]), self._redirects.sources
        base, ours, theirs = self.read(keys)
        for key in keys:
            if key[0] == SLOT:
                base[key] = self._redirects.joined([*first.read_slots(sources(key)).values()]).slot
            elif key in (stored := first.read([key])):
                base[key] = stored[key]
        views = []
        for snapshot, states in zip(snapshots, (base, ours, theirs), strict=True):
            names = {
                n for key, s in states.items() if isinstance(s, Slot) for n in names_in(key, s)
            }
            known = self._theirs.read(names) | self._ours.read(names) | snapshot.read(names)
            views.append(View(snapshot, known | {key: states.get(key) or None for key in keys}))
        return views

    def changed(self, *, slots: bool) -> Iterator[list[str]]:
        """In pages, candidates for the slots, or the other keys, that the merge changes."""
        target = self._redirects.target
        for page in self._base.differing(self._theirs):
            keys = [key for key in page if (key[0] == SLOT) == slots]
            yield [*keys, *map(target, keys)] if self.gone else keys
        if not slots:
            yield [*self.gone, *self._redirects.gone_into]
        elif held := self._ours.read(self.gone):
            yield from ([*keys, *map(target, keys)] for keys in slots_using(self._ours, held))

    def _slots(self, sources: list[str], stored: list[States]) -> list[Slot]:
        join = self._redirects.joined
        old, *new = ([as_slot(held.get(key)) for key in sources] for held in stored)
        (base, is_disputed), slots = join(old), []
        edited = [
            [now for was, now in zip(old, side, strict=True) if now.edits != was.edits]
            for side in new
        ]
        is_disputed &= all(edited)
        for side, changed in zip(new, edited, strict=True):
            slot, is_clash = join(side)
            if is_clash and changed:
                # The side's new edit meets one that the survivor had: the caller must choose.
                latest = join(changed)
                if latest.is_clash:
                    raise self._edited_twice(sources[0])
                slot, is_disputed = Slot(slot.base, latest.slot.edits), True
            slots.append(slot)
        return [Slot(base.base, DISPUTED) if is_disputed else base, *slots]

    def _edited_twice(self, key: str) -> FactmendError:
        names = self._theirs.read(parts := slot_parts(key)) | self._ours.read(parts)
        return FactmendError(
            f"One side has unified two things whose edits the other has made clash, in "
            f"({names[parts[0]]}, {names[parts[1]]}): lift one of those edits on that side first."
        )

    def _moved(self) -> dict[str, str]:
        """Where the sides unified two things in opposite ways, our survivor stays."""
        ours: set[tuple[str, str]] = set()
        theirs: set[tuple[str, str]] = set()
        for page in self._base.differing(self._theirs):
            old, new = self._base.read(page), self._theirs.read(page)
            names = {key for key in page if key[0] not in (SLOT, CHECK)}
            for key, state in (*old.items(), *new.items()):
                if isinstance(state, Slot) and DISPUTED not in (state.base, state.edits):
                    names |= names_in(key, state)
            known = self._ours.read(names)
            heirs = View(self._ours).survivors(names - known.keys())
            ours |= self._unified([*known.values(), *heirs.values()], self._ours, self._theirs)
            theirs |= self._unified(new.values(), self._theirs, self._ours)
        moved: dict[str, str] = {}
        for gone, kept in (*sorted(ours), *sorted(theirs)):
            if gone not in moved and _last(moved, kept) != gone:
                moved[gone] = kept
        for gone, kept in theirs:
            if _last(moved, gone) != _last(moved, kept):
                raise FactmendError(
                    f"One side has unified {gone[1:]!r} with {moved[gone][1:]!r}, and the other "
                    f"with {kept[1:]!r}: revert one of those commits, or unify all three."
                )
        return {gone: _last(moved, gone) for gone in moved}

    def _unified(
        self, states: Iterable[State], side: Snapshot, other: Snapshot
    ) -> set[tuple[str, str]]:
        """The keys that some of a side's things stand for, and that another version has apart."""
        heirs = {
            key_of(named)[0] + id: key_of(named)
            for named in states
            if isinstance(named, Named)
            for id in named.other_ids
        }
        gone = heirs.keys() - side.read(heirs).keys()
        at_first = self._base.read(gone).keys()
        since = other.read(gone - at_first).keys()
        # If the base had them unified, then the other side has taken them apart again.
        undone = View(self._base.snapshots[0]).survivors(since).keys()
        return {(key, heirs[key]) for key in at_first | (since - undone)}


def _named(sources: list[str], held: States, stored: list[States]) -> State | None:
    """One version's survivor, with all that it stands for."""
    key, *others = sources
    kept: Any = held.get(key)
    if not others:
        return held.get(key)
    # A redirect outlasts the removal of the thing that went.
    gone = [
        state
        for other in others
        if not (kept and other[1:] in kept.other_ids and other not in held)
        and (state := held.get(other) or stored[0].get(other))
    ]
    if gone and not kept:
        found: Any = next(side[key] for side in stored if key in side)
        kept = replace(found, aliases=(), other_ids=())
    result: State | None = reduce(absorbed, gone, kept)
    return result


def _last(moved: Mapping[str, str], key: str) -> str:
    while key in moved:
        key = moved[key]
    return key
