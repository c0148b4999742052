"""Looking after a whole graph: checking its invariants, and copying it."""

import os
from contextlib import closing
from typing import Any

from factmend.client import arguments
from factmend.client.handle import Handle
from factmend.client.progress import terminal_progress
from factmend.graph.copying import Copied, copy
from factmend.graph.opening import open_store
from factmend.graph.store import Store, StoreError
from factmend.graph.verify import Verification, verify


class Upkeep(Handle):
    """Both cover every branch and version of the graph, whichever this knowledge base reads."""

    def verify(self) -> Verification:
        """Check the store's invariants. The result is true if they hold, else see `problems`."""
        with terminal_progress("Verifying", "records") as progress:
            return verify(self._history.store, progress)

    def copy(
        self,
        target: str | os.PathLike[str],
        *,
        graph: str | None = None,
        database: str | None = None,
        auth: Any = None,
    ) -> Copied:
        """Copy the graph with its whole history, or bring an earlier copy up to date.

        `graph` is by default this graph's name. `auth` is the target's, by default
        FACTMEND_TO_USERNAME and FACTMEND_TO_PASSWORD, or else NEO4J_USERNAME and NEO4J_PASSWORD.
        """
        source, target = self._history.store, arguments.target(target)
        if database is not None:
            database = arguments.text(database, "database's name")
        graph = source.identity().graph if graph is None else graph
        with (
            closing(_open_target(target, graph, database, auth)) as store,
            terminal_progress("Copying", "records") as progress,
        ):
            return copy(source, store, progress)


def _open_target(target: str, graph: str, database: str | None, auth: Any) -> Store:
    if auth is None and (password := os.environ.get("FACTMEND_TO_PASSWORD")):
        auth = (os.environ.get("FACTMEND_TO_USERNAME") or "neo4j", password)
    try:
        return open_store(target, graph, database, auth)
    except StoreError as error:
        if "NEO4J_PASSWORD" in str(error):
            hint = "The target's own go in FACTMEND_TO_USERNAME and FACTMEND_TO_PASSWORD."
            error.args = (f"{error} {hint}",)
        raise
