"""Rows as N-Triples or Turtle that loads back to the same rows."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from factmend.errors import FactmendError
from factmend.graph.names import derived_id, label_from_id, normalise, relation_words
from factmend.graph.rows import AnyRow, EntityRow, Name, RelationRow, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders.rdf.terms import (
    OWN,
    OWN_ENTITY,
    OWN_RELATION,
    OWN_ROW,
    RDF,
    RDFS,
    SCHEMA,
    SKOS,
    TYPE,
    XSD,
    Lexical,
    id_of,
    own_iri,
)
from factmend.loaders.rdf.vocabulary import ADDRESSES, is_reserved

Triple = tuple[str, str, str | Lexical]

# Past so many, the labels written are forgotten, and one that recurs is written again.
_REMEMBERED = 200_000
# A reader holds a whole statement of Turtle.
_IN_A_STATEMENT = 500
_IRI = re.compile(r"(?!name:)[A-Za-z][A-Za-z0-9+.-]*:[^\s<>\"{}|^`\\]+")
_PREFIXES = {RDF: "rdf", RDFS: "rdfs", SKOS: "skos", XSD: "xsd", OWN: "factmend"}
_PREFIXED = re.compile(f"({'|'.join(map(re.escape, _PREFIXES))})([A-Za-z_]+)")
_ESCAPED = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_SECONDS = re.compile(r"T[0-9]{2}:[0-9]{2}:")


def write_rdf(rows: Iterable[AnyRow], stream: TextIO, syntax: str) -> None:
    """Stream rows as `nt` or `ttl`. Rows that are edits are read back by `apply`."""
    if syntax not in ("nt", "ttl"):
        raise FactmendError(f"RDF is written as 'nt' or 'ttl', not as {syntax!r}.")
    describer = _Describer()
    triples = (triple for row in rows for triple in describer.triples(row))
    stream.writelines(_ntriples(triples) if syntax == "nt" else _turtle(triples))


class _Describer:
    """Turns rows into triples, and labels each thing where it first comes."""

    def __init__(self) -> None:
        self._relations: dict[str, str] = {}
        self._labelled: set[str] = set()
        self._labels: list[Triple] = []
        self._described = 0

    def triples(self, row: AnyRow) -> Iterator[Triple]:
        if isinstance(row, Row):
            yield from self._fact(row)
        elif isinstance(row, EntityRow | RelationRow):
            is_entity = isinstance(row, EntityRow)
            node = self._entity(row.name) if is_entity else self._relation(row.name)
            yield from ((node, SKOS + "altLabel", Lexical(alias)) for alias in row.aliases)
            if isinstance(row, RelationRow):
                yield from _declaration(node, row)
        yield from self._labels
        self._labels.clear()

    def _fact(self, row: Row) -> Iterator[Triple]:
        subject, relation = self._entity(row.subject), self._relation(row.relation)
        value, old = self._value(row.object), self._value(row.old_object)
        if relation in ADDRESSES and isinstance(value, str):
            value = own_iri(OWN_ENTITY, id_of(value))
        if row.op or old or row.source or row.note:
            # A triple has no room for these, so a node of its own describes the row.
            self._described += 1
            node = f"{OWN_ROW}{self._described:09}"
            texts = {"op": row.op, "source": row.source, "note": row.note}
            parts = {"subject": subject, "relation": relation, "object": value, "old_object": old}
            parts |= {part: Lexical(str(text)) for part, text in texts.items() if text}
            yield from ((node, OWN + part, term) for part, term in parts.items() if term)
        if value and not (row.op or old):
            yield subject, relation, value

    def _value(self, value: Name | Literal | None) -> str | Lexical | None:
        if isinstance(value, Literal):
            return Lexical(value.label, datatype=_datatype(value))
        return value and self._entity(value)

    def _entity(self, name: Name) -> str:
        id = name.id or derived_id(normalise(name.label))
        is_plain = _is_plain(id) and self._relations.get(id) != id
        return self._named(id if is_plain else own_iri(OWN_ENTITY, id), id, name.label)

    def _relation(self, name: Name) -> str:
        id = name.id or derived_id(relation_words(name.label))
        if id not in self._relations:
            # An entity and a relation may have one id and two labels.
            is_plain = (_is_plain(id) or id == TYPE) and id not in self._labelled
            self._relations[id] = id if is_plain else own_iri(OWN_RELATION, id)
        return self._named(self._relations[id], id, name.label)

    def _named(self, node: str, id: str, label: str) -> str:
        if label and node not in self._labelled:
            if len(self._labelled) >= _REMEMBERED:
                self._labelled.clear()
            self._labelled.add(node)
            # A bare id is no label, and must not keep out one that is loaded later.
            if not label == id == label_from_id(id):
                self._labels.append((node, RDFS + "label", Lexical(label)))
        return node


def _declaration(node: str, row: RelationRow) -> Iterator[Triple]:
    yield node, TYPE, RDF + "Property"
    if row.many is not None:
        yield node, OWN + "many", Lexical(str(row.many).lower(), datatype=XSD + "boolean")
    for part, text in (("question", row.question), ("statement", row.statement)):
        if text:
            yield node, OWN + part, Lexical(text)


def _is_plain(id: str) -> bool:
    """Whether an id is an IRI that is read back as that id and no more."""
    return bool(_IRI.fullmatch(id)) and id.isprintable() and not is_reserved(id)


def _datatype(value: Literal) -> str:
    text = value.label
    if value.kind is Kind.NUMBER:
        return XSD + ("double" if "e" in text.lower() else "decimal" if "." in text else "integer")
    if value.kind is not Kind.DATE:
        return ""
    if "T" in text:
        # XSD has no time without seconds.
        return XSD + "dateTime" if _SECONDS.search(text) else SCHEMA + "DateTime"
    return XSD + ("gYear", "gYearMonth", "date")[text.count("-", 1)]


def _ntriples(triples: Iterable[Triple]) -> Iterator[str]:
    for subject, predicate, value in triples:
        yield f"<{subject}> <{predicate}> {_written(value, short=False)} .\n"


def _turtle(triples: Iterable[Triple]) -> Iterator[str]:
    yield from (f"@prefix {prefix}: <{iri}> .\n" for iri, prefix in _PREFIXES.items())
    last = ""
    for count, (subject, predicate, value) in enumerate(triples):
        if subject == last and count % _IN_A_STATEMENT:
            yield " ;\n    "
        else:
            yield f"{' .' if last else ''}\n{_written(subject, short=True)} "
        yield f"{_written(predicate, short=True)} {_written(value, short=True)}"
        last = subject
    if last:
        yield " .\n"


def _written(term: str | Lexical, *, short: bool) -> str:
    if isinstance(term, Lexical):
        text = _ESCAPED.sub(lambda m: _ESCAPES.get(m[0]) or f"\\u{ord(m[0]):04X}", term.text)
        return f'"{text}"^^{_written(term.datatype, short=short)}' if term.datatype else f'"{text}"'
    if short and (match := _PREFIXED.fullmatch(term)):
        return f"{_PREFIXES[match[1]]}:{match[2]}"
    return f"<{term}>"
