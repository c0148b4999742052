"""The commands that only read."""

from collections.abc import Iterable
from typing import Annotated

from typer import Argument, Option

from factmend.cli import output
from factmend.cli.options import At, Database, Db, Graph, Json, Llm, Method, existing
from factmend.graph.facts import Fact


def ask(
    question: str,
    db: Db,
    llm: Llm = None,
    method: Method = "auto",
    at: At = None,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Answer a question, and show its hops. A star marks those that an edit gave."""
    with existing(db, graph, database, llm, method) as kb:
        answer = (kb if at is None else kb.at(at)).ask(question)
    if json:
        output.print_json(output.answer_json(answer))
    else:
        output.print_lines(output.answer_lines(answer))


def get(
    subject: str,
    db: Db,
    relation: Annotated[str | None, Argument(help="By default all of the subject's.")] = None,
    at: At = None,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Look up the facts about a subject."""
    with existing(db, graph, database) as kb:
        _print_facts((kb if at is None else kb.at(at)).get(subject, relation), json)


def facts(
    db: Db, at: At = None, graph: Graph = "default", database: Database = None, json: Json = False
) -> None:
    """List every current fact."""
    with existing(db, graph, database) as kb:
        _print_facts((kb if at is None else kb.at(at)).facts(), json)


def log(
    db: Db,
    limit: Annotated[int | None, Option("--limit", "-n", help="Only so many.")] = None,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the commits, newest first."""
    with existing(db, graph, database) as kb:
        commits = kb.log(limit)
    if json:
        output.print_json_list(map(output.commit_json, commits))
    else:
        output.print_lines(map(output.log_line, commits))


def diff(
    old: str,
    db: Db,
    new: Annotated[str | None, Argument(help="By default the newest.")] = None,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the slots whose facts differ between two commits."""
    with existing(db, graph, database) as kb:
        differences = kb.diff(old, new)
    if json:
        output.print_json_list(map(output.difference_json, differences))
    else:
        output.print_lines(map(str, differences))


def _print_facts(found: Iterable[Fact], as_json: bool) -> None:
    if as_json:
        output.print_json_list(map(output.fact_json, found))
    else:
        output.print_lines(map(output.fact_line, found))
