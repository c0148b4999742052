"""JSON-LD contexts, with nothing fetched and no unbounded work."""

import re
from copy import copy
from typing import Any

from rdflib.plugins.shared.jsonld.context import Context

from factmend.loaders.rdf.sink import MAX_NESTING, RESOLVING_BASE, Sink
from factmend.loaders.rdf.terms import SCHEMA
from factmend.loaders.text import quoted

MAX_TERM = 2_000
# Terms that may be read in all, as a context is read again wherever it comes into force.
MAX_TERMS_READ = 1_000_000
TOO_DEEP = f"the JSON is nested more than {MAX_NESTING} levels deep; flatten it."
_TERMS_COPIED_IN_A_READ = 50
_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org(/|/docs/jsonldcontext\.json(ld)?)?")
# What matters of the published one: it has a term for each word of the vocabulary.
_SCHEMA_CONTEXT = {"@vocab": SCHEMA, "schema": SCHEMA, "id": "@id", "type": "@type"}


def make_local(value: Any, sink: Sink, depth: int = 0) -> None:
    """Put each context that the document only names in its place, or refuse the document."""
    if depth >= MAX_NESTING:
        raise sink.refusal(TOO_DEEP)
    if isinstance(value, dict):
        # The version is 1.1 either way, and rdflib cannot compare a number kept as text.
        value.pop("@version", None)
        if any(len(str(value.get(key))) > MAX_TERM for key in ("@vocab", "@base")):
            raise sink.refusal(f"a @vocab or a @base is over {MAX_TERM:,} characters; shorten it.")
        if "@import" in value:
            value.update(_named(value.pop("@import"), sink) | value)
        if "@context" in value:
            given = value["@context"]
            # For an empty one rdflib would start afresh with its own class, which fetches.
            value["@context"] = [
                each if each is None or isinstance(each, dict) else _named(each, sink)
                for each in (given if isinstance(given, list) else [given])
            ] or [{}]
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            make_local(inner, sink, depth + 1)


def _named(address: object, sink: Sink) -> dict[str, Any]:
    if not isinstance(address, str):
        raise sink.refusal("a @context or an @import is malformed; give the context as an object.")
    if not _SCHEMA_ORG.fullmatch(address):
        raise sink.refusal(
            f"the context {quoted(address)} is in another document, and nothing is fetched; "
            "put its content in the file in place of its address."
        )
    return dict(_SCHEMA_CONTEXT)


class LocalContext(Context):
    """Contexts made from this one are of its class, and share its count of the work done."""

    def __init__(self, sink: Sink) -> None:
        super().__init__(base=RESOLVING_BASE)
        self._sink = sink
        self._work = [0]

    def _fetch_context(self, source: str, base: Any, referenced_contexts: Any) -> Any:
        return {"@context": _named(source, self._sink)}

    def _subcontext(self, source: Any, propagate: bool) -> Context:
        self._spend(len(self.terms) // _TERMS_COPIED_IN_A_READ)
        inner = copy(self)
        inner.parent, inner.propagate = self, propagate
        inner.terms, inner._lookup, inner._prefixes = dict(self.terms), {}, {}
        inner._alias = {keyword: list(terms) for keyword, terms in self._alias.items()}
        inner.load(source)
        return inner

    def _rec_expand(self, source: Any, expr: str | None, prev: str | None = None) -> str | None:
        self._spend(1)
        if expr and len(expr) > MAX_TERM:
            cause = f"a term of the context expands to over {MAX_TERM:,} characters; shorten it."
            raise self._sink.refusal(cause)
        return super()._rec_expand(source, expr, prev)

    def _read_term(self, *definition: Any, **options: Any) -> None:
        self._spend(1)
        super()._read_term(*definition, **options)

    def _spend(self, terms: int) -> None:
        self._work[0] += terms
        if self._work[0] > MAX_TERMS_READ:
            cause = "the contexts are too large or too often repeated; give one, at the top."
            raise self._sink.refusal(cause)
