"""The commands that commit facts, edits and relations."""

from functools import partial
from typing import Annotated, Any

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
    Named,
    Planner,
    answering_if,
    writing_options,
)
from factmend.cli.read_options import (
    Columns,
    Dates,
    Decimal,
    IdProperty,
    Labels,
    Language,
    NameProperty,
    ReadAs,
    Sheet,
    SourceDatabase,
    Types,
    Wide,
)
from factmend.client.knowledge_base import connect
from factmend.graph.editing import Winner
from factmend.graph.store import MAIN

File = Annotated[str, Argument(help="A file, a folder, - for standard input, or a Neo4j URL.")]
Name = Annotated[str | None, Option(help="The batch's name, by default the file's.")]
Replace = Annotated[
    bool, Option("--replace", help="Also drop what this name gave before and no longer gives.")
]
Strict = Annotated[bool, Option("--strict", help="Refuse a new name that is close to a known one.")]


def load(
    file: File,
    db: Db,
    name: Name = None,
    replace: Replace = False,
    strict: Strict = False,
    read_as: ReadAs = None,
    columns: Columns = None,
    wide: Wide = None,
    sheet: Sheet = None,
    dates: Dates = None,
    decimal: Decimal = None,
    language: Language = None,
    label: Labels = None,
    type: Types = None,
    name_property: NameProperty = None,
    id_property: IdProperty = None,
    source_database: SourceDatabase = None,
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
    """Load base facts or passages, as one commit."""
    reading = _given(columns=columns, wide=wide, sheet=sheet, dates=dates, decimal=decimal)
    reading |= _given(language=language, labels=label, types=type, source_database=source_database)
    reading |= _given(name_property=name_property, id_property=id_property, read_as=read_as)
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with connect(db, graph=graph, branch=branch, database=database, **answering) as kb:
        write = partial(kb.load, file, name=name, replace=replace, strict=strict, **reading, **how)
        commit_and_print(write, json, dry_run)


def apply(
    file: File,
    db: Db,
    name: Name = None,
    replace: Replace = False,
    wins: Annotated[Winner | None, Option(help="Which of two contradicting rows counts.")] = None,
    strict: Strict = False,
    columns: Columns = None,
    wide: Wide = None,
    sheet: Sheet = None,
    dates: Dates = None,
    decimal: Decimal = None,
    language: Language = None,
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
    """Apply a batch of edits, as one commit."""
    reading = _given(
        columns=columns, wide=wide, sheet=sheet, dates=dates, decimal=decimal, language=language
    )
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with connect(db, graph=graph, branch=branch, database=database, **answering) as kb:
        write = partial(
            kb.apply, file, name=name, replace=replace, wins=wins, strict=strict, **reading, **how
        )
        commit_and_print(write, json, dry_run)


def edit(
    subject: Annotated[str, Argument(help="A label, an alias or an id; or alone, a sentence.")],
    db: Db,
    relation: Annotated[str | None, Argument(help="A label, an alias or an id.")] = None,
    object: Annotated[str | None, Argument(help="The value. A lift needs none.")] = None,
    op: Annotated[str | None, Option(help="set (the default), add, retract or lift.")] = None,
    old_object: Annotated[str | None, Option(help="The one value to replace.")] = None,
    source: Annotated[str, Option(help="Where the fact comes from.")] = "",
    note: Annotated[str, Option(help="A remark to keep with the fact.")] = "",
    strict: Strict = False,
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
    """Make one edit, as one commit."""
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with connect(db, graph=graph, branch=branch, database=database, **answering) as kb:
        write = partial(
            kb.edit,
            subject,
            relation,
            object,
            op=op,
            old_object=old_object,
            source=source,
            note=note,
            strict=strict,
            **how,
        )
        commit_and_print(write, json, dry_run)


def relation(
    name: Named,
    db: Db,
    many: Annotated[bool | None, Option("--many/--one", help="How many values it holds.")] = None,
    alias: Annotated[list[str] | None, Option(help="Another name. May be repeated.")] = None,
    question: Annotated[str, Option(help="How to ask it, with {} for the subject.")] = "",
    statement: Annotated[str, Option(help="How to state it, with {} for the subject.")] = "",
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
    """Declare a relation, or add to what is known of it."""
    how = writing_options(message, expect, dry_run, checks)
    answering = answering_if(checks, llm, method, planner)
    with connect(db, graph=graph, branch=branch, database=database, **answering) as kb:
        write = partial(
            kb.relation,
            name,
            many=many,
            aliases=alias or (),
            question=question,
            statement=statement,
            **how,
        )
        commit_and_print(write, json, dry_run)


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
