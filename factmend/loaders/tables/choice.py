"""The `columns` option: what a caller says that a table's columns are."""

import re
from collections.abc import Mapping, Sequence

from factmend.errors import InputError
from factmend.loaders.columns import COLUMNS
from factmend.loaders.headings import columns_of, own_column
from factmend.loaders.text import quoted

HOW = "columns='subject,relation,object' or columns='subject=Name,relation=Field,object=Value'"

# A heading may hold a comma.
_BETWEEN_PAIRS = re.compile(r",(?=[^,=]*=)")


def chosen(columns: object, file: str) -> list[str] | dict[str, str] | None:
    """Names by position, with "" for a column to skip; or the heading of each column."""
    if columns is None:
        return None
    if isinstance(columns, str):
        columns = _BETWEEN_PAIRS.split(columns) if "=" in columns else columns.split(",")
    if isinstance(columns, Mapping) and columns:
        return _by_heading([(str(key), str(value)) for key, value in columns.items()], file)
    if not (
        isinstance(columns, Sequence)
        and all(name is None or isinstance(name, str) for name in columns)
        and any(columns)
    ):
        raise InputError(file, 0, f"columns must be names, in a string, a list or a dict: {HOW}.")
    names = [(name or "").strip() for name in columns]
    if any("=" in name for name in names):
        return _by_heading([name.partition("=")[::2] for name in names], file)
    return ["" if name in ("-", "_") else name for name in names]


def by_position(names: list[str], file: str) -> list[str | None]:
    """The column that each name stands for."""
    columns = columns_of(names)
    for name, column in zip(names, columns, strict=True):
        if name and not column:
            raise InputError(file, 0, f"{_unknown(name)}, or - to skip one.")
    return columns


def _by_heading(pairs: list[tuple[str, str]], file: str) -> dict[str, str]:
    # A data frame's columns are renamed the other way round, from heading to column.
    if not all(own_column(left) for left, _ in pairs) and all(own_column(r) for _, r in pairs):
        pairs = [(right, left) for left, right in pairs]
    headings: dict[str, str] = {}
    for (name, heading), column in zip(pairs, columns_of(name for name, _ in pairs), strict=True):
        if not column:
            raise InputError(file, 0, f"{_unknown(name)}.")
        if not heading.strip() or column in headings:
            raise InputError(file, 0, f"the columns option must give {column} one heading: {HOW}.")
        headings[column] = heading.strip()
    return headings


def _unknown(name: str) -> str:
    return f"the columns option names {quoted(name)}, which is no column; use {', '.join(COLUMNS)}"
