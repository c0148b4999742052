"""The rows of a Parquet file, as the objects that its JSON would have."""

import os
from collections.abc import Iterator
from pathlib import Path

from factmend.errors import InputError
from factmend.loaders.jsonstream import json_objects
from factmend.loaders.textfile import TextFile

MAX_UNPACKED_BYTES = 1_000_000_000
_MARK = b"PAR1"


def starts_as_parquet(head: bytes) -> bool:
    """A text may begin with the mark too, but no control character would follow it."""
    return head.startswith(_MARK) and not head[len(_MARK) :][:1].decode("latin-1").isprintable()


def is_parquet(path: Path) -> bool:
    """By its first bytes, as a download may have any name."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_MARK)) == _MARK
    except OSError:
        return False


def json_or_parquet_objects(
    path: str | os.PathLike[str],
) -> Iterator[tuple[int, dict[str, object]]]:
    """Of a data set that is published both ways."""
    if is_parquet(found := Path(os.path.expanduser(path))):  # noqa: PTH111 (Path's raises on ~typo)
        return parquet_objects(found, os.fspath(path))
    return json_objects(TextFile.at(path))


def parquet_objects(path: Path, name: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Each with its row, from 1."""
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with path.open("rb") as stream, ParquetFile(stream) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_BYTES:
                cause = f"unpacked, it is larger than {MAX_UNPACKED_BYTES:,} bytes; split it."
                raise InputError(name, 0, cause)
            batches = (
                batch.to_pylist(maps_as_pydicts="strict") for batch in file.iter_batches(500)
            )
            yield from enumerate((row for batch in batches for row in batch), 1)
    except (pyarrow.ArrowException, OSError, KeyError, ValueError) as error:
        cause = "this Parquet file is damaged or cut short; download or save it again."
        raise InputError(name, 0, cause) from error
