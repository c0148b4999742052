"""Parquet files and Arrow tables, a batch at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from itertools import islice
from pathlib import Path
from typing import Any

from factmend.errors import InputError
from factmend.graph.rows import AnyRow
from factmend.loaders.columns import MAX_COLUMNS, TOO_MANY_COLUMNS
from factmend.loaders.data_sets import data_set_of
from factmend.loaders.format import ReadOptions
from factmend.loaders.parquet import parquet_objects
from factmend.loaders.passages.documents import are_documents, document_rows
from factmend.loaders.tables.cells import Unreadable, from_float32
from factmend.loaders.tables.grid import Cells, Grid
from factmend.loaders.textfile import explained

MAX_GROUP_BYTES = 250_000_000
MAX_VALUES = 200_000_000
MAX_LIST_VALUES = 5_000_000

_BATCH_CELLS = 20_000
_NESTED = Unreadable("is a record; give a text, a number, a date or a list of those.")
_UNNAMED_INDEX = "__index_level_"


def read_parquet(path: Path, name: str, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """A row's line is its position."""
    from pyarrow.parquet import ParquetFile

    with explained(name), path.open("rb") as stream:
        with _explained(name):
            metadata = ParquetFile(stream).metadata
            _check_chunks(path, metadata)
            repeating = _checked_texts(metadata, name)
            file = ParquetFile(
                stream,
                metadata=metadata,
                read_dictionary=repeating,
                buffer_size=1 << 16,
                pre_buffer=False,
            )
            schema = file.schema_arrow
            size = max(_BATCH_CELLS // max(metadata.num_columns, 1), 1)
            batches = file.iter_batches(size, use_threads=False)
        # Data sets are published as Parquet too, and known by their fields.
        fields = dict.fromkeys(schema.names)
        is_corpus = fields.keys() >= {"title", "text"} or "read_as" in options
        if is_corpus and are_documents(fields, options):
            yield from document_rows(parquet_objects(path, name), name, edits)
            return
        data_set = data_set_of(fields)
        if data_set and not (options.get("columns") or options.get("wide")):
            yield from data_set.case_rows(parquet_objects(path, name), name, edits)
            return
        yield from arrow_grid(schema, batches, name).rows(edits, options)


def arrow_grid(schema: Any, batches: Iterable[Any], file: str) -> Grid:
    with _explained(file):
        # pandas keeps a frame's index in the last columns.
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        order = sorted(range(len(schema)), key=lambda place: schema.names[place] not in index)
    names = [schema.names[place] for place in order]
    headings = ["" if name.startswith(_UNNAMED_INDEX) else name for name in names]
    return Grid(enumerate(_rows(batches, order, file), 1), file, headings)


def _rows(batches: Iterable[Any], order: list[int], file: str) -> Iterator[Cells]:
    size = max(_BATCH_CELLS // max(len(order), 1), 1)
    with _explained(file):
        for batch in batches:
            for start in range(0, batch.num_rows, size):
                part = batch.slice(start, size)
                yield from zip(*(_values(part.column(place)) for place in order), strict=True)


def _values(array: Any) -> list[object]:
    from pyarrow import types

    kind = array.type
    if types.is_dictionary(kind):
        # One Python string for each text, however often it comes.
        used = array.indices.unique().drop_null()
        texts = dict(zip(used.to_pylist(), _values(array.dictionary.take(used)), strict=True))
        return list(map(texts.get, array.indices.to_pylist()))
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        items = iter(_values(array.flatten()))
        return [list(islice(items, count or 0)) for count in _lengths(array)]
    if types.is_nested(kind):
        return [_NESTED if is_there else None for is_there in array.is_valid().to_pylist()]
    if types.is_float32(kind):
        return [number and from_float32(number) for number in array.to_pylist()]
    if types.is_timestamp(kind) and kind.unit == "ns":
        import pyarrow

        array = array.cast(pyarrow.timestamp("us", kind.tz), safe=False)
    return list(array.to_pylist())


def _lengths(array: Any) -> list[int | None]:
    from pyarrow.compute import list_value_length

    return list(list_value_length(array).to_pylist())


class _Sealed(FileIO):
    """A file whose size can be asked, and whose pages cannot be read."""

    def read(self, size: int | None = -1) -> bytes:
        raise EOFError


def _check_chunks(path: Path, metadata: Any) -> None:
    """pyarrow aborts the process when asked about a damaged column chunk. Its reader raises.

    With `pre_buffer` that goes over every chunk before it reads a page, which may be a bomb.
    """
    from pyarrow.parquet import ParquetFile

    with _Sealed(path) as sealed, suppress(EOFError):
        file = ParquetFile(sealed, metadata=metadata, pre_buffer=True)
        next(file.iter_batches(1, use_threads=False), None)


def _checked_texts(metadata: Any, file: str) -> list[str]:
    """Refuse what a few bytes could unpack to, and give the columns whose texts may repeat."""
    if metadata.num_columns > MAX_COLUMNS:
        raise InputError(file, 0, TOO_MANY_COLUMNS)
    columns = list(map(metadata.schema.column, range(metadata.num_columns)))
    texts = {column.path for column in columns if column.physical_type == "BYTE_ARRAY"}
    values = 0
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        size = listed = 0
        for place, column in enumerate(columns):
            chunk = group.column(place)
            values += chunk.num_values
            listed += chunk.num_values * (column.max_repetition_level > 0)
            size += max(chunk.total_uncompressed_size, chunk.num_values * max(column.length, 0))
            # Arrow cannot read these as a dictionary.
            if any(encoding.startswith("DELTA") for encoding in chunk.encodings):
                texts.discard(column.path)
        if size > MAX_GROUP_BYTES or listed > MAX_LIST_VALUES:
            cause = (
                f"unpacked, a row group is over {MAX_GROUP_BYTES:,} bytes or {MAX_LIST_VALUES:,} "
                "values in lists; save it with smaller row groups."
            )
            raise InputError(file, 0, cause)
        if values > MAX_VALUES:
            raise InputError(file, 0, f"it has over {MAX_VALUES:,} cells; split it.")
    return sorted(texts)


@contextmanager
def _explained(file: str) -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except MemoryError as error:
        cause = "unpacked, some of its cells do not fit in memory; shorten them."
        raise InputError(file, 0, cause) from error
    except OverflowError as error:
        cause = "a date is outside the years 1 to 9999; give its column as text."
        raise InputError(file, 0, cause) from error
    except (ArrowException, OSError, LookupError, ValueError, AttributeError) as error:
        cause = "its data is damaged or cut short; download or save it again."
        raise InputError(file, 0, cause) from error
