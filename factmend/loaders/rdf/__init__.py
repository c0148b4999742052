"""Turtle and N-Triples. rdflib is slow to import, so that waits until such a file is read."""

import re
from collections.abc import Iterator

from factmend.graph.rows import AnyRow
from factmend.loaders.format import Format, ReadOptions
from factmend.loaders.rdf.statements import statement_rows
from factmend.loaders.textfile import TextFile

_COMMENTS = r"(?:\s++|#[^\n]*+)*+"
# An IRI needs its scheme here, or an HTML tag would pass for one.
_NODE = r"(?:<\w[\w+.-]*+:[^\s<>]*+>|_:\S++)"
_NTRIPLES = re.compile(rf"{_COMMENTS}{_NODE}[ \t]*{_NODE}[^\n]*\.[ \t]*(?:#|\n|\Z)")
_TURTLE = re.compile(rf"{_COMMENTS}(?:@?(?i:prefix\s+\S*:|base)\s*<|{_NODE}\s)")
_DIRECTIVE = re.compile(r"^[ \t]*@?(?i:prefix|base)\s", re.MULTILINE)


def looks_like_ntriples(head: str) -> bool:
    """Whether the text starts with a whole triple on one line, and declares no prefix."""
    return bool(_NTRIPLES.match(head)) and not _DIRECTIVE.search(head)


def looks_like_turtle(head: str) -> bool:
    """Whether the text starts with a directive or a subject."""
    return bool(_TURTLE.match(head))


def read_ntriples(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Stream an N-Triples file. As edits, its triples have no op."""
    from factmend.loaders.rdf.ntriples import statements

    return statement_rows(statements(file), file)


def read_turtle(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Read a Turtle file. As edits, its triples have no op."""
    from factmend.loaders.rdf.turtle import statements

    return statement_rows(statements(file), file)


# N-Triples is also Turtle.
FORMATS = (
    Format((".nt",), looks_like_ntriples, read_ntriples),
    Format((".ttl",), looks_like_turtle, read_turtle),
)
