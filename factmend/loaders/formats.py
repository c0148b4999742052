"""The formats that can be read, and the choice of one for a file."""

from collections.abc import Iterator
from pathlib import Path

from factmend.graph.rows import AnyRow, Notice
from factmend.loaders import rdf, sentences, table
from factmend.loaders.encoding import UnknownFormat
from factmend.loaders.format import Format, ReadOptions
from factmend.loaders.jsonfile import looks_like_json, read_json
from factmend.loaders.textfile import TextFile, explained
from factmend.loaders.unpacking import inner_suffix

_STRUCTURED = (
    *rdf.FORMATS,
    Format((".json", ".jsonl", ".ndjson"), looks_like_json, read_json),
    *table.FORMATS,
)
# Where the suffix does not decide, the first that fits is taken.
FORMATS = (*_STRUCTURED, *sentences.FORMATS)
SUFFIXES = frozenset(
    suffix for formats in (FORMATS, table.BINARY_FORMATS) for f in formats for suffix in f.suffixes
)
KNOWN = (
    "a table (CSV, TSV, xlsx or Parquet) with the columns subject, relation and object, JSON, "
    "JSON Lines, RDF (Turtle, N-Triples, RDF/XML or JSON-LD), or one sentence a line"
)

# JSON-LD is also JSON, and a table of labels also a table, so these go before the suffix's own.
_PARTICULAR = [format for format in rdf.FORMATS if {".nt", ".ttl"}.isdisjoint(format.suffixes)]
_BINARY_HEAD = 4096


def file_rows(
    path: Path, name: str, edits: bool, options: ReadOptions, *, must_fit: bool = False
) -> Iterator[AnyRow]:
    """Choose the format at once, and read as rows are asked for.

    With `must_fit`, the suffix alone is no reason to try a format, and sentences need theirs.
    """
    with explained(name), path.open("rb") as stream:
        head = stream.read(_BINARY_HEAD)
    for binary in table.BINARY_FORMATS:
        if binary.fits(head):
            return binary.read(path, name, edits, options)
    file = TextFile.at(path, name)
    return _rows(file, _format_of(file, options, must_fit), edits, options)


def _rows(file: TextFile, format: Format, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    if file.encoding.guessed:
        yield Notice(
            f"{file.name} is not UTF-8 and was read as {file.encoding.name}; "
            "if its names look wrong, save it as UTF-8."
        )
    yield from format.read(file, edits, options)


def _format_of(file: TextFile, options: ReadOptions, must_fit: bool) -> Format:
    head, suffix = file.head(), inner_suffix(file.path)
    if not head.strip() and not any(text.strip("\ufeff \t\n") for _, text in file.lines()):
        raise UnknownFormat(file.name, 0, "the file is empty; check that it was saved.")
    named = [format for format in _STRUCTURED if suffix in format.suffixes]
    plain = [format for format in named if format not in _PARTICULAR] or named
    candidates = [*_PARTICULAR, *named, *_STRUCTURED]
    if "columns" in options or options.get("wide"):
        # Whoever says how a table is laid out has one, though it may not look it.
        candidates = [format for format in (*named, *_STRUCTURED) if format not in _PARTICULAR]
        plain = plain or [*table.FORMATS]
    else:
        # Most lines could be sentences, so a suffix that names only other formats rules them out.
        is_open = not (named or must_fit)
        candidates += [last for last in sentences.FORMATS if is_open or suffix in last.suffixes]
    for format in candidates:
        if format.fits(head):
            return format
    # Nothing fits, and the reader that the suffix names can best say what is wrong.
    if plain and not must_fit:
        return plain[0]
    raise UnknownFormat(file.name, 0, f"the format is not known; give {KNOWN}.")
