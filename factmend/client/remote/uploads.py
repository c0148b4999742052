"""What a write is given, as the file that is sent and the query that goes with it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from factmend import loaders
from factmend.client import arguments
from factmend.client.arguments import Source
from factmend.client.intake import Intake
from factmend.client.wire import rows
from factmend.errors import FactmendError
from factmend.loaders.format import ReadOptions
from factmend.loaders.textfile import explained, located

Upload = tuple[IO[bytes], dict[str, Any]]

# The options that a query can hold, and those that the server needs for sentences too.
_OF_FILES = ("read_as", "columns", "wide", "sheet", "dates", "decimal", "language")
_OF_SENTENCES = ("dates", "decimal")


@contextmanager
def of_source(
    source: Source, name: str | None, reading: ReadOptions, *, edits: bool
) -> Iterator[Upload]:
    """A file goes as it is. Anything else is read here."""
    if isinstance(source, str) and loaders.is_url(source):
        raise FactmendError(
            "A server reads no other database: connect to its own file or Neo4j URL, "
            "and load the property graph there."
        )
    is_sayable = all(k in _OF_FILES and isinstance(v, str | bool) for k, v in reading.items())
    if isinstance(source, str | os.PathLike) and is_sayable and (filename := _filename(source)):
        name = None if name is None else arguments.text(name, "batch's name")
        with explained(os.fspath(source)):
            file = located(os.fspath(source)).open("rb")
        with file:
            yield file, {"filename": filename, "name": name, **reading}
        return
    given = Intake(*arguments.batch(source, name, reading, edits=edits))
    with of_rows(given, rows.BATCH) as (sent, query):
        yield sent, query | {option: reading.get(option) for option in _OF_SENTENCES}


@contextmanager
def of_rows(given: Intake, filename: str) -> Iterator[Upload]:
    """All are read first, so that a bad row sends nothing."""
    with TemporaryFile() as file:
        with closing(given):
            rows.write_rows(given.rows, file)
        file.seek(0)
        yield file, {"filename": filename, "name": given.name}


def _filename(source: str | os.PathLike[str]) -> str:
    """Empty for a folder or a pipe, and for a name that the server would take for a path."""
    name = loaders.batch_name(source)
    with explained(os.fspath(source)):
        return name if "\\" not in name and located(os.fspath(source)).is_file() else ""
