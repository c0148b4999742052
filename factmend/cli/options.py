"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from factmend.client.knowledge_base import KnowledgeBase, connect
from factmend.errors import FactmendError
from factmend.graph.opening import is_server

Db = Annotated[
    str,
    Option("--db", envvar="FACTMEND_DB", metavar="TARGET", help="An SQLite file or a Neo4j URL."),
]
Graph = Annotated[str, Option(help="The named graph.")]
Database = Annotated[str | None, Option(help="Neo4j's database, if not the user's home one.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Message = Annotated[str, Option("--message", "-m", help="Why, for the log.")]
At = Annotated[str | None, Option(metavar="VERSION", help="Read a past commit, not the newest.")]
Llm = Annotated[
    str | None, Option(envvar="FACTMEND_LLM", metavar="MODEL", help="The language model: hf:NAME.")
]
Method = Annotated[str, Option(help="How to answer: auto or llm.")]


def existing(
    db: str, graph: str, database: str | None, llm: str | None = None, method: str | None = None
) -> KnowledgeBase:
    """A mistyped path would otherwise read as an empty graph, and give the model's old answers."""
    kb = connect(db, graph=graph, database=database, llm=llm, method=method)
    if not is_server(db) and not Path(db).expanduser().exists():
        raise FactmendError(f"There is no database at {db}: check the path, or load facts first.")
    return kb
