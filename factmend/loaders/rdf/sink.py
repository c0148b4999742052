"""Where rdflib's parsers put their triples, in place of a graph that would keep them all."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rdflib import BNode, Literal

from factmend.errors import InputError
from factmend.loaders.rdf.terms import BASE, Lexical, Statement

MAX_NESTING = 64
# A short file can repeat a long prefix very many times.
MAX_HELD = 200_000_000
TOO_MUCH = (
    f"one statement's triples take over {MAX_HELD // 10**6} MB; "
    "split it, or convert the file to N-Triples."
)
MISPLACED_LITERAL = "a literal cannot be a subject or a predicate; write an IRI there."
# rdflib resolves an IRI only against a scheme that urllib knows.
RESOLVING_BASE = "http://relative.invalid/"
BYTES_A_TRIPLE = 600


@contextmanager
def unwarned() -> Iterator[None]:
    """rdflib warns, for each IRI with a space in it, that it could not write it again."""
    log, quiet = logging.getLogger("rdflib.term"), logging.Filter(__name__)
    log.addFilter(quiet)
    try:
        yield
    finally:
        log.removeFilter(quiet)


class Sink:
    """Holds triples until they are taken. The parser's driver keeps `line` up to date."""

    context_aware = False

    def __init__(self, file: str) -> None:
        self.line = 0
        self._file = file
        self._statements: list[Statement] = []
        self._held = 0
        # rdflib names blank nodes at random, and an id must be the same at each load.
        self._blanks: dict[str, str] = {}

    def add(self, triple: tuple[Any, Any, Any]) -> None:
        subject, predicate, value = map(self._plain, triple)
        if not isinstance(subject, str) or not isinstance(predicate, str):
            raise self.refusal(MISPLACED_LITERAL)
        self._statements.append(Statement(subject, predicate, value, self.line))
        size = len(value if isinstance(value, str) else value.datatype)
        self._held += BYTES_A_TRIPLE + len(subject) + len(predicate) + size
        if self._held > MAX_HELD:
            raise self.refusal(TOO_MUCH)

    def take(self) -> Iterator[Statement]:
        taken, self._statements, self._held = self._statements, [], 0
        return iter(taken)

    def refusal(self, cause: str) -> InputError:
        return InputError(self._file, self.line, cause)

    def _plain(self, term: Any) -> str | Lexical:
        if isinstance(term, Lexical):
            return term
        if isinstance(term, Literal):
            return Lexical(str(term), term.language or "", str(term.datatype or ""))
        if isinstance(term, BNode):
            return self._blanks.setdefault(str(term), f"_:b{len(self._blanks) + 1}")
        iri = str(term)
        return BASE + iri[len(RESOLVING_BASE) :] if iri.startswith(RESOLVING_BASE) else iri
