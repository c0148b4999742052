"""Where two lines of history disagree, and how a caller settles that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from factmend.errors import FactmendError
from factmend.graph.differences import details, excerpts, listed
from factmend.graph.facts import Fact
from factmend.graph.names import normalise, relation_words
from factmend.graph.records import SLOT, Change, Entity, Relation, Slot, State, encode, slot_parts
from factmend.graph.three_way import SIDES, Side
from factmend.graph.view import View, best_named

_NAMED_IN_MESSAGE = 8
# Two conflicts with one id would be settled alike, and a merge may have a million.
ID_BYTES = 8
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
        ours, theirs = map(listed, (self.ours, self.theirs))
        if self.kind == "document":
            ours, theirs = excerpts(ours, theirs)
        return f"{self.name}: ours {ours}; theirs {theirs}"


class MergeConflict(FactmendError):
    """A merge or a revert met changes that clash, and wrote nothing. `conflicts` has them all."""

    def __init__(self, message: str, conflicts: Sequence[Conflict] = ()) -> None:
        super().__init__(message)
        self.conflicts = list(conflicts)


Choices = Mapping[Any, Side]
_Named = tuple[str, str]


class Settlement:
    """A choice is for a conflict, its id, or a slot's subject and relation. The rest follow
    the strategy."""

    def __init__(self, strategy: Side | None = None, choices: Choices | None = None) -> None:
        if not isinstance(choices, Mapping | None):
            raise FactmendError("resolve must be a dict, from conflicts to 'ours' or 'theirs'.")
        self._strategy = strategy
        self._by_id: dict[str, Side] = {}
        # Under the normalised subject, each with its place among the choices.
        self._by_slot: defaultdict[str, list[tuple[int, _Named, Side]]] = defaultdict(list)
        self._unused: set[object] = set()
        for side in (*([] if strategy is None else [strategy]), *(choices or {}).values()):
            if side not in SIDES:
                raise FactmendError(f"A side must be 'ours', 'theirs' or 'both', not {side!r}.")
        for place, (which, side) in enumerate((choices or {}).items()):
            if isinstance(which, Conflict | str):
                self._by_id[which if isinstance(which, str) else which.id] = side
            elif _is_slot(which):
                slot = (_name(which[0]), _name(which[1]))
                self._by_slot[normalise(slot[0])].append((place, slot, side))
                self._unused.add(slot)
            else:
                raise FactmendError(
                    f"{which!r} names no conflict: give one, its id, or (subject, relation)."
                )
        self._unused.update(self._by_id)

    def side(self, conflict: Conflict) -> Side | None:
        chosen, subject, relation = self._strategy, conflict.subject, conflict.relation
        if subject and relation and self._by_slot:
            names = set(map(normalise, (*subject.ids, *subject.names)))
            for _, slot, side in sorted(c for name in names for c in self._by_slot.get(name, ())):
                subjects = best_named(slot[0], [subject], normalise)
                relations = best_named(slot[1], [relation], relation_words)
                if subjects and relations:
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
        view.after(Change(key, None, _unedited(held.get(key))) for key in bare).slots(slots)
        for view, held in zip(views, states, strict=True)
    ]
    # One read a side, for `slot_names` to find cached.
    for view in views[1:]:
        view.read({part for key in slots for part in slot_parts(key)})
    conflicts = []
    for key, parts in clashes.items():
        base, ours, theirs = (held.get(key) for held in states)
        both = f"{key}{encode(ours)}{encode(theirs)}".encode()
        id = blake2b(both, digest_size=ID_BYTES).hexdigest()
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


def _name(named: str | Entity | Relation) -> str:
    return named if isinstance(named, str) else named.id
