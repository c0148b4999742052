"""The store's reads in Cypher. Each is a seek in one index, whatever the size of the graph."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from factmend.graph.commits import Commit, Lanes
from factmend.graph.neo4j.addresses import DIGEST, END, Addresses, position
from factmend.graph.neo4j.inspection import faults
from factmend.graph.neo4j.migrations import MIGRATIONS, migrate, stored_version
from factmend.graph.neo4j.refs import Refs
from factmend.graph.neo4j.server import Server
from factmend.graph.neo4j.writer import Neo4jWriter, published_commit
from factmend.graph.records import ENTITY, SLOT, State, decode
from factmend.graph.store import NO_LIMIT, PAGE, Ref


def _newest(address: str, record: str) -> str:
    """Binds `record` to a key's newest record in each lane, and `{record}_lane` to that lane."""
    return f"""
UNWIND $lanes AS {record}_lane
WITH *, {address} + {record}_lane.first AS {record}_from,
        {address} + {record}_lane.last AS {record}_to
CALL ({record}_from, {record}_to) {{
    MATCH ({record}:FactmendRecord) USING INDEX SEEK {record}:FactmendRecord(address)
    WHERE {record}.address > {record}_from AND {record}.address <= {record}_to
    RETURN {record} ORDER BY {record}.address DESC LIMIT 1
}}
"""


_ROW = "[r_lane.depth, r.key, r.state]"
READ = f"UNWIND $addresses AS address {_newest('address', 'r')} RETURN collect({_ROW})"
_AND_FOLLOW = f"""
UNWIND $addresses AS address {_newest("address", "r")}
WITH collect({_ROW}) AS rows, collect(r.names) AS named
CALL (named) {{
    UNWIND named AS names UNWIND names AS name WITH DISTINCT name {_newest("name", "e")}
    RETURN collect([e_lane.depth, e.key, e.state]) AS entities
}}
"""
READ_AND_FOLLOW = _AND_FOLLOW + "RETURN rows + entities"
# A slot's address holds the hash of its subject's id, and so gives the subject's address.
FETCH = f"""{_AND_FOLLOW}
CALL () {{
    UNWIND $terms AS term
    CALL (term) {{
        MATCH (t:FactmendTerm) USING INDEX SEEK t:FactmendTerm(address)
        WHERE t.address STARTS WITH term
        WITH t ORDER BY t.address LIMIT $limit
        RETURN collect(t.target) AS targets
    }}
    RETURN collect([term, targets]) AS listed
}}
CALL (listed) {{
    UNWIND listed AS entry UNWIND entry[1] AS slot
    WITH slot, substring(slot, {DIGEST + 1}, {DIGEST}) AS subject
    UNWIND [slot, left(slot, {DIGEST}) + '{ENTITY}' + subject] AS part
    WITH DISTINCT part {_newest("part", "h")}
    RETURN collect([h_lane.depth, h.key, h.state]) AS holders
}}
RETURN rows + entities + holders, listed
"""
SLOTS_OF = f"""
UNWIND $starts AS start
MATCH (r:FactmendRecord) USING INDEX SEEK r:FactmendRecord(address)
WHERE r.address STARTS WITH start
WITH r, substring(r.address, {3 * DIGEST + 1}) AS position
UNWIND [lane IN $lanes WHERE lane.first < position <= lane.last] AS lane
RETURN collect([-lane.depth, position, r.key, r.state <> 'null'])
"""
FIND = f"""
UNWIND $addresses AS term
MATCH (t:FactmendTerm) USING INDEX SEEK t:FactmendTerm(address) WHERE t.address STARTS WITH term
WITH DISTINCT t.target AS address {_newest("address", "r")}
RETURN collect({_ROW})
"""
INDEXED = """
MATCH (t:FactmendTerm) USING INDEX SEEK t:FactmendTerm(address) WHERE t.address STARTS WITH $term
CALL (t) {
    MATCH (r:FactmendRecord) USING INDEX SEEK r:FactmendRecord(address)
    WHERE r.address STARTS WITH t.target AND r.key IS NOT NULL
    RETURN r.key AS key LIMIT 1
}
RETURN key
"""
REVISIONS = f"""
MATCH (r:FactmendRecord) USING INDEX SEEK r:FactmendRecord(address)
WHERE r.address > $first AND r.address <= $last
WITH r ORDER BY r.address DESC LIMIT $limit
MATCH (c:FactmendCommit {{position: left(r.position, {DIGEST + len(position(0, 0))})}})
USING INDEX SEEK c:FactmendCommit(position)
RETURN c.body, r.state ORDER BY r.address DESC
"""


def _range(label: str, index: str, column: str, order: str = "") -> str:
    """A staged record that is being cleared away can still be listed, with no properties."""
    return f"""
MATCH (n:{label}) USING INDEX SEEK n:{label}({index})
WHERE n.{index} > $after AND n.{index} < $end AND n.{column} IS NOT NULL
RETURN n.{index}, n.{column} ORDER BY n.{index} {order} LIMIT $limit
"""


