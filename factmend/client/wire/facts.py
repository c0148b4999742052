"""Facts, passages, and the entities and relations that they name."""

from collections.abc import Iterable
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar, cast

from factmend.client.exporting import passage_record
from factmend.graph.facts import Fact, Origin, Value
from factmend.graph.passages import Mark, Passage
from factmend.graph.records import Check, Entity, Label, Relation
from factmend.graph.values import Kind, Literal

Document = dict[str, Any]
Record = Check | Entity | Label | Relation
R = TypeVar("R", bound=Record)
T = TypeVar("T")


def record_json(record: Record) -> Document:
    """Its fields, but for those that hold their default."""
    kind: Any = type(record)
    usual = _defaults(kind).items()
    return {name: held for name, default in usual if (held := getattr(record, name)) != default}


def record_from(kind: type[R], document: Document) -> R:
    return known(kind, {k: tuple(v) if isinstance(v, list) else v for k, v in document.items()})


def known(kind: type[T], document: Document) -> T:
    """A dataclass, from the fields that it has. A newer server may send more."""
    names = _defaults(cast(Any, kind))
    return kind(**{name: document[name] for name in names if name in document})


def records_json(**named: Value | Relation | None) -> Document:
    """A literal has no record."""
    return {k: record_json(v) for k, v in named.items() if isinstance(v, Entity | Relation)}


def slot_json(subject: Entity, relation: Relation) -> Document:
    records = records_json(subject=subject, relation=relation)
    return {"subject": subject.label, "relation": relation.label, "records": records}


def slot_from(document: Document) -> tuple[Entity, Relation]:
    records = document["records"]
    return record_from(Entity, records["subject"]), record_from(Relation, records["relation"])


def fact_json(fact: Fact) -> Document:
    return {
        "subject": fact.subject.label,
        "relation": fact.relation.label,
        "object": fact.object.label,
        "subject_id": fact.subject.id or None,
        "relation_id": fact.relation.id or None,
        "object_id": fact.object.id or None if isinstance(fact.object, Entity) else None,
        "object_type": fact.object.kind,
        "origin": fact.origin,
        "commit": fact.commit,
        "source": fact.source,
        "note": fact.note,
        "records": records_json(subject=fact.subject, relation=fact.relation, object=fact.object),
    }


def fact_from(document: Document) -> Fact:
    value: Value
    if (kind := Kind(document["object_type"])) is Kind.ENTITY:
        value = record_from(Entity, document["records"]["object"])
    else:
        value = Literal(kind, document["object"])
    said = (document["commit"], document["source"], document["note"])
    return Fact(*slot_from(document), value, Origin(document["origin"]), *said)


def facts_from(documents: Iterable[Document]) -> tuple[Fact, ...]:
    return tuple(map(fact_from, documents))


def passage_json(passage: Passage) -> Document:
    return passage_record(passage) | {"commit": passage.commit}


def passage_from(document: Document) -> Passage:
    marks = tuple(Mark(mark["sentence"], mark["tag"], mark["reason"]) for mark in document["marks"])
    title, sentences = document["title"], tuple(document["sentences"])
    return Passage(title, sentences, document["source"], marks, document["commit"])


@cache
def _defaults(kind: Any) -> Document:
    return {field.name: field.default for field in fields(kind)}
