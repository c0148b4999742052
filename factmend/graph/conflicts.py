"""Where two lines of history disagree, and how a caller settles that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from factmend.errors import FactmendError
from factmend.graph.differences import details, listed
from factmend.graph.facts import Fact
from factmend.graph.names import normalise, relation_words
from factmend.graph.records import SLOT, Entity, Relation, Slot, State, encode
from factmend.graph.three_way import SIDES, Side
from factmend.graph.view import View, best_named

_NAMED_IN_MESSAGE = 8
_DETAILS = {"many": "holds", "expected": "expects"}


@dataclass(frozen=True, slots=True)
class Conflict:
    """What both sides changed, with what each holds: facts for a slot, and otherwise text.

    The id covers both sides, so a choice made by id does not outlive a change to either.
    """

    id: str
    kind: str
    name: str
    subject: Entity | None
    relation: Relation | None
    base: tuple[Fact | str, ...]
    ours: tuple[Fact | str, ...]
    theirs: tuple[Fact | str, ...]

    def __str__(self) -> str:
        return f"{self.name}: ours {listed(self.ours)}; theirs {listed(self.theirs)}"


class MergeConflict(FactmendError):
    """A merge or a revert met changes that clash, and wrote nothing. `conflicts` has them all."""

    def __init__(self, message: str, conflicts: Sequence[Conflict] = ()) -> None:
        super().__init__(message)
        self.conflicts = list(conflicts)


Choices = Mapping[Any, Side]


class Settlement:
    """A choice is for a conflict, its id, or a slot's subject and relation. The rest follow
    the strategy."""

    def __init__(self, strategy: Side | None = None, choices: Choices | None = None) -> None:
        if not isinstance(choices, Mapping | None):
            raise FactmendError("resolve must be a dict, from conflicts to 'ours' or 'theirs'.")
        self._strategy = strategy
        self._by_id: dict[str, Side] = {}
        self._by_slot: dict[tuple[Any, Any], Side] = {}
        for side in (*([] if strategy is None else [strategy]), *(choices or {}).values()):
            if side not in SIDES:
                raise FactmendError(f"A side must be 'ours', 'theirs' or 'both', not {side!r}.")
        for which, side in (choices or {}).items():
            if isinstance(which, Conflict | str):
                self._by_id[which if isinstance(which, str) else which.id] = side
            elif _is_slot(which):
                self._by_slot[which] = side
            else:
                raise FactmendError(
                    f"{which!r} names no conflict: give one, its id, or (subject, relation)."
                )
        self._unused: set[object] = {*self._by_id, *self._by_slot}

    def side(self, conflict: Conflict) -> Side | None:
        chosen = self._strategy
        for slot, side in self._by_slot.items():
            if _is_of(conflict, *slot):
                self._unused.discard(slot)
                chosen = side
        self._unused.discard(conflict.id)
        return self._by_id.get(conflict.id, chosen)

    def check_used(self) -> None:
        """A mistyped choice would otherwise leave its conflict to the strategy."""
        if self._unused:
            raise FactmendError(
                f"{min(map(repr, self._unused))} is not a conflict of this merge, or a side has "
                "changed since: merge without it to list those that there are."
            )


def conflicts_in(clashes: Mapping[str, tuple[str, ...]], views: Sequence[View]) -> list[Conflict]:
    """One for each key, from its clashing parts. The views are the base, ours and theirs."""
    states = [view.read(clashes) for view in views]
    slots = [key for key in clashes if key[0] == SLOT]
    # Edits would hide the very base facts that clash.
    bare = [key for key in slots if "edits" not in clashes[key]]
    facts = [
        View(view.snapshot, {key: _unedited(held.get(key)) for key in bare}).slots(slots)
        for view, held in zip(views, states, strict=True)
    ]
    conflicts = []
    for key, parts in clashes.items():
        base, ours, theirs = (held.get(key) for held in states)
        id = blake2b(f"{key}{encode(ours)}{encode(theirs)}".encode(), digest_size=4).hexdigest()
        if key[0] == SLOT:
            subject, relation = views[1 if ours else 2].slot_names(key)
            sides = [held.get(key, ()) for held in facts]
            name = f"({subject}, {relation})"
            conflicts.append(Conflict(id, "slot", name, subject, relation, *sides))
            continue
        thing = ours or theirs
        kind = type(thing).__name__.lower()
        entity = thing if isinstance(thing, Entity) else None
        declared = thing if isinstance(thing, Relation) else None
        texts = [_described(state, parts) for state in (base, ours, theirs)]
        conflicts.append(Conflict(id, kind, f"the {kind} {str(thing)!r}", entity, declared, *texts))
    return conflicts


def some_of(texts: Sequence[object], separator: str) -> str:
    shown = separator.join(map(str, texts[:_NAMED_IN_MESSAGE]))
    more = len(texts) - _NAMED_IN_MESSAGE
    return f"{shown} and {more:,} more" if more > 0 else shown


def _unedited(slot: State | None) -> Slot | None:
    return Slot(slot.base) or None if isinstance(slot, Slot) else None


def _described(state: State | None, parts: tuple[str, ...]) -> tuple[str, ...]:
    assert not isinstance(state, Slot)
    found, names = details(state), [_DETAILS.get(part, part) for part in parts]
    return tuple(f"{name} {found[name]}" for name in names if name in found)


def _is_slot(which: object) -> bool:
    if not (isinstance(which, tuple) and len(which) == 2):
        return False
    return isinstance(which[0], str | Entity) and isinstance(which[1], str | Relation)


def _is_of(conflict: Conflict, subject: str | Entity, relation: str | Relation) -> bool:
    if not (conflict.subject and conflict.relation):
        return False
    subject, relation = (name if isinstance(name, str) else name.id for name in (subject, relation))
    return bool(
        best_named(subject, [conflict.subject], normalise)
        and best_named(relation, [conflict.relation], relation_words)
    )
