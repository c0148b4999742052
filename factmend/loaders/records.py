"""Records, which are mappings from columns to values, from Python or from JSON."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from math import isnan
from numbers import Integral, Rational, Real

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, IgnoredColumn, Notice, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders.cells import Typed
from factmend.loaders.columns import COLUMNS, MAX_COLUMNS, TOO_MANY_KEYS, row_from_cells
from factmend.loaders.details import DETAILS, aliases_cell
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import TRIPLE, columns_of, own_column, parts_named
from factmend.loaders.spellings import settled_alone, with_spelling_notice
from factmend.loaders.text import MAX_TEXT, clean_text, quoted

Record = Mapping[str, object]

_RECORDS = "records"
_EMPTY_CELLS = dict.fromkeys(COLUMNS, "")
_ALIASES = [column for column in DETAILS if column.endswith("_aliases")]
_OR_SAY = "name yours with the columns option, or give the wide option if each key is a relation"


def make_row(record: Record, *, edits: bool, file: str = "", line: int = 0) -> Row:
    """Validate one fact or edit. Keys that name no column are passed over."""
    values, _ = _Keys(edits, file).sort(record, line)
    return settled_alone(_row(values, edits, file, line))


def read_records(
    records: Iterable[object], *, edits: bool, options: ReadOptions | None = None
) -> Iterator[AnyRow]:
    """Read dicts, or tuples of subject, relation and object. A row's line is its position."""
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        cause = f"expected a list of dicts or 3-tuples, not one {type(records).__name__}."
        raise InputError(_RECORDS, 0, cause)
    return record_rows(enumerate(records, 1), _RECORDS, edits, options)


def record_rows(
    records: Iterable[tuple[int, object]],
    file: str,
    edits: bool,
    options: ReadOptions | None = None,
) -> Iterator[AnyRow]:
    """The rows of records that come with their lines. A list as the object gives a row a value."""
    return with_spelling_notice(_rows(records, file, edits), options)


def cell_text(value: object, column: str, file: str, line: int) -> str:
    """A value as a table would spell it. A number or a date is known to be one."""
    if isinstance(value, Literal):
        return Typed.of(value.label, value.kind)
    if isinstance(value, str):
        return str(value)
    if _is_missing(value):
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, date):
        # Spreadsheets and data frames hold a day as its midnight.
        is_day = isinstance(value, datetime) and not value.tzinfo and value.time() == time.min
        return Typed.of(value.isoformat()[: 10 if is_day else None], Kind.DATE)
    if isinstance(value, Integral):
        value = Decimal(int(value))
    elif isinstance(value, Real) and not isinstance(value, Rational):
        value = Decimal(str(value))
    if not isinstance(value, Decimal):
        found = type(value).__name__
        cause = f"the {column} must be one text, number or date, not a {found}."
        raise InputError(file, line, cause)
    if value.is_nan():  # How a data frame marks an empty cell.
        return ""
    if value.is_infinite() or abs(value.adjusted()) > MAX_TEXT:
        raise InputError(file, line, f"the {column} is a number out of range; give it as text.")
    return Typed.of(format(value, "f"), Kind.NUMBER)


def _is_missing(value: object) -> bool:
    """pandas has two marks of its own, and one passes for a date."""
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return _is_missing(value) or (isinstance(value, float) and isnan(value))


def _as_mapping(record: object, file: str, line: int) -> Record:
    if isinstance(record, Mapping):
        return record
    if not isinstance(record, tuple | list):
        found = f"a {type(record).__name__}"
    elif len(record) == len(TRIPLE):
        return dict(zip(TRIPLE, record, strict=True))
    else:
        found = f"{len(record)} values"
    cause = f"expected a dict, or a subject, a relation and an object, but found {found}."
    raise InputError(file, line, cause)


class _Keys:
    """Which column each key stands for."""

    def __init__(self, edits: bool, file: str) -> None:
        self._edits = edits
        self._file = file
        self._keys: tuple[object, ...] = ()
        self._columns: list[str | None] = []
        self._ignored: set[str] = set()

    def sort(self, record: Record, line: int) -> tuple[dict[str, object], list[AnyRow]]:
        """The values by column, and what has yet to be said of the keys."""
        news: list[AnyRow] = []
        if (keys := tuple(record)) != self._keys:
            news = self._learn(list(map(str, keys)), line)
            self._keys = keys
        pairs = zip(self._columns, record.values(), strict=True)
        return {column: value for column, value in pairs if column}, news

    def _learn(self, keys: list[str], line: int) -> list[AnyRow]:
        is_first = not self._keys
        # A key that was passed over must not stand in where a later record lacks another.
        names = ["" if key in self._ignored else key for key in keys]
        self._columns = columns = columns_of(names, self._edits)
        named = list(filter(None, columns))
        if len(set(named)) < len(named):
            twice = max(named, key=named.count)
            raise InputError(self._file, line, f"two keys stand for {twice}; remove one.")
        others = [key for key, column in zip(keys, columns, strict=True) if not column]
        # One word that we know, such as `entity`, is no reason to take the rest for a fact's.
        if others and not (len(parts_named(columns)) > 1 or parts_named(map(own_column, keys))):
            found = ", ".join(map(quoted, keys[:5]))
            cause = f"expected the keys subject, relation and object, but found {found}; {_OR_SAY}."
            raise InputError(self._file, line, cause)
        new = [key for key in others if key not in self._ignored]
        self._ignored.update(new)
        if len(self._ignored) > MAX_COLUMNS:
            raise InputError(self._file, line, TOO_MANY_KEYS)
        news: list[AnyRow] = [IgnoredColumn(clean_text(k, "key", self._file, line)) for k in new]
        renamed = [
            f"{quoted(key)} as {column}"
            for key, column in zip(keys, columns, strict=True)
            if column and own_column(key) != column
        ]
        # Beside other keys, `head` or `value` may have been meant otherwise.
        if is_first and renamed and others:
            guess = f"read {', '.join(renamed)}; if that is wrong, use the columns option."
            news.append(Notice(f"{self._file}: {guess}"))
        return news


def _rows(records: Iterable[tuple[int, object]], file: str, edits: bool) -> Iterator[AnyRow]:
    keys = _Keys(edits, file)
    for line, given in records:
        record = _as_mapping(given, file, line)
        # A record with nothing in it is a spreadsheet's blank row.
        if all(map(_is_blank, record.values())):
            continue
        values, news = keys.sort(record, line)
        yield from news
        objects = values.get("object")
        if not isinstance(objects, list):
            yield _row(values, edits, file, line)
            continue
        if len(objects) > 1 and (values.get("object_id") or values.get("old_object")):
            cause = "a list of objects cannot share an object_id or old_object; give each a row."
            raise InputError(file, line, cause)
        for value in objects or [None]:
            yield _row(values | {"object": value}, edits, file, line)


def _row(values: dict[str, object], edits: bool, file: str, line: int) -> Row:
    cells = _EMPTY_CELLS.copy()
    for column, value in values.items():
        if type(value) is str:
            cells[column] = value
        elif column in _ALIASES and isinstance(value, list | tuple):
            cells[column] = aliases_cell([cell_text(v, "alias", file, line) for v in value])
        else:
            cells[column] = cell_text(value, column, file, line)
    return row_from_cells(tuple(cells.values()), edits, file, line)
