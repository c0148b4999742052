"""The command that serves a graph to an agent."""

import shlex
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from factmend.cli import output
from factmend.cli.options import (
    Branch,
    Database,
    Db,
    Graph,
    Llm,
    Method,
    Planner,
    Reader,
    existing,
    refuse_server,
)
from factmend.graph.opening import is_server
from factmend.graph.store import MAIN

PROPOSALS = "proposals"


def mcp(
    db: Db,
    read_only: Annotated[bool, Option("--read-only", help="Offer no tool that writes.")] = False,
    allow_writes: Annotated[
        bool, Option("--allow-writes", help="Commit the agent's edits with no review.")
    ] = False,
    review_branch: Annotated[
        str | None, Option(metavar="NAME", help=f"Where edits wait, by default '{PROPOSALS}'.")
    ] = None,
    author: Annotated[str, Option(metavar="NAME", help="Signs the agent's commits.")] = "agent",
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    reader: Reader = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
) -> None:
    """Serve an agent by MCP, on standard input and output. Its edits wait on a branch."""
    if read_only + allow_writes + (review_branch is not None) > 1:
        raise BadParameter("give only one of --read-only, --allow-writes and --review-branch")
    refuse_server(db)
    answering = {"llm": llm, "method": method, "planner": planner, "reader": reader}
    with ExitStack() as stack:
        # A user's own method is imported here, and may print.
        with output.printing_aside():
            opened = existing(db, graph, database, branch, author=author, **answering)
            kb = stack.enter_context(opened)
        from factmend.server.mcp.app import create_server
        from factmend.server.mcp.review import Review

        review = None
        if not (read_only or allow_writes):
            # One branch for all bases would carry each base's facts into the others.
            name = review_branch or (PROPOSALS if branch == MAIN else f"{branch}-{PROPOSALS}")
            review = Review(kb, branch, name, _merge_command(name, db, graph, database, branch))
        # The SDK waits for a line that cannot be cancelled. A write is whole or absent anyway.
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_DFL))
        create_server(kb, branch, review, read_only=read_only).run()


def _merge_command(source: str, db: str, graph: str, database: str | None, branch: str) -> str:
    """The owner's shell is in another folder than the one in which the host starts this."""
    words = ["factmend", "merge", source, "--db"]
    words.append(db if is_server(db) else str(Path(db).expanduser().absolute()))
    words += ["--graph", graph] if graph != "default" else []
    words += ["--database", database] if database else []
    words += ["--branch", branch] if branch != MAIN else []
    return shlex.join(words)
