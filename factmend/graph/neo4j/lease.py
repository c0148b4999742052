"""The lease that makes one process the writer of a branch.

The branch's node counts `turn`s, one for each holder, and the `step`s of the present turn. A write
names both, so one that comes twice, or late, or from a writer that has stalled, changes nothing.
Clocks decide only who may take over, never whether a write counts.
"""

import random
import secrets
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from factmend.graph.neo4j.addresses import Addresses
from factmend.graph.neo4j.server import Server, Statement
from factmend.graph.store import MAIN, MAIN_LANE, WAIT_SECONDS, StoreError, no_branch, still_busy

# How long a writer that was killed holds up the next. One that has worked for long has more to
# lose, and longer pauses to collect garbage, so its lease grows to a quarter of its age.
LEASE_SECONDS = 5.0
LONGEST_LEASE_SECONDS = 60.0

# Waiting for a lock must neither age a rival's lease nor shorten one's own. So `timestamp()`, the
# statement's start, judges a lease, and the time of writing sets one.
_NOW = "datetime.realtime().epochMillis"
# Setting a property takes the node's lock, and only what is read after that can be trusted.
_LOCK = "SET b.lock = true WITH b WHERE b.address = $address"
_LOCKED = f"MATCH (b:FactmendBranch {{address: $address}}) {_LOCK}"
# Whoever has waited longest is `next`, so that a writer in a loop cannot starve the others.
_TAKE = f"""
{_LOCK}
WITH b, coalesce($since, timestamp()) AS since, coalesce(b.token = $token, false) AS was_ours
WITH *, b.next IS NULL OR b.next = $token OR b.next_expires < timestamp()
    OR since < b.next_since AS is_next
WITH *, was_ours OR is_next AND (b.token IS NULL OR b.expires < timestamp()) AS is_ours
SET b += CASE
    WHEN was_ours THEN {{expires: {_NOW} + $millis}}
    WHEN is_ours THEN {{
        token: $token, turn: coalesce(b.turn, 0) + 1, step: 0, expires: {_NOW} + $millis, next: null
    }}
    WHEN is_next AND NOT coalesce(b.next = $token AND b.next_expires > timestamp() + 500, false)
    THEN {{next: $token, next_since: since, next_expires: {_NOW} + 1000}}
    ELSE {{}}
END
RETURN is_ours, is_next, since, b.turn, b.lane, CASE WHEN is_ours THEN b.commit END, b.staged
"""
_MAIN = """
MERGE (b:FactmendBranch {address: $address})
ON CREATE SET b.graph = $graph, b.name = $branch, b.lane = $lane, b.head = 0
"""
_OTHER = "MATCH (b:FactmendBranch {address: $address}) WHERE b.lane IS NOT NULL"
_IF_HELD = f"{_LOCKED} AND b.token = $token AND b.turn = $turn"
_RENEW = f"{_IF_HELD} SET b.expires = {_NOW} + $millis"
_STEP = f"""
{_IF_HELD} AND b.step < $step
SET b += $marks, b.step = $step, b.expires = {_NOW} + $millis
"""
_WAS_TAKEN = f"{_IF_HELD} AND b.step = $step RETURN true"
_RELEASE = f"""{_LOCKED}
SET b.token = CASE WHEN b.token <> $token THEN b.token END,
    b.next = CASE WHEN b.next <> $token THEN b.next END
"""


def lost_lease() -> StoreError:
    return StoreError(
        "This writer stalled or was cut off, and another took over the branch, so nothing was "
        "written: try again."
    )


class Lease:
    def __init__(self, server: Server, addresses: Addresses, branch: str) -> None:
        self._server = server
        self._values: dict[str, Any] = {
            "address": addresses.text(branch),
            "token": secrets.token_hex(12),
            "millis": int(LEASE_SECONDS * 1000),
        }
        self._step = 0
        self._ended = threading.Event()
        try:
            self.lane, self.head, self.found_staged = self._take(addresses.name, branch)
            self._keep_alive()
        except BaseException:
            with suppress(StoreError):
                self.release()
            raise

    def write(self, statements: Sequence[Statement], **marks: object) -> None:
        """Run statements once, in one transaction, which also sets properties of the branch."""
        values = self._next_step(marks)
        guard, done = (_STEP + "RETURN true", values), (_WAS_TAKEN, values)
        if not self._server.write_if(statements, guard, done, self._ended):
            raise lost_lease()

    def end(self, last: str, done: str, **values: Any) -> bool:
        """Give the lease up in one statement with `last`, in which `b` is the branch.

        A try whose reply was lost leaves no lease for the next, so `done` must then return a row.
        """
        values |= self._next_step({"token": None})
        return bool(
            self._server.on_leader(f"{_STEP} WITH b {last} RETURN true", **values)
            or self._server.read_fresh(done, **values)
        )

    def read(self, cypher: str, **values: Any) -> list[Any]:
        return self._server.on_leader(cypher, hurry=self._ended, **values)

    def forget(self) -> None:
        """Stop renewing it, and stop waiting for a server that is away."""
        self._ended.set()

    def release(self) -> None:
        self.forget()
        self._server.on_leader(_RELEASE, hurry=self._ended, **self._values)

    def _next_step(self, marks: dict[str, object]) -> dict[str, Any]:
        self._step += 1
        return self._values | {"step": self._step, "marks": marks}

    def _take(self, graph: str, branch: str) -> tuple[int, str | None, bool]:
        started = time.monotonic()
        values = self._values.copy()
        values.update(graph=graph, branch=branch, lane=MAIN_LANE, since=None)
        take = (_MAIN if branch == MAIN else _OTHER) + _TAKE
        tries_as_next = 0
        while rows := self._server.on_leader(take, **values):
            is_ours, is_next, values["since"], turn, lane, head, staged = rows[0]
            if is_ours:
                self._values["turn"] = turn
                return lane, head, bool(staged)
            if time.monotonic() - started > WAIT_SECONDS:
                raise still_busy(f"the graph {graph!r}")
            tries_as_next += is_next
            pause = min(0.005 * tries_as_next, 0.25) if is_next else 0.25
            time.sleep(random.uniform(pause / 4, pause))
        raise no_branch(branch)

    def _keep_alive(self) -> None:
        """The writer may sort for minutes without a word to the server."""
        server, values, ended, started = self._server, self._values, self._ended, time.monotonic()

        def renew() -> None:
            while not ended.wait(LEASE_SECONDS / 5):
                seconds = min((time.monotonic() - started) / 4, LONGEST_LEASE_SECONDS)
                values["millis"] = int(max(seconds, LEASE_SECONDS) * 1000)
                with suppress(StoreError):
                    server.on_leader(_RENEW, hurry=ended, **values)

        # Ctrl-C may come before anyone has undertaken to end the lease, so the thread must not
        # keep it from being collected.
        weakref.finalize(self, ended.set)
        threading.Thread(target=renew, daemon=True).start()
