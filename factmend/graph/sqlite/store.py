"""The store's operations in SQL."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from factmend.graph.commits import Commit, Lanes
from factmend.graph.records import SLOT, Change, Slot, State, decode, encode, new_terms, slot_parts
from factmend.graph.sqlite.database import Database
from factmend.graph.store import MAIN_LANE, NO_LIMIT, PAGE, next_lanes

_GRAPH = "graph = (SELECT id FROM graphs WHERE name = :graph)"

READ = f"""
SELECT wanted.value, (
    SELECT state FROM records
    WHERE {_GRAPH} AND key = wanted.value AND lane = :lane AND number <= :last
    ORDER BY number DESC LIMIT 1
) FROM json_each(:keys) AS wanted
"""
# Beside max(), SQLite takes the other columns from the row that has it.
SLOTS_OF = f"""
SELECT records.key, state <> 'null', max(number) FROM json_each(:starts) AS wanted
CROSS JOIN records ON {_GRAPH}
    AND records.key > wanted.value || char(31) AND records.key < wanted.value || char(32)
WHERE +lane = :lane AND +number <= :last GROUP BY records.key
"""
LIST = f"""
SELECT key FROM terms WHERE {_GRAPH} AND term >= :start AND term < :end
ORDER BY term, key LIMIT :limit
"""


class SqliteStore:
    def __init__(self, path: Path, graph: str) -> None:
        self._database = Database(path)
        self._graph = graph

    def head(self, branch: str) -> Commit | None:
        head = f"SELECT head FROM branches WHERE {_GRAPH} AND name = :branch"
        return self._one_commit(f"({head})", branch=branch)

    def commit(self, id: str) -> Commit | None:
        return self._one_commit(":id", id=id)

    def commits(
        self, lane: int, last: int, *, limit: int | None = None, name: str | None = None
    ) -> list[Commit]:
        named = "" if name is None else "AND name = :name"
        rows = self._query(
            f"SELECT body FROM commits WHERE {_GRAPH} AND lane = :lane AND number <= :last {named} "
            "ORDER BY number DESC LIMIT :limit",
            lane=lane,
            last=last,
            name=name,
            limit=NO_LIMIT if limit is None else min(limit, NO_LIMIT),
        )
        return [Commit.decode(body) for (body,) in rows]

    def read(self, lanes: Lanes, keys: Collection[str], *, follow: bool) -> dict[str, State]:
        states = self._read(lanes, keys)
        if follow:
            named = {key for s in states.values() if isinstance(s, Slot) for key in s.entities()}
            states |= self._read(lanes, named - states.keys())
        return states

    def find(self, lanes: Lanes, terms: Collection[str]) -> dict[str, State]:
        rows = self._query(
            f"SELECT key FROM terms WHERE {_GRAPH} "
            "AND term IN (SELECT value FROM json_each(:terms))",
            terms=_array(terms),
        )
        return self._read(lanes, {key for (key,) in rows})

    def fetch(
        self, lanes: Lanes, keys: Collection[str], terms: Collection[str], limit: int
    ) -> tuple[dict[str, State], dict[str, list[str]]]:
        listed = {}
        for term in terms:
            rows = self._query(LIST, start=term, end=_past(term), limit=limit)
            listed[term] = [key for (key,) in rows]
        slots = {key for found in listed.values() for key in found}
        states = self._read(lanes, slots | {slot_parts(key)[0] for key in slots})
        listed = {t: [key if key in states else "" for key in found] for t, found in listed.items()}
        return states | self.read(lanes, keys, follow=True), listed

    def slots_of(self, lanes: Lanes, subject_ids: Collection[str]) -> list[str]:
        exists: dict[str, bool] = {}
        starts = _array([SLOT + id for id in subject_ids])
        for lane, last in reversed(lanes):
            rows = self._query(SLOTS_OF, lane=lane, last=last, starts=starts)
            exists.update((key, is_there) for key, is_there, _ in rows)
        return [key for key, is_there in exists.items() if is_there]

    def keys(self, prefix: str) -> Iterator[list[str]]:
        after, end = prefix, _past(prefix)
        while rows := self._query(
            f"SELECT DISTINCT key FROM records WHERE {_GRAPH} AND key > :after AND key < :end "
            "ORDER BY key LIMIT :page",
            after=after,
            end=end,
            page=PAGE,
        ):
            yield [key for (key,) in rows]
            after = rows[-1][0]

    def changed(self, lane: int, after: int, last: int) -> Iterator[list[str]]:
        number, key = after + 1, ""
        while rows := self._query(
            "SELECT number, key FROM records INDEXED BY records_by_commit "
            f"WHERE {_GRAPH} AND lane = :lane AND (number, key) > (:number, :key) "
            "AND number <= :last ORDER BY number, key LIMIT :page",
            lane=lane,
            number=number,
            key=key,
            last=last,
            page=PAGE,
        ):
            yield [key for _, key in rows]
            number, key = rows[-1]

    @contextmanager
    def write(self, branch: str) -> Iterator["_Writer"]:
        with self._database.transaction() as db:
            yield _Writer(db, self._graph, branch)

    def close(self) -> None:
        self._database.close()

    def _one_commit(self, id_expression: str, **values: str) -> Commit | None:
        sql = f"SELECT body FROM commits WHERE {_GRAPH} AND id = {id_expression}"
        rows = self._query(sql, **values)
        return Commit.decode(rows[0][0]) if rows else None

    def _read(self, lanes: Lanes, keys: Collection[str]) -> dict[str, State]:
        states = {}
        for lane, last in lanes:
            if not keys:
                break
            rows = self._query(READ, lane=lane, last=last, keys=_array(keys))
            keys = [key for key, text in rows if text is None]
            for key, text in rows:
                if text and (state := decode(key, text)) is not None:
                    states[key] = state
        return states

    def _query(self, sql: str, **values: object) -> list[Any]:
        if not self._database.exists():
            return []
        with self._database.connection() as db:
            return db.execute(sql, values | {"graph": self._graph}).fetchall()


class _Writer:
    """One transaction, which also makes the graph if it is new."""

    def __init__(self, db: sqlite3.Connection, graph: str, branch: str) -> None:
        self._db = db
        self._branch = branch
        db.execute("INSERT OR IGNORE INTO graphs (name) VALUES (?)", (graph,))
        (self._graph,) = db.execute("SELECT id FROM graphs WHERE name = ?", (graph,)).fetchone()
        db.execute(
            "INSERT OR IGNORE INTO branches VALUES (?, ?, ?, NULL)",
            (self._graph, branch, MAIN_LANE),
        )
        lane, body = db.execute(
            "SELECT b.lane, c.body FROM branches AS b "
            "LEFT JOIN commits AS c ON c.graph = b.graph AND c.id = b.head "
            "WHERE b.graph = ? AND b.name = ?",
            (self._graph, branch),
        ).fetchone()
        self.head = Commit.decode(body) if body else None
        self.lanes = next_lanes(lane, self.head)

    def put(self, changes: Sequence[Change]) -> None:
        graph, (lane, number) = self._graph, self.lanes[0]
        self._db.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?)",
            [(graph, change.key, lane, number, encode(change.after)) for change in changes],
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
        self._db.execute(
            "UPDATE branches SET head = ? WHERE graph = ? AND name = ?",
            (commit.id, self._graph, self._branch),
        )
        self._db.execute("COMMIT")


def _past(prefix: str) -> str:
    return prefix[:-1] + chr(ord(prefix[-1]) + 1)


def _array(texts: Collection[str]) -> str:
    return json.dumps(list(texts), ensure_ascii=False)
