"""Many hops at once, forwards or backwards, each in its own view, with one store call."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from factmend.graph.facts import Fact, Value, fact_of, value_key
from factmend.graph.records import (
    ENTITY,
    SEPARATOR,
    SLOT,
    Entity,
    Relation,
    Slot,
    holder_term,
    literal_of,
    slot_key,
    slot_parts,
)
from factmend.graph.snapshot import Snapshot
from factmend.graph.view import View


class Lookup(NamedTuple):
    """From a subject to its objects, or with `backward` from an object to its subjects."""

    view: View
    start: Value
    relation: Relation
    backward: bool = False


class Found(NamedTuple):
    """`facts` is None if the graph is silent, and empty if edits have removed all that it said.

    `is_cut` means that the limit was met, so that there may be more. `rivals` are what other
    sources say of the slots that a backward lookup found in conflict.
    """

    facts: tuple[Fact, ...] | None
    is_cut: bool = False
    rivals: tuple[Fact, ...] = ()


def look_up(lookups: Sequence[Lookup], limit: int = 1) -> list[Found]:
    """`limit` is how many slots a backward lookup may read."""
    keys: defaultdict[Snapshot, set[str]] = defaultdict(set)
    terms: defaultdict[Snapshot, set[str]] = defaultdict(set)
    for view, start, relation, backward in lookups:
        wanted = keys[view.snapshot]
        if backward:
            terms[view.snapshot].add(holder_term(relation.id, value_key(start)))
            wanted.update(slot_parts(key)[0] for key in _overlaid(view, relation))
        elif isinstance(start, Entity):
            wanted.add(key := slot_key(start.id, relation.id))
            if isinstance(slot := view.overlay.get(key), Slot):
                wanted.update(slot.entities())
    listed = {snapshot: snapshot.fetch(keys[snapshot], terms[snapshot], limit) for snapshot in keys}
    return [
        _backward(lookup, listed[lookup.view.snapshot], limit)
        if lookup.backward
        else _forward(lookup)
        for lookup in lookups
    ]


def relations_of(subjects: Sequence[tuple[View, Entity]]) -> list[list[str]]:
    """The ids of the relations in which each subject has a slot, in one store call."""
    wanted: defaultdict[Snapshot, set[str]] = defaultdict(set)
    for view, subject in subjects:
        wanted[view.snapshot].add(subject.id)
    stored = {snapshot: snapshot.slots_of(ids) for snapshot, ids in wanted.items()}
    found = []
    for view, subject in subjects:
        prefix = slot_key(subject.id, "")
        keys = stored[view.snapshot][subject.id]
        if overlaid := [key for key in view.overlay if key.startswith(prefix)]:
            keys = list(view.read({*keys, *overlaid}))
        found.append([key[len(prefix) :] for key in keys])
    return found


def _forward(lookup: Lookup) -> Found:
    view, subject, relation, _ = lookup
    if not isinstance(subject, Entity):
        return Found(None)
    key = slot_key(subject.id, relation.id)
    if not isinstance(slot := view.read([key]).get(key), Slot):
        return Found(None)
    held = sorted(slot.current().items())
    named = view.read([value for value, _ in held if value[0] == ENTITY])
    objects = (
        e if isinstance(e := named.get(value), Entity) else literal_of(value) for value, _ in held
    )
    return Found(
        tuple(
            fact_of(subject, relation, o, claim)
            for o, (_, claim) in zip(objects, held, strict=True)
        )
    )


def _backward(lookup: Lookup, listed: dict[str, list[str]], limit: int) -> Found:
    """The index gives slots that ever named the value, and each is read to see if it still does."""
    view, start, relation, _ = lookup
    value = value_key(start)
    candidates = listed[holder_term(relation.id, value)]
    slots = view.read(sorted({*candidates, *_overlaid(view, relation)}))
    claims, disputed, is_spoken_of = {}, [], False
    for key, slot in slots.items():
        if isinstance(slot, Slot) and any(claim.value == value for claim in slot.base + slot.edits):
            is_spoken_of = True
            if claim := (held := slot.current()).get(value):
                claims[slot_parts(key)[0]] = claim
                disputed += [key] * (len(held) > 1 and not relation.many)
    facts = tuple(
        fact_of(subject, relation, start, claims[key])
        for key, subject in view.read(claims).items()
        if isinstance(subject, Entity)
    )
    said = (fact for held in view.slots(disputed).values() for fact in held) if disputed else ()
    rivals = tuple(fact for fact in said if value_key(fact.object) != value)
    return Found(facts if is_spoken_of else None, len(candidates) >= limit, rivals)


def _overlaid(view: View, relation: Relation) -> list[str]:
    ending = SEPARATOR + relation.id
    return [key for key in view.overlay if key[0] == SLOT and key.endswith(ending)]
