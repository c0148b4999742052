"""JSON-LD through rdflib's parser, which needs the whole document."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rdflib.plugins.parsers.jsonld import Parser
from rdflib.plugins.shared.jsonld.context import UNDEF

from factmend.errors import InputError
from factmend.loaders.rdf.jsonld_context import TOO_DEEP, LocalContext, make_local
from factmend.loaders.rdf.sink import Sink, unwarned
from factmend.loaders.rdf.terms import SCHEMA, XSD, Lexical, Statement
from factmend.loaders.text import quoted
from factmend.loaders.textfile import TextFile

MAX_JSONLD_BYTES = 50_000_000
MAX_VALUES = 2_000_000
MAX_IGNORED = 1_000
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
# The published context gives these the type of a date.
_SCHEMA_DATE = re.compile(r"https?://schema\.org/(date[A-Z]\w*|\w+Date|valid(From|Through))")


class _Number(str):
    """As it is spelled."""

    __slots__ = ()


def statements(file: TextFile, ignored: dict[str, None]) -> Iterator[Statement]:
    """The triples of all its graphs. `ignored` gets the keys that no context gives a meaning."""
    sink = Sink(file.name)
    parser, top = _Parser(ignored), LocalContext(sink)
    for document in _documents(file, sink):
        make_local(document, sink)
        try:
            for node, context in _nodes(document, top):
                if not isinstance(node, dict):
                    raise sink.refusal("a node of JSON-LD must be an object; put it in braces.")
                parser.read(node, context, sink)
                yield from sink.take()
        except InputError:
            raise
        # rdflib takes the document's shape on trust, and fails in many ways where it is wrong.
        except Exception:
            raise sink.refusal(
                "this is not valid JSON-LD: a keyword has a value of the wrong kind, or a term "
                "is defined by itself; check the file with a JSON-LD validator."
            ) from None


def _documents(file: TextFile, sink: Sink) -> Iterator[Any]:
    """Usually one, but a file may have one a line."""
    text = ""
    if file.size <= MAX_JSONLD_BYTES:
        with file.open() as stream:
            text = stream.read()
    if not text or sum(map(text.count, ",[{")) > MAX_VALUES:
        raise sink.refusal(
            f"JSON-LD is read up to {MAX_JSONLD_BYTES // 10**6} MB and {MAX_VALUES:,} values; "
            "convert it to N-Triples."
        )

    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise sink.refusal(f"the key {quoted(key)} is given twice; put its values in a list.")
        return found

    decoder = json.JSONDecoder(
        object_pairs_hook=unrepeated, parse_int=_Number, parse_float=_Number, parse_constant=str
    )
    start = end = 0
    sink.line = 1
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        sink.line += text.count("\n", start, start := space.end())
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"this is not valid JSON ({error.msg.removesuffix(' at')}); correct it."
            raise InputError(file.name, error.lineno, cause) from None
        except RecursionError:
            raise sink.refusal(TOO_DEEP) from None
        yield document if isinstance(document, dict | list) else [document]


def _nodes(document: Any, context: Any) -> Iterator[tuple[Any, Any]]:
    """The nodes at the top, one by one, so that their triples need not all be held."""
    if isinstance(document, dict) and "@graph" in document:
        if "@context" in document:
            context = context.subcontext(document.pop("@context"))
        graph = document.pop("@graph")
        yield document, context
        document = graph
    yield from (
        (node, context) for node in (document if isinstance(document, list) else [document])
    )


class _Parser(Parser):
    """Keeps literals as they are written, and notes the keys that its parent drops."""

    def __init__(self, ignored: dict[str, None]) -> None:
        super().__init__()
        self._ignored = ignored

    def read(self, node: dict[str, Any], context: Any, sink: Any) -> None:
        with unwarned():
            self._add_to_graph(sink, sink, context, node)

    def _key_to_graph(  # type: ignore[override]
        self, dataset: Any, graph: Any, context: Any, subj: Any, key: str, obj: Any, **how: Any
    ) -> None:
        iri = "" if key.startswith("@") else context.expand(key)
        if iri is None and key not in context.terms and len(self._ignored) < MAX_IGNORED:
            self._ignored[quoted(key)[1:-1]] = None
        if isinstance(iri, str) and type(obj) is str and _SCHEMA_DATE.fullmatch(iri):
            obj = obj if key in context.terms else {"@value": obj, "@type": SCHEMA + "Date"}
        super()._key_to_graph(dataset, graph, context, subj, key, obj, **how)

    def _to_object(
        self, dataset: Any, graph: Any, context: Any, term: Any, node: Any, inlist: bool = False
    ) -> Any:
        coerced = term and term.type
        if isinstance(node, tuple):
            return _lexical(node[0], node[1], None)
        if isinstance(node, dict):
            if (value := context.get_value(node)) is not None:
                datatype = context.get_type(node)
                if not isinstance(value, dict | list):
                    return _lexical(value, context.get_language(node), context.expand(datatype))
        elif not (coerced in ("@id", "@vocab") and type(node) is str):
            own = term and term.language is not UNDEF
            language = None if coerced else term.language if own else context.language
            return _lexical(node, language, coerced)
        return super()._to_object(dataset, graph, context, term, node, inlist)


def _lexical(value: object, language: object, datatype: object) -> Lexical | None:
    if value is None:
        return None
    if isinstance(value, bool):
        return Lexical(str(value).lower())
    if not isinstance(value, str) or not isinstance(language or datatype or "", str):
        raise TypeError("a value, its language and its type are each one text")
    if isinstance(value, _Number):
        is_typed = isinstance(datatype, str) and ":" in datatype
        return Lexical(str(value), datatype=str(datatype) if is_typed else XSD + "double")
    return Lexical(value, str(language or ""), str(datatype or ""))
