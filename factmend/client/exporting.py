"""Writing a version, or a diff, to a file."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TextIO, cast

from factmend.client import arguments
from factmend.client.handle import Handle
from factmend.errors import FactmendError
from factmend.graph.commits import MAX_WARNINGS, Commit
from factmend.graph.corpus import passages_in
from factmend.graph.exporting import diff_rows, version_rows
from factmend.graph.opening import is_server
from factmend.graph.passages import Passage
from factmend.graph.rows import AnyRow, Notice, Row
from factmend.loaders.saving import text_file, text_stream
from factmend.loaders.writers import WRITERS, Writer

_FORMATS = "csv, jsonl, nt or ttl"
# SQLite keeps part of a database in these, beside its file.
_COMPANIONS = ("-wal", "-shm", "-journal")


@dataclass(slots=True)
class Exported:
    """What an export wrote. `rows` counts facts, or with `since` edits."""

    version: str
    since: str | None
    rows: int = 0
    warnings: list[str] = field(default_factory=list)
    more_warnings: int = 0

    def __str__(self) -> str:
        count = f"{self.rows:,} {'edit' if self.since else 'fact'}{'s' * (self.rows != 1)}"
        span = f"from {self.since} to" if self.since else "of"
        return f"Exported {count} {span} {self.version}."


class ExportedPassages(Exported):
    """`rows` counts passages."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"Exported {self.rows:,} passage{'s' * (self.rows != 1)} of {self.version}."


class Exporting(Handle):
    def export(
        self,
        target: str | os.PathLike[str] | IO[Any],
        *,
        format: str | None = None,
        since: str | Commit | None = None,
        passages: bool = False,
    ) -> Exported:
        """Write this version's facts for `load`, or the edits `since` another for `apply`.

        `format` is "csv", "jsonl", "nt" or "ttl": by default what the path's suffix says, and for
        a stream "csv". A file is replaced whole or not at all, and packed if it ends in `.gz`.
        With `passages` it writes those in place of the facts, as JSON Lines.
        """
        if arguments.flag(passages, "passages"):
            return self._export_passages(target, format, since)
        new = self._view()
        old = None if since is None else self._given(since)
        writer, opening = self._destination(target, format)
        done = Exported(new.version, old.version if old else None)
        rows = diff_rows(old, new) if old else version_rows(new)
        with opening as stream:
            writer.write(_counted(rows, done), stream, old is not None)
        return done

    def _export_passages(self, target: object, format: str | None, since: object) -> Exported:
        if since is not None:
            raise FactmendError("No edit changes a passage: export them whole, or see the diff.")
        if format is None and not isinstance(target, str | os.PathLike):
            format = "jsonl"
        view = self._view()
        writer, opening = self._destination(target, format)
        if writer is not WRITERS["jsonl"]:
            raise FactmendError("Passages are written as JSON Lines: export to a .jsonl file.")
        done = ExportedPassages(view.version, None)
        with opening as stream:
            for _, passage in passages_in(view):
                stream.write(json.dumps(passage_record(passage), ensure_ascii=False) + "\n")
                done.rows += 1
        if not done.rows:
            done.warnings.append("This version holds no passages, so the file is empty.")
        return done

    def _destination(
        self, target: object, format: str | None
    ) -> tuple[Writer, AbstractContextManager[TextIO]]:
        if isinstance(target, str | os.PathLike):
            path = _path(target)
            if self._is_own_database(path):
                raise FactmendError(f"{target} is the database itself: export to another file.")
            writer = _writer(_format_of(path) if format is None else format)
            return writer, text_file(path, writer.encoding)
        if not hasattr(target, "write"):
            found = type(target).__name__
            raise FactmendError(f"export takes a file's path or an open stream, not {found}.")
        writer = _writer("csv" if format is None else format)
        return writer, text_stream(cast(IO[Any], target), writer.encoding)

    def _is_own_database(self, path: Path) -> bool:
        """Told without opening the file: closing it would drop this process's locks on it."""
        database, real = self._history.store.identity().database, os.path.realpath(path)
        for name in {real.removesuffix(companion) for companion in _COMPANIONS}:
            with suppress(OSError):
                found = Path(name).stat()
                if f"{found.st_dev}:{found.st_ino}" == database:
                    return True
        return False


def passage_record(passage: Passage) -> dict[str, object]:
    """As `load` reads it back. Sentences stay as they were split, since marks count them."""
    return {
        "title": passage.title,
        "sentences": passage.sentences,
        "source": passage.source,
        "marks": [mark._asdict() for mark in passage.marks],
    }


def _path(target: str | os.PathLike[str]) -> Path:
    name = arguments.target(target)
    if is_server(name):
        raise FactmendError("export writes a file: to put the graph on a server, use copy.")
    if not name.strip() or "\0" in name:
        raise FactmendError(f"{name!r} is not a file's name: give the path to export to.")
    return Path(name).expanduser()


def _format_of(path: Path) -> str:
    name = path.name.lower().removesuffix(".gz")
    for format, writer in WRITERS.items():
        if name.endswith(writer.suffixes):
            return format
    raise FactmendError(
        f"The name {path.name!r} does not say which format to write: "
        f"end it in .csv, .jsonl, .nt or .ttl, or give the format ({_FORMATS})."
    )


def _writer(format: object) -> Writer:
    writer = WRITERS.get(arguments.text(format, "format").lower())
    if writer is None:
        raise FactmendError(f"The format must be {_FORMATS}, not {format!r}.")
    return writer


def _counted(rows: Iterable[AnyRow], done: Exported) -> Iterator[AnyRow]:
    for row in rows:
        if not isinstance(row, Notice):
            done.rows += isinstance(row, Row)
            yield row
        elif len(done.warnings) < MAX_WARNINGS:
            done.warnings.append(row.text)
        else:
            done.more_warnings += 1
