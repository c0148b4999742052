"""RDF/XML, streamed from expat through rdflib's grammar. No DTD is read, so no entity expands."""

import re
from collections.abc import Iterator
from typing import Any, NoReturn
from urllib.parse import urljoin
from xml.parsers import expat

from rdflib.exceptions import Error
from rdflib.plugins.parsers.rdfxml import XMLNS, RDFXMLHandler

from factmend.loaders.rdf.sink import MAX_NESTING, RESOLVING_BASE, Sink, unwarned
from factmend.loaders.rdf.terms import RDF, Lexical, Statement
from factmend.loaders.text import MAX_TEXT, quoted
from factmend.loaders.textfile import MAX_LINE, TextFile

MAX_ATTRIBUTES = 1_000
MAX_NAMESPACE = 2_000
_CHUNK = 1 << 16
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_DTD = (
    "the file has a DOCTYPE with entities or a DTD, which are never expanded or fetched; "
    "write each &name; out in full and remove the DOCTYPE, or save the file as Turtle."
)

_Name = tuple[str | None, str]


def statements(file: TextFile) -> Iterator[Statement]:
    """The triples of a file, each with the line on which its element ends."""
    sink = Sink(file.name)
    document = _Document(sink)
    with file.open() as stream:
        document.feed(stream.read(_CHUNK).lstrip("\ufeff"))
        while chunk := stream.read(_CHUNK):
            yield from sink.take()
            document.feed(chunk)
        document.feed("", is_last=True)
    yield from sink.take()


class _Document:
    """Holds the XML to the limits. It expands prefixes itself, as expat would before any check."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._grammar: Any = _Grammar(sink)
        self._parser = parser = expat.ParserCreate()
        parser.StartDoctypeDeclHandler = self._doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        # For each open element, its name and its prefixes.
        self._open: list[tuple[_Name, dict[str, str]]] = [((None, ""), {"xml": XMLNS})]
        # How many elements are open from an XML literal inwards. Only its text is kept.
        self._within_literal = 0
        self._text: list[str] = []
        self._length = self._fed = 0

    def feed(self, text: str, *, is_last: bool = False) -> None:
        self._fed += len(text)
        try:
            with unwarned():
                self._parser.Parse(text, is_last)
        except expat.ExpatError as error:
            self._sink.line = error.lineno
            reason = expat.ErrorString(error.code)
            raise self._sink.refusal(f"this is not valid XML ({reason}); correct it.") from None
        # rdflib reports a misplaced element by failing on it.
        except (Error, ValueError, TypeError, AttributeError, IndexError):
            self._grammar.error("an element or an attribute is malformed or out of place")
        if self._fed > MAX_LINE + _CHUNK:
            self._moved()
            cause = f"a tag or a comment is longer than {MAX_LINE:,} characters; shorten it."
            raise self._sink.refusal(cause)

    def _doctype(self, name: str, system: str | None, public: str | None, subset: int) -> None:
        self._moved()
        if system or public or subset:
            raise self._sink.refusal(_DTD)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._moved()
        if len(self._open) + self._within_literal > MAX_NESTING:
            raise self._sink.refusal(f"elements are nested over {MAX_NESTING} deep; flatten them.")
        if self._within_literal:
            self._within_literal += 1
            return
        prefixes = self._prefixes(attributes)
        name = self._expanded(tag, prefixes, prefixes.get(""))
        given = {self._expanded(key, prefixes, None): value for key, value in attributes.items()}
        is_rdf = name in ((RDF, "RDF"), (RDF, "Description")) or (RDF, "about") in given
        if not name[0] or (len(self._open) == 1 and not is_rdf):
            cause = f"the element {quoted(tag)} is not RDF/XML, and no other XML is read."
            raise self._sink.refusal(cause)
        for key in ((RDF, "parseType"), (None, "parseType")):
            if given.get(key, "Resource") not in ("Resource", "Collection"):
                del given[key]
                self._within_literal = 1
        self._check_no_text()
        self._open.append((name, prefixes))
        self._grammar.startElementNS(name, tag, given)

    def _end(self, tag: str) -> None:
        self._moved()
        self._within_literal = max(self._within_literal - 1, 0)
        if self._within_literal:
            return
        element = self._grammar.current
        if element.data is not None and element.object is None:
            language = "" if element.datatype else element.language or ""
            element.object = Lexical("".join(self._text), language, element.datatype or "")
            self._text.clear()
        self._check_no_text()
        self._grammar.endElementNS(self._open.pop()[0], tag)

    def _characters(self, text: str) -> None:
        self._moved()
        self._text.append(text)
        self._length += len(text)
        if self._length > MAX_LINE:
            raise self._sink.refusal(f"a text is over {MAX_TEXT:,} characters; shorten it.")

    def _check_no_text(self) -> None:
        """rdflib would pass over it."""
        if text := "".join(self._text).strip():
            self._grammar.error(f"the text {quoted(text)} is not the whole value of a property")
        self._text.clear()
        self._length = 0

    def _moved(self) -> None:
        self._sink.line, self._fed = self._parser.CurrentLineNumber, 0

    def _prefixes(self, attributes: dict[str, str]) -> dict[str, str]:
        """Those in force in an element. Its declarations are taken out of its attributes."""
        keys = [key for key in attributes if key.partition(":")[0] == "xmlns"]
        declared = {key[6:]: attributes.pop(key) for key in keys}
        prefixes = self._open[-1][1] | declared if declared else self._open[-1][1]
        if max(len(attributes), len(prefixes)) > MAX_ATTRIBUTES:
            cause = f"an element has over {MAX_ATTRIBUTES:,} attributes or prefixes; remove some."
            raise self._sink.refusal(cause)
        if any(len(namespace) > MAX_NAMESPACE for namespace in declared.values()):
            cause = f"a namespace is over {MAX_NAMESPACE:,} characters; shorten it."
            raise self._sink.refusal(cause)
        return prefixes

    def _expanded(self, name: str, prefixes: dict[str, str], default: str | None) -> _Name:
        prefix, _, local = name.rpartition(":")
        if prefix and prefix not in prefixes:
            raise self._sink.refusal(f"the prefix {quoted(prefix)} is not declared; add its xmlns.")
        return prefixes[prefix] if prefix else default, local


class _Base:
    """What rdflib asks for the document's address."""

    def getPublicId(self) -> str:
        return RESOLVING_BASE


class _Grammar(RDFXMLHandler):
    def __init__(self, sink: Any) -> None:
        super().__init__(sink)
        self._sink: Sink = sink
        self.locator: Any = _Base()

    def error(self, message: str) -> NoReturn:
        reason = " ".join(message.split())[:150]
        raise self._sink.refusal(f"this is not valid RDF/XML ({reason}); correct it.") from None

    def absolutize(self, uri: str) -> Any:
        """A whole IRI stays as it is written, as it does in Turtle."""
        if _ABSOLUTE.match(uri):
            return str(uri)
        iri: str = urljoin(self.current.base, str(uri))
        # urllib drops an empty fragment.
        return iri + "#" if uri.endswith("#") and not iri.endswith("#") else iri
