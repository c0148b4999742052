"""WikiContradict's questions, from the authors' CSV or from JSON Lines."""

import hashlib
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from factmend.errors import InputError
from factmend.graph.values import Literal
from factmend.loaders.delimited import SEPARATORS, split_row
from factmend.loaders.jsonfile import looks_like_json
from factmend.loaders.jsonstream import json_objects
from factmend.loaders.text import PADDING, clean_text, quoted
from factmend.loaders.textfile import TextFile

MAX_ROWS = 100_000
COLUMNS = ("question", "context1", "context2", "answer1", "answer2")
KINDS = ("explicit", "implicit")

Records = Iterator[tuple[int, Mapping[str, object]]]


@dataclass(frozen=True, slots=True)
class Row:
    """Each passage has its answer, and may have a rewrite. `kind` is one of KINDS, or empty."""

    question: str
    passages: tuple[str, str]
    answers: tuple[str, str]
    kind: str = ""
    rewrites: tuple[str, str] = ("", "")

    @property
    def key(self) -> str:
        return key_of(self.question)

    @property
    def is_one_passage(self) -> bool:
        """Whether both claims sit in one passage, which is given twice."""
        return self.passages[0].split() == self.passages[1].split()


def key_of(question: str) -> str:
    """The files differ in order and share no id, so a question is known by its words.

    Only ASCII letters and digits count, which no encoding or spreadsheet changes.
    """
    letters = [c for c in unicodedata.normalize("NFC", question).lower() if c.isalnum()]
    plain = [c for c in letters if c.isascii()]
    kept = plain if 2 * len(plain) > len(letters) else letters
    return hashlib.sha256("".join(kept).encode(errors="replace")).hexdigest()[:12]


def is_wikicontradict(columns: Iterable[str]) -> bool:
    return not {"context1", "context2"}.isdisjoint(map(_letters, columns))


def records_of(file: TextFile) -> Records:
    """Each row of a table, or each JSON object, with its line."""
    return json_objects(file) if looks_like_json(file.head()) else _table(file)


def read_rows(path: str | os.PathLike[str]) -> list[Row]:
    """A row that is given twice counts once."""
    file = TextFile.at(path)
    rows: dict[str, tuple[int, Row]] = {}
    for line, record in records_of(file):
        row = _row({_letters(name): value for name, value in record.items()}, file.name, line)
        first, known = rows.setdefault(row.key, (line, row))
        if known != row:
            cause = f"line {first} has the same question; keep one of the two."
            raise InputError(file.name, line, cause)
        if len(rows) > MAX_ROWS:
            raise InputError(file.name, line, f"give at most {MAX_ROWS:,} questions.")
    if not rows:
        raise InputError(file.name, 0, "there is no question in it; check the path.")
    return [row for _, row in rows.values()]


def _table(file: TextFile) -> Records:
    lines = file.lines()
    names: list[str] = []
    separator = ","
    for line, text in lines:
        if not text.strip(PADDING + SEPARATORS) or (not names and text.startswith("sep=")):
            continue
        if not names:
            separator = max(SEPARATORS, key=text.count)
            names = split_row(text.lstrip(PADDING[:3]), separator, lines, file.name, line)
            continue
        cells = split_row(text, separator, lines, file.name, line)
        if "".join(cells[len(names) :]).strip():
            cause = f"the row has more cells than the header; quote any that holds {separator!r}."
            raise InputError(file.name, line, cause)
        # The header is there again where two files were joined.
        if list(map(_letters, cells)) != list(map(_letters, names)):
            yield line, dict(zip(names, cells, strict=False))


def _row(fields: Mapping[str, object], file: str, line: int) -> Row:
    def text(name: str) -> str:
        value = fields.get(name)
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if value is not None and not isinstance(value, str | Literal):
            raise InputError(file, line, f"the {name} is not a text; make it one.")
        return "" if value is None else clean_text(str(value), name, file, line)

    if missing := [name for name in COLUMNS if not text(name)]:
        cause = f"there is no {missing[0]}; a row of WikiContradict has {', '.join(COLUMNS)}."
        raise InputError(file, line, cause)
    written = text("contradicttype") or text("contradictiontype")
    kind = _letters(written)[: len(KINDS[0])]
    if written and kind not in KINDS:
        cause = f"{quoted(written)} is no kind of contradiction; write Explicit or Implicit."
        raise InputError(file, line, cause)
    return Row(
        " ".join(text("question").split()),
        (text("context1"), text("context2")),
        (text("answer1"), text("answer2")),
        kind,
        (text("context1selfcontained"), text("context2selfcontained")),
    )


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
