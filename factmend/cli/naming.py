"""The commands that change what entities and relations are called."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from factmend.cli.committing import commit_and_print
from factmend.cli.options import (
    Branch,
    Checks,
    Database,
    Db,
    DryRun,
    Expect,
    Graph,
    Json,
    Llm,
    Message,
    Method,
    Planner,
    answering_if,
    existing,
    writing_options,
)
from factmend.graph.renaming import ThingKind
from factmend.graph.store import MAIN

Thing = Annotated[str, Argument(help="An entity or a relation, by label, alias or id.")]
Kind = Annotated[ThingKind | None, Option(help="Which is meant, where a name fits both.")]


def alias(
    name: Thing,
    aliases: Annotated[list[str], Argument(help="Further names.")],
    db: Db,
    remove: Annotated[bool, Option("--remove", help="Take these aliases away.")] = False,
    kind: Kind = None,
    message: Message = "",
    expect: Expect = None,
    dry_run: DryRun = False,
    checks: Checks = False,
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Give an entity or a relation further names, as one commit."""
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with existing(db, graph, database, branch, **answering) as kb:
        write = partial(kb.alias, name, *aliases, remove=remove, kind=kind, **how)
        commit_and_print(write, json, dry_run)


def rename(
    name: Thing,
    label: Annotated[str, Argument(help="The new label. The old one stays as an alias.")],
    db: Db,
    kind: Kind = None,
    message: Message = "",
    expect: Expect = None,
    dry_run: DryRun = False,
    checks: Checks = False,
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Give an entity or a relation a new label, as one commit."""
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with existing(db, graph, database, branch, **answering) as kb:
        write = partial(kb.rename, name, label, kind=kind, **how)
        commit_and_print(write, json, dry_run)


def unify(
    name: Thing,
    into: Annotated[str, Argument(help="The one that stays, and takes its facts and names.")],
    db: Db,
    kind: Kind = None,
    message: Message = "",
    expect: Expect = None,
    dry_run: DryRun = False,
    checks: Checks = False,
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Merge two entities, or two relations, into one, as one commit."""
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with existing(db, graph, database, branch, **answering) as kb:
        write = partial(kb.unify, name, into, kind=kind, **how)
        commit_and_print(write, json, dry_run)
