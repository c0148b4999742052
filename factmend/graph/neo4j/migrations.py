"""The Neo4j format. One node holds the number of migrations that the database has had.

Neo4j cannot change its schema and its data in one transaction, so every statement must be safe
to run again after a crash, or beside another process that runs it too.
"""

from factmend.graph.neo4j.server import Server
from factmend.graph.store import StoreError, newer_format


def _unique(label: str, name: str) -> str:
    return (
        f"CREATE CONSTRAINT {label}_{name} IF NOT EXISTS FOR (n:{label}) REQUIRE n.{name} IS UNIQUE"
    )


def _index(label: str, name: str) -> str:
    return f"CREATE INDEX {label}_{name} IF NOT EXISTS FOR (n:{label}) ON n.{name}"


MIGRATIONS: list[tuple[str, ...]] = [
    (
        _unique("FactmendFormat", "name"),
        _unique("FactmendBranch", "address"),
        _unique("FactmendCommit", "address"),
        _index("FactmendCommit", "position"),
        _index("FactmendCommit", "batch"),
        _index("FactmendRecord", "address"),
        _index("FactmendRecord", "position"),
        _unique("FactmendTerm", "address"),
        _unique("FactmendEntity", "address"),
        _index("FactmendEntity", "graph"),
        _unique("FactmendValue", "address"),
        "CREATE INDEX FactmendFact_slot IF NOT EXISTS "
        "FOR ()-[f:FACTMEND_FACT]-() ON (f.slot, f.until)",
    ),
    (_unique("FactmendGraph", "address"),),
    # Passages are records of a new kind, which an older factmend would misread.
    (),
]


def stored_version(server: Server) -> int:
    """The database's format, which is 0 before the first write."""
    version = server.read_fresh("MATCH (f:FactmendFormat) RETURN max(f.version)")[0][0] or 0
    if version > len(MIGRATIONS):
        raise newer_format(server.place, version, len(MIGRATIONS))
    return int(version)


def migrate(server: Server) -> None:
    version = stored_version(server)
    for number, statements in enumerate(MIGRATIONS[version:], version + 1):
        for statement in statements:
            try:
                server.on_leader(statement)
            except StoreError:
                # Of two processes that create one index at once, one is told that it exists.
                server.on_leader(statement)
        _await_indexes(server)
        server.on_leader(
            "MERGE (f:FactmendFormat {name: 'factmend'}) "
            "SET f.version = CASE WHEN f.version > $number THEN f.version ELSE $number END",
            number=number,
        )


def _await_indexes(server: Server) -> None:
    """Only ours: someone else's index may take hours to build."""
    ours = "SHOW INDEXES YIELD name WHERE name STARTS WITH 'Factmend' RETURN name"
    for (name,) in server.on_leader(ours):
        server.on_leader("CALL db.awaitIndex($name, 600)", name=name)
