"""What RDF statements mean here: facts, labels and aliases."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property

from factmend.graph.rows import AnyRow, Name, Notice, Row
from factmend.graph.values import Literal
from factmend.loaders.rdf import dbpedia, described, wikidata
from factmend.loaders.rdf import vocabulary as words
from factmend.loaders.rdf.labels import Labels
from factmend.loaders.rdf.languages import Languages
from factmend.loaders.rdf.literals import literal
from factmend.loaders.rdf.sorter import Sorter
from factmend.loaders.rdf.terms import OWN_ENTITY, OWN_RELATION, TYPE, Lexical, Statement, id_of
from factmend.loaders.text import clean_text
from factmend.loaders.textfile import TextFile

_PREFERENCE = {iri: at for at, iri in enumerate((*words.LABELS, *words.FACT_LABELS))}
_ALIASES = {*words.ALIASES, *words.FACT_ALIASES}
_ONLY_NAMING = {*words.LABELS, *words.ALIASES}
_SCHEMATIC = words.OF_A_PROPERTY | words.BETWEEN_PROPERTIES
_EMPTY = "whose literal is empty"
_FOREIGN = "whose text the file also has in a preferred language"
_ABOUT_PROPERTIES = "that describe a property"


def statement_rows(
    statements: Iterable[Statement], file: TextFile, language: str | None = None
) -> Iterator[AnyRow]:
    """The facts, mostly in the order of the file, and then the names of entities and relations.

    What comes last is what only the whole file can settle: the best label, the best language of a
    text, and which IRIs are properties.
    """
    with closing(_Reader(file, Languages(language))) as reader:
        for statement in dbpedia.said_once(wikidata.best_ranked(statements)):
            if row := reader.read(statement):
                yield row
        yield from reader.rest()


class _Reader:
    def __init__(self, file: TextFile, languages: Languages) -> None:
        self._file = file
        self._languages = languages
        self._labels = Labels(languages)
        # (subject, predicate, rank, language, line, text, datatype)
        self._texts = Sorter()
        self._descriptions = described.Descriptions(self._value, file.name)
        # The nodes that are known to be properties, and the names of those in use.
        self._properties: set[str] = set()
        self._relations: dict[str, Name] = {}
        self._skipped: Counter[str] = Counter()

    def read(self, statement: Statement) -> Row | None:
        """The fact that a statement gives at once, if any."""
        node, predicate, term, line = statement
        if predicate in described.PREDICATES:
            self._descriptions.add(statement)
        elif isinstance(term, Lexical):
            return self._read_literal(statement, term)
        elif predicate == TYPE and term in words.PROPERTY_CLASSES:
            self._properties.add(node)
        elif predicate in _SCHEMATIC:
            self._properties.update([node, term][: 1 + (predicate in words.BETWEEN_PROPERTIES)])
            self._skipped[_ABOUT_PROPERTIES] += 1
        elif not self._descriptions.has_just_given(statement):
            is_address = predicate in words.ADDRESSES and not term.startswith(("_:", OWN_ENTITY))
            value = self._value(Lexical(term) if is_address else term, line)
            return self._row(node, predicate, value, line)
        return None

    def rest(self) -> Iterator[AnyRow]:
        name = self._file.name
        for group in self._texts.groups(2):
            node, predicate, _, best = group[0][:4]
            if predicate in words.REMARKS and self._is_property(node):
                continue
            for *_, language, line, text, datatype in group:
                if language in (best, ""):
                    yield self._row(node, predicate, literal(text, datatype), line)
                else:
                    self._skipped[_FOREIGN] += 1
        yield from self._descriptions.rows()
        for row in self._labels.rows(self._is_property, name):
            yield row._replace(name=Name(row.name.label, self._name(row.name.id, row.line).id))
        for why, count in self._skipped.items():
            yield Notice(f"{name}: skipped {count:,} triple(s) {why}.")

    def close(self) -> None:
        for part in (self._labels, self._texts, self._descriptions):
            part.close()

    def _read_literal(self, statement: Statement, term: Lexical) -> Row | None:
        node, predicate, _, line = statement
        if not (text := clean_text(term.text, "literal", self._file.name, line)):
            self._skipped[_EMPTY] += 1
            return None
        if predicate in _PREFERENCE:
            preference = _PREFERENCE[predicate]
            self._labels.add_label(self._named(node), text, term.language, line, preference)
        elif predicate in _ALIASES:
            self._labels.add_alias(self._named(node), text, term.language, line)
        if predicate in _ONLY_NAMING or self._descriptions.has_just_given(statement):
            return None
        if term.language or predicate in words.REMARKS:
            rank, language = self._languages.rank(term.language), term.language.lower()
            self._texts.add(node, predicate, rank, language, line, text, term.datatype)
            return None
        return self._row(node, predicate, literal(text, term.datatype), line)

    def _row(self, node: str, predicate: str, value: Name | Literal | None, line: int) -> Row:
        if not (relation := self._relations.get(predicate)):
            relation = self._relations[predicate] = self._name(predicate, line)
        return Row(self._name(node, line), relation, value, file=self._file.name, line=line)

    def _value(self, term: str | Lexical, line: int) -> Name | Literal | None:
        if isinstance(term, str):
            return self._name(term, line)
        text = clean_text(term.text, "literal", self._file.name, line)
        return literal(text, term.datatype) if text else None

    def _name(self, node: str, line: int) -> Name:
        id = f"_:{self._fingerprint}-{node[2:]}" if node.startswith("_:") else id_of(node)
        return Name("", clean_text(id, "IRI", self._file.name, line) or node)

    def _named(self, node: str) -> str:
        """`wd:P19` and `wdt:P19` are one relation, so their names are chosen together."""
        return OWN_RELATION + id_of(node) if wikidata.is_property(node) else node

    def _is_property(self, node: str) -> bool:
        is_known = node in self._relations or node in self._properties
        return is_known or node.startswith(OWN_RELATION) or wikidata.is_property(node)

    @cached_property
    def _fingerprint(self) -> str:
        """What keeps one file's blank nodes from another's, wherever each lies."""
        digest = hashlib.blake2b(digest_size=8)
        with self._file.open() as stream:
            while chunk := stream.read(1 << 20):
                digest.update(chunk.encode())
        return digest.hexdigest()
