"""What a call is given, as it is sent: a batch as a file and its query, and passages as JSON."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any

from factmend import loaders
from factmend.client import arguments
from factmend.client.arguments import Source
from factmend.client.exporting import passage_record
from factmend.client.intake import Intake
from factmend.client.wire import Document, rows
from factmend.errors import FactmendError
from factmend.graph.passages import Passage
from factmend.loaders.format import ReadOptions
from factmend.loaders.passages.documents import as_record, own_keys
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


def of_passages(given: object, questions: int) -> list[list[Document]]:
    """Those of each question, checked here."""
    if given is None:
        return [[]] * questions
    each: Any = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else given
    held = arguments.passages(each, questions)
    return [_documents(own, read) for own, read in zip(each, held, strict=True)]


def _documents(given: object, read: tuple[Passage, ...]) -> list[Document]:
    """As they were given if JSON can hold that, so that their markup is read only once."""
    if isinstance(given, list | tuple):
        records = (as_record(item, "", 0) for item in given)
        documents = [{str(key): record[key] for key in own_keys(record)} for record in records]
        with suppress(TypeError, ValueError):
            json.dumps(documents, ensure_ascii=False, allow_nan=False).encode()
            return documents
    return list(map(passage_record, read))


def _filename(source: str | os.PathLike[str]) -> str:
    """Empty for a folder or a pipe, and for a name that the server would take for a path."""
    name = loaders.batch_name(source)
    with explained(os.fspath(source)):
        return name if "\\" not in name and located(os.fspath(source)).is_file() else ""
