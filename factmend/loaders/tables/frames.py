"""Tables from Python: data frames, known by their methods, and iterables of tuples or dicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from numbers import Integral
from typing import Any

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, IgnoredColumn, Notice
from factmend.loaders.columns import MAX_COLUMNS, TOO_MANY_KEYS
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import name_a_triple
from factmend.loaders.records import read_records
from factmend.loaders.spellings import with_spelling_notice
from factmend.loaders.tables.arrow import arrow_grid
from factmend.loaders.tables.cells import from_float32
from factmend.loaders.tables.grid import Cells, Grid
from factmend.loaders.tables.sample import SAMPLE_ROWS

Records = Iterable[tuple[int, Mapping[Any, object]]]

_FRAME, _RECORDS = "data frame", "records"
# Of pandas, of polars, and of Arrow's tables, readers and batches.
_METHODS = (
    "itertuples",
    "iter_rows",
    "collect_schema",
    "to_batches",
    "read_next_batch",
    "to_struct_array",
)


def is_frame(source: object) -> bool:
    return any(hasattr(type(source), method) for method in _METHODS)


def read_frame(source: Any, *, edits: bool, options: ReadOptions | None = None) -> Iterator[AnyRow]:
    """Read a data frame or an iterable of records. A row's line is its position, from 1."""
    options = options or {}
    if is_frame(source):
        if options.get("read_as") == "passages":
            raise InputError(_FRAME, 0, "give passages as a list of dicts with a title and a text.")
        return _grid(source).rows(edits, options)
    if isinstance(source, str | bytes | Mapping) or not isinstance(source, Iterable):
        return read_records(source, edits=edits, options=options)
    return _listed_rows(iter(source), edits, options)


def is_laid_out(options: ReadOptions) -> bool:
    """Whether the caller says what the columns are."""
    return options.get("columns") is not None or bool(options.get("wide"))


def keyed_rows(records: Records, file: str, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Read dicts, each with its line, as a table whose headings are their keys."""
    return with_spelling_notice(_keyed_rows(records, file, edits, options), options)


def _grid(frame: Any) -> Grid:
    kind = type(frame)
    if hasattr(kind, "itertuples"):
        return _pandas_grid(frame)
    if hasattr(kind, "iter_rows") or hasattr(kind, "collect_schema"):
        return _polars_grid(frame if hasattr(kind, "iter_rows") else frame.collect())
    if hasattr(kind, "read_next_batch"):
        return arrow_grid(frame.schema, frame, _FRAME)
    if not hasattr(kind, "schema"):
        raise InputError(_FRAME, 0, f"a {kind.__name__} is not a table; give the whole table.")
    batches = frame.to_batches() if hasattr(kind, "to_batches") else [frame]
    return arrow_grid(frame.schema, batches, _FRAME)


def _pandas_grid(frame: Any) -> Grid:
    # Of headings on several levels, as a pivot has them, the last tells the columns apart.
    headings = [
        next(filter(str, reversed(name)), "") if isinstance(name, tuple) else name
        for name in frame.columns
    ]
    levels = [
        level
        for level in map(frame.index.get_level_values, range(frame.index.nlevels))
        if level.name not in headings
        # An index that only counts the rows says nothing.
        and (level.name is not None or (len(level) and not isinstance(level[0], Integral)))
    ]
    # Unlike `itertuples`, a column's array keeps 32-bit floats as they are.
    columns = [frame.iloc[:, place].array for place in range(len(headings))]
    rows = zip(*levels, *columns, strict=True)
    return Grid(enumerate(rows, 1), _FRAME, [*(level.name for level in levels), *headings])


def _polars_grid(frame: Any) -> Grid:
    narrow = [str(kind) == "Float32" for kind in getattr(frame, "dtypes", ())]
    rows: Iterable[Cells] = frame.iter_rows()
    if any(narrow):
        rows = (
            [
                from_float32(value) if is_narrow and isinstance(value, float) else value
                for value, is_narrow in zip(row, narrow, strict=True)
            ]
            for row in rows
        )
    return Grid(enumerate(rows, 1), _FRAME, list(frame.columns))


def _listed_rows(rest: Iterator[object], edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    start = list(islice(rest, 1))
    first, records = next(iter(start), None), chain(start, rest)
    fields = getattr(first, "_fields", None)
    if isinstance(first, Mapping) and is_laid_out(options):
        yield from keyed_rows(_all_of(Mapping, "dict", records), _RECORDS, edits, options)
    elif isinstance(first, tuple | list) and (is_laid_out(options) or _is_header(fields or first)):
        rows = _all_of(tuple | list, "tuple", records)
        yield from Grid(rows, _RECORDS, fields).rows(edits, options)
    else:
        yield from read_records(records, edits=edits, options=options)


def _is_header(cells: Sequence[object]) -> bool:
    return name_a_triple(cell if isinstance(cell, str) else "" for cell in cells)


def _all_of(kind: Any, name: str, records: Iterable[object]) -> Iterator[tuple[int, Any]]:
    for line, record in enumerate(records, 1):
        if not isinstance(record, kind):
            cause = f"expected a {name} like the first, but found a {type(record).__name__}."
            raise InputError(_RECORDS, line, cause)
        yield line, record


def _keyed_rows(records: Records, file: str, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    told: set[AnyRow] = set()
    # A key that first comes late begins another table, with one more column.
    for keys, rows in groupby(_under_keys(iter(records), file), key=lambda row: row[0]):
        for row in Grid((row for _, row in rows), file, keys).unsettled_rows(edits, options):
            if isinstance(row, Notice | IgnoredColumn):
                if row in told:
                    continue
                told.add(row)
            yield row


def _under_keys(
    records: Iterator[tuple[int, Mapping[Any, object]]], file: str
) -> Iterator[tuple[list[object], tuple[int, Cells]]]:
    known: dict[object, None] = {}
    while some := list(islice(records, SAMPLE_ROWS)):
        known.update(dict.fromkeys(key for _, record in some for key in record))
        if len(keys := list(known)) > MAX_COLUMNS:
            raise InputError(file, some[-1][0], TOO_MANY_KEYS)
        for line, record in some:
            yield keys, (line, [record.get(key) for key in keys])
