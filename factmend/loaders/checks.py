"""Checks, which are questions with expected answers: from a table, from JSON or from Python."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import islice
from numbers import Integral
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.names import normalise
from factmend.graph.records import Check, Entity
from factmend.graph.values import Literal
from factmend.loaders.delimited import SEPARATORS, split_row
from factmend.loaders.jsonfile import looks_like_json
from factmend.loaders.jsonstream import json_objects
from factmend.loaders.questions import MAX_QUESTION, MAX_QUESTIONS
from factmend.loaders.tables.sample import FILLER, MAX_HEADER_LINE
from factmend.loaders.text import MAX_TEXT, clean_text, quoted
from factmend.loaders.textfile import TextFile

# As a check's whole answer, it means that there should be none. In a list it is a name.
UNKNOWN = "unknown"

_QUESTION, _ANSWER = ("question",), ("answer", "answers", "expected", "expected answer")
_FROM_PYTHON = "checks"
# What a spreadsheet makes of a date. It may not even show which part is the month.
_LOCAL_DATE = re.compile(r"\d\d?([/.])\d\d?\1\d{4}|\d\d?/\d\d?/\d\d|\d{4}/\d\d?/\d\d?")


@dataclass(slots=True)
class CheckList:
    """Each question is in `checks` once."""

    checks: list[Check] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _Entry(NamedTuple):
    line: int
    question: object
    answer: object


def read_checks(source: object) -> CheckList:
    """From a file's path, a dict of questions and answers, or a list of pairs or of dicts."""
    found = CheckList()
    if isinstance(source, str | os.PathLike):
        file = TextFile.at(source)
        if file.encoding.guessed:
            found.warnings.append(f"{file.name} is not UTF-8 and was read as {file.encoding.name}.")
        is_table = not _is_json(file)
        entries = _rows(file, found) if is_table else _records(json_objects(file), file.name)
        found.checks = _gathered(entries, file.name, as_lists=is_table)
        answers = (text for check in found.checks for text in check.expected)
        if local := next(filter(_LOCAL_DATE.fullmatch, answers), None):
            found.warnings.append(
                f"{file.name}: answers such as {local!r} are compared as text; "
                "write a date like 1952-03-11 or 11 March 1952."
            )
    else:
        found.checks = _gathered(_given(source), _FROM_PYTHON, as_lists=False)
    return found


def _is_json(file: TextFile) -> bool:
    """Where nothing fits, the reader that the suffix names can best say what is wrong."""
    is_named = file.path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    return looks_like_json(file.head()) or (is_named and not _header(file.lines()))


def _gathered(entries: Iterable[_Entry], file: str, *, as_lists: bool) -> list[Check]:
    """With `as_lists`, the entries of one question each give one value of its answer."""
    firsts: dict[str, tuple[int, str, dict[str, str]]] = {}
    for line, asked, answer in entries:
        question = _question(asked, file, line)
        values = {normalise(value): value for value in _expected(answer, file, line)}
        first, _, held = firsts.setdefault(normalise(question), (line, question, values))
        if as_lists and held and values:
            held.update(values)
        elif held.keys() != values.keys():
            cause = f"line {first} expects another answer to {quoted(question)}; "
            mend = "remove one." if as_lists else "remove one, or give both in one list."
            raise InputError(file, line, cause + mend)
        if len(firsts) > MAX_QUESTIONS:
            raise InputError(file, line, f"give at most {MAX_QUESTIONS:,} checks.")
    if not firsts:
        raise InputError(file, 0, "there is no check in it; give a question and its answer.")
    # A list's order means nothing, so it must not make a change or a conflict.
    return [
        Check(asked, tuple(map(held.__getitem__, sorted(held))))
        for _, asked, held in firsts.values()
    ]


def _question(value: object, file: str, line: int) -> str:
    text = clean_text(value, "question", file, line) if isinstance(value, str) else ""
    if not (question := " ".join(text.split())):
        raise InputError(file, line, "the question is missing or is not a text; give one.")
    if len(question) > MAX_QUESTION:
        cause = f"the question has {len(question):,} characters; shorten it to {MAX_QUESTION:,}."
        raise InputError(file, line, cause)
    return question


def _expected(answer: object, file: str, line: int) -> list[str]:
    if isinstance(answer, list | tuple | set | frozenset):
        return [_value(value, file, line) for value in answer]
    if answer is None or (isinstance(answer, str) and normalise(answer) == UNKNOWN):
        return []
    return [_value(answer, file, line)]


