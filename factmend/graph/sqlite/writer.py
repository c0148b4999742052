"""A commit as one SQLite transaction."""

import sqlite3
from collections.abc import Sequence

from factmend.graph.commits import Commit, Tally
from factmend.graph.records import Change, encode, new_terms
from factmend.graph.store import MAIN, MAIN_LANE, next_lanes, no_branch


def graph_id(db: sqlite3.Connection, name: str) -> int:
    """Within a write transaction. A graph that is new is made, with its main branch."""
    db.execute("INSERT OR IGNORE INTO graphs (name) VALUES (?)", (name,))
    (id,) = db.execute("SELECT id FROM graphs WHERE name = ?", (name,)).fetchone()
    db.execute("INSERT OR IGNORE INTO refs VALUES (?, ?, ?, NULL)", (id, MAIN, MAIN_LANE))
    return int(id)


class SqliteWriter:
    def __init__(self, db: sqlite3.Connection, graph: str, branch: str) -> None:
        self._db = db
        self._branch = branch
        self._graph = graph_id(db, graph)
        found = db.execute(
            "SELECT r.lane, c.body FROM refs AS r "
            "LEFT JOIN commits AS c ON c.graph = r.graph AND c.id = r.head "
            "WHERE r.graph = ? AND r.name = ? AND r.lane IS NOT NULL",
            (self._graph, branch),
        ).fetchone()
        if not found:
            raise no_branch(branch)
        lane, body = found
        self.head = Commit.decode(body) if body else None
        self.lanes = next_lanes(lane, self.head)
        self.tally = Tally()

    def put(self, changes: Sequence[Change]) -> None:
        graph, (lane, number) = self._graph, self.lanes[0]
        records = [(change.key, encode(change.after)) for change in changes]
        self.tally.add(records)
        self._db.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?)",
            [(graph, key, lane, number, state) for key, state in records],
        )
        self._db.executemany(
            "INSERT OR IGNORE INTO terms VALUES (?, ?, ?)",
            [(graph, term, change.key) for change in changes for term in new_terms(change)],
        )

    def publish(self, commit: Commit) -> None:
        self._db.execute(
            "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?)",
            (self._graph, commit.id, *self.lanes[0], commit.name, commit.encode()),
        )
        self._finish("UPDATE refs SET head = ? WHERE graph = ? AND name = ?", commit.id)

    def rename(self, name: str) -> None:
        self._finish("UPDATE refs SET name = ? WHERE graph = ? AND name = ?", name)

    def _finish(self, update: str, value: str | None) -> None:
        self._db.execute(update, (value, self._graph, self._branch))
        self._db.execute("COMMIT")
