"""Whether the picture shows what the records of main say, at one of its commits."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from factmend.graph.facts import Origin
from factmend.graph.neo4j.addresses import END, Addresses, lane_part, position
from factmend.graph.neo4j.server import Server
from factmend.graph.records import (
    ENTITY,
    RELATION,
    SLOT,
    Entity,
    Named,
    Relation,
    Slot,
    State,
    decode,
    literal_of,
    slot_parts,
)
from factmend.graph.replay import UNREADABLE, shown
from factmend.graph.store import MAIN_LANE

_LOOKS = 3
_PAUSE_SECONDS = 0.05

_ENTITIES = """
UNWIND $addresses AS address
MATCH (e:FactmendEntity {address: address})
RETURN collect([address, e.graph, e.id, e.label])
"""
_FACTS = """
MATCH (s)-[f:FACTMEND_FACT]->(o) USING INDEX SEEK f:FACTMEND_FACT(slot, until)
WHERE f.slot > $after AND f.slot <= $last AND f.until > $head AND f.since <= $head
RETURN collect([
    f.slot, f.relation, s.address, f.relation_id, o.address, f.value, f.origin, f.source,
    CASE WHEN o:FactmendValue THEN o.type + ' ' + o.label END
])
"""
_LATER_STATES = """
UNWIND $addresses AS address
MATCH (r:FactmendRecord) USING INDEX SEEK r:FactmendRecord(address)
WHERE r.address > address + $after AND r.address < address + $end
RETURN r.key, r.state
"""


def lasting(look: Callable[[], Iterable[str]]) -> Iterator[str]:
    """The faults that every look finds. One look can see part of another's transaction."""
    found = list(look())
    for _ in range(_LOOKS - 1):
        if found:
            time.sleep(_PAUSE_SECONDS)
            again = set(look())
            found = [fault for fault in found if fault in again]
    return iter(found)


class Likeness:
    """It takes main's records up to `head` in order of address, so relations before slots."""

    def __init__(self, server: Server, addresses: Addresses, head: int) -> None:
        self._server = server
        self._addresses = addresses
        self._head = head
        self._relations: dict[str, str] = {}
        # The last key of a page waits, as the next may have a newer record of it.
        self._waiting: dict[str, State | None] = {}
        self._after = addresses.graph + SLOT

    def add(self, records: Iterable[tuple[str, State | None]]) -> Iterator[str]:
        states = self._waiting | dict(records)
        self._waiting = dict([states.popitem()]) if states else {}
        slots = [key for key in states if key[0] == SLOT]
        return self._faults(states, self._addresses.key(slots[-1]) if slots else self._after)

    def finish(self) -> Iterator[str]:
        return self._faults(self._waiting, self._addresses.graph + SLOT + END)

    def _faults(self, states: dict[str, State | None], last: str) -> Iterator[str]:
        self._relations.update((k, s.label) for k, s in states.items() if isinstance(s, Relation))
        if entities := {k: s for k, s in states.items() if isinstance(s, Entity)}:
            yield from lasting(partial(self._entity_faults, entities))
        if last != self._after:
            slots = {k: s for k, s in states.items() if k[0] == SLOT}
            yield from lasting(partial(self._fact_faults, slots, self._after, last))
            self._after = last

    def _entity_faults(self, entities: dict[str, Entity]) -> Iterator[str]:
        keys = {self._addresses.key(key): key for key in entities}
        ((rows,),) = self._server.read(_ENTITIES, addresses=list(keys))
        drawn = {keys[address]: rest for address, *rest in rows}
        labels = []
        for key, entity in entities.items():
            if drawn.get(key, [])[:2] != [self._addresses.name, entity.id]:
                yield f"The picture lacks {shown(key)}."
            elif drawn[key][2] != entity.label:
                labels.append((key, drawn[key][2]))
        yield from self._label_faults(labels)

    def _fact_faults(self, slots: dict[str, State | None], after: str, last: str) -> Iterator[str]:
        keys = {self._addresses.key(key): key for key in slots}
        ((rows,),) = self._server.read(_FACTS, after=after, last=last, head=self._head)
        drawn: dict[str, Counter[str]] = {}
        labels = set()
        for address, label, *fact in rows:
            if address is not None:
                drawn.setdefault(address, Counter())[repr(fact)] += 1
            relation = f"{RELATION}{fact[1]}"
            if self._relations.get(relation, label) != label:
                labels.add((relation, str(label)))
        for address, key in keys.items():
            found = drawn.pop(address, Counter())
            # The walk of the history names a slot that is malformed.
            with suppress(*UNREADABLE):
                if found != Counter(map(repr, self._facts(key, slots[key]))):
                    yield f"The picture shows other facts for {shown(key)} than main has."
        for address in drawn:
            yield f"The picture shows facts under the address {address}, where main has no slot."
        yield from self._label_faults(sorted(labels))

    def _facts(self, key: str, slot: State | None) -> Iterator[list[str | None]]:
        subject, relation = slot_parts(key)
        for value, claim in slot.current().items() if isinstance(slot, Slot) else ():
            literal = None if value[0] == ENTITY else literal_of(value)
            yield [
                self._addresses.key(subject),
                relation[1:],
                self._addresses.text(value) if literal else self._addresses.key(value),
                self._addresses.text(value),
                (Origin.EDIT if claim.op else Origin.GRAPH).value,
                claim.source or claim.batch,
                f"{literal.kind.value} {literal.label}" if literal else None,
            ]

    def _label_faults(self, drawn: list[tuple[str, str]]) -> Iterator[str]:
        """Labels have no versions, so one that a later or a staged commit gives is no fault."""
        if not drawn:
            return
        later = []
        for key, text in self._server.read(
            _LATER_STATES,
            addresses=[self._addresses.key(key) for key in dict(drawn)],
            after=position(MAIN_LANE, self._head),
            end=lane_part(MAIN_LANE) + END,
        ):
            with suppress(*UNREADABLE):
                if isinstance(state := decode(key, text), Named):
                    later.append((key, state.label))
        excused = {(key, str(label)) for key, label in later}
        for key, label in drawn:
            if (key, str(label)) not in excused:
                yield f"The picture labels {shown(key)} as {label!r:.80}, which main does not."
