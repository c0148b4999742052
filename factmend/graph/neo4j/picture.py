"""The main branch drawn as nodes and relationships, for Neo4j Browser and plain Cypher.

factmend reads only records. A fact's relationship holds from commit number `since` up to, but not
including, `until`, so a query that compares these with the head never sees half a batch.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from factmend.graph.facts import Origin
from factmend.graph.neo4j.addresses import Addresses
from factmend.graph.neo4j.server import Statement
from factmend.graph.records import (
    ENTITY,
    RELATION,
    SLOT,
    Change,
    Entity,
    Relation,
    Slot,
    State,
    literal_of,
    slot_parts,
)

OPEN = 2**63 - 1

_NAME_ENTITIES = """
UNWIND $rows AS row
MERGE (e:FactmendEntity {address: row[0]})
SET e.graph = $graph, e.id = row[1], e.label = row[2]
"""
_DROP_ENTITIES = """
UNWIND $rows AS address
MATCH (e:FactmendEntity {address: address}) WHERE NOT (e)--()
DELETE e
"""
_DROP_VALUES = """
UNWIND $rows AS address
MATCH (v:FactmendValue {address: address}) WHERE NOT (v)--()
DELETE v
"""
_NAME_RELATIONS = """
UNWIND $rows AS row
MATCH (:FactmendEntity {graph: $graph})-[f:FACTMEND_FACT {relation_id: row.id}]->()
WHERE f.relation <> row.label
SET f.relation = row.label
"""
_FACTS_UNTIL = """
UNWIND $rows AS row
MATCH ()-[f:FACTMEND_FACT {slot: row.slot, until: $until}]->()
USING INDEX SEEK f:FACTMEND_FACT(slot, until)
"""
_END_FACTS = _FACTS_UNTIL + "WHERE f.value IN row.values SET f.until = $number"
_REOPEN_FACTS = _FACTS_UNTIL + "SET f.until = $open"
_DROP_FACTS = _FACTS_UNTIL + "WHERE f.since = $number DELETE f"
# Facts come in groups, so that what they share is sent once.
_BEGIN_FACTS = """
UNWIND $rows AS group
UNWIND group[4] AS row
MATCH (s:FactmendEntity {{address: row[0]}})
{object}
CREATE (s)-[:FACTMEND_FACT {{
    relation: group[0], relation_id: group[1], origin: group[2], source: group[3],
    slot: row[1], value: row[2], since: $number, until: $open
}}]->(o)
"""
_TO_ENTITIES = _BEGIN_FACTS.format(object="MATCH (o:FactmendEntity {address: row[3]})")
_TO_VALUES = _BEGIN_FACTS.format(
    object="MERGE (o:FactmendValue {address: row[2]}) "
    "ON CREATE SET o.graph = $graph, o.label = row[3], o.type = row[4]"
)

# The rows of facts, by their relation's key, origin and source.
_Groups = dict[tuple[str, str, str], list[list[str]]]


class Picture:
    """Gives the statements that draw one commit, or that wipe it off again."""

    def __init__(
        self,
        addresses: Addresses,
        number: int,
        read_head: Callable[[Collection[str]], dict[str, State]],
    ) -> None:
        self._addresses = addresses
        self._number = number
        self._read_head = read_head
        self._relation_labels: dict[str, str] = {}

    def draw(self, changes: Sequence[Change]) -> Iterator[Statement]:
        renamed = []
        for key, before, after in changes:
            if isinstance(after, Relation):
                self._relation_labels[key] = after.label
                if isinstance(before, Relation) and before.label != after.label:
                    renamed.append(after)
        yield from self._name([c.after for c in changes if isinstance(c.after, Entity)], renamed)

        slots = [change for change in changes if change.key[0] == SLOT]
        unknown = {slot_parts(c.key)[1] for c in slots} - self._relation_labels.keys()
        self._relation_labels.update((k, str(r)) for k, r in self._read_head(unknown).items())
        ended = []
        to_entities: _Groups = {}
        to_values: _Groups = {}
        for key, before, after in slots:
            was, now = _shown(before), _shown(after)
            slot, (subject, relation) = self._addresses.key(key), slot_parts(key)
            if gone := [self._addresses.text(value) for value, _, _ in was - now]:
                ended.append({"slot": slot, "values": gone})
            for value, origin, source in now - was:
                groups = to_entities if value[0] == ENTITY else to_values
                row = self._fact_row(subject, slot, value)
                groups.setdefault((relation, origin, source), []).append(row)
        yield from self._statement(_END_FACTS, ended, until=OPEN)
        for cypher, groups in ((_TO_ENTITIES, to_entities), (_TO_VALUES, to_values)):
            rows = [
                [self._relation_labels[relation], relation[1:], origin, source, facts]
                for (relation, origin, source), facts in groups.items()
            ]
            yield from self._statement(cypher, rows, open=OPEN)

    def wipe(self, staged: dict[str, State | None]) -> Iterator[Statement]:
        """Undo what was drawn for some records of a commit that was never published."""
        slots = [{"slot": self._addresses.key(key)} for key in staged if key[0] == SLOT]
        yield from self._statement(_DROP_FACTS, slots, until=OPEN)
        yield from self._statement(_REOPEN_FACTS, slots, until=self._number, open=OPEN)
        values = {value for slot in staged.values() for value, _, _ in _shown(slot)}
        literals = [self._addresses.text(value) for value in values if value[0] != ENTITY]
        yield from self._statement(_DROP_VALUES, literals)
        head = self._read_head([key for key in staged if key[0] in (ENTITY, RELATION)])
        yield from self._name(
            [state for state in head.values() if isinstance(state, Entity)],
            [s for k, s in head.items() if isinstance(s, Relation) and s.label != str(staged[k])],
        )
        new = [self._addresses.key(key) for key in staged if key[0] == ENTITY and key not in head]
        yield from self._statement(_DROP_ENTITIES, new)

    def _name(self, entities: list[Entity], relations: list[Relation]) -> Iterator[Statement]:
        named = [[self._addresses.key(ENTITY + e.id), e.id, e.label] for e in entities]
        yield from self._statement(_NAME_ENTITIES, named)
        rows = [{"id": relation.id, "label": relation.label} for relation in relations]
        yield from self._statement(_NAME_RELATIONS, rows)

    def _fact_row(self, subject: str, slot: str, value: str) -> list[str]:
        row = [self._addresses.key(subject), slot, self._addresses.text(value)]
        if value[0] == ENTITY:
            return [*row, self._addresses.key(value)]
        literal = literal_of(value)
        return [*row, literal.label, literal.kind.value]

    def _statement(self, cypher: str, rows: list[Any], **values: int) -> Iterator[Statement]:
        if rows:
            context = {"rows": rows, "graph": self._addresses.name, "number": self._number}
            yield cypher, context | values


def _shown(slot: State | None) -> set[tuple[str, str, str]]:
    if not isinstance(slot, Slot):
        return set()
    return {
        (value, (Origin.EDIT if claim.op else Origin.GRAPH).value, claim.source or claim.batch)
        for value, claim in slot.current().items()
    }
