"""The connection to a Neo4j server: trying again, and its failures in plain words."""

import logging
import os
import random
import time
from asyncio import CancelledError
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event
from typing import Any, TypeVar
from urllib.parse import urlsplit

from neo4j import READ_ACCESS, WRITE_ACCESS, GraphDatabase, Query, Session
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DatabaseError,
    DriverError,
    IncompleteCommit,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from factmend.graph.store import WAIT_SECONDS, StoreError

T = TypeVar("T")
Statement = tuple[str, dict[str, Any]]

# How long a server may be away, to restart or to elect a leader, before a call fails.
RETRY_SECONDS = 30.0
# How long a client that stalls in a transaction keeps its locks. One that really needs longer is
# tried again with twice the time.
TRANSACTION_SECONDS = 15.0

_OUT_OF_TIME = ("TransactionTimedOutClientConfiguration", "LockClientStopped")

# The driver logs each failed try as an error, which Python prints unless logging has been set up.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Server:
    """Each call borrows a session. All share bookmarks, so each sees the writes before it.

    A write is tried again even if it may have gone through, so it must be safe to run twice. Once
    the event `hurry` is set, a call no longer waits for a server that is away.
    """

    def __init__(self, url: str, database: str | None, auth: Any) -> None:
        if "@" in url:
            raise StoreError(
                "A Neo4j URL must not hold a user or password: "
                "set NEO4J_USERNAME and NEO4J_PASSWORD, or pass auth=(user, password)."
            )
        # Only the address is ever shown, in case a secret was put in the rest.
        self.place = f"Neo4j at {url.split('?')[0].split('#')[0]}"
        self._database = database
        self._auth = _credentials(auth)
        self._is_closed = False
        self._idle: dict[str, list[Session]] = {READ_ACCESS: [], WRITE_ACCESS: []}
        with self._plain_errors():
            self._driver = GraphDatabase.driver(
                _checked(url, self.place),
                auth=self._auth,
                connection_timeout=10,
                connection_acquisition_timeout=20,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
            try:
                # Without this, a first query would retry a dead address for a long time.
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise

    def read(self, cypher: str, **values: Any) -> list[Any]:
        return self._read(cypher, values, READ_ACCESS)

    def read_fresh(self, cypher: str, **values: Any) -> list[Any]:
        """From the leader: its bookmark then holds back any follower until it has caught up."""
        return self._read(cypher, values, WRITE_ACCESS)

    def on_leader(self, cypher: str, *, hurry: Event | None = None, **values: Any) -> list[Any]:
        """One statement that commits by itself, so that no lock waits on this process."""
        return self._retrying(
            WRITE_ACCESS,
            lambda session, seconds: list(session.run(Query(cypher, timeout=seconds), values)),
            hurry,
        )

    def write_if(
        self, statements: Sequence[Statement], guard: Statement, done: Statement, hurry: Event
    ) -> bool:
        """Run the statements in one transaction, and commit it if `guard` then returns a row.

        The guard comes last, so that its locks are held only for the commit. `done` must wait for
        those locks, and return a row if an earlier try went through.
        """
        may_be_in = False

        def work(session: Session, seconds: float) -> bool:
            nonlocal may_be_in
            if may_be_in and list(session.run(Query(done[0], timeout=seconds), done[1])):
                return True
            transaction = session.begin_transaction(timeout=seconds)
            for statement in statements:
                transaction.run(*statement).consume()
            if not list(transaction.run(*guard)):
                transaction.rollback()
                return False
            may_be_in = True
            transaction.commit()
            return True

        return self._retrying(WRITE_ACCESS, work, hurry)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            for idle in self._idle.values():
                while idle:
                    idle.pop().close()
            self._driver.close()

    def _read(self, cypher: str, values: dict[str, Any], access: str) -> list[Any]:
        """An auto-commit query is one round trip, where a transaction is two."""
        return self._retrying(access, lambda session, _: list(session.run(cypher, values)), None)

    def _retrying(self, access: str, work: Callable[[Session, float], T], hurry: Event | None) -> T:
        seconds, pause, deadline = TRANSACTION_SECONDS, 0.02, None
        while True:
            with self._plain_errors():
                try:
                    return self._in_session(access, work, seconds)
                except (DriverError, Neo4jError) as error:
                    # A kept connection may have died long ago, so there is always a second try.
                    if deadline and hurry and hurry.is_set():
                        raise
                    if _is_out_of_time(error) and seconds < WAIT_SECONDS:
                        seconds *= 2
                    elif not (error.is_retryable() or isinstance(error, IncompleteCommit)) or (
                        deadline and time.monotonic() > deadline
                    ):
                        raise
                    deadline = deadline or time.monotonic() + RETRY_SECONDS
            time.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, 1.0)

    def _in_session(self, access: str, work: Callable[[Session, float], T], seconds: float) -> T:
        """A session that is kept knows its database, which a new one would ask a router for."""
        try:
            session = self._idle[access].pop()
        except IndexError:
            session = self._driver.session(
                database=self._database,
                default_access_mode=access,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
                fetch_size=-1,
            )
        try:
            result = work(session, seconds)
        except (DriverError, Neo4jError):
            with suppress(DriverError, Neo4jError):
                session.close()
            raise
        except BaseException:
            # After Ctrl-C half a message may be on the wire, and closing would wait for its reply.
            # This is the one way to have the driver drop the connection instead.
            session.__exit__(CancelledError, None, None)  # type: ignore[no-untyped-call]
            raise
        self._idle[access].append(session)
        return result

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        if self._is_closed:
            raise StoreError(f"The connection to {self.place} has been closed: connect again.")
        try:
            yield
        except (DriverError, Neo4jError, OSError, ValueError) as error:
            raise StoreError(self._explain(error)) from error

    def _explain(self, error: Exception) -> str:
        code = error.code or "" if isinstance(error, Neo4jError) else ""
        if code.endswith("AuthenticationRateLimit"):
            return (
                f"{self.place} has had too many wrong passwords: check it, and wait five seconds."
            )
        if isinstance(error, AuthError):
            fault = "refused the user name or password" if self._auth else "needs a password"
            return f"{self.place} {fault}: set NEO4J_USERNAME and NEO4J_PASSWORD, or pass auth."
        if code.endswith("DatabaseNotFound"):
            return f"{self.place} has no database {self._database!r}: check its name."
        if isinstance(error, ConfigurationError):
            return f"{self.place} cannot be used ({error}): check the URL."
        # The driver raises ValueError for a host name that does not resolve.
        if isinstance(error, ServiceUnavailable | SessionExpired | OSError | ValueError):
            return f"Cannot reach {self.place}: check the URL, and that the server is running."
        reason = error.message if isinstance(error, Neo4jError) else str(error)
        # It does not tell its clients that its disk is full.
        more = ", and check that its disk has room" if isinstance(error, DatabaseError) else ""
        return f"{self.place} failed ({' '.join(str(reason).split())}): see the server's log{more}."


def _is_out_of_time(error: Exception) -> bool:
    return isinstance(error, Neo4jError) and (error.code or "").endswith(_OUT_OF_TIME)


def _checked(url: str, place: str) -> str:
    try:
        urlsplit(url).port  # noqa: B018
    except ValueError:
        raise StoreError(
            "The Neo4j URL has no valid port: write it as neo4j://host:7687."
        ) from None
    if urlsplit(url).path.strip("/"):
        raise StoreError(f"The URL of {place} has a path: name a database with `database`.")
    return url


def _credentials(auth: Any) -> Any:
    if auth is None:
        password = os.environ.get("NEO4J_PASSWORD")
        return (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
    if isinstance(auth, str | bytes) or (
        isinstance(auth, tuple | list) and [type(part) for part in auth] != [str, str]
    ):
        # The driver's own complaint would print the value.
        raise StoreError("auth must be a pair of strings: (user, password).")
    return tuple(auth) if isinstance(auth, list) else auth
