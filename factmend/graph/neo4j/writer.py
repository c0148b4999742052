"""Stage, then publish. Even one Neo4j transaction is not seen all at once, so records are written
above the head, where no reader looks, and a last small transaction moves the head."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from factmend.graph.commits import Commit, Lanes, Tally
from factmend.graph.neo4j.addresses import END, Addresses, position
from factmend.graph.neo4j.lease import Lease
from factmend.graph.neo4j.picture import Picture
from factmend.graph.neo4j.server import Server
from factmend.graph.neo4j.staging import record_statements
from factmend.graph.records import Change, State, decode, encode
from factmend.graph.store import MAIN_LANE, StoreError, next_lanes

CHUNK = 2000

_PUT_COMMIT = "CREATE (c:FactmendCommit) SET c = $commit"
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
# Taking the branch's lock waits for a publishing transaction that is still on its way.
_SETTLE = """
MATCH (b:FactmendBranch {address: $branch}) SET b.lock = true
WITH b MATCH (c:FactmendCommit {address: $commit}) RETURN true
"""


def published_commit(server: Server, addresses: Addresses, id: str) -> Commit | None:
    cypher = "MATCH (c:FactmendCommit {address: $address}) RETURN c.body"
    rows = server.read_fresh(cypher, address=addresses.text(id))
    return Commit.decode(rows[0][0]) if rows and rows[0][0] else None


class Neo4jWriter:
    def __init__(
        self,
        server: Server,
        addresses: Addresses,
        branch: str,
        read: Callable[[Lanes, Collection[str]], dict[str, State]],
    ) -> None:
        self._server = server
        self._addresses = addresses
        self._branch = branch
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
        self._has_staged = self._lease.found_staged
        self._is_published = False

    def put(self, changes: Sequence[Change]) -> None:
        encoded = [(change, encode(change.after)) for change in changes]
        self.tally.add((change.key, state) for change, state in encoded)
        self._pending += encoded
        while len(self._pending) >= CHUNK:
            self._stage()

    def publish(self, commit: Commit) -> None:
        while self._pending:
            self._stage()
        lane, number = self.lanes[0]
        address, body = self._addresses.text(commit.id or ""), commit.encode()
        node = {
            "address": address,
            "position": self._position,
            "batch": self._addresses.text(commit.name) + position(lane, number),
            "body": body,
        }
        try:
            self._lease.write(
                [(_PUT_COMMIT, {"commit": node})], head=number, commit=body, staged=None, token=None
            )
        except StoreError as error:
            # The reply may have been lost after the transaction went through.
            if not self._was_published(commit, address, error):
                raise
        self._is_published = True

    def rename(self, name: str) -> None:
        self._lease.write([], name=name, address=self._addresses.text(name), token=None)
        self._is_published = True

    def clear_staged(self) -> None:
        """Remove what was staged and never published, by this writer or by one that died."""
        if not self._has_staged:
            return
        bounds = {"start": self._position, "end": self._position + END}
        # Positions put slots after the entities that they name, so going backwards frees those.
        while rows := self._server.on_leader(_STAGED, **bounds, limit=CHUNK):
            staged = {key: decode(key, state) for _, key, state in rows}
            statements = list(self._picture.wipe(staged)) if self._picture else []
            statements.append((_DROP_RECORDS, bounds | {"start": rows[-1][0]}))
            self._lease.write(statements)
        self._lease.write([], staged=None)
        self._has_staged = False

    def close(self) -> None:
        """If the server is out of reach the lease runs out, and the next writer clears up."""
        try:
            with suppress(StoreError):
                if not self._is_published:
                    self.clear_staged()
                    self._lease.release()
        finally:
            self._lease.forget()

    def _stage(self) -> None:
        chunk, self._pending = self._pending[:CHUNK], self._pending[CHUNK:]
        statements = list(record_statements(self._addresses, *self.lanes[0], chunk))
        if self._picture:
            statements += self._picture.draw([change for change, _ in chunk])
        self._has_staged = True
        self._lease.write(statements, staged=True)

    def _was_published(self, commit: Commit, address: str, cause: StoreError) -> bool:
        try:
            branch = self._addresses.text(self._branch)
            return bool(self._server.on_leader(_SETTLE, branch=branch, commit=address))
        except StoreError:
            raise StoreError(
                f"The connection to {self._server.place} was lost while commit {commit.id} was "
                "being published: the log will show whether it went in, wholly or not at all."
            ) from cause
