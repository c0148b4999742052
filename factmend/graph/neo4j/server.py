"""The connection to a Neo4j server, and its failures in plain words."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from neo4j import READ_ACCESS, WRITE_ACCESS, GraphDatabase, ManagedTransaction, RoutingControl
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from factmend.graph.store import StoreError

Statement = tuple[str, dict[str, Any]]

_ACCESS = {RoutingControl.READ: READ_ACCESS, RoutingControl.WRITE: WRITE_ACCESS}


class Server:
    """Every call has its own session. They share bookmarks, so each sees the writes before it."""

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
        with self._plain_errors():
            self._driver = GraphDatabase.driver(
                _checked(url, self.place),
                auth=self._auth,
                connection_timeout=10,
                connection_acquisition_timeout=20,
                max_transaction_retry_time=15,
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
        return self._read(cypher, values, RoutingControl.READ)

    def read_fresh(self, cypher: str, **values: Any) -> list[Any]:
        """From the leader: its bookmark then holds back any follower until it has caught up."""
        return self._read(cypher, values, RoutingControl.WRITE)

    def on_leader(self, cypher: str, **values: Any) -> list[Any]:
        """Write, in a transaction that the driver may try again."""
        return self._query(cypher, values, RoutingControl.WRITE)

    def write_if(self, guard: Statement, statements: Sequence[Statement]) -> bool:
        """Run the statements in one transaction, if its first, the guard, returns a row."""

        def work(transaction: ManagedTransaction) -> bool:
            if not list(transaction.run(*guard)):
                return False
            for statement in statements:
                transaction.run(*statement).consume()
            return True

        with self._plain_errors():
            bookmarks = self._driver.execute_query_bookmark_manager
            with self._driver.session(
                database=self._database, bookmark_manager=bookmarks
            ) as session:
                return session.execute_write(work)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._driver.close()

    def _read(self, cypher: str, values: dict[str, Any], routing: RoutingControl) -> list[Any]:
        """An auto-commit query is one round trip, where a transaction that can retry is two."""
        with self._plain_errors():
            try:
                with self._driver.session(
                    database=self._database,
                    default_access_mode=_ACCESS[routing],
                    bookmark_manager=self._driver.execute_query_bookmark_manager,
                    fetch_size=-1,
                ) as session:
                    return list(session.run(cypher, values))
            except (DriverError, Neo4jError) as error:
                if not error.is_retryable():
                    raise
        return self._query(cypher, values, routing)

    def _query(self, cypher: str, values: dict[str, Any], routing: RoutingControl) -> list[Any]:
        with self._plain_errors():
            return self._driver.execute_query(cypher, values, routing, self._database).records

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
        return f"{self.place} failed ({' '.join(str(reason).split())}): see the server's log."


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
