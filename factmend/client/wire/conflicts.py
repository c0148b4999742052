"""The conflicts of a merge or a revert, and those that are open in a version."""

from dataclasses import asdict

from factmend.client.wire.facts import (
    Document,
    fact_from,
    fact_json,
    facts_from,
    known,
    record_from,
    records_json,
    slot_from,
    slot_json,
)
from factmend.engine.passages.marks import MarkedSentence
from factmend.graph.conflicts import Conflict
from factmend.graph.disputes import DisputedSlot
from factmend.graph.facts import Fact
from factmend.graph.records import Entity, Relation

_SIDES = ("base", "ours", "theirs")


def conflict_json(conflict: Conflict) -> Document:
    return {
        "id": conflict.id,
        "kind": conflict.kind,
        "name": conflict.name,
        "subject": conflict.subject and conflict.subject.label,
        "relation": conflict.relation and conflict.relation.label,
        **{
            side: [fact_json(it) if isinstance(it, Fact) else it for it in getattr(conflict, side)]
            for side in _SIDES
        },
        "records": records_json(subject=conflict.subject, relation=conflict.relation),
    }


def conflict_from(document: Document) -> Conflict:
    subject, relation = map(document["records"].get, ("subject", "relation"))
    base, ours, theirs = (
        tuple(held if isinstance(held, str) else fact_from(held) for held in document[side])
        for side in _SIDES
    )
    return Conflict(
        document["id"],
        document["kind"],
        document["name"],
        subject and record_from(Entity, subject),
        relation and record_from(Relation, relation),
        base,
        ours,
        theirs,
    )


def open_conflict_json(conflict: DisputedSlot | MarkedSentence) -> Document:
    if isinstance(conflict, MarkedSentence):
        return {"kind": conflict.kind, **asdict(conflict)}
    return {
        "kind": conflict.kind,
        **slot_json(conflict.subject, conflict.relation),
        "values": conflict.values,
        "facts": list(map(fact_json, conflict.facts)),
    }


def open_conflict_from(document: Document) -> DisputedSlot | MarkedSentence:
    if document["kind"] == MarkedSentence.kind:
        return known(MarkedSentence, document)
    return DisputedSlot(*slot_from(document), facts_from(document["facts"]))
