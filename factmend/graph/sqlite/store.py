"""The store's operations in SQL."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from factmend.graph.commits import Commit, Lanes
from factmend.graph.records import RELATION, Slot, State, decode, slot_key, slot_parts
from factmend.graph.sqlite.database import Database
from factmend.graph.sqlite.inspection import database_id, faults
from factmend.graph.sqlite.writer import SqliteWriter, graph_id
from factmend.graph.store import MAIN_LANE, PAGE, Identity, Ref, Subjects, capped, lost_commit

_GRAPH = "graph = (SELECT id FROM graphs WHERE name = :graph)"

_NEWEST = f"""
FROM records WHERE {_GRAPH} AND key = wanted.value AND lane = :lane AND number <= :last
ORDER BY number DESC LIMIT 1
"""
READ = f"SELECT wanted.value, (SELECT state {_NEWEST}) FROM json_each(:keys) AS wanted"
# It seeks from key to key, and so passes over no key's past records.
_LEAPING = f"""
WITH RECURSIVE wanted (value, stop, is_key) AS (
    {{ranges}}
    UNION ALL SELECT (
        SELECT key FROM records WHERE {_GRAPH} AND key > value AND key < stop ORDER BY key LIMIT 1
    ), stop, true FROM wanted WHERE value IS NOT NULL {{limit}}
)
SELECT {{columns}} FROM wanted WHERE is_key AND value IS NOT NULL
"""
KEYS = _LEAPING.format(
    ranges="SELECT :after, :end, false", limit="LIMIT :page + 1", columns="value"
)
SLOTS_OF = _LEAPING.format(
    ranges="SELECT value || char(31), value || char(32), false FROM json_each(:starts)",
    limit="",
    columns=f"value, (SELECT state <> 'null' {_NEWEST})",
)
FIND = f"SELECT key FROM terms WHERE {_GRAPH} AND term IN (SELECT value FROM json_each(:terms))"
LIST = f"""
SELECT key FROM terms WHERE {_GRAPH} AND term >= :start AND term < :end
ORDER BY term, key LIMIT :limit
"""
# A commit's report may be long, so one that the caller knows is not read again.
REFS = f"""
SELECT refs.name, refs.lane, head, CASE WHEN head = :known THEN '' ELSE (
    SELECT body FROM commits WHERE {_GRAPH} AND id = head
) END FROM refs WHERE {_GRAPH}
"""
IS_AT = f"SELECT 1 FROM refs WHERE {_GRAPH} AND name = :name AND head = :head AND +lane NOTNULL"
_ADD_REF = """
INSERT OR IGNORE INTO refs
VALUES ((SELECT id FROM graphs WHERE name = :graph), :name, {lane}, :head)
"""
RELATIONS_CHANGED = f"""
SELECT DISTINCT records.key FROM json_each(:numbers) AS wanted
CROSS JOIN records INDEXED BY records_by_commit
    ON {_GRAPH} AND lane = :lane AND number = wanted.value
    AND records.key > :start AND records.key < :end
