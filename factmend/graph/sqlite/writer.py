"""A commit as one SQLite transaction."""

import sqlite3
from collections.abc import Sequence

from factmend.graph.commits import Commit, Tally
from factmend.graph.records import Change, encode, new_terms
from factmend.graph.sqlite.inserting import insert_pairs
from factmend.graph.store import MAIN, MAIN_LANE, lost_commit, next_lanes, no_branch

# Terms come in no order, so in a large commit each would rewrite a page of their index. Past so
# many, they wait in a temporary table and go in sorted.
DIRECT_TERMS = 100_000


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
            "SELECT r.lane, r.head, c.body FROM refs AS r "
            "LEFT JOIN commits AS c ON c.graph = r.graph AND c.id = r.head "
            "WHERE r.graph = ? AND r.name = ? AND r.lane IS NOT NULL",
            (self._graph, branch),
        ).fetchone()
        if not found:
            raise no_branch(branch)
        lane, head, body = found
        if head and not body:
            raise lost_commit(head)
        self.head = Commit.decode(body) if body else None
        self.lanes = next_lanes(lane, self.head)
        self.tally = Tally()
        self._terms = 0

    def put(self, changes: Sequence[Change]) -> None:
        records = [(key, encode(after)) for key, _, after in changes]
        self.tally.add(records)
        into = "INSERT INTO records (graph, lane, number, key, state)"
        insert_pairs(self._db, into, records, self._graph, *self.lanes[0])
        terms = [(term, change[0]) for change in changes for term in new_terms(change)]
        if self._terms < DIRECT_TERMS:
            insert_pairs(self._db, "INSERT OR IGNORE INTO terms", terms, self._graph)
            self._terms += len(terms)
            if self._terms >= DIRECT_TERMS:
                self._db.execute("CREATE TEMP TABLE waiting (term TEXT, key TEXT)")
        else:
            insert_pairs(self._db, "INSERT INTO waiting", terms)

    def publish(self, commit: Commit) -> None:
        if self._terms >= DIRECT_TERMS:
            self._db.execute(
                "INSERT OR IGNORE INTO terms SELECT ?, term, key FROM waiting ORDER BY term, key",
                (self._graph,),
            )
            self._db.execute("DROP TABLE waiting")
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
