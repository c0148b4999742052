"""The commands that keep checks and run them."""

from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from factmend.cli import output
from factmend.cli.options import At, Branch, Database, Db, Graph, Json, Llm, Message, existing
from factmend.cli.version_output import print_commit
from factmend.graph.differences import listed
from factmend.graph.store import MAIN


def checks(
    db: Db,
    add: Annotated[str | None, Option(metavar="FILE", help="Keep the checks of a file.")] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="QUESTION", help="Drop a check. May be repeated.")
    ] = None,
    message: Message = "",
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the checks, which are questions with expected answers, or add or remove some."""
    if add and remove:
        raise BadParameter("give --add or --remove, not both")
    with existing(db, graph, database, branch) as kb:
        if add is not None:
            print_commit(kb.add_checks(add, message=message), json)
        elif remove:
            print_commit(kb.remove_checks(remove, message=message), json)
        elif json:
            found = kb.checks()
            output.print_json_list({"question": c.question, "answers": c.expected} for c in found)
        else:
            output.print_lines(f"{check} {listed(check.expected)}" for check in kb.checks())


def check(
    db: Db,
    file: Annotated[str | None, Argument(help="Run these, not the graph's own.")] = None,
    llm: Llm = None,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Run the checks. The exit status is 1 if any fails."""
    with (
        existing(db, graph, database, branch, llm=llm) as kb,
        output.printing_aside(),
        output.waiting_for("Checking"),
    ):
        run = kb.check(file, at=at)
    if json:
        results = [
            {"expected": r.expected, "passed": r.passed, **output.answer_json(r.answer)}
            for r in run.results
        ]
        output.print_json({"version": run.version, "passed": bool(run), "results": results})
    else:
        output.print_lines(f"FAILED {result}" for result in run.failed)
        passed = len(run.results) - len(run.failed)
        output.print_lines([f"{passed:,} of {len(run.results):,} checks pass at {run.version}."])
    if not run:
        raise Exit(1)
