"""What a caller says about how a source is read, checked before it is opened."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, cast

from factmend.client import arguments
from factmend.client.handle import WriteOptions
from factmend.errors import FactmendError
from factmend.loaders.format import ReadOptions


class BatchOptions(WriteOptions, ReadOptions, total=False):
    """What `load` and `apply` take."""


def split_options(options: BatchOptions) -> tuple[WriteOptions, ReadOptions]:
    """A reading option that is None counts as not given."""
    writing = {name: value for name, value in options.items() if name not in _CHECKS}
    reading = {
        name: _CHECKS[name](value, name)
        for name, value in options.items()
        if name in _CHECKS and value is not None
    }
    return cast(WriteOptions, writing), cast(ReadOptions, reading)


def _texts(value: object, what: str) -> list[str]:
    if not isinstance(value, Iterable):
        raise FactmendError(f"{what} must be a list of strings, not {type(value).__name__}.")
    return [
        arguments.text(v, f"item of {what}") for v in ([value] if isinstance(value, str) else value)
    ]


def _columns(value: object, what: str) -> str | list[str] | dict[str, str]:
    if isinstance(value, Mapping):
        return dict(zip(_texts(value, what), _texts(value.values(), what), strict=True))
    if isinstance(value, str):
        return arguments.text(value, what)
    if isinstance(value, Iterable):
        value = ["" if name is None else name for name in value]
    return _texts(value, what)


def _one_of(choices: tuple[str, str], value: object, what: str) -> object:
    if value not in choices:
        raise FactmendError(f"{what} must be {choices[0]!r} or {choices[1]!r}, not {value!r}.")
    return value


_CHECKS: dict[str, Callable[[Any, str], object]] = {
    "read_as": partial(_one_of, ("sentences", "passages")),
    "columns": _columns,
    "wide": arguments.flag,
    "sheet": arguments.text,
    "dates": partial(_one_of, ("dmy", "mdy")),
    "decimal": partial(_one_of, (".", ",")),
    "language": arguments.text,
    "labels": _texts,
    "types": _texts,
    "name_property": arguments.text,
    "id_property": arguments.text,
    "source_database": arguments.text,
    # The server's connection checks it, without ever showing it.
    "source_auth": lambda value, _: value,
}
