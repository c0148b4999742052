"""CSV and TSV: finding the header, and holding each row to it."""

from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, IgnoredColumn, Notice
from factmend.loaders.columns import COLUMNS, MAX_COLUMNS, column_named, plain_row, row_from_cells
from factmend.loaders.delimited import split_row
from factmend.loaders.format import BinaryFormat, Format, ReadOptions
from factmend.loaders.spellings import with_spelling_notice
from factmend.loaders.text import clean_text, quoted
from factmend.loaders.textfile import TextFile

MAX_HEADER_LINE = 100
_SEPARATORS = ",\t;|"
# Spaces, a byte-order mark, and the end-of-file mark that DOS tools append.
_FILLER = " \t\n\xa0\ufeff\x1a"


class _Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]
    titles: int


def looks_like_table(head: str) -> bool:
    """Whether one of the first lines is a header."""
    return _find_header(enumerate(head.split("\n"), 1)) is not None


def read_table(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Stream the rows of a table."""
    return with_spelling_notice(_rows(file, edits))


def _rows(file: TextFile, edits: bool) -> Iterator[AnyRow]:
    lines = file.lines()
    header = _find_header(lines)
    if header is None:
        first = quoted(file.head().strip().partition("\n")[0])
        cause = (
            f"no header names the columns subject, relation and object (the file starts with "
            f"{first}); put one in the first {MAX_HEADER_LINE} lines."
        )
        raise InputError(file.name, 0, cause)
    if header.titles:
        yield Notice(f"{file.name}: skipped the text above the header on line {header.line}.")

    name = file.name
    headings = [clean_text(cell, "heading", name, header.line) for cell in header.cells]
    while not headings[-1]:
        headings.pop()
    places = _places(headings, name, header.line)
    others = (
        heading or f"column {place + 1}"
        for place, heading in enumerate(headings)
        if place not in places.values()
    )
    yield from map(IgnoredColumn, dict.fromkeys(others))

    # A column that the table lacks reads the empty cell that is appended to every row.
    pick = itemgetter(*(places.get(column, -1) for column in COLUMNS))
    is_of_triples = places == {column: place for place, column in enumerate(COLUMNS[:3])}
    for line, cells in _body(lines, header, headings, name):
        if is_of_triples and (row := plain_row(cells[0], cells[1], cells[2], name, line)):
            yield row
            continue
        cells.append("")
        yield row_from_cells(pick(cells), edits, name, line)


def _find_header(lines: Iterator[tuple[int, str]]) -> _Header | None:
    """Take lines up to the header. Its separator is the one that makes it a header."""
    separators = _SEPARATORS
    titles = 0
    for line, raw in islice(lines, MAX_HEADER_LINE):
        text = raw.lstrip("\ufeff")
        hint = text.rstrip("\n").strip('"')
        if hint[:4].lower() == "sep=" and len(hint) > 4 and hint[4] != '"':
            separators = hint[4] + _SEPARATORS
            continue
        for separator in separators if "subject" in text.lower() else "":
            try:
                cells = split_row(text, separator, iter(()), "", line)
            except InputError:
                continue
            named = set(map(column_named, cells[: MAX_COLUMNS + 1]))
            if named & {"subject", "subject_id"} and named & {"relation", "relation_id"}:
                return _Header(line, separator, cells, titles)
        titles += bool(text.strip(separators + _FILLER))
    return None


def _places(headings: list[str], file: str, line: int) -> dict[str, int]:
    """Where each known column is."""
    if len(headings) > MAX_COLUMNS:
        cause = f"there are more than {MAX_COLUMNS:,} columns; remove the unused ones."
        raise InputError(file, line, cause)
    places: dict[str, int] = {}
    for place, column in enumerate(map(column_named, headings)):
        if column and places.setdefault(column, place) != place:
            raise InputError(file, line, f"the header names {column} twice; remove one.")
    # A table that only lifts edits has an op and needs no object.
    if places.keys().isdisjoint({"object", "object_id", "op"}):
        raise InputError(file, line, "the header has no column named object; add or rename one.")
    return places


def _body(
    lines: Iterator[tuple[int, str]], header: _Header, headings: list[str], file: str
) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with at least a cell for every heading."""
    separator, width = header.separator, len(headings)
    # Where the last column may be empty, an unquoted separator in a cell also gives a row that
    # ends in spare empty cells. Only a habit of the whole file shows that they are harmless.
    last_is_optional = column_named(headings[-1]) not in COLUMNS[:3]
    usual, last = len(header.cells), header.cells[-1]
    first_usual = first_long = first_short = passed = 0
    for line, text in lines:
        cells = split_row(text, separator, lines, file, line)
        count = len(cells)
        # Nearly every row is like one that has passed all the tests below.
        if count == passed and cells[-1] != last and cells[0].strip(_FILLER):
            yield line, cells
            continue
        blank = not cells[0].strip(_FILLER) and not "".join(cells).strip(_FILLER)
        if blank or (cells[-1] == last and _repeats(cells, header.cells)):
            continue
        if count < width:
            if count == 1 and text.lstrip().startswith("#"):
                continue
            if count == 1 or (text[-1] != "\n" and first_usual and not first_short):
                raise InputError(file, line, _too_few(count, width, separator))
            first_short = first_short or line
            cells += [""] * (width - count)
        elif count > width and "".join(cells[width:]).strip():
            raise InputError(file, line, _too_many(separator))
        elif count > usual:
            first_long = first_long or line
        else:
            first_usual = first_usual or line
            passed = width
        if first_long and first_usual and last_is_optional:
            raise InputError(file, first_long, _too_many(separator))
        yield line, cells


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Whether this is the header again, as it is where files were joined."""
    return [cells[0].lstrip("\ufeff"), *cells[1:]] == header


def _too_many(separator: str) -> str:
    return (
        "the row has more cells than the header has names; "
        f"put quotes around a cell that holds {separator!r}, or remove the extra cells."
    )


def _too_few(count: int, width: int, separator: str) -> str:
    return (
        f"the row has {count} of the header's {width} cells; check that it is not cut short "
        f"and that its cells are separated by {separator!r}."
    )


FORMATS = (Format((".csv", ".tsv"), looks_like_table, read_table),)
BINARY_FORMATS: tuple[BinaryFormat, ...] = ()
