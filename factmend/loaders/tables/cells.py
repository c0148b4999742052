"""The typed cells of workbooks, Parquet files and data frames, spelled as a table's cells are."""

import struct
from collections.abc import Sized
from datetime import time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from factmend.errors import InputError
from factmend.loaders.records import cell_text


class Unreadable(NamedTuple):
    """A cell that stops the batch if its column is read. `why` follows "the cell"."""

    why: str


def spelled(value: object, what: str, file: str, line: int) -> str:
    """`what` names the cell in an error."""
    if type(value) is str:
        return value
    if isinstance(value, Unreadable):
        raise InputError(file, line, f"the {what} {value.why}")
    return cell_text(_plain(value), what, file, line)


def is_list(value: object) -> bool:
    """Whether a cell holds several values."""
    if isinstance(value, Unreadable):
        return False
    return isinstance(value, list | tuple) or (
        isinstance(value, Sized) and getattr(value, "ndim", 0) == 1
    )


def from_float32(number: float) -> float:
    """The 0.1 that was meant, and not the 0.10000000149 that widening makes of it."""
    for digits in range(6, 9):
        short = float(f"{number:.{digits}g}")
        if abs(short) < 3e38 and struct.unpack("f", struct.pack("f", short))[0] == number:
            return short
    return float(f"{number:.9g}")


def _plain(value: Any) -> object:
    kind = type(value)
    if kind.__module__ == "numpy":
        value = _from_numpy(value)
    if isinstance(value, float):
        # A sheet has only floats, and so has a frame's column of years once a cell is empty.
        return Decimal(repr(value)).to_integral_value() if value.is_integer() else value
    if isinstance(value, time):
        return value.isoformat("auto" if value.second or value.microsecond else "minutes")
    if isinstance(value, timedelta):
        return _duration(value)
    if isinstance(value, bytes):
        return _decoded(value)
    return str(value) if isinstance(value, UUID) or kind.__name__ == "Period" else value


def _from_numpy(value: Any) -> object:
    if getattr(value, "ndim", 1):
        return value
    if value.dtype.kind == "f":
        return float(str(value))
    if value.dtype.kind in "Mm" and isinstance(value.item(), int):
        # Nanoseconds are more than Python's dates hold.
        return value.astype(f"{value.dtype.kind}8[us]").item()
    return value.item()


def _duration(length: timedelta) -> str:
    minutes, seconds = divmod(abs(length).total_seconds(), 60)
    hours, minutes = divmod(int(minutes), 60)
    sign = "-" * (length < timedelta())
    return f"{sign}{hours}:{minutes:02}:" + f"{seconds:09.6f}".rstrip("0").rstrip(".")


def _decoded(data: bytes) -> str | bytes:
    """Old writers of Parquet do not mark their strings as text."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data
