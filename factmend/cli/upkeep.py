"""The commands that check a store and copy it."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, BadParameter, Context, Exit, Option

from factmend.cli import output
from factmend.cli.options import Database, Db, Graph, Json, existing


def verify(db: Db, graph: Graph = "default", database: Database = None, json: Json = False) -> None:
    """Check a graph's history, records and indexes. The exit status is 1 on any problem."""
    with existing(db, graph, database) as kb:
        found = kb.verify()
        if json:
            output.print_json({"sound": bool(found), **asdict(found)})
        else:
            more = [f"... and {found.more_problems:,} more."] if found.more_problems else []
            output.print_lines([*found.problems, *more, str(found)])
        if not found:
            raise Exit(1)


def copy(
    context: Context,
    source: Annotated[str, Argument(help="An SQLite file or a Neo4j URL.")],
    target: Annotated[
        str | None, Argument(help="The same. With --db, give only the target.")
    ] = None,
    db: Annotated[
        str | None,
        Option(
            envvar="FACTMEND_DB", metavar="SOURCE", help="The source, if it is not given first."
        ),
    ] = None,
    graph: Graph = "default",
    database: Database = None,
    to_graph: Annotated[
        str | None, Option(metavar="NAME", help="The target's graph, if not of the same name.")
    ] = None,
    to_database: Annotated[
        str | None, Option(metavar="NAME", help="The target's Neo4j database.")
    ] = None,
    json: Json = False,
) -> None:
    """Copy a graph with its whole history, or bring an earlier copy up to date.

    A target with a user of its own takes FACTMEND_TO_USERNAME and FACTMEND_TO_PASSWORD.
    """
    given = context.get_parameter_source("db")
    if db and target is None:
        source, target = db, source
    elif target is None or (given and given.name == "COMMANDLINE"):
        raise BadParameter("give SOURCE and TARGET, or TARGET with --db SOURCE")
    with existing(source, graph, database) as kb:
        try:
            copied = kb.copy(target, graph=to_graph, database=to_database)
        except KeyboardInterrupt as interrupt:
            for note in getattr(interrupt, "__notes__", ()):
                output.print_note(note)
            raise
    if json:
        output.print_json(asdict(copied))
    else:
        output.print_lines([str(copied)])
