"""The commands that make a commit."""

from typing import Annotated

from typer import Argument, Option

from factmend.cli.options import Database, Db, Graph, Json, Message, existing
from factmend.cli.output import print_commit
from factmend.client.knowledge_base import connect
from factmend.graph.editing import Winner

File = Annotated[str, Argument(help="CSV, TSV, JSON, JSON Lines, Turtle, N-Triples or MQuAKE.")]
Named = Annotated[str, Argument(help="A label, an alias or an id.")]
Name = Annotated[str | None, Option(help="The batch's name, by default the file's.")]
Replace = Annotated[
    bool, Option("--replace", help="Also drop what this name gave before and no longer gives.")
]


def load(
    file: File,
    db: Db,
    name: Name = None,
    replace: Replace = False,
    message: Message = "",
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Load base facts, as one commit."""
    with connect(db, graph=graph, database=database) as kb:
        print_commit(kb.load(file, name=name, replace=replace, message=message), json)


def apply(
    file: File,
    db: Db,
    name: Name = None,
    replace: Replace = False,
    wins: Annotated[Winner | None, Option(help="Which of two contradicting rows counts.")] = None,
    message: Message = "",
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Apply a batch of edits, as one commit."""
    with connect(db, graph=graph, database=database) as kb:
        print_commit(kb.apply(file, name=name, replace=replace, wins=wins, message=message), json)


def edit(
    subject: Named,
    relation: Named,
    db: Db,
    object: Annotated[str | None, Argument(help="The value. A lift needs none.")] = None,
    op: Annotated[str | None, Option(help="set (the default), add, retract or lift.")] = None,
    old_object: Annotated[str | None, Option(help="The one value to replace.")] = None,
    source: Annotated[str, Option(help="Where the fact comes from.")] = "",
    note: Annotated[str, Option(help="A remark to keep with the fact.")] = "",
    message: Message = "",
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Make one edit, as one commit."""
    with connect(db, graph=graph, database=database) as kb:
        commit = kb.edit(
            subject,
            relation,
            object,
            op=op,
            old_object=old_object,
            source=source,
            note=note,
            message=message,
        )
        print_commit(commit, json)


def relation(
    name: Named,
    db: Db,
    many: Annotated[bool | None, Option("--many/--one", help="How many values it holds.")] = None,
    alias: Annotated[list[str] | None, Option(help="Another name. May be repeated.")] = None,
    question: Annotated[str, Option(help="How to ask it, with {} for the subject.")] = "",
    statement: Annotated[str, Option(help="How to state it, with {} for the subject.")] = "",
    message: Message = "",
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Declare a relation, or add to what is known of it."""
    with connect(db, graph=graph, database=database) as kb:
        commit = kb.relation(
            name,
            many=many,
            aliases=alias or (),
            question=question,
            statement=statement,
            message=message,
        )
        print_commit(commit, json)


def revert(
    commit: Annotated[str, Argument(help="Its id, as the log shows it.")],
    db: Db,
    message: Message = "",
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Undo a commit with a new one."""
    with existing(db, graph, database) as kb:
        print_commit(kb.revert(commit, message=message), json)
