"""The slots of a version on which sources disagree."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

from factmend.graph.facts import Fact, fact_of
from factmend.graph.records import (
    ENTITY,
    SEPARATOR,
    SLOT,
    Entity,
    Relation,
    Slot,
    literal_of,
    names_in,
    slot_parts,
)
from factmend.graph.view import View


@dataclass(frozen=True, slots=True)
class DisputedSlot:
    """A slot that holds one value and has several. `facts` has each once for each source."""

    kind: ClassVar[str] = "slot"

    subject: Entity
    relation: Relation
    facts: tuple[Fact, ...]

    @property
    def values(self) -> list[str]:
        return [value.label for value in dict.fromkeys(fact.object for fact in self.facts)]

    def __str__(self) -> str:
        sides = " or ".join(f"{fact.object} ({fact.source})" for fact in self.facts)
        return f"{self.subject} — {self.relation} → {sides.replace(' ()', '')}"


def disputed_slots(view: View) -> Iterator[DisputedSlot]:
    """No index lists them, so the slots of one-value relations are read, a page at a time."""
    single = {relation.id for relation in view.relations() if not relation.many}
    stored = ([k for k in page if k not in view.overlay] for page in view.snapshot.keys(SLOT))
    for page in chain(stored, [[key for key in view.overlay if key[0] == SLOT]]) if single else ():
        keys = [key for key in page if key.partition(SEPARATOR)[2] in single]
        yield from _among(view.uncached(), keys)


def _among(view: View, keys: Collection[str]) -> Iterator[DisputedSlot]:
    slots = {key: slot for key, slot in view.read_slots(keys).items() if _is_disputed(slot)}
    named = view.read({name for key, slot in slots.items() for name in names_in(key, slot)})
    for key, slot in slots.items():
        subject, relation = map(named.get, slot_parts(key))
        assert isinstance(subject, Entity)
        assert isinstance(relation, Relation)
        current = slot.current()
        facts: dict[tuple[str, str], Fact] = {}
        for claim in (*slot.edits, *slot.base):
            if claim.value in current and (claim is current[claim.value] or not claim.op):
                entity = named.get(claim.value)
                value = entity if isinstance(entity, Entity) else literal_of(claim.value)
                fact = fact_of(subject, relation, value, claim)
                facts.setdefault((claim.value, fact.source), fact)
        yield DisputedSlot(subject, relation, tuple(facts.values()))


def _is_disputed(slot: Slot) -> bool:
    """As in an answer, the number 1952 is no rival of the date or the text 1952."""
    if len(slot.base) + len(slot.edits) < 2:
        return False
    return len({value if value[0] == ENTITY else value[1:] for value in slot.current()}) > 1
