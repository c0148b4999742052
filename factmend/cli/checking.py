"""The commands that keep checks and run them."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from factmend.cli import output
from factmend.cli.committing import commit_and_print
from factmend.cli.options import (
    At,
    Branch,
    Database,
    Db,
    Detector,
    DryRun,
    Expect,
    Graph,
    Json,
    Llm,
    Message,
    Method,
    Planner,
    Prompts,
    Retriever,
    at_version,
    existing,
    writing_options,
)
from factmend.client import wire
from factmend.engine.checks import CheckResult
from factmend.graph.differences import told
from factmend.graph.store import MAIN


def checks(
    db: Db,
    add: Annotated[
        str | None,
        Option(metavar="FILE", help="Keep a file's checks: CSV, TSV, JSON or JSON Lines."),
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="QUESTION", help="Drop a check. May be repeated.")
    ] = None,
    message: Message = "",
    expect: Expect = None,
    dry_run: DryRun = False,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the checks, which are questions with expected answers, or add or remove some.

    A file has the columns question and answer. The answer 'unknown' means that there should be
    none, and several rows of one question make a list.
    """
    if (add is not None) + bool(remove) + (at is not None) > 1:
        raise BadParameter("give only one of --add, --remove and --at")
    if add is None and not remove and (dry_run or message or expect is not None):
        raise BadParameter("--dry-run, --expect and --message need --add or --remove")
    how = writing_options(message, expect, dry_run, checks=False)
    with existing(db, graph, database, branch) as kb:
        if add is not None:
            commit_and_print(lambda: kb.add_checks(add, **how), json, dry_run)
        elif remove:
            commit_and_print(lambda: kb.remove_checks(remove, **how), json, dry_run)
        elif json:
            found = at_version(kb, at).checks()
            output.print_json_list({"question": c.question, "answers": c.expected} for c in found)
        elif not output.print_lines(f"{c} {told(c.expected)}" for c in at_version(kb, at).checks()):
            output.print_note("This version has no checks: add some with --add FILE.")


def check(
    db: Db,
    file: Annotated[str | None, Argument(help="Run these, not the graph's own.")] = None,
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    prompts: Prompts = None,
    retriever: Retriever = None,
    detector: Detector = None,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Run the checks, and show the hops of each that fails. The exit status is then 1."""
    given = {"planner": planner, "prompts": prompts, "retriever": retriever, "detector": detector}
    with (
        existing(db, graph, database, branch, llm=llm, method=method, **given) as kb,
        output.printing_aside(),
        output.waiting_for("Checking"),
    ):
        run = kb.check(file, at=at)
    if json:
        results = [
            {"expected": r.expected, "passed": r.passed, **wire.answer_json(r.answer)}
            for r in run.results
        ]
        output.print_json({"version": run.version, "passed": bool(run), "results": results})
    else:
        output.print_lines(line for result in run.failed for line in _failure_lines(result))
        output.print_lines([str(run)])
    if not run:
        raise Exit(1)


def _failure_lines(result: CheckResult) -> Iterator[str]:
    yield f"FAILED {result}"
    answer = result.answer
    yield from output.hop_lines(answer)
    if not (answer.values or answer.hops or answer.missing):
        yield f"    {output.NOT_UNDERSTOOD}"
    elif len(result.expected) == 1 < len(answer.values) and "," in result.expected[0]:
        yield "    To expect several values, give each its own row, or a list in JSON."
