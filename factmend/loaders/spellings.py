"""Pointing out dates and numbers whose spelling made them names."""

import re
from collections.abc import Iterable, Iterator

from factmend.graph.rows import AnyRow, Name, Notice, Row
from factmend.loaders.format import ReadOptions
from factmend.loaders.text import quoted

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_LOCAL_SPELLING = re.compile(
    r"\d{1,2}[/.-]\d{1,2}[/.-]\d{4}|\d{1,2}/\d{1,2}/\d\d|\d{4}[/.-]\d{1,2}[/.-]\d{1,2}"
    rf"|\d{{1,2}}[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
    r"|-?\d{1,3}([,.'’\s]\d{3})+([.,]\d+)?|-?\d+,\d+|-?\d(\.\d+)?[eE][+-]\d+"
)


def with_spelling_notice(
    rows: Iterable[AnyRow], options: ReadOptions | None = None
) -> Iterator[AnyRow]:
    """Pass `rows` on, and end with a notice if objects such as 03/04/2020 or 1,5 were among them.

    Such a value stays as typed, because its meaning depends on where it was written.
    """
    first = ""
    count = 0
    for row in rows:
        yield row
        if type(row) is Row and type(name := row.object) is Name:
            text = name.label
            if text[-1:].isdigit() and not name.id and _LOCAL_SPELLING.fullmatch(text):
                first = first or f"{row.file}, line {row.line}: {quoted(text)}"
                count += 1
    if count:
        more = f" (and {count - 1:,} more like it)" if count > 1 else ""
        yield Notice(
            f"{first}{more} was read as a name; "
            "if it is a date or a number, write it like 1952-03-11 or 1234.5."
        )
