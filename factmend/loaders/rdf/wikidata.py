"""A Wikidata export as plain triples: the values of each slot's best-ranked statements."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing

from factmend.graph.spool import Item
from factmend.loaders.rdf.sorter import Sorter, packed, unpacked
from factmend.loaders.rdf.terms import (
    OWL,
    SCHEMA,
    TYPE,
    WIKIBASE,
    WIKIDATA,
    XSD,
    Lexical,
    Statement,
    id_of,
)
from factmend.loaders.rdf.vocabulary import ALIASES, LABELS

_PROPERTY = re.compile(r"https?://www\.wikidata\.org/prop/([a-z/-]*)(P[0-9]+)")
_DIRECT = WIKIDATA[0] + "prop/direct/"
# Statements, references, values, the export itself, and the ontology.
_SCAFFOLDING = WIKIBASE + tuple(
    site + path
    for site in WIKIDATA
    for path in ("entity/statement/", "reference/", "value/", "prop/", "wiki/Special:EntityData")
)
_REVISION = {SCHEMA + "version", SCHEMA + "dateModified"}
_SITE = re.compile(r"https?://[\w.-]+\.(wik[a-z]+|mediawiki)\.org/wiki/")
_SITELINK = {TYPE, *(SCHEMA + name for name in ("about", "inLanguage", "isPartOf", "name"))}
_RESTRICTION = {OWL + "onProperty", OWL + "someValuesFrom"}
_RANKS = {"DeprecatedRank": 0, "NormalRank": 1, "PreferredRank": 2}
_DEPRECATED, _NORMAL, _TRUTHY = 0, 1, -1
_TIME = re.compile(r"\+?((-?[0-9]{4,16})-[0-9]{2})(-[0-9]{2})T00:00:00Z")
_CENTURY, _DECADE, _YEAR, _MONTH, _DAY = range(7, 12)
_COARSE = {str(precision) for precision in range(_DAY)}


def is_property(iri: str) -> bool:
    return iri.startswith(WIKIDATA) and (id := id_of(iri)) != iri and id[0] == "P"


def best_ranked(statements: Iterable[Statement]) -> Iterator[Statement]:
    """What is not Wikidata's passes through. Its facts come last, as `wdt:` triples."""
    with closing(_Export()) as export:
        for statement in statements:
            subject, predicate, value, _ = statement
            is_plain = not (
                "wiki" in subject
                or "wiki" in predicate
                or subject.startswith("_:")
                or (isinstance(value, str) and "wiki" in value)
            )
            if is_plain or not export.takes(statement):
                yield statement
        yield from export.rest()


