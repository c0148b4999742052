"""The store's operations on a Neo4j server."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from factmend.graph.commits import Commit, Lanes
from factmend.graph.neo4j import queries
from factmend.graph.neo4j.addresses import END, Addresses, digest, position
from factmend.graph.neo4j.inspection import database_id, faults
from factmend.graph.neo4j.migrations import MIGRATIONS, migrate, stored_version
from factmend.graph.neo4j.queries import LEAPS, lane_bounds
from factmend.graph.neo4j.refs import Refs
from factmend.graph.neo4j.server import Server
from factmend.graph.neo4j.writer import Neo4jWriter, published_commit
from factmend.graph.records import ENTITY, RELATION, SLOT, State, decode
from factmend.graph.store import NO_LIMIT, PAGE, Identity, Ref, Subjects, capped

# Nearly every subject has fewer records, and so many cost little beside a round trip.
FIRST_LEAP = 32


class Neo4jStore:
    def __init__(self, url: str, graph: str, database: str | None, auth: Any) -> None:
        self._server = Server(url, database, auth)
        self._addresses = Addresses(graph)
        self._refs = Refs(self._server, self._addresses)
        try:
            # A migration with no statement changes nothing that is read, so it waits for a write.
            if (version := stored_version(self._server)) and any(MIGRATIONS[version:]):
                migrate(self._server)
        except BaseException:
            self._server.close()
            raise

    def identity(self) -> Identity:
        return Identity(database_id(self._server), self._addresses.name)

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

    def commits(self, lane: int, last: int, *, limit: int | None = None) -> list[Commit]:
        after, end = (self._addresses.commit(lane, number) for number in (0, last + 1))
        rows = self._server.read(queries.COMMITS, after=after, end=end, limit=capped(limit))
        return [Commit.decode(body) for _, body in rows]

    def commits_named(self, name: str) -> list[Commit]:
        at = self._addresses.text(name)
        rows = self._server.read(queries.COMMITS_NAMED, after=at, end=at + END, limit=NO_LIMIT)
        return [Commit.decode(body) for _, body in rows]

    def read(self, lanes: Lanes, keys: Collection[str], *, follow: bool) -> dict[str, State]:
        addresses = [self._addresses.key(key) for key in keys if len(key) > 1]
        cypher = queries.READ_AND_FOLLOW if follow else queries.READ
        return self._states(cypher, lanes, addresses=addresses) if addresses else {}

    def find(self, lanes: Lanes, terms: Collection[str]) -> dict[str, State]:
        starts = [self._addresses.term(term) for term in terms]
        return self._states(queries.FIND, lanes, terms=starts) if starts else {}

    def fetch(
        self, lanes: Lanes, keys: Collection[str], terms: Collection[str], limit: int
    ) -> tuple[dict[str, State], dict[str, list[str]]]:
        if not terms:
            return self.read(lanes, keys, follow=True), {}
        starts = {self._addresses.term(term): term for term in terms}
        ((rows, listed),) = self._server.read(
            queries.FETCH,
            addresses=[self._addresses.key(key) for key in keys],
            terms=list(starts),
            limit=limit,
            lanes=lane_bounds(lanes),
        )
        states = _decoded(rows)
        slots = {self._addresses.key(key): key for key in states if key[0] == SLOT}
        return states, {starts[at]: [slots.get(a, "") for a in found] for at, found in listed}

    def subjects(
        self,
        commit: Commit,
        key: str,
        terms: Collection[str],
        relation_ids: Collection[str],
        branch: str | None,
    ) -> Subjects | None:
        values = {
            "address": self._addresses.key(key),
            "terms": [self._addresses.term(term) for term in terms],
            "relations": [digest(id) for id in relation_ids],
            "lanes": lane_bounds(commit.lanes),
        }
        if branch is None:
            found = self._server.read(queries.SUBJECTS, **values)
        else:
            # A commit's JSON begins with its id.
            head = {"branch": self._addresses.text(branch), "commit": f'{{"id": "{commit.id}"'}
            found = self._server.read_fresh(queries.SUBJECTS_AT_HEAD, **values, **head)
        for rows, named in found:
            states = _decoded(rows)
            entities = {key: state for key, state in states.items() if key[0] == ENTITY}
            return Subjects(entities, states | _decoded(named))
        return None

    def indexed(self, term: str) -> list[str]:
        rows = self._server.read(queries.INDEXED, terms=[self._addresses.term(term)])
        return [key for (key,) in rows]

    def revisions(self, lanes: Lanes, key: str, limit: int) -> list[tuple[Commit, State | None]]:
        rows: list[Any] = []
        address = self._addresses.key(key)
        for lane, number in lanes:
            first, last = (address + position(lane, n) for n in (0, number))
            rest = limit - len(rows)
            rows += self._server.read(queries.REVISIONS, first=first, last=last, limit=rest)
        return [(Commit.decode(body), decode(key, state)) for body, state in rows]

    def keys_under(self, lanes: Lanes, starts: Collection[str]) -> list[str]:
        ranges = list(map(self._range, starts))
        rows, limits, bounds = [], _leaps(), lane_bounds(lanes)
        while ranges:
            ((found, ranges),) = self._server.read(
                queries.SLOTS_OF, ranges=ranges, limit=next(limits), lanes=bounds
            )
            rows += found
        return [key for key, is_there in _nearest(rows).items() if is_there]

    def keys(self, prefix: str) -> Iterator[list[str]]:
        (after, end), limits = self._range(prefix), _leaps()
        while after:
            ((keys, after),) = self._server.read(
                queries.KEYS, ranges=[[after, end]], limit=next(limits)
            )
            if keys:
                yield keys

    def changed(self, lane: int, after: int, last: int) -> Iterator[list[str]]:
        start, end = (self._addresses.commit(lane, number + 1) for number in (after, last))
        while rows := self._server.read(queries.CHANGED, after=start, end=end, limit=PAGE):
            yield [key for _, key in rows]
            if len(rows) < PAGE:
                return
            start = rows[-1][0]

    def relations_changed(self, lane: int, after: int, last: int) -> list[str]:
        starts = [self._addresses.commit(lane, n + 1) + RELATION for n in range(after, last)]
        ((keys,),) = self._server.read(queries.RELATIONS_CHANGED, starts=starts)
        return list(keys)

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

    def _range(self, prefix: str) -> list[str]:
        start = self._addresses.key(prefix)
        return [start, start + END]

    def _states(self, cypher: str, lanes: Lanes, **values: list[str]) -> dict[str, State]:
        if not lanes:
            return {}
        ((rows,),) = self._server.read(cypher, lanes=lane_bounds(lanes), **values)
        return _decoded(rows)


def _leaps() -> Iterator[int]:
    """Short at first, for a few keys with long histories, and then longer, for many keys."""
    limit = FIRST_LEAP
    while True:
        yield (limit := min(limit, PAGE // LEAPS))
        limit *= 8


def _nearest(rows: list[Any]) -> dict[str, Any]:
    # The nearest lane comes last, so that its record is the one that stays.
    return {key: value for _, key, value in sorted(rows, reverse=True)}


def _decoded(rows: list[Any]) -> dict[str, State]:
    texts = _nearest(rows)
    return {k: state for k, text in texts.items() if (state := decode(k, text)) is not None}