def _value(value: object, file: str, line: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Integral | float | Decimal):
        number = Decimal(int(value) if isinstance(value, Integral) else str(value))
        if number.is_infinite() or abs(number.adjusted()) > MAX_TEXT:
            raise InputError(file, line, "the answer is a number out of range; give it as text.")
        # NaN is how a data frame marks an empty cell.
        value = "" if number.is_nan() else format(number, "f")
    if not isinstance(value, str | Literal | Entity):
        found = "nothing" if value is None else f"a {type(value).__name__}"
        raise InputError(file, line, f"an answer must be a text, a number or a date, not {found}.")
    if text := " ".join(clean_text(str(value), "answer", file, line).split()):
        return text
    cause = f"the answer is empty; fill it in, or write {UNKNOWN} if there should be none."
    raise InputError(file, line, cause)


def _given(source: object) -> Iterator[_Entry]:
    """An entry's line is its position."""
    items = source.items() if isinstance(source, Mapping) else source
    if isinstance(items, bytes) or not isinstance(items, Iterable):
        cause = f"expected a file's path, a dict or a list, not {type(source).__name__}."
        raise InputError(_FROM_PYTHON, 0, cause)
    for line, item in enumerate(items, 1):
        if isinstance(item, Check):
            yield _Entry(line, item.question, item.expected)
        elif isinstance(item, Mapping):
            yield from _records([(line, item)], _FROM_PYTHON)
        elif isinstance(item, tuple | list) and len(item) == 2:
            yield _Entry(line, *item)
        else:
            cause = "expected a question and its answer, as a pair or a dict."
            raise InputError(_FROM_PYTHON, line, cause)


def _records(records: Iterable[tuple[int, Mapping[str, object]]], file: str) -> Iterator[_Entry]:
    for line, record in records:
        values = list(record.values())
        # A record with nothing in it is a spreadsheet's blank row.
        if any(
            value is not None and not (isinstance(value, str) and not value) for value in values
        ):
            question, answer = _places(list(map(str, record)), file, line)
            yield _Entry(line, values[question], values[answer])


def _places(names: list[str], file: str, line: int) -> tuple[int, int]:
    """Where the question and the answer are, among a table's headings or a record's keys."""
    places = []
    for known in (_QUESTION, _ANSWER):
        found = [at for at, name in enumerate(names) if normalise(name) in known]
        if not found:
            raise InputError(file, line, f"nothing is named {known[0]}; add it, or rename another.")
        if len(found) > 1:
            both = " and ".join(quoted(names[at].strip()) for at in found[:2])
            raise InputError(file, line, f"both {both} give the {known[0]}; remove one.")
        places += found
    return places[0], places[1]


def _header(lines: Iterator[tuple[int, str]]) -> tuple[int, str, list[str]] | None:
    """Take lines up to the header, and give its line, its separator and its cells."""
    for line, text in islice(lines, MAX_HEADER_LINE):
        for separator in SEPARATORS if "question" in text.lower() else "":
            try:
                cells = split_row(text.lstrip("\ufeff"), separator, iter(()), "", line)
            except InputError:
                continue
            named = set(map(normalise, cells))
            if named.intersection(_QUESTION) and named.intersection(_ANSWER):
                return line, separator, cells
    return None


def _rows(file: TextFile, found: CheckList) -> Iterator[_Entry]:
    lines, name = file.lines(), file.name
    if not (header := _header(lines)):
        cause = "give CSV or TSV whose header has the columns question and answer, or JSON."
        raise InputError(name, 0, f"no checks were found in it; {cause}")
    first, separator, cells = header
    headings = [clean_text(cell, "heading", name, first) for cell in cells]
    while not headings[-1]:
        headings.pop()
    places, width = _places(headings, name, first), len(headings)
    found.ignored_columns = [text for at, text in enumerate(headings) if text and at not in places]
    for line, text in lines:
        cells = [cell.strip(FILLER) for cell in split_row(text, separator, lines, name, line)]
        is_comment = not any(cells[1:]) and cells[0].startswith("#")
        # Where files were joined, the header comes again.
        if not any(cells) or is_comment or cells[:width] == headings:
            continue
        if any(cells[width:]):
            cause = (
                "the row has more cells than the header has names; put quotes around a cell that "
                f"holds {separator!r}, and give each value of a list its own row."
            )
            raise InputError(name, line, cause)
        cells += [""] * (width - len(cells))
        yield _Entry(line, *(cells[at] for at in places))
