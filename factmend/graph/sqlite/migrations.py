"""The SQLite format. A file's `user_version` is the number of migrations that it has had."""

import sqlite3

from factmend.graph.store import StoreError, newer_format

APPLICATION_ID = int.from_bytes(b"FMND")

MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE graphs (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
        """CREATE TABLE branches (
            graph INTEGER NOT NULL, name TEXT NOT NULL, lane INTEGER NOT NULL, head TEXT,
            PRIMARY KEY (graph, name), UNIQUE (graph, lane))""",
        """CREATE TABLE commits (
            graph INTEGER NOT NULL, id TEXT NOT NULL, lane INTEGER NOT NULL,
            number INTEGER NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (graph, id), UNIQUE (graph, lane, number))""",
        "CREATE INDEX commits_by_name ON commits (graph, lane, name, number)",
        """CREATE TABLE records (
            graph INTEGER NOT NULL, key TEXT NOT NULL, lane INTEGER NOT NULL,
            number INTEGER NOT NULL, state TEXT NOT NULL,
            PRIMARY KEY (graph, key, lane, number)) WITHOUT ROWID""",
        "CREATE INDEX records_by_commit ON records (graph, lane, number)",
        """CREATE TABLE terms (
            graph INTEGER NOT NULL, term TEXT NOT NULL, key TEXT NOT NULL,
            PRIMARY KEY (graph, term, key)) WITHOUT ROWID""",
    ),
    (
        """CREATE TABLE refs (
            graph INTEGER NOT NULL, name TEXT NOT NULL, lane INTEGER, head TEXT,
            PRIMARY KEY (graph, name), UNIQUE (graph, lane))""",
        "INSERT INTO refs SELECT graph, name, lane, head FROM branches",
        "DROP TABLE branches",
    ),
    # Passages are records of a new kind, which an older factmend would misread.
    (),
]


def stored_version(db: sqlite3.Connection, place: str) -> int:
    """The file's format, which is 0 for an empty one. It only reads, so a refusal harms nothing."""
    owner, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if owner != APPLICATION_ID and (owner or version or tables):
        raise StoreError(f"{place} is another program's SQLite database: choose another file.")
    if version > len(MIGRATIONS):
        raise newer_format(place, version, len(MIGRATIONS))
    return int(version)


def migrate(db: sqlite3.Connection, place: str) -> None:
    """Bring the file up to date, inside the caller's write transaction."""
    version = stored_version(db, place)
    for number, statements in enumerate(MIGRATIONS[version:], version + 1):
        for statement in statements:
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {number}")