"""
COMMITS_NAMED = f"""
SELECT body FROM commits INDEXED BY commits_by_name
WHERE {_GRAPH} AND lane IN (SELECT lane FROM refs WHERE {_GRAPH}) AND name = :name
"""
REVISIONS = f"""
SELECT (
    SELECT body FROM commits WHERE {_GRAPH} AND lane = :lane AND commits.number = records.number
), state FROM records WHERE {_GRAPH} AND key = :key AND lane = :lane AND number <= :last
ORDER BY number DESC LIMIT :limit
"""


class SqliteStore:
    def __init__(self, path: Path, graph: str) -> None:
        self._database = Database(path)
        self._graph = graph
        self._refs: dict[str, Ref] = {}

    def identity(self) -> Identity:
        return Identity(database_id(self._database), self._graph)

    def ref(self, name: str) -> Ref | None:
        known = self._refs.get(name)
        id = known.commit.id if known and known.commit else None
        for _, lane, head, body in self._query(REFS + "AND refs.name = :name", name=name, known=id):
            if head and body is None:
                raise lost_commit(head)
            commit = known.commit if known and body == "" else body and Commit.decode(body)
            ref = self._refs[name] = Ref(name, lane, commit)
            return ref
        return None

    def refs(self) -> list[Ref]:
        rows = self._query(REFS, known=None)
        return [Ref(name, lane, body and Commit.decode(body)) for name, lane, _, body in rows]

    def add_branch(self, name: str, start: Commit | None, lane: int | None = None) -> bool:
        free = f"(SELECT coalesce(max(lane), {MAIN_LANE}) + 1 FROM refs WHERE {_GRAPH})"
        sql = _ADD_REF.format(lane=f"coalesce(:lane, {free})")
        return self._change(sql, name=name, lane=lane, head=start.id if start else None)

    def add_tag(self, name: str, commit: Commit) -> bool:
        return self._change(_ADD_REF.format(lane="NULL"), name=name, head=commit.id)

    def drop_tag(self, name: str) -> None:
        self._change(
            f"DELETE FROM refs WHERE {_GRAPH} AND name = :name AND lane IS NULL", name=name
        )

    def commit(self, id: str) -> Commit | None:
        rows = self._query(f"SELECT body FROM commits WHERE {_GRAPH} AND id = :id", id=id)
        return Commit.decode(rows[0][0]) if rows else None

    def commits(self, lane: int, last: int, *, limit: int | None = None) -> list[Commit]:
        rows = self._query(
            f"SELECT body FROM commits WHERE {_GRAPH} AND lane = :lane AND number <= :last "
            "ORDER BY number DESC LIMIT :limit",
            lane=lane,
            last=last,
            limit=capped(limit),
        )
        return [Commit.decode(body) for (body,) in rows]

    def commits_named(self, name: str) -> list[Commit]:
        return [Commit.decode(body) for (body,) in self._query(COMMITS_NAMED, name=name)]

    def read(self, lanes: Lanes, keys: Collection[str], *, follow: bool) -> dict[str, State]:
        states = self._read(lanes, keys)
        if follow:
            named = {key for s in states.values() if isinstance(s, Slot) for key in s.entities()}
            states |= self._read(lanes, named - states.keys())
        return states

    def find(self, lanes: Lanes, terms: Collection[str]) -> dict[str, State]:
        return self._read(lanes, self._under(terms))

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

    def subjects(
        self,
        commit: Commit,
        key: str,
        terms: Collection[str],
        relation_ids: Collection[str],
        branch: str | None,
    ) -> Subjects | None:
        if branch is not None and not self._query(IS_AT, name=branch, head=commit.id):
            return None
        entities = self._read(commit.lanes, {key, *self._under(terms)})
        slots = [slot_key(entity[1:], id) for entity in entities for id in relation_ids]
        return Subjects(entities, self.read(commit.lanes, slots, follow=True))

    def indexed(self, term: str) -> list[str]:
        rows = self._query(f"SELECT key FROM terms WHERE {_GRAPH} AND term = :term", term=term)
        return [key for (key,) in rows]

    def revisions(self, lanes: Lanes, key: str, limit: int) -> list[tuple[Commit, State | None]]:
        rows: list[Any] = []
        for lane, last in lanes:
            rows += self._query(REVISIONS, key=key, lane=lane, last=last, limit=limit - len(rows))
        return [(Commit.decode(body), decode(key, state)) for body, state in rows]

    def keys_under(self, lanes: Lanes, starts: Collection[str]) -> list[str]:
        exists: dict[str, bool] = {}
        for lane, last in reversed(lanes):
            rows = self._query(SLOTS_OF, lane=lane, last=last, starts=_array(starts))
            exists.update(row for row in rows if row[1] is not None)
        return [key for key, is_there in exists.items() if is_there]

    def keys(self, prefix: str) -> Iterator[list[str]]:
        after, end = prefix, _past(prefix)
        while rows := self._query(KEYS, after=after, end=end, page=PAGE):
            yield [key for (key,) in rows]
            if len(rows) < PAGE:
                return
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

    def relations_changed(self, lane: int, after: int, last: int) -> list[str]:
        numbers = json.dumps(list(range(after + 1, last + 1)))
        bounds = {"start": RELATION, "end": _past(RELATION)}
        rows = self._query(RELATIONS_CHANGED, lane=lane, numbers=numbers, **bounds)
        return [key for (key,) in rows]

    @contextmanager
    def write(self, branch: str) -> Iterator[SqliteWriter]:
        with self._database.transaction() as db:
            yield SqliteWriter(db, self._graph, branch)

    def faults(self) -> Iterator[str]:
        return faults(self._database, self._graph)

    def close(self) -> None:
        self._database.close()

    def _change(self, sql: str, **values: object) -> bool:
        """Whether the statement changed a row."""
        with self._database.transaction() as db:
            graph_id(db, self._graph)
            count = db.execute(sql, values | {"graph": self._graph}).rowcount
            db.execute("COMMIT")
        return count > 0

    def _under(self, terms: Collection[str]) -> set[str]:
        return {key for (key,) in self._query(FIND, terms=_array(terms))}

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


def _past(prefix: str) -> str:
    return prefix[:-1] + chr(ord(prefix[-1]) + 1)


def _array(texts: Collection[str]) -> str:
    return json.dumps(list(texts), ensure_ascii=False)
