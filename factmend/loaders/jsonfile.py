"""JSON and JSON Lines: a table of records, or a data set that is known by its fields."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, IgnoredColumn
from factmend.loaders.data_sets import data_set_of
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import name_a_triple
from factmend.loaders.jsonrecords import Document, Records
from factmend.loaders.jsonstream import Cursor
from factmend.loaders.passages.documents import are_documents, document_rows
from factmend.loaders.passages.prose import title_of
from factmend.loaders.records import record_rows
from factmend.loaders.tables.choice import chosen
from factmend.loaders.tables.frames import is_laid_out, keyed_rows
from factmend.loaders.tables.grid import Grid
from factmend.loaders.textfile import TextFile

# More than a bracket, since a table's title or a Turtle statement may start with one too.
_START = re.compile(r'\s*(\{\s*["}]|\[\s*([{\["]|\]\s*\Z))')
_WIKI_LINK = re.compile(r"\s*\[\[((?!null|true|false)[^\W\d]|\d[\w ]*\]\] *\w)")


def looks_like_json(head: str) -> bool:
    """Whether the text starts as an object or an array does."""
    return bool(_START.match(head)) and not _WIKI_LINK.match(head)


def read_json(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Stream the rows of a file, whose first record decides what it holds."""
    with file.open() as stream:
        document = Document(Cursor(stream, file.name), file.name, options)
        records = document.records()
        if first := next(records, None):
            rest, data_set = chain([first], records), data_set_of(first[1])
            if are_documents(first[1], options) and not data_set:
                yield from document_rows(rest, file.name, edits, title_of(file.name))
            elif isinstance(first[1], list):
                yield from _listed_rows(first, records, document.header, file.name, edits, options)
            elif is_laid_out(options):
                yield from keyed_rows(_all(dict, rest, file.name), file.name, edits, options)
            elif data_set:
                yield from data_set.case_rows(_all(dict, rest, file.name), file.name, edits)
            else:
                yield from record_rows(rest, file.name, edits, options)
        yield from map(IgnoredColumn, document.ignored)


def _listed_rows(
    first: tuple[int, Any], rest: Records, header: Any, file: str, edits: bool, options: ReadOptions
) -> Iterator[AnyRow]:
    """Arrays of values, whose header is beside them, or is the first of them, or is missing."""
    cells, is_by_place = first[1], isinstance(chosen(options.get("columns"), file), list)
    is_header = name_a_triple(map(str, cells))
    if header is None and (is_header or (is_laid_out(options) and not is_by_place)):
        header = cells
    else:
        rest = chain([first], rest)
    if header is None and not is_by_place:
        return record_rows(rest, file, edits, options)
    return Grid(_all(list, rest, file), file, header or [""] * len(cells)).rows(edits, options)


def _all(kind: type, records: Records, file: str) -> Records:
    for line, record in records:
        if not isinstance(record, kind):
            wanted = "an object" if kind is dict else "an array"
            raise InputError(file, line, f"expected {wanted}, like the first; mend or remove this.")
        yield line, record
