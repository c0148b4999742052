"""Rows that a client has read, as a file to upload.

Records, data frames and folders are no one file's bytes, and written as a table they would lose
their types and lines. So they are read where they are, and the server is sent what they gave.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from factmend.errors import InputError
from factmend.graph.passages import Mark, Passage
from factmend.graph.rows import (
    AnyRow,
    EntityRow,
    IgnoredColumn,
    Name,
    Notice,
    Op,
    PassageRow,
    RelationRow,
    Row,
    Sentence,
)
from factmend.graph.values import Kind, Literal
from factmend.loaders.cells import typed_value
from factmend.loaders.passages.blocks import visible
from factmend.loaders.passages.documents import MAX_TITLE
from factmend.loaders.passages.markup import MAX_DOCUMENT
from factmend.loaders.sentences import MAX_SENTENCE
from factmend.loaders.text import clean_text

# The names that such a file is uploaded under: of a batch, and of what `edit` was given.
BATCH, EDIT = "batch.factmend-rows", "edit.factmend-rows"

_HEADER = b'{"factmend rows": 1}\n'
_LAST_LINE = 2**62
_DAMAGED = "this is not a row as factmend's client sends them; use the server's version of it."
_dump = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def write_rows(rows: Iterable[AnyRow], stream: IO[bytes]) -> None:
    stream.write(_HEADER)
    for row in rows:
        kind = "Row" if isinstance(row, Row) else type(row).__name__
        # A file's name may hold bytes that are not text. All else has been checked.
        stream.write(f"{_dump([kind, *map(_cell, row)])}\n".encode(errors="replace"))


def read_rows(path: Path, name: str) -> Iterator[AnyRow]:
    """Anyone may have written them, so each is held to what a loader would give."""
    with path.open("rb") as stream:
        if stream.readline(len(_HEADER)) != _HEADER:
            raise InputError(name, 1, _DAMAGED)
        for number, line in enumerate(stream, 2):
            try:
                row = _row(json.loads(line))
            except (ValueError, RecursionError):
                raise InputError(name, number, _DAMAGED) from None
            yield row


def _cell(value: object) -> object:
    if isinstance(value, Literal):
        return value.kind, value.label, value.is_fixed
    if isinstance(value, Passage):
        return value.title, value.sentences, value.source, value.marks
    return value


def _row(cells: object) -> AnyRow:
    match cells:
        case ["Row", subject, relation, value, op, old, source, note, file, line]:
            action = None if op is None else Op(_text(op))
            if old is not None and action not in (None, Op.SET):
                raise ValueError
            triple = _name(subject), _name(relation), _value(value)
            said = _text(source), _text(note)
            return Row(*triple, action, _value(old), *said, *_place(file, line))
        case ["EntityRow", name, list(aliases), file, line]:
            return EntityRow(_name(name), _aliases(aliases), *_place(file, line))
        case ["RelationRow", name, list(aliases), bool() | None as many, asks, says, file, line]:
            known = _name(name), _aliases(aliases), many, _template(asks), _template(says)
            return RelationRow(*known, *_place(file, line))
        case ["Sentence", str(text), file, line] if text.strip() and len(text) <= MAX_SENTENCE:
            return Sentence(_text(text), *_place(file, line))
        case ["PassageRow", [title, list(sentences), source, list(marks)], file, line]:
            return PassageRow(_passage(title, sentences, source, marks), *_place(file, line))
        case ["IgnoredColumn", name]:
            return IgnoredColumn(_text(name))
        case ["Notice", text]:
            return Notice(_text(text))
    raise ValueError


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise ValueError
    return clean_text(text)


def _place(file: object, line: object) -> tuple[str, int]:
    if type(line) is not int or not 0 <= line < _LAST_LINE:
        raise ValueError
    return _text(file), line


def _name(cells: object) -> Name:
    match cells:
        case [label, id] if any(name := Name(_text(label), _text(id))):
            return name
    raise ValueError


def _value(cells: object) -> Name | Literal | None:
    match cells:
        case None:
            return None
        case [kind, label, bool(is_fixed)]:
            value = typed_value(_text(label), Kind(_text(kind)))
            if isinstance(value, Literal) and value.label:
                return Literal(value.kind, value.label, is_fixed=is_fixed)
    return _name(cells)


def _passage(title: object, sentences: list[Any], source: object, marks: list[Any]) -> Passage:
    """Read again as a document, a sentence that quotes wikitext would be taken for it."""
    found = tuple(_mark(cells, len(sentences)) for cells in marks)
    passage = Passage(visible(_text(title)), tuple(map(_text, sentences)), _text(source), found)
    if len(passage.title) > MAX_TITLE or not 0 < len(passage.text.strip()) <= MAX_DOCUMENT:
        raise ValueError
    return passage


def _mark(cells: object, sentences: int) -> Mark:
    match cells:
        case [at, tag, reason] if type(at) is int and 0 <= at < sentences and _text(tag):
            return Mark(at, _text(tag), _text(reason))
    raise ValueError


def _aliases(aliases: list[Any]) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, aliases)))


def _template(cell: object) -> str:
    if (template := _text(cell)) and "{}" not in template:
        raise ValueError
    return template
