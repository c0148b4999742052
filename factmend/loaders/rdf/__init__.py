"""RDF, and tables of labels. rdflib is slow to import, so that waits until a file needs it."""

import re
from collections.abc import Iterator

from factmend.graph.rows import AnyRow, IgnoredColumn
from factmend.loaders.format import Format, ReadOptions
from factmend.loaders.rdf.label_table import label_rows, looks_like_labels
from factmend.loaders.rdf.statements import statement_rows
from factmend.loaders.rdf.terms import RDF
from factmend.loaders.textfile import TextFile

_COMMENTS = r"(?:\s++|#[^\n]*+)*+"
# An IRI needs its scheme here, or an HTML tag would pass for one.
_NODE = r"(?:<\w[\w+.-]*+:[^\s<>]*+>|_:\S++)"
_NTRIPLES = re.compile(rf"{_COMMENTS}{_NODE}[ \t]*{_NODE}[^\n]*\.[ \t]*(?:#|\n|\Z)")
_TURTLE = re.compile(rf"{_COMMENTS}(?:@?(?i:prefix\s+\S*:|base)\s*<|{_NODE}\s)")
_DIRECTIVE = re.compile(r"^[ \t]*@?(?i:prefix|base)\s", re.MULTILINE)
_XML = re.compile(r"\s*+<(?:\?xml|!--|!DOCTYPE\s++(?!(?i:html))|(?!html)[\w:.-]++\s)")
_JSON = re.compile(r'[\s\[]*+\{\s*+"')
_KEYWORD = re.compile(r'[{,]\s*+"@(?:context|graph|id)"\s*+:')
_OF_A_TABLE = [re.compile(rf'(?i)"{key}(?:_id)?"\s*+:') for key in ("subject", "relation")]


def looks_like_ntriples(head: str) -> bool:
    """Whether the text starts with a whole triple on one line, and declares no prefix."""
    return bool(_NTRIPLES.match(head)) and not _DIRECTIVE.search(head)


def looks_like_turtle(head: str) -> bool:
    """Whether the text starts with a directive or a subject."""
    return bool(_TURTLE.match(head))


def looks_like_rdfxml(head: str) -> bool:
    """Whether the text is XML that names RDF's namespace."""
    return bool(_XML.match(head)) and (RDF in head or "rdf:RDF" in head)


def looks_like_jsonld(head: str) -> bool:
    """Whether the text is JSON with JSON-LD's keys, and not rows that happen to have one."""
    if not (_JSON.match(head) and _KEYWORD.search(head)):
        return False
    return '"@context"' in head or not all(key.search(head) for key in _OF_A_TABLE)


def read_ntriples(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Stream an N-Triples file. As edits, the triples of any syntax have no op."""
    from factmend.loaders.rdf.ntriples import statements

    return statement_rows(statements(file), file, options.get("language"))


def read_turtle(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    from factmend.loaders.rdf.turtle import statements

    return statement_rows(statements(file), file, options.get("language"))


def read_rdfxml(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    from factmend.loaders.rdf.rdfxml import statements

    return statement_rows(statements(file), file, options.get("language"))


def read_jsonld(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    from factmend.loaders.rdf.jsonld import statements

    ignored: dict[str, None] = {}
    yield from statement_rows(statements(file, ignored), file, options.get("language"))
    yield from map(IgnoredColumn, ignored)


def read_labels(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    return label_rows(file, options.get("language"))


# N-Triples is also Turtle. Only its header shows a table to be one of labels.
FORMATS = (
    Format((".rdf", ".owl", ".rdfs"), looks_like_rdfxml, read_rdfxml),
    Format((".jsonld",), looks_like_jsonld, read_jsonld),
    Format((".nt",), looks_like_ntriples, read_ntriples),
    Format((".ttl",), looks_like_turtle, read_turtle),
    Format((), looks_like_labels, read_labels),
)
