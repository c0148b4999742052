"""What a format is to the loaders, and what a caller may say about how a source is read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from factmend.graph.rows import AnyRow
from factmend.loaders.textfile import TextFile


class ReadOptions(TypedDict, total=False):
    """For where a source does not speak for itself."""

    # Whether prose is kept as text, or each line is read as a fact.
    read_as: Literal["sentences", "passages"]
    # What a table's columns are: in order, or by their headings.
    columns: str | Sequence[str | None] | Mapping[str, str]
    # One entity a row, and one relation a column.
    wide: bool
    sheet: str
    dates: Literal["dmy", "mdy"]
    decimal: Literal[".", ","]
    # Of RDF's labels.
    language: str
    # Of a property graph in Neo4j.
    labels: Sequence[str]
    types: Sequence[str]
    name_property: str
    id_property: str
    source_database: str
    source_auth: Any


class Format(NamedTuple):
    """`fits` judges the start of a file's text. `read` is also told whether the file has edits."""

    suffixes: tuple[str, ...]
    fits: Callable[[str], bool]
    read: Callable[[TextFile, bool, ReadOptions], Iterator[AnyRow]]


class BinaryFormat(NamedTuple):
    """`fits` judges a file's first bytes. `read` takes its path, and its name for messages."""

    suffixes: tuple[str, ...]
    fits: Callable[[bytes], bool]
    read: Callable[[Path, str, bool, ReadOptions], Iterator[AnyRow]]
