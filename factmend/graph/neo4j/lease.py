"""The lease that makes one process the writer of a branch."""

import random
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from factmend.graph.neo4j.addresses import Addresses
from factmend.graph.neo4j.server import Server, Statement
from factmend.graph.store import MAIN, MAIN_LANE, WAIT_SECONDS, StoreError, no_branch, still_busy

# How long a writer that was killed holds up the next.
LEASE_SECONDS = 10.0

# Setting a property takes the node's lock, and only what is read after that can be trusted.
_TAKE = """
SET b.lock = true
WITH b WHERE b.address = $address
WITH b, b.token IS NULL OR b.token = $token OR b.expires < timestamp() AS is_free
SET b += CASE WHEN is_free THEN {token: $token, expires: timestamp() + $millis} ELSE {} END
RETURN is_free, b.lane, b.commit, b.staged
"""
_MAIN = """
MERGE (b:FactmendBranch {address: $address})
ON CREATE SET b.graph = $graph, b.name = $branch, b.lane = $lane, b.head = 0
"""
_OTHER = "MATCH (b:FactmendBranch {address: $address}) WHERE b.lane IS NOT NULL"
_IF_HELD = """
MATCH (b:FactmendBranch {address: $address})
SET b.lock = true
WITH b WHERE b.token = $token
"""
_RENEW = _IF_HELD + "SET b += $marks, b.expires = timestamp() + $millis RETURN true"
_RELEASE = _IF_HELD + "SET b.token = null"


class Lease:
    """Every write checks the token, so a writer that stalled past its lease can do no harm."""

    def __init__(self, server: Server, addresses: Addresses, branch: str) -> None:
        self._server = server
        self._values: dict[str, Any] = {
            "address": addresses.text(branch),
            "token": secrets.token_hex(12),
            "millis": int(LEASE_SECONDS * 1000),
        }
        self._ended = threading.Event()
        self.lane, self.head, self.found_staged = self._take(addresses.name, branch)
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def write(self, statements: Sequence[Statement], **marks: object) -> None:
        """Run statements in one transaction, which also sets properties of the branch."""
        if not self._server.write_if((_RENEW, self._values | {"marks": marks}), statements):
            raise StoreError(
                "This writer stalled, and another took over the branch, so nothing was written: "
                "try again."
            )

    def forget(self) -> None:
        """Stop renewing it."""
        self._ended.set()

    def release(self) -> None:
        self.forget()
        self._server.on_leader(_RELEASE, **self._values)

    def _take(self, graph: str, branch: str) -> tuple[int, str | None, bool]:
        deadline = time.monotonic() + WAIT_SECONDS
        values = self._values | {"graph": graph, "branch": branch, "lane": MAIN_LANE}
        pause = 0.01
        take = (_MAIN if branch == MAIN else _OTHER) + _TAKE
        while rows := self._server.on_leader(take, **values):
            is_free, lane, head, staged = rows[0]
            if is_free:
                return lane, head, bool(staged)
            if time.monotonic() > deadline:
                raise still_busy(f"the graph {graph!r}")
            time.sleep(random.uniform(0, pause))
            pause = min(2 * pause, 0.3)
        raise no_branch(branch)

    def _keep_alive(self) -> None:
        """The writer may sort for minutes without a word to the server."""
        while not self._ended.wait(LEASE_SECONDS / 4):
            with suppress(StoreError):
                self._server.on_leader(_RENEW, **self._values, marks={})
