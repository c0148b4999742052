"""The formats that can be read, and the choice of one for a file."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, Notice
from factmend.loaders.jsonfile import looks_like_json, read_json
from factmend.loaders.rdf import looks_like_ntriples, looks_like_turtle, read_ntriples, read_turtle
from factmend.loaders.table import looks_like_table, read_table
from factmend.loaders.textfile import TextFile


class Format(NamedTuple):
    """`fits` judges the start of a file's text. `read` takes the file and whether it has edits."""

    suffixes: tuple[str, ...]
    fits: Callable[[str], bool]
    read: Callable[[TextFile, bool], Iterator[AnyRow]]


# Where the suffix does not decide, the first that fits is taken. N-Triples is also Turtle.
FORMATS = (
    Format((".json", ".jsonl", ".ndjson"), looks_like_json, read_json),
    Format((".nt",), looks_like_ntriples, read_ntriples),
    Format((".ttl",), looks_like_turtle, read_turtle),
    Format((".csv", ".tsv"), looks_like_table, read_table),
)


def read(path: str | os.PathLike[str], *, edits: bool) -> Iterator[AnyRow]:
    """Stream the base facts, or the edits, of a file.

    A file that is missing or of no known format is refused at once, and a bad row when it is met.
    """
    file = TextFile.at(path)
    return _rows(file, _format_of(file), edits)


def _rows(file: TextFile, format: Format, edits: bool) -> Iterator[AnyRow]:
    if file.encoding.guessed:
        yield Notice(
            f"{file.name} is not UTF-8 and was read as {file.encoding.name}; "
            "if its names look wrong, save it as UTF-8."
        )
    yield from format.read(file, edits)


def _format_of(file: TextFile) -> Format:
    head = file.head()
    if not head.strip() and not any(text.strip("\ufeff \t\n") for _, text in file.lines()):
        raise InputError(file.name, 0, "the file is empty; check that it was saved.")
    named = [format for format in FORMATS if file.path.suffix.lower() in format.suffixes]
    for format in (*named, *FORMATS):
        if format.fits(head):
            return format
    # Nothing fits, and the reader that the suffix names can best say what is wrong.
    if named:
        return named[0]
    cause = (
        "the format is not known; give CSV or TSV with the columns subject, relation and object, "
        "JSON, JSON Lines, Turtle or N-Triples."
    )
    raise InputError(file.name, 0, cause)
