"""The formats that can be read, and the choice of one for a file."""

from collections.abc import Iterator
from pathlib import Path

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, Notice
from factmend.loaders import rdf, sentences
from factmend.loaders.encoding import UnknownFormat
from factmend.loaders.format import BinaryFormat, Format, ReadOptions
from factmend.loaders.jsonfile import looks_like_json, read_json
from factmend.loaders.parquet import starts_as_parquet
from factmend.loaders.passages import prose
from factmend.loaders.passages.documents import NOT_EDITS
from factmend.loaders.sentences import looks_like_sentences
from factmend.loaders.tables.arrow import read_parquet
from factmend.loaders.tables.separated import looks_like_table, read_table
from factmend.loaders.tables.workbook import is_workbook, read_workbook
from factmend.loaders.textfile import TextFile, explained
from factmend.loaders.unpacking import inner_suffix

_JSON = Format((".json", ".jsonl", ".ndjson"), looks_like_json, read_json)
_TABLE = Format((".csv", ".tsv", ".tab", ".psv"), looks_like_table, read_table)
# Where the suffix does not decide, the first that fits is taken.
_STRUCTURED = (*rdf.FORMATS, _JSON, _TABLE)
_BINARY = (
    BinaryFormat((".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), is_workbook, read_workbook),
    BinaryFormat((".parquet", ".pq"), starts_as_parquet, read_parquet),
)
_TEXT = (*_STRUCTURED, sentences.FORMAT, prose.PLAINLY)
SUFFIXES = frozenset(
    suffix for formats in (_TEXT, _BINARY) for f in formats for suffix in f.suffixes
)
KNOWN = (
    "a table (CSV, TSV, xlsx or Parquet) with the columns subject, relation and object, JSON, "
    "JSON Lines, RDF (Turtle, N-Triples, RDF/XML or JSON-LD), or text (plain, Markdown or wikitext)"
)

# JSON-LD is also JSON, and a table of labels also a table, so these go before the suffix's own.
_PARTICULAR = [format for format in rdf.FORMATS if {".nt", ".ttl"}.isdisjoint(format.suffixes)]
_BINARY_HEAD = 4096
_NO_PASSAGES = "passages are read from text, JSON, JSON Lines or Parquet; save it as one of those."


def file_rows(
    path: Path, name: str, edits: bool, options: ReadOptions, *, must_fit: bool = False
) -> Iterator[AnyRow]:
    """Choose the format at once, and read as rows are asked for.

    With `must_fit`, the suffix alone is no reason to try a format, and prose needs its own.
    """
    with explained(name), path.open("rb") as stream:
        head = stream.read(_BINARY_HEAD)
    for binary in _BINARY:
        if binary.fits(head):
            if options.get("read_as") == "passages" and ".parquet" not in binary.suffixes:
                raise InputError(name, 0, _NO_PASSAGES)
            return binary.read(path, name, edits, options)
    file = TextFile.at(path, name)
    return _rows(file, _format_of(file, edits, options, must_fit), edits, options)


def _rows(file: TextFile, format: Format, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    if file.encoding.guessed:
        yield Notice(
            f"{file.name} is not UTF-8 and was read as {file.encoding.name}; "
            "if its names look wrong, save it as UTF-8."
        )
    yield from format.read(file, edits, options)


def _format_of(file: TextFile, edits: bool, options: ReadOptions, must_fit: bool) -> Format:
    head, suffix = file.head(), inner_suffix(file.path)
    if not head.strip() and not any(text.strip("\ufeff \t\n") for _, text in file.lines()):
        raise UnknownFormat(file.name, 0, "the file is empty; check that it was saved.")
    named = [format for format in _STRUCTURED if suffix in format.suffixes]
    plain = [format for format in named if format not in _PARTICULAR] or named
    candidates = [*_PARTICULAR, *named, *_STRUCTURED]
    if "columns" in options or options.get("wide"):
        # Whoever says how a table is laid out has one, though it may not look it.
        candidates = [format for format in (*named, *_STRUCTURED) if format not in _PARTICULAR]
        plain = plain or [_TABLE]
    elif options.get("read_as") == "passages" and (named or not must_fit or suffix == ".txt"):
        if named and _JSON not in named:
            raise InputError(file.name, 0, _NO_PASSAGES)
        is_json = named or (suffix not in prose.MARKUP and looks_like_json(head))
        return _JSON if is_json else prose.PLAINLY
    # Most lines could be prose, so a suffix that names only other formats rules it out.
    elif not (named or must_fit) or suffix in prose.SUFFIXES:
        if prose.MARKUP.get(suffix) == "wikitext":
            if edits:
                raise InputError(file.name, 0, NOT_EDITS)
            return prose.PLAINLY
        if edits or "read_as" in options:
            candidates.append(sentences.FORMAT)
        else:
            candidates = _with_prose(suffix)
    for format in candidates:
        if format.fits(head):
            return format
    # Nothing fits, and the reader that the suffix names can best say what is wrong.
    if plain and not must_fit:
        return plain[0]
    raise UnknownFormat(file.name, 0, f"the format is not known; give {KNOWN}.")


def _with_prose(suffix: str) -> list[Format]:
    """Prose is told before a table is, since its commas and its own tables may pass for one."""
    if suffix in prose.MARKUP:
        return [prose.PAGE, _TABLE]
    last = prose.PERHAPS if suffix == ".txt" else prose.PERHAPS._replace(fits=looks_like_sentences)
    return [*_PARTICULAR, *rdf.FORMATS, _JSON, prose.PLAINLY, _TABLE, last]
