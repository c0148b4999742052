"""What becomes of records when entities, or relations, turn out to be one.

The one that goes has no record any more. The survivor keeps its ids and names, and that is the
redirect: the index finds the survivor under them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from factmend.graph.names import name_form
from factmend.graph.records import SLOT, Claim, Entity, Relation, Slot, slot_key, slot_parts
from factmend.graph.rows import Op

N = TypeVar("N", Entity, Relation)

# As `named_by`, it is no batch's name, so no load changes the label.
BY_HAND = ""


class Joined(NamedTuple):
    """With a clash, the slot has the first `set`, and retractions win."""

    slot: Slot
    is_clash: bool = False


def absorbed(kept: N, gone: N) -> N:
    """The survivor. Its label is the user's choice, which the other's file must not undo."""
    labelled: list[N] = [named for named in (kept, gone) if named.named_by is not None]
    label = (labelled or [kept])[0].label
    form = name_form(isinstance(kept, Relation))
    names: dict[str, str] = {}
    for name in (label, *kept.aliases, *(named.label for named in labelled), *gone.aliases):
        names.setdefault(form(name), name)
    fields: dict[str, Any] = {
        "label": label,
        "aliases": tuple(names.values())[1:],
        "other_ids": tuple(dict.fromkeys((*kept.ids, *gone.ids)))[1:],
        "named_by": BY_HAND if labelled else None,
    }
    return replace(kept, **fields, **_declared(kept, gone))


def _declared(kept: Entity | Relation, gone: Entity | Relation) -> dict[str, Any]:
    if not (isinstance(kept, Relation) and isinstance(gone, Relation)):
        return {}
    return {
        "many": gone.many if kept.many is None else kept.many or bool(gone.many),
        "question": kept.question or gone.question,
        "statement": kept.statement or gone.statement,
    }


class Redirects:
    """`moved` leads from the key of each thing that goes to the key of its survivor."""

    def __init__(self, moved: Mapping[str, str]) -> None:
        self.moved = moved
        self.gone_into: dict[str, list[str]] = {}
        for gone, kept in sorted(moved.items()):
            self.gone_into.setdefault(kept, []).append(gone)

    def target(self, key: str) -> str:
        """Where a key's state goes."""
        if key[0] != SLOT:
            return self.moved.get(key, key)
        subject, relation = (self.moved.get(part, part) for part in slot_parts(key))
        return slot_key(subject[1:], relation[1:])

    def sources(self, key: str) -> list[str]:
        """The keys whose states go to a key, itself first. None go to one that moves."""
        if self.target(key) != key:
            return []
        if key[0] != SLOT:
            return [key, *self.gone_into.get(key, ())]
        subjects, relations = map(self.sources, slot_parts(key))
        return [slot_key(s[1:], r[1:]) for s in subjects for r in relations]

    def joined(self, slots: Sequence[Slot]) -> Joined:
        """Some slots as one, in which each value is its survivor."""
        slots = [slot for slot in slots if slot]
        claims = [claim for slot in slots for claim in slot.base + slot.edits]
        if len(slots) == 1 and not any(claim.value in self.moved for claim in claims):
            return Joined(slots[0])
        base = {self._moved(claim) for slot in slots for claim in slot.base}
        edits = [self._moved(edit) for slot in slots for edit in self._still_meant(slot)]
        sets = [edit for edit in edits if edit.op is Op.SET]
        taken = {edit.value: edit for edit in reversed(edits) if edit.op is Op.RETRACT}
        given = {self._moved(c).value for slot in slots for c in slot.current().values() if c.op}
        settled = {edit.value for edit in sets}
        others = {e.value: e for e in reversed(edits) if e.value not in settled} | taken
        slot = Slot(tuple(sorted(base)), (*sets[:1], *(others[value] for value in sorted(others))))
        return Joined(slot, len(settled) > 1 or not given.isdisjoint(taken))

    def _still_meant(self, slot: Slot) -> list[Claim]:
        """Where a slot had both things and an edit took one away, the other is to stay."""
        had = {claim.value for claim in slot.base + slot.edits if claim.op is not Op.RETRACT}
        held = {self.moved.get(value, value) for value in slot.current()}
        return [
            edit
            for edit in slot.edits
            if not (edit.op is Op.RETRACT and edit.value in had and self._moved(edit).value in held)
        ]

    def _moved(self, claim: Claim) -> Claim:
        return replace(claim, value=self.moved[claim.value]) if claim.value in self.moved else claim
