"""Stage, then publish. Even one Neo4j transaction is not seen all at once, so a commit and its
records are written above the head, where no reader looks, and a last statement moves the head."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import accumulate

from factmend.graph.commits import Commit, Lanes, Tally
from factmend.graph.neo4j.addresses import END, Addresses, position
from factmend.graph.neo4j.lease import Lease, lost_lease
from factmend.graph.neo4j.picture import Picture
from factmend.graph.neo4j.server import Server, Statement
from factmend.graph.neo4j.staging import record_statements
from factmend.graph.records import Change, State, decode, encode
from factmend.graph.store import MAIN_LANE, StoreError, next_lanes

CHUNK = 2000
# A transaction is held in the server's memory, so one of long records has fewer.
CHUNK_CHARACTERS = 8 << 20

_PUT_COMMIT = "CREATE (c:FactmendCommit) SET c = $commit, c.staged = true"
_COMMIT = "MATCH (c:FactmendCommit {address: $commit}) "
_PUBLISH = _COMMIT + "SET c.staged = false, b.staged = null, b.head = $number, b.commit = c.body"
_WAS_PUBLISHED = _COMMIT + "WHERE c.staged = false RETURN true"
_IS_NAMED = """
MATCH (b:FactmendBranch) WHERE b.address STARTS WITH $graph AND b.commit = $body RETURN true
"""
_RENAME = "SET b.name = $name, b.address = $renamed"
_WAS_RENAMED = "MATCH (b:FactmendBranch {address: $renamed, lane: $lane}) RETURN true"
_STAGED = """
MATCH (r:FactmendRecord) USING INDEX SEEK r:FactmendRecord(position)
WHERE r.position > $start AND r.position < $end
RETURN r.position, r.key, r.state ORDER BY r.position DESC LIMIT $limit
"""
_DROP_RECORDS = """
MATCH (r:FactmendRecord) USING INDEX SEEK r:FactmendRecord(position)
WHERE r.position >= $start AND r.position < $end
DELETE r
"""
_DROP_COMMIT = "MATCH (c:FactmendCommit {position: $position}) DELETE c"


def published_commit(server: Server, addresses: Addresses, id: str) -> Commit | None:
    def look() -> tuple[str | None, bool]:
        # The mark is read first: a node that is being dropped loses it only with its body.
        rows = server.read_fresh(_COMMIT + "RETURN c.staged, c.body", commit=addresses.text(id))
        return (rows[0][1], bool(rows[0][0])) if rows else (None, False)

    body, is_staged = look()
    # The head may be seen to move before the mark does, and may then move on.
    if body and is_staged and not server.read_fresh(_IS_NAMED, graph=addresses.graph, body=body):
        body, is_staged = look()
        if is_staged:
            return None
    return Commit.decode(body) if body else None


class Neo4jWriter:
    def __init__(
        self,
        server: Server,
        addresses: Addresses,
        branch: str,
        read: Callable[[Lanes, Collection[str]], dict[str, State]],
    ) -> None:
        self._addresses = addresses
        self._lease = Lease(server, addresses, branch)
        self.head = Commit.decode(self._lease.head) if self._lease.head else None
        self.lanes = next_lanes(self._lease.lane, self.head)
        lane, number = self.lanes[0]
        head_lanes = self.head.lanes if self.head else ()
        self._position = addresses.commit(lane, number)
        self._picture = None
        if lane == MAIN_LANE:
            self._picture = Picture(addresses, number, lambda keys: read(head_lanes, keys))
        self.tally = Tally()
        self._pending: list[tuple[Change, str]] = []
        self._sending: Future[None] | None = None
        self._has_staged = self._lease.found_staged
        self._is_published = False

    def put(self, changes: Sequence[Change]) -> None:
        encoded = [(change, encode(change.after)) for change in changes]
        self.tally.add((change.key, state) for change, state in encoded)
        self._pending += encoded
        while len(self._pending) >= CHUNK or self._is_heavy():
            statements = self._next_chunk()
            self._await_chunk()
            self._sending = _in_background(partial(self._stage, statements))

    def publish(self, commit: Commit) -> None:
        lane, number = self.lanes[0]
        address = self._addresses.text(commit.id or "")
        node = {
            "address": address,
            "position": self._position,
            "batch": self._addresses.text(commit.name) + position(lane, number),
            "body": commit.encode(),
        }
        statements = self._next_chunk() if self._pending else []
        self._await_chunk()
        self._stage([*statements, (_PUT_COMMIT, {"commit": node})])
        doubt = f"The log will show whether commit {commit.id} went in, wholly or not at all."
        self._end(_PUBLISH, _WAS_PUBLISHED, doubt, commit=address, number=number)

    def rename(self, name: str) -> None:
        doubt = "The list of branches will show whether this one is still there."
        renamed, lane = self._addresses.text(name), self._lease.lane
        self._end(_RENAME, _WAS_RENAMED, doubt, name=name, renamed=renamed, lane=lane)

    def clear_staged(self) -> None:
        """Remove what was staged and never published, by this writer or by one that died."""
        if not self._has_staged:
            return
        # A step bars every earlier one that is still on its way, so one comes before looking.
        self._lease.write([])
        bounds = {"start": self._position, "end": self._position + END}
        # Positions put slots after the entities that they name, so going backwards frees those.
        while rows := self._lease.read(_STAGED, **bounds, limit=CHUNK):
            staged = {key: decode(key, state) for _, key, state in rows if key and state}
            statements = list(self._picture.wipe(staged)) if self._picture else []
            statements.append((_DROP_RECORDS, bounds | {"start": rows[-1][0]}))
            self._lease.write(statements)
        self._lease.write([(_DROP_COMMIT, {"position": self._position})], staged=None)
        self._has_staged = False

    def close(self) -> None:
        """If the server is out of reach the lease runs out, and the next writer clears up."""
        self._lease.forget()
        if self._is_published:
            return
        with suppress(StoreError):
            self._await_chunk()
        with suppress(StoreError):
            self.clear_staged()
            self._lease.release()

    def _is_heavy(self) -> bool:
        return sum(len(state) for _, state in self._pending) > CHUNK_CHARACTERS

    def _next_chunk(self) -> list[Statement]:
        sizes = list(accumulate(len(state) for _, state in self._pending[:CHUNK]))
        count = max(1, bisect_right(sizes, CHUNK_CHARACTERS))
        chunk, self._pending = self._pending[:count], self._pending[count:]
        statements = list(record_statements(self._addresses, *self.lanes[0], chunk))
        if self._picture:
            statements += self._picture.draw([change for change, _ in chunk])
        return statements

    def _stage(self, statements: list[Statement]) -> None:
        self._has_staged = True
        self._lease.write(statements, staged=True)

    def _await_chunk(self) -> None:
        if self._sending:
            self._sending.result()

    def _end(self, last: str, done: str, doubt: str, **values: object) -> None:
        try:
            self._is_published = self._lease.end(last, done, **values)
        except StoreError as error:
            raise StoreError(f"{error} {doubt}") from error
        if not self._is_published:
            raise lost_lease()


def _in_background(work: Callable[[], None]) -> Future[None]:
    """The server writes one chunk while Python makes the next. A pool's thread would delay exit."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work()
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