class Neo4jStore:
    def __init__(self, url: str, graph: str, database: str | None, auth: Any) -> None:
        self._server = Server(url, database, auth)
        self._addresses = Addresses(graph)
        self._refs = Refs(self._server, self._addresses)
        try:
            if 0 < stored_version(self._server) < len(MIGRATIONS):
                migrate(self._server)
        except BaseException:
            self._server.close()
            raise

    def ref(self, name: str) -> Ref | None:
        return self._refs.one(name)

    def refs(self) -> list[Ref]:
        return self._refs.all()

    def add_branch(self, name: str, start: Commit | None, lane: int | None = None) -> bool:
        migrate(self._server)
        return self._refs.add_branch(name, start, lane)

    def add_tag(self, name: str, commit: Commit) -> bool:
        migrate(self._server)
        return self._refs.add_tag(name, commit)

    def drop_tag(self, name: str) -> None:
        migrate(self._server)
        self._refs.drop_tag(name)

    def commit(self, id: str) -> Commit | None:
        return published_commit(self._server, self._addresses, id)

    def commits(
        self, lane: int, last: int, *, limit: int | None = None, name: str | None = None
    ) -> list[Commit]:
        index = "position" if name is None else "batch"
        prefix = self._addresses.graph if name is None else self._addresses.text(name)
        rows = self._server.read(
            _range("FactmendCommit", index, "body", "DESC"),
            after=prefix + position(lane, 0),
            end=prefix + position(lane, last + 1),
            limit=NO_LIMIT if limit is None else min(limit, NO_LIMIT),
        )
        return [Commit.decode(body) for _, body in rows]

    def commits_named(self, name: str) -> list[Commit]:
        cypher, start = _range("FactmendCommit", "batch", "body"), self._addresses.text(name)
        rows = self._server.read(cypher, after=start, end=start + END, limit=NO_LIMIT)
        return [Commit.decode(body) for _, body in rows]

    def read(self, lanes: Lanes, keys: Collection[str], *, follow: bool) -> dict[str, State]:
        addresses = [self._addresses.key(key) for key in keys if len(key) > 1]
        return self._states(READ_AND_FOLLOW if follow else READ, lanes, addresses)

    def find(self, lanes: Lanes, terms: Collection[str]) -> dict[str, State]:
        return self._states(FIND, lanes, [self._addresses.term(term) for term in terms])

    def fetch(
        self, lanes: Lanes, keys: Collection[str], terms: Collection[str], limit: int
    ) -> tuple[dict[str, State], dict[str, list[str]]]:
        if not terms:
            return self.read(lanes, keys, follow=True), {}
        starts = {self._addresses.term(term): term for term in terms}
        ((rows, listed),) = self._server.read(
            FETCH,
            addresses=[self._addresses.key(key) for key in keys],
            terms=list(starts),
            limit=limit,
            lanes=lane_bounds(lanes),
        )
        states = _decoded(rows)
        slots = {self._addresses.key(key): key for key in states if key[0] == SLOT}
        return states, {starts[at]: [slots.get(a, "") for a in found] for at, found in listed}

    def indexed(self, term: str) -> list[str]:
        return [key for (key,) in self._server.read(INDEXED, term=self._addresses.term(term))]

    def revisions(self, lanes: Lanes, key: str, limit: int) -> list[tuple[Commit, State | None]]:
        rows: list[Any] = []
        address = self._addresses.key(key)
        for lane, number in lanes:
            first, last = (address + position(lane, n) for n in (0, number))
            rows += self._server.read(REVISIONS, first=first, last=last, limit=limit - len(rows))
        return [(Commit.decode(body), decode(key, state)) for body, state in rows]

    def slots_of(self, lanes: Lanes, subject_ids: Collection[str]) -> list[str]:
        starts = [self._addresses.key(SLOT + id) for id in subject_ids]
        (result,) = self._server.read(SLOTS_OF, starts=starts, lanes=lane_bounds(lanes))
        # The nearest lane, and the newest record in it, come last.
        exists = {key: is_there for _, _, key, is_there in sorted(result[0])}
        return [key for key, is_there in exists.items() if is_there]

    def keys(self, prefix: str) -> Iterator[list[str]]:
        after = self._addresses.key(prefix)
        cypher, end = _range("FactmendRecord", "address", "key"), after + END
        while rows := self._server.read(cypher, after=after, end=end, limit=PAGE):
            yield list(dict.fromkeys(key for _, key in rows))
            if len(rows) < PAGE:
                return
            # Past the last key's other versions, so that no key comes twice.
            after = self._addresses.key(rows[-1][1]) + END

    def changed(self, lane: int, after: int, last: int) -> Iterator[list[str]]:
        start, end = (self._addresses.commit(lane, number + 1) for number in (after, last))
        cypher = _range("FactmendRecord", "position", "key")
        while rows := self._server.read(cypher, after=start, end=end, limit=PAGE):
            yield [key for _, key in rows]
            if len(rows) < PAGE:
                return
            start = rows[-1][0]

    @contextmanager
    def write(self, branch: str) -> Iterator[Neo4jWriter]:
        migrate(self._server)
        read = partial(self.read, follow=False)
        with closing(Neo4jWriter(self._server, self._addresses, branch, read)) as writer:
            writer.clear_staged()
            yield writer

    def faults(self) -> Iterator[str]:
        return faults(self._server, self._addresses)

    def close(self) -> None:
        self._server.close()

    def _states(self, cypher: str, lanes: Lanes, addresses: list[str]) -> dict[str, State]:
        if not lanes or not addresses:
            return {}
        (result,) = self._server.read(cypher, addresses=addresses, lanes=lane_bounds(lanes))
        return _decoded(result[0])


def _decoded(rows: list[Any]) -> dict[str, State]:
    # The nearest lane comes last, so that its record is the one that stays.
    texts = {key: text for _, key, text in sorted(rows, reverse=True)}
    return {k: state for k, text in texts.items() if (state := decode(k, text)) is not None}


def lane_bounds(lanes: Lanes) -> list[dict[str, object]]:
    return [
        {"depth": depth, "first": position(lane, 0), "last": position(lane, last)}
        for depth, (lane, last) in enumerate(lanes)
    ]
