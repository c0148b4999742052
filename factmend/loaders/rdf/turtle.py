"""Turtle, one statement at a time through rdflib's parser, which needs the whole text."""

import re
from collections.abc import Iterator, MutableSequence
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

from rdflib import Graph
from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser, sfloat

from factmend.errors import InputError
from factmend.loaders.rdf.sink import (
    BYTES_A_TRIPLE,
    MAX_HELD,
    MAX_NESTING,
    MISPLACED_LITERAL,
    TOO_MUCH,
)
from factmend.loaders.rdf.terms import BASE, XSD, Lexical, Statement
from factmend.loaders.text import MAX_TEXT
from factmend.loaders.textfile import MAX_LINE, TextFile

MAX_TURTLE_BYTES = 100_000_000
# rdflib takes minutes over a huge string or name, so they are measured first.
_STRINGS = {
    quote * count: re.compile(rf"(?s)(?:[^{quote}\\]++|\\.|(?!{quote * count}){quote})*+")
    for quote in "\"'"
    for count in (1, 3)
}
_LONG_NAME = re.compile(rf"""\s*+[^\s,;()\[\]"'<#]{{{MAX_TEXT}}}""")
_TOO_LONG = f"a literal or a name is over {MAX_TEXT:,} characters"


def statements(file: TextFile) -> Iterator[Statement]:
    """The triples of a file, each with the line on which its object starts."""
    if file.size > MAX_TURTLE_BYTES:
        cause = f"Turtle is read up to {MAX_TURTLE_BYTES // 10**6} MB; convert it to N-Triples."
        raise InputError(file.name, 0, cause)
    with file.open() as stream:
        text = stream.read().lstrip("\ufeff")
    if not text.endswith("\n"):
        text += "\n"
    sink = _Sink()
    parser = _Parser(sink, baseURI=BASE, turtle=True)
    lines = _LineCounter(text)
    at = 0
    while (start := parser.skipSpace(text, at)) >= 0:
        try:
            at = parser.directiveOrStatement(text, start)
            if at < 0:
                parser.BadSyntax(text, start, "expected a directive or a statement")
        except _TooMuchError:
            raise InputError(file.name, lines.at(start), TOO_MUCH) from None
        # On a cut or mangled statement rdflib also fails by index, assertion and plain Exception.
        except Exception as error:
            offset, reason = _fault(error, start)
            cause = f"this is not valid Turtle ({reason}); correct the statement."
            raise InputError(file.name, lines.at(offset), cause) from None
        for subject, predicate, value, offset in sink.triples:
            line = lines.at(max(offset, start))
            if not isinstance(subject, str) or not isinstance(predicate, str):
                raise InputError(file.name, line, MISPLACED_LITERAL)
            yield Statement(subject, predicate, value, line)
        sink.triples.clear()
        sink.held = 0


def _fault(error: Exception, start: int) -> tuple[int, str]:
    if isinstance(error, BadSyntax):
        # Its own line count runs ahead, as it counts a line again whenever it backtracks.
        return max(error._i, start), " ".join(error._why.split())[:100]
    return start, "the statement is malformed or cut short"


class _TooMuchError(Exception):
    pass


class _LineCounter:
    """The line of an offset, counted from the one asked before, which is always near."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._line -= self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._line


class _Placed(NamedTuple):
    term: Any
    offset: int


class _Parser(SinkParser):
    """Marks each term with its place, and keeps the spelling of bare numbers."""

    _depth = 0

    def node(self, argstr: str, i: int, res: MutableSequence[Any], subject: Any = None) -> int:
        if self._depth > MAX_NESTING:
            self.BadSyntax(argstr, i, f"brackets are nested too deeply, past {MAX_NESTING} levels")
        if _LONG_NAME.match(argstr, i):
            self.BadSyntax(argstr, i, _TOO_LONG)
        self._depth += 1
        end = super().node(argstr, i, res, subject)
        self._depth -= 1
        return end

    def strconst(self, argstr: str, i: int, delim: str) -> tuple[int, str]:
        # An escape cut in two by the limit ends the match one short of it.
        inside = _STRINGS[delim].match(argstr, i, i + MAX_LINE + 1)
        if inside and inside.end() >= i + MAX_LINE:
            self.BadSyntax(argstr, i, _TOO_LONG + ", or a quote is not closed")
        return super().strconst(argstr, i, delim)

    def BadSyntax(self, argstr: str, i: int, msg: str) -> NoReturn:
        # The parent's error holds a copy of the whole text.
        raise BadSyntax("", 0, "", i, msg)

    def nodeOrLiteral(self, argstr: str, i: int, res: MutableSequence[Any]) -> int:
        end = super().nodeOrLiteral(argstr, i, res)
        if end >= 0:
            start, term = self.skipSpace(argstr, i), res[-1]
            if isinstance(term, bool):
                term = Lexical(str(term).lower())
            elif isinstance(term, int | Decimal | sfloat):
                term = Lexical(argstr[start:end], datatype=XSD + "double")
            res[-1] = _Placed(term, start)
            if isinstance(term, Lexical):
                self._store.hold(0)  # type: ignore[attr-defined]
        return end


class _Sink(RDFSink):
    """Collects plain triples in the order of the text, and numbers blank nodes in that order."""

    def __init__(self) -> None:
        super().__init__(Graph())
        self.triples: list[tuple[str | Lexical, str | Lexical, str | Lexical, int]] = []
        self.held = self._bound = 0

    def hold(self, characters: int) -> None:
        """Count a term. The parser keeps all those of a statement until it ends."""
        self.held += BYTES_A_TRIPLE + characters
        if self.held + self._bound > MAX_HELD:
            raise _TooMuchError

    def bind(self, pfx: str, uri: Any) -> None:
        """Prefixes are kept to the end."""
        self._bound += len(uri)

    def newSymbol(self, *args: str) -> Any:
        self.hold(len(args[0]))
        return args[0]

    def newBlankNode(self, arg: Any = None, uri: str | None = None, why: Any = None) -> Any:
        self.hold(0)
        self.counter += 1
        return f"_:b{self.counter}"

    def newLiteral(self, s: str, dt: Any = None, lang: str | None = None) -> Any:
        return Lexical(s, lang or "", dt or "")

    def makeStatement(self, quadruple: tuple[Any, Any, Any, Any], why: Any = None) -> None:
        _, predicate, subject, value = quadruple
        offset = value.offset if isinstance(value, _Placed) else 0
        self.triples.append((_plain(subject), _plain(predicate), _plain(value), offset))


def _plain(term: Any) -> str | Lexical:
    if isinstance(term, _Placed):
        term = term.term
    if isinstance(term, Lexical):
        return term
    # rdflib gives the keyword `a` as a pair of a tag and an IRI.
    return str(term[1] if isinstance(term, tuple) else term)
