"""The options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from factmend.cli.output import print_note
from factmend.client.arguments import is_http
from factmend.client.handle import WriteOptions
from factmend.client.knowledge_base import KnowledgeBase, connect
from factmend.errors import FactmendError
from factmend.graph.opening import is_server
from factmend.graph.snapshot import EMPTY
from factmend.graph.store import MAIN

DB = Option(
    "--db",
    envvar="FACTMEND_DB",
    metavar="TARGET",
    help="An SQLite file, a Neo4j URL or a server's.",
)
Db = Annotated[str, DB]
Named = Annotated[str, Argument(help="A label, an alias or an id.")]
Graph = Annotated[str, Option(metavar="NAME", help="The named graph.")]
Database = Annotated[
    str | None, Option(metavar="NAME", help="Neo4j's database, if not the user's home one.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Message = Annotated[str, Option("--message", "-m", help="Why, for the log.")]
Branch = Annotated[
    str, Option(envvar="FACTMEND_BRANCH", metavar="NAME", help="Work on this branch.")
]
At = Annotated[
    str | None, Option(metavar="VERSION", help="Read a commit, a tag or a branch, not the newest.")
]
Expect = Annotated[
    str | None, Option(metavar="VERSION", help="Refuse unless the branch is still at this commit.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and write nothing.")]
Checks = Annotated[bool, Option("--checks", help="Also show the checks whose answers change.")]
Llm = Annotated[
    str | None,
    Option(envvar="FACTMEND_LLM", metavar="MODEL", help="hf:NAME, openai:NAME or vllm:NAME."),
]
Method = Annotated[
    str,
    Option(help="How to answer: auto, llm, gwalk, pokemqa, mello, ice, ike or MODULE:CLASS."),
]
Prompts = Annotated[
    Path | None, Option(metavar="FOLDER", help="Your own prompt files for a published method.")
]
Retriever = Annotated[
    str | None,
    Option(metavar="MODEL", help="The sentence encoder of gwalk, mello, ice or ike."),
]
Reader = Annotated[
    str | None,
    Option(
        envvar="FACTMEND_READER", metavar="MODEL", help="Reads passages: a local model, or llm."
    ),
]
Detector = Annotated[
    Path | None,
    Option(metavar="FOLDER", help="The scope detector of pokemqa, if not the graph's own."),
]
Planner = Annotated[
    Path | None,
    Option(envvar="FACTMEND_PLANNER", metavar="FILE", help="Weights that 'factmend train' wrote."),
]


@contextmanager
def existing(
    db: str, graph: str, database: str | None, branch: str = MAIN, **answering: Any
) -> Iterator[KnowledgeBase]:
    """A mistyped path or graph would otherwise pass for empty, and give the model's old answers."""
    with connect(db, graph=graph, branch=branch, database=database, **answering) as kb:
        if not is_server(db) and not Path(db).expanduser().exists():
            raise FactmendError(
                f"There is no database at {db}: check the path, or load facts first."
            )
        yield kb
        # Said last, so that a command that fails says just one thing.
        if branch == MAIN and kb.head == EMPTY and set(kb.branches().values()) == {EMPTY}:
            print_note(f"The graph {graph!r} has no commits: check --graph, or load facts first.")


@contextmanager
def empty(**answering: Any) -> Iterator[KnowledgeBase]:
    """For a question that brings its own passages."""
    with TemporaryDirectory() as folder, connect(Path(folder, "facts.db"), **answering) as kb:
        yield kb


def refuse_server(db: str) -> None:
    """For the commands that serve a graph themselves."""
    if is_http(db):
        raise BadParameter("--db must be the graph's own file or Neo4j URL, not a server's")


def at_version(kb: KnowledgeBase, version: str | None) -> KnowledgeBase:
    return kb.at(kb.head if version is None else version)


def writing_options(message: str, expect: str | None, dry_run: bool, checks: bool) -> WriteOptions:
    return {"message": message, "expect": expect, "dry_run": dry_run, "checks": checks}


def answering_if(
    checks: bool, llm: str | None, method: str, planner: Path | None
) -> dict[str, Any]:
    """A mistake in FACTMEND_LLM must not stop a command that asks nothing."""
    return {"llm": llm, "method": method, "planner": planner} if checks else {}
