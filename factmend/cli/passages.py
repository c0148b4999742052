"""The command that lists passages."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from typer import Argument

from factmend.cli import output
from factmend.cli.options import At, Branch, Database, Db, Graph, Json, at_version, existing
from factmend.client import wire
from factmend.graph.passages import Passage
from factmend.graph.store import MAIN


def passages(
    db: Db,
    title: Annotated[str | None, Argument(help="By default those of every title.")] = None,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the passages, by title and in their documents' order."""
    with existing(db, graph, database, branch) as kb:
        found = at_version(kb, at).passages(title)
        if json:
            count = output.print_json_list(map(wire.passage_json, found))
        else:
            count = output.print_lines(_lines(found))
    if not count:
        output.print_note(
            "This version holds no passages: 'factmend load' reads them from text files."
            if title is None
            else f"No passage has the title {title!r}: 'factmend passages' lists them all."
        )


def _lines(found: Iterable[Passage]) -> Iterator[str]:
    last = None
    for passage in found:
        if (passage.title, passage.source) != last:
            last = title, source = passage.title, passage.source
            yield (title or "(no title)") + (f"  [{source}]" if source else "")
        yield f"    {passage.text}"
        for at, tag, reason in passage.marks:
            yield f"      marked {tag}{f' ({reason})' if reason else ''}: {passage.sentences[at]}"
