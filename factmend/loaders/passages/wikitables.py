"""A table of wikitext, as one sentence a row."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from factmend.loaders.passages.blocks import MAX_HEADING, Block, table_row

# A span is repeated in each row, so it must not make much of little.
_MAX_COLUMNS = 100
_MAX_REPEATED = 200
_SPAN = re.compile(r"(row|col)span ?= ?[\"']?(\d{1,3})")


class _Cell(NamedTuple):
    text: str
    is_heading: bool
    rows: int = 1
    columns: int = 1


def table_rows(lines: Iterator[tuple[int, str]]) -> Iterator[Block]:
    """Take the lines of a table that has been opened, up to its end."""
    headings: list[str] = []
    above: dict[int, _Cell] = {}
    was_heading = False
    for number, cells in _written_rows(lines):
        row = _spread(cells, above)
        is_heading = all(cell.is_heading for cell in cells) and len(row) > 1
        if is_heading:
            upper = dict(enumerate(headings if was_heading else ()))
            names = (dict.fromkeys((upper.get(at, ""), text)) for at, text in enumerate(row))
            headings = [" ".join(name).strip()[:MAX_HEADING] for name in names]
        else:
            yield Block(table_row(headings if len(row) > 1 else (), row), number, is_item=True)
        was_heading = is_heading


def _written_rows(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, list[_Cell]]]:
    """A caption is a row of one cell. A table inside a table gives more rows."""
    written: list[tuple[bool, list[str]]] = []
    start, depth = 0, 1
    for number, line in lines:
        depth += line.startswith("{|") - line.startswith("|}")
        if line.startswith(("|-", "|}", "{|", "|+")):
            if written:
                yield start, [_cell(" ".join(parts), is_heading) for is_heading, parts in written]
            written = []
            if line.startswith("|+"):
                yield number, [_cell(line[2:], False)]
            if not depth:
                return
        elif line.startswith(("|", "!")):
            start, is_heading = start if written else number, line[0] == "!"
            parts = (line.replace("!!", "||") if is_heading else line)[1:].split("||")
            written += [(is_heading, [part]) for part in parts]
        elif written:
            written[-1][1].append(line.lstrip("*#"))
        elif line:
            yield number, [_Cell(line, False)]
    if written:
        yield start, [_cell(" ".join(parts), is_heading) for is_heading, parts in written]


def _cell(written: str, is_heading: bool) -> _Cell:
    attributes, bar, text = written.partition("|")
    if not bar:
        return _Cell(written.strip(), is_heading)
    spans = {way: int(count) for way, count in _SPAN.findall(attributes)}
    return _Cell(text.strip(), is_heading, spans.get("row", 1), spans.get("col", 1))


def _spread(cells: list[_Cell], above: dict[int, _Cell]) -> list[str]:
    """Each column's text. `above` has the cells that reach down, and is left so for the next."""
    row: list[str] = []
    waiting = cells[::-1]
    while waiting or len(row) in above:
        at = len(row)
        cell = above.pop(at, None) or waiting.pop()
        if cell.rows > 1 and at < _MAX_COLUMNS:
            above[at] = cell._replace(text=cell.text[:_MAX_REPEATED], rows=cell.rows - 1)
        more = min(cell.columns - 1, _MAX_COLUMNS - at)
        row += [cell.text, *[cell.text[:_MAX_REPEATED] * cell.is_heading] * more]
    return row
