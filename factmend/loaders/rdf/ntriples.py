"""N-Triples, one line at a time through rdflib's parser."""

from collections.abc import Iterator
from typing import Any

from rdflib.exceptions import ParserError
from rdflib.plugins.parsers import ntriples

from factmend.errors import InputError
from factmend.loaders.rdf.terms import Lexical, Statement
from factmend.loaders.text import quoted
from factmend.loaders.textfile import TextFile


def statements(file: TextFile) -> Iterator[Statement]:
    """The triples of a file, in its order."""
    parser = _Parser()
    for line, raw in file.lines():
        text = raw.lstrip("\ufeff").strip()
        if not text or text.startswith("#"):
            continue
        try:
            triple = parser.triple(text)
        except (ParserError, ValueError, OverflowError):
            place = f"at {quoted(parser.line)}" if parser.line else "at its end"
            cause = f"the line is not valid N-Triples {place}; write <IRI> <IRI> object and a dot."
            raise InputError(file.name, line, cause) from None
        yield Statement(*triple, line)


class _Parser(ntriples.W3CNTriplesParser):
    """Gives terms as they are written. Its parent keeps a random id for every blank node."""

    def triple(self, text: str) -> tuple[str, str, Any]:
        self.line = text
        subject = self.subject()
        self.eat(ntriples.r_wspace)
        predicate = self.predicate()
        self.eat(ntriples.r_wspace)
        value = self.object()
        self.eat(ntriples.r_tail)
        if self.line:
            raise ParserError("more follows the dot")
        return subject, predicate, value

    def uriref(self) -> Any:
        return self.peek("<") and ntriples.unquote(self.eat(ntriples.r_uriref)[1])

    def nodeid(self, bnode_context: object = None) -> Any:
        return self.peek("_") and self.eat(ntriples.r_nodeid)[0]

    def literal(self) -> Any:
        if not self.peek('"'):
            return False
        text, language, datatype = self.eat(ntriples.r_literal).groups("")
        return Lexical(ntriples.unquote(text), language, datatype)
