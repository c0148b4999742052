"""Records, which are mappings from columns to values, from Python or from JSON."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from numbers import Integral

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, IgnoredColumn, Row
from factmend.graph.values import Literal
from factmend.loaders.columns import COLUMNS, MAX_COLUMNS, column_named, row_from_cells
from factmend.loaders.format import ReadOptions
from factmend.loaders.spellings import with_spelling_notice
from factmend.loaders.text import MAX_TEXT, clean_text, quoted

_RECORDS = "records"
_EMPTY_CELLS = dict.fromkeys(COLUMNS, "")


def make_row(record: Mapping[str, object], *, edits: bool, file: str = "", line: int = 0) -> Row:
    """Validate one fact or edit. Keys that name no column are passed over."""
    values, _ = _sort_keys(record, file, line)
    return _row(values, edits, file, line)


def read_records(
    records: Iterable[object], *, edits: bool, options: ReadOptions | None = None
) -> Iterator[AnyRow]:
    """Read dicts, or tuples of subject, relation and object. A row's line is its position."""
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        cause = f"expected a list of dicts or 3-tuples, not one {type(records).__name__}."
        raise InputError(_RECORDS, 0, cause)
    numbered = ((line, _as_mapping(record, line)) for line, record in enumerate(records, 1))
    return record_rows(numbered, _RECORDS, edits, options)


def record_rows(
    records: Iterable[tuple[int, Mapping[str, object]]],
    file: str,
    edits: bool,
    options: ReadOptions | None = None,
) -> Iterator[AnyRow]:
    """The rows of records that come with their lines. A list as the object gives a row a value."""
    return with_spelling_notice(_rows(records, file, edits), options)


def _rows(
    records: Iterable[tuple[int, Mapping[str, object]]], file: str, edits: bool
) -> Iterator[AnyRow]:
    ignored: set[str] = set()
    for line, record in records:
        values, others = _sort_keys(record, file, line)
        for key in others:
            if key not in ignored:
                ignored.add(key)
                yield IgnoredColumn(clean_text(key, "key", file, line))
        if len(ignored) > MAX_COLUMNS:
            cause = f"there are more than {MAX_COLUMNS:,} different keys; remove the unused ones."
            raise InputError(file, line, cause)
        if not values and others:
            keys = ", ".join(map(quoted, others[:5]))
            cause = f"expected the keys subject, relation and object, but found {keys}."
            raise InputError(file, line, cause)

        objects = values.get("object")
        if not isinstance(objects, list):
            # A record with nothing in it is a spreadsheet's blank row.
            if any(value is not None and value != "" for value in record.values()):
                yield _row(values, edits, file, line)
            continue
        if len(objects) > 1 and (values.get("object_id") or values.get("old_object")):
            cause = "a list of objects cannot share an object_id or old_object; give each a row."
            raise InputError(file, line, cause)
        for value in objects or [None]:
            yield _row(values | {"object": value}, edits, file, line)


def _as_mapping(record: object, line: int) -> Mapping[str, object]:
    if isinstance(record, Mapping):
        return record
    if not isinstance(record, tuple | list):
        found = f"a {type(record).__name__}"
    elif len(record) == 3:
        return dict(zip(COLUMNS, record, strict=False))
    else:
        found = f"{len(record)} values"
    cause = f"expected a dict or a tuple of subject, relation and object, but found {found}."
    raise InputError(_RECORDS, line, cause)


def _sort_keys(
    record: Mapping[str, object], file: str, line: int
) -> tuple[dict[str, object], list[str]]:
    """The values by column, and the keys that name none."""
    values: dict[str, object] = {}
    others = []
    for key, value in record.items():
        column = column_named(str(key))
        if column is None:
            others.append(str(key))
        elif column in values:
            raise InputError(file, line, f"two keys stand for {column}; remove one.")
        else:
            values[column] = value
    return values, others


def _row(values: dict[str, object], edits: bool, file: str, line: int) -> Row:
    cells = _EMPTY_CELLS.copy()
    for column, value in values.items():
        cells[column] = value if type(value) is str else cell_text(value, column, file, line)
    row = row_from_cells(tuple(cells.values()), edits, file, line)
    # A value that comes with its kind, such as the JSON number 1e5, needs no guess.
    typed = values.get("object")
    declared = cells["object_type"] or cells["object_id"]
    if isinstance(typed, Literal) and row.object is not None and not declared:
        return row._replace(object=Literal(typed.kind, row.object.label))
    return row


def cell_text(value: object, column: str, file: str, line: int) -> str:
    """A value as a table would spell it."""
    if value is None:
        return ""
    if isinstance(value, str | Literal):
        return str(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Integral):
        value = Decimal(int(value))
    elif isinstance(value, float):
        value = Decimal(str(value))
    if not isinstance(value, Decimal):
        found = type(value).__name__
        cause = f"the {column} must be one text, number or date, not a {found}."
        raise InputError(file, line, cause)
    if value.is_nan():  # How a data frame marks an empty cell.
        return ""
    if value.is_infinite() or abs(value.adjusted()) > MAX_TEXT:
        raise InputError(file, line, f"the {column} is a number out of range; give it as text.")
    return format(value, "f")
