"""Rows as CSV, JSON Lines or RDF that the loaders read back to the same rows."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from json.encoder import encode_basestring
from typing import NamedTuple, TextIO

from factmend.graph.rows import AnyRow, EntityRow, Name, RelationRow, Row
from factmend.graph.values import Kind
from factmend.loaders.columns import COLUMNS, ESCAPED
from factmend.loaders.details import HOLDS, aliases_cell

# By column, the cells that are not empty. Aliases are a tuple.
Record = dict[str, str | tuple[str, ...]]

# What makes a spreadsheet compute a cell. East Asian ones take the wide forms too.
_FORMULA = frozenset("=+-@\t\r＝＋－＠")
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_HOLDS = {many: word for word, many in HOLDS.items()}


class Writer(NamedTuple):
    """`write` is also told whether the rows are edits."""

    suffixes: tuple[str, ...]
    write: Callable[[Iterable[AnyRow], TextIO, bool], None]
    encoding: str = "utf-8"


def _write_csv(rows: Iterable[AnyRow], stream: TextIO, edits: bool) -> None:
    columns = [c for c in COLUMNS if c != "old_object" and (edits or c != "op")]
    table = csv.writer(stream, lineterminator="\n")
    table.writerow(columns)
    for record in _records(rows):
        cells, escaped = dict.fromkeys(columns, ""), []
        for column, value in record.items():
            text = value if isinstance(value, str) else aliases_cell(value)
            if text[0] in _FORMULA and not _is_number(column, record):
                text = "'" + text
                escaped.append(column)
            cells[column] = text
        cells[ESCAPED] = " ".join(escaped)
        table.writerow(cells.values())


def _write_jsonl(rows: Iterable[AnyRow], stream: TextIO, edits: bool) -> None:
    is_empty = True
    for record in _records(rows):
        is_empty = False
        members = [f'"{column}": {_json(column, record)}' for column in record]
        stream.write(f"{{{', '.join(members)}}}\n")
    # An empty file is refused, as one that was not saved.
    if is_empty:
        stream.write("{}\n")


def _write_rdf(syntax: str, rows: Iterable[AnyRow], stream: TextIO, edits: bool) -> None:
    from factmend.loaders.rdf.writing import write_rdf

    stream.write("# Edits, for factmend apply.\n" if edits else "# Facts, for factmend load.\n")
    write_rdf(rows, stream, syntax)


def _json(column: str, record: Record) -> str:
    value = record[column]
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    is_bare = _is_number(column, record) and _JSON_NUMBER.fullmatch(value)
    return value if is_bare else encode_basestring(value)


def _is_number(column: str, record: Record) -> bool:
    return column == "object" and record["object_type"] == Kind.NUMBER


def _records(rows: Iterable[AnyRow]) -> Iterator[Record]:
    """What is said of a name joins the next fact if that names it, and else stands alone."""
    waiting: list[EntityRow | RelationRow] = []
    for row in rows:
        if isinstance(row, EntityRow | RelationRow):
            waiting.append(row)
            # A fact names three things at most.
            if len(waiting) > 3:
                yield _alone(waiting.pop(0))
        elif isinstance(row, Row):
            record = _fact(row)
            for about in waiting:
                if (part := _part(about, row)) and f"{part}_aliases" not in record:
                    record |= _details(about, part)
                else:
                    yield _alone(about)
            waiting.clear()
            yield record
    yield from map(_alone, waiting)


def _fact(row: Row) -> Record:
    subject, relation, value, op, _, source, note, _, _ = row
    assert value is not None
    id, kind = (value.id, Kind.ENTITY) if isinstance(value, Name) else ("", value.kind)
    cells = (subject.label, relation.label, value.label, subject.id, relation.id, id)
    more = (source, note, kind.value, op and op.value)
    return {column: cell for column, cell in zip(COLUMNS, cells + more, strict=False) if cell}


def _part(about: EntityRow | RelationRow, row: Row) -> str:
    if isinstance(about, RelationRow):
        return "relation" if about.name == row.relation else ""
    return "subject" if about.name == row.subject else "object" if about.name == row.object else ""


def _details(about: EntityRow | RelationRow, part: str) -> Record:
    details: Record = {f"{part}_aliases": about.aliases}
    if isinstance(about, RelationRow):
        details["relation_holds"] = "" if about.many is None else _HOLDS[about.many]
        details |= {"relation_question": about.question, "relation_statement": about.statement}
    return {column: cell for column, cell in details.items() if cell}


def _alone(about: EntityRow | RelationRow) -> Record:
    part = "relation" if isinstance(about, RelationRow) else "subject"
    named: Record = {part: about.name.label, f"{part}_id": about.name.id}
    # With nothing at all to say of its name, the row would be a fact that is cut short.
    return named | (_details(about, part) or {f"{part}_aliases": ()})


WRITERS = {
    # Without a byte-order mark Excel reads UTF-8 as the system's code page.
    "csv": Writer((".csv",), _write_csv, "utf-8-sig"),
    "jsonl": Writer((".jsonl", ".ndjson"), _write_jsonl),
    "nt": Writer((".nt",), partial(_write_rdf, "nt")),
    "ttl": Writer((".ttl",), partial(_write_rdf, "ttl")),
}
