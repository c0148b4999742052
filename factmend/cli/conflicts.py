"""The command that lists open conflicts."""

from collections.abc import Iterable, Iterator
from itertools import islice

from factmend.cli import output
from factmend.cli.options import (
    At,
    Branch,
    Database,
    Db,
    Graph,
    Json,
    Llm,
    Reader,
    at_version,
    existing,
)
from factmend.client import wire
from factmend.engine.passages.marks import MarkedSentence
from factmend.graph.disputes import DisputedSlot
from factmend.graph.store import MAIN

_Open = DisputedSlot | MarkedSentence
_PAGE = 100
_TO_SETTLE = {
    DisputedSlot.kind: "To settle a slot, give its value: factmend edit SUBJECT RELATION VALUE",
    MarkedSentence.kind: (
        "To settle a marked sentence, edit the fact that it states: "
        "factmend edit TITLE RELATION VALUE"
    ),
}


def conflicts(
    db: Db,
    reader: Reader = None,
    llm: Llm = None,
    at: At = None,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """List the slots whose sources disagree, and the marked sentences. An edit settles one."""
    # A mistake in FACTMEND_LLM must not stop a command that does not use it.
    reading = {"reader": reader, "llm": llm if reader == "llm" else None}
    with existing(db, graph, database, branch, **reading) as kb:
        found = _quietly(at_version(kb, at).conflicts())
        if json:
            output.print_json_list(map(wire.open_conflict_json, found))
        else:
            output.print_lines(_lines(found))


def _quietly(found: Iterator[_Open]) -> Iterator[_Open]:
    """What a reader prints as it loads must not be taken for the result."""
    while True:
        with output.printing_aside():
            page = list(islice(found, _PAGE))
        if not page:
            return
        yield from page


def _lines(found: Iterable[_Open]) -> Iterator[str]:
    kinds = set()
    for one in found:
        kinds.add(one.kind)
        if isinstance(one, DisputedSlot):
            yield f"{one.subject} — {one.relation}"
            yield from (f"    {f.object}  [{f.source or f.commit}]" for f in one.facts)
        else:
            yield f"{one.title}  [{one.source or one.commit}]".lstrip()
            yield f"    {one.text}"
            yield f"    marked {': '.join(filter(None, [one.tag, one.reason]))}"
    yield "" if kinds else "No open conflicts."
    yield from (how for kind, how in _TO_SETTLE.items() if kind in kinds)
