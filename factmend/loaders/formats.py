"""The formats that can be read, and the choice of one for a file."""

import os
from collections.abc import Iterator

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, Notice
from factmend.loaders import rdf, table
from factmend.loaders.format import Format, ReadOptions
from factmend.loaders.jsonfile import looks_like_json, read_json
from factmend.loaders.textfile import TextFile

# Where the suffix does not decide, the first that fits is taken.
FORMATS = (
    *rdf.FORMATS,
    Format((".json", ".jsonl", ".ndjson"), looks_like_json, read_json),
    *table.FORMATS,
)


def read(
    path: str | os.PathLike[str], *, edits: bool, options: ReadOptions | None = None
) -> Iterator[AnyRow]:
    """Stream the base facts, or the edits, of a file.

    A file that is missing or of no known format is refused at once, and a bad row when it is met.
    """
    file = TextFile.at(path)
    return _rows(file, _format_of(file), edits, options or {})


def _rows(file: TextFile, format: Format, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    if file.encoding.guessed:
        yield Notice(
            f"{file.name} is not UTF-8 and was read as {file.encoding.name}; "
            "if its names look wrong, save it as UTF-8."
        )
    yield from format.read(file, edits, options)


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
