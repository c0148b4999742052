"""The commands that read one version."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from factmend.cli import output
from factmend.cli.options import (
    DB,
    At,
    Branch,
    Database,
    Db,
    Detector,
    Graph,
    Json,
    Llm,
    Method,
    Named,
    Planner,
    Prompts,
    Reader,
    Retriever,
    at_version,
    empty,
    existing,
)
from factmend.client import wire
from factmend.client.knowledge_base import KnowledgeBase
from factmend.errors import FactmendError
from factmend.graph.facts import Fact
from factmend.graph.snapshot import EMPTY
from factmend.graph.store import MAIN
from factmend.loaders.passages.files import file_passages

RELATIONS_SHOWN = 20


def ask(
    question: Annotated[str, Argument(help="In plain words, quoted.")],
    db: Annotated[str | None, DB] = None,
    passages: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Text to read, beside any graph. Repeat for more."),
    ] = None,
    reader: Reader = None,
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
    """Answer a question, and show its hops. A star marks those that an edit gave."""
    given = {"planner": planner, "prompts": prompts, "retriever": retriever, "detector": detector}
    held = [passage for file in passages or () for passage in file_passages(file)]
    if db is None and not held:
        raise FactmendError("Give a graph with --db or FACTMEND_DB, or text with --passages.")
    answering = {"llm": llm, "method": method, "reader": reader, **given}
    with (
        existing(db, graph, database, branch, **answering) if db else empty(**answering) as kb,
        output.printing_aside(),
        output.waiting_for("Answering"),
    ):
        answer = at_version(kb, at).ask(question, passages=held)
        has_text = bool(held) or any(c.passage_count for c in at_version(kb, at).log(1))
    if json:
        output.print_json(wire.answer_json(answer))
    else:
        output.print_lines(output.answer_lines(answer))
    if not (answer.values or answer.hops or answer.missing):
        output.print_note(output.NOT_IN_TEXT if has_text else output.NOT_UNDERSTOOD)


def get(
    subject: Named,
    db: Db,
    relation: Annotated[str | None, Argument(help="By default all of the subject's.")] = None,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Look up the facts about a subject."""
    with existing(db, graph, database, branch) as kb:
        view = at_version(kb, at)
        if not _print_facts(view.get(subject, relation), json) and kb.head != EMPTY:
            output.print_note(_why_none(view, subject, relation))


def facts(
    db: Db,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List every current fact."""
    with existing(db, graph, database, branch) as kb:
        if not _print_facts(at_version(kb, at).facts(), json) and kb.head != EMPTY:
            output.print_note("This version holds no facts: 'factmend log' lists the others.")


def _print_facts(found: Iterable[Fact], as_json: bool) -> int:
    if as_json:
        return output.print_json_list(map(wire.fact_json, found))
    return output.print_lines(map(output.fact_line, found))


def _why_none(kb: KnowledgeBase, subject: str, relation: str | None) -> str:
    held = [] if relation is None else sorted({fact.relation.label for fact in kb.get(subject)})
    if not held:
        return f"No facts have the subject {subject!r}: 'factmend facts' lists all that there are."
    shown = ", ".join(held[:RELATIONS_SHOWN]) + (", ..." if len(held) > RELATIONS_SHOWN else "")
    return f"{subject!r} has no value for {relation!r}. It has values for: {shown}."
