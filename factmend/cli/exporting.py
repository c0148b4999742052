"""The command that writes facts out."""

import sys
from dataclasses import asdict
from typing import Annotated

from typer import Argument, BadParameter, Option

from factmend.cli import output
from factmend.cli.options import At, Branch, Database, Db, Graph, Json, at_version, existing
from factmend.graph.store import MAIN


def export(
    db: Db,
    file: Annotated[
        str, Argument(help="With none, or -, standard output. The suffix .gz packs it.")
    ] = "-",
    format: Annotated[
        str | None, Option(help="csv, jsonl, nt or ttl, if the file's suffix does not say.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="VERSION", help="Write the edits that lead from this version.")
    ] = None,
    passages: Annotated[
        bool, Option("--passages", help="Write the passages, as JSON Lines, in place of the facts.")
    ] = False,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Write a version's facts or passages for 'load', or with --since a diff for 'apply'."""
    is_piped = file in ("-", "/dev/stdout")
    if is_piped and (json or not sys.stdout):
        raise BadParameter("give a FILE; for facts as JSON on standard output, use --format jsonl")
    with existing(db, graph, database, branch) as kb:
        # Bytes, as the terminal's encoding may lack some characters.
        target = getattr(sys.stdout, "buffer", sys.stdout) if is_piped else file
        done = at_version(kb, at).export(target, format=format, since=since, passages=passages)
        if json:
            output.print_json(asdict(done))
            return
        more = [f"... and {done.more_warnings:,} more."] if done.more_warnings else []
        for warning in [*done.warnings, *more]:
            output.print_note(f"Warning: {warning}")
        if not is_piped:
            output.print_lines([str(done)])
