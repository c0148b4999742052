"""Loads written by hand on the raw drivers, as baselines for `loading`.

They check nothing, hold the whole file in memory, and know that its text is plain ASCII. The
`same_rows` loads write what factmend writes, and spare the garbage collector as it does. The `bare`
ones write only triples that can be followed both ways, with no names, versions or sources.
"""

import csv
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

from neo4j import Driver

from factmend.graph.collector import collecting_rarely
from factmend.graph.sqlite.migrations import migrate

BATCH = 5000
COMMIT = "0" * 12
FIRST_POSITION = f"{0:06x}{1:010x}"


def _triples(table: Path) -> Iterator[list[str]]:
    with table.open(newline="") as file:
        yield from islice(csv.reader(file), 1, None)


def _parsed(table: Path) -> tuple[dict[str, str], dict[str, str], dict[tuple[str, str], list[str]]]:
    """The entities' ids by label, the relations' too, and the values of each slot."""
    entities: dict[str, str] = {}
    relations: dict[str, str] = {}
    slots: dict[tuple[str, str], list[str]] = {}
    for subject, relation, value in _triples(table):
        s = entities.get(subject) or entities.setdefault(subject, "name:" + subject.lower())
        r = relations.get(relation) or relations.setdefault(relation, "name:" + relation.lower())
        if value[0].isdigit():
            value = ("d" if "-" in value else "n") + value
        else:
            value = "e" + (
                entities.get(value) or entities.setdefault(value, "name:" + value.lower())
            )
        slots.setdefault((s, r), []).append(value)
    return entities, relations, slots


def _records(
    entities: dict[str, str],
    relations: dict[str, str],
    slots: dict[tuple[str, str], list[str]],
    batch: str,
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Each key with its state, and each term with its key."""
    records, terms, many = [], [], set()
    for label, id in entities.items():
        records.append(("e" + id, f'["{label}",[],[],"{batch}"]'))
        terms.append(("n" + id[5:].replace(" ", "").replace("-", ""), "e" + id))
    rest = f'","{batch}","","","{COMMIT}"]'
    for (s, r), values in slots.items():
        key = f"s{s}\x1f{r}"
        if len(values) > 1:
            many.add(r)
            values.sort()
        records.append((key, '[[["' + (rest + ',["').join(values) + rest + "],[]]"))
        for value in values:
            terms.append((f"h{r}\x1f{value[:200]}\x1f", key))
    for label, id in relations.items():
        records.append(("r" + id, f'["{label}",[],[],"{batch}",{str(id in many).lower()},"",""]'))
    return records, terms


def _begin(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536; BEGIN"
    )
    return db


@collecting_rarely()
def sqlite_same_rows(table: Path, path: Path) -> None:
    records, terms = _records(*_parsed(table), table.name)
    with closing(_begin(path)) as db:
        migrate(db, str(path))
        # Sorting first costs less than inserting in no order.
        db.executemany("INSERT INTO records VALUES (1, ?, 0, 1, ?)", sorted(records))
        db.executemany("INSERT INTO terms VALUES (1, ?, ?)", sorted(terms))
        db.execute("COMMIT")


def sqlite_bare(table: Path, path: Path) -> None:
    with closing(_begin(path)) as db:
        db.execute("CREATE TABLE facts (subject TEXT, relation TEXT, object TEXT)")
        db.executemany("INSERT INTO facts VALUES (?, ?, ?)", _triples(table))
        db.execute("CREATE INDEX forwards ON facts (subject, relation)")
        db.execute("CREATE INDEX backwards ON facts (object, relation)")
        db.execute("COMMIT")


_RECORDS = """
CREATE (:FactmendRecord {address: r[0], position: r[1], key: r[2], state: r[3], names: r[4]})
"""
_TERMS = "CREATE (:FactmendTerm {address: r[0], target: r[1]})"
_ENTITIES = "CREATE (:FactmendEntity {address: r[0], graph: $graph, id: r[1], label: r[2]})"
_VALUES = "CREATE (:FactmendValue {address: r[0], graph: $graph, label: r[1], type: r[2]})"
_FACTS = """
MATCH (s:FactmendEntity {address: r[0]}) MATCH (o:%s {address: r[1]})
CREATE (s)-[:FACTMEND_FACT {
    relation: r[2], relation_id: r[3], slot: r[4], value: r[5],
    origin: 'graph', source: $source, since: 1, until: 9223372036854775807
}]->(o)
"""


def _unwind(driver: Driver, cypher: str, rows: list[Any], **values: str) -> None:
    for at in range(0, len(rows), BATCH):
        driver.execute_query(
            "UNWIND $rows AS r " + cypher, {"rows": rows[at : at + BATCH], **values}
        )


def hashed(text: str) -> str:
    return blake2b(text.encode(), digest_size=12).hexdigest()


@collecting_rarely()
def neo4j_same_rows(table: Path, driver: Driver, graph: str) -> None:
    """The database already has factmend's indexes."""
    entities, relations, slots = _parsed(table)
    records, terms = _records(entities, relations, slots, table.name)
    h, g = cache(hashed), hashed(graph)
    addresses = {key: g + key[0] + "".join(map(h, key[1:].split("\x1f"))) for key, _ in records}
    labels = {id: label for label, id in relations.items()}
    names: dict[str, list[str]] = {}
    values: dict[str, list[str]] = {}
    to_entities, to_values = [], []
    for (s, r), held in slots.items():
        key = f"s{s}\x1f{r}"
        names[key] = sorted([addresses[value] for value in held if value[0] == "e"])
        for value in held:
            text = g + h(value)
            row = [
                addresses["e" + s],
                addresses.get(value, text),
                labels[r],
                r,
                addresses[key],
                text,
            ]
            if value[0] == "e":
                to_entities.append(row)
            else:
                values[text] = [text, value[1:], "date" if value[0] == "d" else "number"]
                to_values.append(row)
    at = FIRST_POSITION
    rows = [
        [addresses[key] + at, g + at + key[0] + hashed(key), key, state, names.get(key)]
        for key, state in records
    ]
    _unwind(driver, _RECORDS, rows)
    rows = []
    for term, key in terms:
        start, _, value = term.partition("\x1f")
        rows.append([g + h(start) + (value and value + key[:200]) + hashed(key), addresses[key]])
    _unwind(driver, _TERMS, rows)
    rows = [[addresses["e" + id], id, label] for label, id in entities.items()]
    _unwind(driver, _ENTITIES, rows, graph=graph)
    _unwind(driver, _VALUES, list(values.values()), graph=graph)
    _unwind(driver, _FACTS % "FactmendEntity", to_entities, source=table.name)
    _unwind(driver, _FACTS % "FactmendValue", to_values, source=table.name)


def neo4j_bare(table: Path, driver: Driver, graph: str) -> None:
    """Relationships lead both ways, so only the nodes need an index. `graph` is their label."""
    driver.execute_query(f"CREATE CONSTRAINT FOR (n:{graph}) REQUIRE n.name IS UNIQUE")
    cypher = (
        f"MERGE (s:{graph} {{name: r[0]}}) MERGE (o:{graph} {{name: r[2]}}) "
        "CREATE (s)-[:FACT {relation: r[1]}]->(o)"
    )
    _unwind(driver, cypher, list(_triples(table)))
