"""A temporary database for a batch whose names do not fit in memory, whatever its store."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from factmend.graph.spool import no_room

_SETUP = """
PRAGMA temp_store = FILE;
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -98304;
CREATE TABLE states (id TEXT PRIMARY KEY, state BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE terms (term TEXT, id TEXT, PRIMARY KEY (term, id)) WITHOUT ROWID;
BEGIN;
"""
_READ = "SELECT states.* FROM json_each(?) AS wanted CROSS JOIN states ON states.id = wanted.value"
_FIND = "SELECT terms.id FROM json_each(?) AS wanted CROSS JOIN terms ON term = wanted.value"


class Scratch:
    """States by id, and ids by term. SQLite deletes the file, even if the process is killed."""

    def __init__(self) -> None:
        with _explained():
            self._db = sqlite3.connect("", isolation_level=None)
            self._db.executescript(_SETUP)

    def put(self, states: Iterable[tuple[str, bytes]]) -> None:
        with _explained():
            self._db.executemany("INSERT OR REPLACE INTO states VALUES (?, ?)", states)

    def index(self, entries: Iterable[tuple[str, str]]) -> None:
        """Each is a term and an id."""
        with _explained():
            self._db.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?)", entries)

    def read(self, ids: Collection[str]) -> list[tuple[str, bytes]]:
        return self._rows(_READ, json.dumps(list(ids), ensure_ascii=False))

    def find(self, terms: Collection[str]) -> list[str]:
        return [id for (id,) in self._rows(_FIND, json.dumps(list(terms), ensure_ascii=False))]

    def count(self, term: str, most: int) -> int:
        sql = "SELECT id FROM terms WHERE term = ? LIMIT ?"
        return len(self._rows(sql, term, most))

    def states(self) -> Iterator[tuple[str, bytes]]:
        """In the order of their ids."""
        with _explained():
            # Not `yield from`, which would close the cursor, perhaps after its connection.
            for row in self._db.execute("SELECT * FROM states ORDER BY id"):  # noqa: UP028
                yield row

    def close(self) -> None:
        self._db.close()

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with _explained():
            return self._db.execute(sql, values).fetchall()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise no_room(error) from error
