"""The records that undo one commit, on top of all that came after it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from factmend.errors import FactmendError
from factmend.graph.commits import Report
from factmend.graph.records import (
    EMPTY_SLOT,
    SLOT,
    Change,
    Entity,
    Relation,
    Slot,
    State,
    slot_parts,
)
from factmend.graph.snapshot import Snapshot

T = TypeVar("T")
SLOTS_NAMED = 8


class Reversal:
    """Iterate once. `before` and `after` are the versions on either side of the commit."""

    def __init__(self, before: Snapshot, after: Snapshot, head: Snapshot, report: Report) -> None:
        self._before, self._after, self._head = before, after, head
        self._report = report
        self._clashes: list[str] = []
        self._restored: set[str] = set()
        # Only a slot that changed since can use an entity or relation that the commit made.
        self._later: dict[str, Slot] = {}

    def __iter__(self) -> Iterator[list[Change]]:
        for page in self._head.changed_since(self._after):
            states = self._head.read([key for key in page if key[0] == SLOT])
            self._later.update((k, s) for k, s in states.items() if isinstance(s, Slot))
        for versions in self._versions(slots=True):
            changes = [change for slot in versions if (change := self._revert_slot(*slot))]
            if changes and not self._clashes:
                yield [*self._missing_names(changes), *changes]
        if self._clashes:
            raise self._refusal()
        used = {name for key, slot in self._later.items() for name in _names_in(key, slot)}
        for versions in self._versions(slots=False):
            changes = [
                Change(key, now, result)
                for key, before, after, now in versions
                if key not in self._restored
                and (result := _revert_named(before, after, now, key in used)) != now
            ]
            self._note_kinds(changes)
            if changes:
                yield changes

    def _note_kinds(self, changes: list[Change]) -> None:
        """Whether a relation holds one value or many never changes silently."""
        for _, was, now in changes:
            if not (isinstance(was, Relation) and isinstance(now, Relation)):
                continue
            if bool(was.many) != bool(now.many):
                kind = "many values" if now.many else "one value"
                self._report.warn(f"the relation {now.label!r} holds {kind} again")

    def _versions(self, *, slots: bool) -> Iterator[list[tuple[str, Any, Any, Any]]]:
        for page in self._after.changed_since(self._before):
            keys = [key for key in page if (key[0] == SLOT) == slots]
            before, after, now = (v.read(keys) for v in (self._before, self._after, self._head))
            yield [(key, before.get(key), after.get(key), now.get(key)) for key in keys]

    def _revert_slot(
        self, key: str, before: Slot | None, after: Slot | None, now: Slot | None
    ) -> Change | None:
        """The two ranks are undone apart, so a later load does not get in an edit's way."""
        old, new, held = before or EMPTY_SLOT, after or EMPTY_SLOT, now or EMPTY_SLOT
        ranks = [(old.base, new.base, held.base), (old.edits, new.edits, held.edits)]
        if any(was != made and has not in (was, made) for was, made, has in ranks):
            self._clashes.append(key)
            return None
        result = Slot(*(was if was != made == has else has for was, made, has in ranks))
        if key in self._later:
            self._later[key] = result
        self._report.count(set(held.current()), set(result.current()), set())
        return Change(key, now, result or None) if result != held else None

    def _missing_names(self, changes: list[Change]) -> list[Change]:
        """Bring back what the restored slots name, if an earlier revert has removed it."""
        wanted = {
            name
            for key, _, slot in changes
            if isinstance(slot, Slot)
            for name in _names_in(key, slot)
        }
        missing = wanted - self._head.read(wanted).keys() - self._restored
        self._restored |= missing
        return [Change(key, None, state) for key, state in self._before.read(missing).items()]

    def _refusal(self) -> FactmendError:
        parts = [slot_parts(key) for key in sorted(self._clashes)[:SLOTS_NAMED]]
        keys = {key for pair in parts for key in pair}
        names = self._before.read(keys) | self._after.read(keys)
        slots = ", ".join(f"({names[subject]}, {names[relation]})" for subject, relation in parts)
        if len(self._clashes) > SLOTS_NAMED:
            slots += f" and {len(self._clashes) - SLOTS_NAMED:,} more"
        return FactmendError(
            f"Commit {self._after.version} cannot be reverted, because later commits changed "
            f"{slots} again: revert those first, or edit the slots."
        )


def _names_in(key: str, slot: Slot) -> set[str]:
    return {*slot_parts(key), *slot.entities()} if slot else set()


def _revert_named(
    before: Entity | Relation | None,
    after: Entity | Relation | None,
    now: Entity | Relation | None,
    used: bool,
) -> State | None:
    """Undo each field that has not changed since. Nothing that a fact uses is removed."""
    if after is None:
        return now or before
    if now is None:
        return None
    if before is None:
        return None if now == after and not used else now
    fields: dict[str, Any] = {
        name: getattr(before, name)
        for name in ("label", "named_by", "many", "question", "statement")
        if hasattr(now, name) and getattr(now, name) == getattr(after, name)
    }
    if used and fields.get("many", False) is None:
        # Later facts were taken on the strength of what the commit inferred.
        del fields["many"]
    return replace(
        now,
        aliases=_revert_items(before.aliases, after.aliases, now.aliases),
        other_ids=_revert_items(before.other_ids, after.other_ids, now.other_ids),
        **fields,
    )


def _revert_items(before: tuple[T, ...], after: tuple[T, ...], now: tuple[T, ...]) -> tuple[T, ...]:
    kept = [item for item in before if item in now or item not in after]
    return (*kept, *(item for item in now if item not in before and item not in after))
