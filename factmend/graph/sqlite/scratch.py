"""A temporary database for a batch whose names do not fit in memory, whatever its store."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from factmend.graph.spool import no_room
from factmend.graph.sqlite.inserting import insert_pairs

_MOST_MARKS = 64 << 20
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

    def __init__(self, about: int) -> None:
        """It will hold about so many states."""
        # Marked at the hash of each id, as most that are asked for are not there.
        self._marks = bytearray(min(16 * about + 1, _MOST_MARKS))
        with _explained():
            self._db = sqlite3.connect("", isolation_level=None)
            self._db.executescript(_SETUP)

    def put(self, states: Sequence[tuple[str, bytes]]) -> None:
        marks, size = self._marks, len(self._marks)
        for id, _ in states:
            marks[hash(id) % size] = 1
        with _explained():
            insert_pairs(self._db, "INSERT OR REPLACE INTO states", states)

    def index(self, entries: Sequence[tuple[str, str]]) -> None:
        """Each is a term and an id."""
        with _explained():
            insert_pairs(self._db, "INSERT OR IGNORE INTO terms", entries)

    def read(self, ids: Collection[str]) -> list[tuple[str, bytes]]:
        marks, size = self._marks, len(self._marks)
        likely = {id for id in ids if marks[hash(id) % size]}
        return self._rows(_READ, json.dumps(sorted(likely), ensure_ascii=False))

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
