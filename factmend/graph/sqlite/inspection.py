"""The invariants that only SQL can see."""

from collections.abc import Iterator

from factmend.graph.sqlite.database import Database


def faults(database: Database, graph: str) -> Iterator[str]:
    if not database.exists():
        return
    with database.connection() as db:
        found = [text for (text,) in db.execute("PRAGMA integrity_check") if text != "ok"]
    yield from (f"SQLite reports: {text}" for text in found)
