"""What RDF statements mean here: facts, labels and aliases."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from typing import NamedTuple

from factmend.graph.rows import AnyRow, EntityRow, Name, Notice, RelationRow, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders.columns import typed_value
from factmend.loaders.rdf.labels import Label, LabelSorter
from factmend.loaders.text import clean_text
from factmend.loaders.textfile import TextFile

XSD = "http://www.w3.org/2001/XMLSchema#"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_OWL = "http://www.w3.org/2002/07/owl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"

_ALIAS = _SKOS + "altLabel"
# In order of preference for the label.
_NAMING = (
    _SKOS + "prefLabel",
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://schema.org/name",
    "https://schema.org/name",
    _ALIAS,
)
_TYPE = _RDF + "type"
_PROPERTY_CLASSES = {_RDF + "Property"} | {
    f"{_OWL}{sort}Property"
    for sort in (
        *("Object", "Datatype", "Annotation", "Functional", "InverseFunctional"),
        *("Symmetric", "Asymmetric", "Transitive", "Reflexive", "Irreflexive"),
    )
}
_NUMBERS = (
    *("decimal", "double", "float", "integer", "long", "int", "short", "byte"),
    *("positiveInteger", "negativeInteger", "nonPositiveInteger", "nonNegativeInteger"),
    *("unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte"),
)
_DATES = ("gYear", "gYearMonth", "date", "dateTime", "dateTimeStamp")
_KINDS = {XSD + name: Kind.NUMBER for name in _NUMBERS} | {XSD + name: Kind.DATE for name in _DATES}
_ZONE = re.compile(r"(Z|[+-][0-9]{2}:[0-9]{2})\Z")


class Lexical(NamedTuple):
    """A literal as it is written. rdflib's own would respell it, and log each ill-typed one."""

    text: str
    language: str = ""
    datatype: str = ""


class Statement(NamedTuple):
    """A triple. A node is its IRI, or `_:` and a name that is unique within the file."""

    subject: str
    predicate: str
    object: str | Lexical
    line: int


def statement_rows(statements: Iterable[Statement], file: TextFile) -> Iterator[AnyRow]:
    """The facts in the order of the file, and then the names of its entities and relations.

    Names come last because only the whole file shows the best label and what is a predicate.
    """
    fingerprint = cache(partial(_fingerprint, file))

    def id_of(node: str, line: int) -> str:
        if node.startswith("_:"):
            node = f"_:{fingerprint()}-{node[2:]}"
        return clean_text(node, "IRI", file.name, line)

    predicates: set[str] = set()
    empty = 0
    with closing(LabelSorter()) as labels:
        for node, predicate, term, line in statements:
            subject = id_of(node, line)
            value: Name | Literal
            if isinstance(term, str):
                if predicate == _TYPE and term in _PROPERTY_CLASSES:
                    predicates.add(subject)
                    continue
                value = Name(id=id_of(term, line))
            elif not (text := clean_text(term.text, "literal", file.name, line)):
                empty += 1
                continue
            elif predicate in _NAMING:
                rank = _language_rank(term.language), _NAMING.index(predicate)
                labels.add(Label(subject, predicate == _ALIAS, *rank, term.language, text, line))
                continue
            else:
                value = _literal(text, term.datatype)
            relation = id_of(predicate, line)
            predicates.add(relation)
            yield Row(Name(id=subject), Name(id=relation), value, file=file.name, line=line)

        for group in labels.by_node():
            yield _name_row(group, group[0].node in predicates, file.name)
    if empty:
        yield Notice(f"{file.name}: skipped {empty:,} triple(s) whose literal is empty.")


def _fingerprint(file: TextFile) -> str:
    """What keeps one file's blank nodes from another's, wherever each lies."""
    digest = hashlib.blake2b(digest_size=8)
    with file.open() as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk.encode())
    return digest.hexdigest()


def _language_rank(language: str) -> int:
    tag = language.lower()
    if tag == "en":
        return 0
    if tag.startswith("en-"):
        return 1
    # Wikidata tags a name that is the same in many languages as "mul".
    return 2 if tag in ("", "mul") else 3


def _literal(text: str, datatype: str) -> Literal:
    kind = _KINDS.get(datatype, Kind.TEXT)
    # XSD lets a day, month or year carry a time zone. Here only a time of day has one.
    spelling = _ZONE.sub("", text) if kind is Kind.DATE and "T" not in text else text
    value = typed_value(spelling, kind)
    return value if isinstance(value, Literal) else Literal(Kind.TEXT, text)


def _name_row(labels: list[Label], is_relation: bool, file: str) -> EntityRow | RelationRow:
    best = labels[0]
    name = Name("" if best.is_alias else best.text, best.node)
    aliases = tuple(dict.fromkeys(label.text for label in labels if label.text != name.label))
    return (RelationRow if is_relation else EntityRow)(name, aliases, file=file, line=best.line)
