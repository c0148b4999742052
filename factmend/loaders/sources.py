"""What a path may lead to: a file, a pipe or a folder. Each is read as one batch."""

import os
import re
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, Notice, PassageRow
from factmend.loaders.encoding import UnknownFormat
from factmend.loaders.folders import entries
from factmend.loaders.format import ReadOptions
from factmend.loaders.formats import KNOWN, SUFFIXES, file_rows
from factmend.loaders.passages.documents import NOT_EDITS
from factmend.loaders.passages.prose import MARKUP, NoText
from factmend.loaders.text import first_few
from factmend.loaders.textfile import explained, located
from factmend.loaders.unpacking import inner_suffix, plain_file

Rows = Generator[AnyRow, None, None]

_STANDARD_INPUT = ("-", "/dev/stdin")
_DESCRIPTOR = re.compile(r"/(dev|proc/self)/fd/[0-9]+")
# In a folder these may be notes as well as data, so their content decides.
_VAGUE_SUFFIXES = ("", ".txt", ".xml")
_SKIPPED_SHOWN = 10
_OF_GRAPHS = ("labels", "types", "name_property", "id_property")


def read(path: str | os.PathLike[str], *, edits: bool, options: ReadOptions | None = None) -> Rows:
    """Stream the base facts, or the edits, of a file, a folder or, for `-`, standard input.

    A file that is missing or of no known format is refused at once, and a bad row when it is met.
    Temporary copies go when the rows end, or are closed.
    """
    options = options or {}
    if of_graphs := [name for name in _OF_GRAPHS if name in options]:
        raise InputError("", 0, f"{of_graphs[0]} is only for a Neo4j URL; leave it out.")
    if edits and options.get("read_as") == "passages":
        raise InputError(os.fspath(path), 0, NOT_EDITS)
    rows = _rows(path, edits, options)
    next(rows)
    return rows


def batch_name(path: str | os.PathLike[str]) -> str:
    """The file's or the folder's own name. A pipe's says nothing of what comes through it."""
    found = located(name := os.fspath(path))
    with explained(name):
        if path in _STANDARD_INPUT or _DESCRIPTOR.fullmatch(name) or found.is_fifo():
            return ""
    # A file's name may hold bytes that are not text.
    return os.fsencode(Path(os.path.normpath(found)).name).decode(errors="replace")


def _rows(source: str | os.PathLike[str], edits: bool, options: ReadOptions) -> Rows:
    """The first row only tells `read` that the source is open."""
    name = os.fspath(source)
    path, name = (None, "standard input") if source in _STANDARD_INPUT else (located(name), name)
    with explained(name):
        folder = path if path and path.is_dir() else None
    if folder:
        yield Notice("")
        yield from _folder_rows(folder, name, edits, options)
        return
    with plain_file(path, name) as plain:
        rows = file_rows(plain, name, edits, options)
        yield Notice("")
        yield from rows


def _folder_rows(folder: Path, name: str, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    skipped, is_any_read = [], False
    # Beside facts or edits, a page is only a note about them.
    is_factual = edits or options.get("read_as") == "sentences"
    for entry in entries(folder, name):
        suffix = inner_suffix(entry.path)
        is_vague = suffix in _VAGUE_SUFFIXES
        is_known = suffix in SUFFIXES and not (is_factual and suffix in MARKUP)
        # Under another suffix, a file that could be read is likely a backup: facts.csv.bak.
        if not (entry.may_hold_data and (entry.path.is_file() if is_vague else is_known)):
            skipped.append(entry.path)
            continue
        with plain_file(entry.path, entry.name) as plain:
            try:
                rows = file_rows(plain, entry.name, edits, options, must_fit=is_vague)
            except UnknownFormat:
                if not is_vague:
                    raise
                skipped.append(entry.path)
                continue
            try:
                yield from _sourced(rows, entry.path.relative_to(folder))
                is_any_read = True
            except NoText:
                skipped.append(entry.path)
    listed = first_few((repr(str(path.relative_to(folder))) for path in skipped), _SKIPPED_SHOWN)
    if not is_any_read:
        only = f" (only {listed})" if skipped else ""
        raise InputError(name, 0, f"the folder has no file to read{only}; give {KNOWN}.")
    if skipped:
        yield Notice(f"{name}: skipped {listed}.")


def _sourced(rows: Iterator[AnyRow], path: Path) -> Iterator[AnyRow]:
    """A passage is cited by its file, since the batch is named after the whole folder."""
    source = os.fsencode(path.as_posix().removesuffix(".gz")).decode(errors="replace")
    for row in rows:
        if type(row) is PassageRow and not row.passage.source:
            yield row._replace(passage=replace(row.passage, source=source))
        else:
            yield row