class _Export:
    """The parts of a statement may be anywhere in a file, so they are joined by sorting."""

    def __init__(self) -> None:
        # (statement node, part, line, value), and (subject, property, rank, line, value).
        self._parts, self._slots = Sorter(), Sorter()
        # What may be a sitelink, or the class of things that have no value for a property.
        self._suspects = Sorter()
        # By value node. Most dates are to the day, and those need no entry.
        self._precisions: dict[str, int] = {}

    def takes(self, statement: Statement) -> bool:
        """Keep or drop a triple of the export's own. False leaves it to be read as any other."""
        subject, predicate, value, line = statement
        if match := _PROPERTY.fullmatch(predicate):
            self._note_property(match[1], match[2], statement)
        elif predicate.startswith(WIKIBASE):
            self._note_ontology(predicate.partition("#")[2], statement)
        elif subject.startswith(_SCAFFOLDING):
            return not (is_property(subject) and predicate in LABELS + ALIASES)
        elif isinstance(value, str) and value.startswith(_SCAFFOLDING) and predicate == TYPE:
            return True
        elif _is_suspect(statement):
            self._suspects.add(subject, line, predicate, packed(value))
        elif isinstance(value, str):
            return value.startswith(_SCAFFOLDING) and not is_property(value)
        else:
            return predicate in _REVISION and subject.startswith(WIKIDATA)
        return True

    def rest(self) -> Iterator[Statement]:
        for group in self._suspects.groups():
            said = [Statement(node, p, unpacked(value), line) for node, line, p, value in group]
            if not any(map(_shows_scaffolding, said)):
                yield from said
        for group in self._parts.groups():
            self._join(group)
        for group in self._slots.groups(2):
            subject, id, best = group[-1][:3]
            ranked = [item for item in group if item[2] == best and item[4]]
            # A statement knows its date's precision, so a `wdt:` triple only stands in for one.
            for *_, line, value in ranked or [i for i in group if i[2] == _TRUTHY and i[4]]:
                yield Statement(subject, _DIRECT + id, unpacked(value), line)

    def close(self) -> None:
        for sorter in (self._parts, self._slots, self._suspects):
            sorter.close()

    def _note_property(self, path: str, id: str, statement: Statement) -> None:
        subject, _, value, line = statement
        if path == "direct/":
            self._slots.add(subject, id, _TRUTHY, line, _plain(value, _DAY))
        elif path == "statement/":
            self._parts.add(subject, "value", line, packed(value))
        elif path == "statement/value/":
            self._parts.add(subject, "node", line, packed(value))
        elif not path and isinstance(value, str):
            self._parts.add(value, "slot", line, (subject, id))

    def _note_ontology(self, name: str, statement: Statement) -> None:
        subject, _, value, line = statement
        if name == "rank" and isinstance(value, str):
            self._parts.add(subject, "rank", line, (value.partition("#")[2],))
        elif name == "timePrecision" and isinstance(value, Lexical) and value.text in _COARSE:
            self._precisions[subject] = int(value.text)

    def _join(self, group: list[Item]) -> None:
        parts = {part: value for _, part, _, value in group}
        rank = _RANKS.get(parts.get("rank", ("",))[0], _NORMAL)
        if "slot" in parts and rank != _DEPRECATED:
            precision = self._precisions.get(parts.get("node", ("",))[0], _DAY)
            # "No value" and "unknown value" give no fact, but outrank others all the same.
            value = _plain(unpacked(parts["value"]), precision) if "value" in parts else ()
            self._slots.add(*parts["slot"], rank, group[-1][2], value)


def _is_suspect(statement: Statement) -> bool:
    subject, predicate, value, _ = statement
    if subject.startswith("_:"):
        return predicate in _RESTRICTION or (predicate == TYPE and value == OWL + "Restriction")
    return predicate in _SITELINK and bool(_SITE.match(subject))


def _shows_scaffolding(statement: Statement) -> bool:
    _, predicate, value, _ = statement
    is_link = predicate in (SCHEMA + "about", OWL + "onProperty")
    return is_link and isinstance(value, str) and value.startswith(WIKIDATA)


def _plain(value: str | Lexical, precision: int) -> tuple[str, ...]:
    """Packed, and empty for an unknown value. A web page or a picture is its address."""
    if isinstance(value, Lexical):
        time = _TIME.fullmatch(value.text) if value.datatype == XSD + "dateTime" else None
        return packed(_date(time, precision) if time else value)
    if value.startswith("_:") or "/.well-known/genid/" in value:
        return ()
    return packed(value if id_of(value) != value else Lexical(value))


def _date(time: re.Match[str], precision: int) -> Lexical:
    if precision >= _YEAR:
        text = {_YEAR: time[2], _MONTH: time[1]}.get(precision, time[1] + time[3])
        return Lexical(text, datatype=XSD + "date")
    # A date here is no coarser than a year, and a year would claim too much.
    year = int(time[2])
    if year > 0 and precision == _DECADE:
        return Lexical(f"{year // 10 * 10}s")
    if year > 0 and precision == _CENTURY:
        century = (year + 99) // 100
        ending = {1: "st", 2: "nd", 3: "rd"}.get(century if century < 20 else century % 10, "th")
        return Lexical(f"{century}{ending} century")
    return Lexical(f"about {year}")
