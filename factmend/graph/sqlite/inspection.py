"""The invariants that only SQL can see."""

import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from factmend.graph.commits import Commit
from factmend.graph.records import Change, decode, new_terms
from factmend.graph.replay import UNREADABLE, shown, shown_ref
from factmend.graph.sqlite.database import Database
from factmend.graph.store import PAGE

_LOST_HEADS = """
SELECT name, lane, head FROM refs WHERE graph = :graph AND head IS NOT NULL
AND NOT EXISTS (SELECT 1 FROM commits WHERE graph = :graph AND id = head)
"""
_HEADS = """
SELECT c.lane, c.number FROM refs AS r
JOIN commits AS c ON c.graph = r.graph AND c.id = r.head AND c.lane = r.lane WHERE r.graph = :graph
"""
_COMMITS = "SELECT id, lane, number, name, CAST(body AS BLOB) FROM commits WHERE graph = :graph"
_RECORDS = "SELECT key, lane, number, CAST(state AS BLOB) FROM records WHERE graph = :graph"
_UNLISTED = """
SELECT DISTINCT json_extract(value, '$[1]') FROM json_each(:entries) WHERE NOT EXISTS (
    SELECT 1 FROM terms WHERE graph = :graph
    AND term = json_extract(value, '$[0]') AND terms.key = json_extract(value, '$[1]')
)
"""
_OWNERLESS = " UNION ".join(
    f"SELECT graph FROM {table} WHERE graph NOT IN (SELECT id FROM graphs)"
    for table in ("refs", "commits")
)


def database_id(database: Database) -> str | None:
    """The same under every path and link that leads to the file."""
    if not database.exists():
        return None
    with database.connection() as db:
        (path,) = db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list").fetchone()
    found = Path(os.fsdecode(path)).stat()
    return f"{found.st_dev}:{found.st_ino}"


def faults(database: Database, graph: str) -> Iterator[str]:
    if not database.exists():
        return
    with database.connection() as db:
        try:
            # One read transaction sees one state of the file, whatever is written meanwhile.
            db.execute("BEGIN")
            for (text,) in db.execute("PRAGMA integrity_check"):
                if text != "ok":
                    yield f"SQLite reports: {' '.join(text.split())}"
            for (id,) in db.execute(_OWNERLESS):
                yield f"The file holds the history of graph number {id}, which has lost its name."
            for (id,) in db.execute("SELECT id FROM graphs WHERE name = ?", (graph,)).fetchall():
                yield from _graph_faults(db, {"graph": id})
        except sqlite3.DatabaseError as error:
            yield f"SQLite reports: {error}."


def _graph_faults(db: sqlite3.Connection, graph: dict[str, object]) -> Iterator[str]:
    for name, lane, head in db.execute(_LOST_HEADS, graph):
        yield f"The {shown_ref(name, lane)} names commit {head}, which is missing."
    heads = dict(db.execute(_HEADS, graph))

    def is_covered(lane: object, number: object) -> bool:
        return isinstance(number, int) and 0 < number <= heads.get(lane, 0)

    for id, lane, number, name, body in db.execute(_COMMITS, graph):
        if not is_covered(lane, number):
            yield f"Commit {id} is number {number} of lane {lane}, where no branch reaches."
        try:
            commit = Commit.decode(body.decode())
        except UNREADABLE:
            yield f"Commit {id} cannot be read."
            continue
        if (commit.id, commit.lanes[0], commit.name) != (id, (lane, number), name):
            yield f"Commit {id} is filed under another id, number or batch than its own."

    records = db.execute(_RECORDS, graph)
    while rows := records.fetchmany(PAGE):
        entries: set[tuple[str, str]] = set()
        for key, lane, number, state in rows:
            if not is_covered(lane, number):
                place = f"number {number} of lane {lane}"
                yield f"A record of {shown(key)} is at {place}, where no branch reaches."
                continue
            try:
                terms = new_terms(Change(key, None, decode(key, state.decode())))
                entries.update((term, key) for term in terms)
            except UnicodeError:
                yield f"A record of {shown(key)} is not text."
            except UNREADABLE:
                # The walk of the history names it, with its commit.
                continue
        for (key,) in db.execute(_UNLISTED, graph | {"entries": json.dumps(sorted(entries))}):
            yield f"The index lacks a term of {shown(key)}."
