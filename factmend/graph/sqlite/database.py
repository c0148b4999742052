"""Connections to one SQLite file, its write lock, and its failures in plain words."""

import random
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from factmend.graph.sqlite.migrations import MIGRATIONS, migrate, stored_version
from factmend.graph.store import WAIT_SECONDS, StoreError, still_busy

_ADVICE = {
    "SQLITE_NOTADB": "is not a factmend database: check the path, or choose another file",
    "SQLITE_CORRUPT": "is damaged: restore it from a copy",
    "SQLITE_FULL": "could not be written, as the disk is full: free some room and try again",
    "SQLITE_IOERR": "could not be read or written: check that its disk is sound and has room",
    "SQLITE_READONLY": "is read-only: check the permissions of the file and its folder",
    "SQLITE_CANTOPEN": "cannot be opened: check that its folder exists and may be written",
}
_TURN_SECONDS = 0.004


class Database:
    """Each call borrows a connection, so threads share none and a reader never waits."""

    def __init__(self, path: Path) -> None:
        self._place = str(path)
        # The program may change its working directory later.
        self._path = path.absolute()
        self._idle: list[sqlite3.Connection] = []
        self._is_current = False
        self._is_closed = False
        self._has_rivals = False
        try:
            self.exists()
        except BaseException:
            self.close()
            raise

    def exists(self) -> bool:
        """Whether anything was ever written. A file in an older format is brought up to date."""
        self._check_open()
        if not self._is_current and self._has_file():
            with self.connection() as db:
                version = stored_version(db, self._place)
            # A migration with no statement changes nothing that is read, so it waits for a write.
            if version and any(MIGRATIONS[version:]):
                with self.transaction() as db:
                    db.execute("COMMIT")
            self._is_current = version > 0
        return self._is_current

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        self._check_open()
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = sqlite3.connect(self._path, 30, isolation_level=None, check_same_thread=False)
            try:
                yield db
            finally:
                db.rollback()
                if self._is_closed:
                    db.close()
                else:
                    self._idle.append(db)
        # SQLite's complaint quotes the damaged bytes, which Python then fails to decode.
        except UnicodeDecodeError as error:
            raise StoreError(f"{self._place} {_ADVICE['SQLITE_CORRUPT']}.") from error
        except sqlite3.Error as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            advice = _ADVICE.get(code, f"could not be used ({error}): check the file and its disk")
            raise StoreError(f"{self._place} {advice}.") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Hold the write lock. What the caller does not commit is rolled back."""
        with self.connection() as db:
            # Changing the journal mode writes, so a foreign or newer file is refused before it.
            stored_version(db, self._place)
            self._take_lock(db)
            try:
                migrate(db, self._place)
                yield db
            except sqlite3.OperationalError:
                _give_room_back(db)
                raise

    def close(self) -> None:
        self._is_closed = True
        while self._idle:
            self._idle.pop().close()

    def _has_file(self) -> bool:
        """A file that is out of reach must not pass for an empty graph."""
        try:
            mode = self._path.stat().st_mode
        except FileNotFoundError:
            return False
        except OSError as error:
            raise StoreError(
                f"{self._place} cannot be opened ({error.strerror}): check the path."
            ) from error
        if not stat.S_ISREG(mode):
            what = "is a folder" if stat.S_ISDIR(mode) else "is not a regular file"
            raise StoreError(f"{self._place} {what}: give the path of a database file.")
        return True

    def _check_open(self) -> None:
        if self._is_closed:
            raise StoreError(f"{self._place} has been closed: connect again.")

    def _take_lock(self, db: sqlite3.Connection) -> None:
        """Try often and at random, so that every writer has the same chance.

        SQLite's own waiting cannot be interrupted by Ctrl-C, and it sleeps longer and longer, so
        that a writer in a loop would keep the lock from those that have waited longest.
        """
        deadline = time.monotonic() + WAIT_SECONDS
        must_wait, self._has_rivals = self._has_rivals, False
        with _without_waiting(db):
            while True:
                if must_wait:
                    time.sleep(random.uniform(0, _TURN_SECONDS))
                try:
                    db.execute("PRAGMA journal_mode = WAL")
                    db.execute("PRAGMA synchronous = FULL")
                    db.execute("PRAGMA cache_size = -65536")
                    db.execute("PRAGMA journal_size_limit = 67108864")
                    db.execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                        raise
                    if time.monotonic() > deadline:
                        raise still_busy(self._place) from error
                    must_wait = self._has_rivals = True


@contextmanager
def _without_waiting(db: sqlite3.Connection) -> Iterator[None]:
    try:
        db.execute("PRAGMA busy_timeout = 0")
        yield
    finally:
        db.execute("PRAGMA busy_timeout = 30000")


def _give_room_back(db: sqlite3.Connection) -> None:
    """The log of a batch that filled the disk would keep it full until the file is closed."""
    with suppress(sqlite3.Error), _without_waiting(db):
        db.rollback()
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
