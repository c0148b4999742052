"""Bulk loads: their rate beside loads written by hand, their peak memory, and their size on disk.

Each rate is the median of its rounds, which take turns, and is from an empty graph to a durable
commit. The baselines are in `plain_loads`. That they wrote the same rows is checked.
"""

import argparse
import csv
import multiprocessing
import resource
import sqlite3
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zlib import crc32

from neo4j import Driver, GraphDatabase

import factmend
from benchmarks import plain_loads
from benchmarks.companies import FACTS_A_PERSON, company, name
from scripts import neo4j_server

SHAPES = {
    "company": "a company: a name to four facts, and a third of the objects numbers or dates",
    "distinct": "no subject or object twice, in no order",
    "ids": "the same, each with an id",
    "long": "the same, with no ids and labels of 250 characters",
}
_LONG = " of the Northern Reach" * 11


def write_table(folder: Path, shape: str, facts: int) -> tuple[Path, int]:
    """The file, and how many facts it really has."""
    header, tail = ["subject", "relation", "object"], _LONG if shape == "long" else ""
    rows: Iterator[tuple[object, ...]]
    if shape == "company":
        rows = company(int(facts / FACTS_A_PERSON) + 1)
    else:
        rows = ((name(2 * n) + tail, f"link {n % 7}", name(2 * n + 1) + tail) for n in range(facts))
    if shape == "ids":
        header += ["subject_id", "object_id"]
        ids = (
            (f"Q{code}", f"Q{code + 1}")
            for code in (n * 7_368_787 % 2**31 * 2 for n in range(facts))
        )
        rows = (row + pair for row, pair in zip(rows, ids, strict=True))
    path, count = folder / f"{shape}.csv", 0
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for row in rows:
            writer.writerow(row)
            count += 1
    return path, count


def race(title: str, facts: int, rounds: int, loads: dict[str, Callable[[int], object]]) -> None:
    """Each load is told its round. The first is factmend's."""
    taken: dict[str, list[float]] = {what: [] for what in loads}
    for turn in range(rounds):
        for what in reversed(loads) if turn % 2 else loads:
            started = time.perf_counter()
            loads[what](turn)
            taken[what].append(time.perf_counter() - started)
    ours, *others = loads
    seconds = statistics.median(taken[ours])
    print(f"{title}, {facts:,} facts: {facts / seconds:,.0f} a second")
    for what in others:
        theirs = statistics.median(taken[what])
        each = ", ".join(f"{a / b:.2f}" for a, b in zip(taken[what], taken[ours], strict=True))
        print(f"  {theirs / seconds:.2f} of {what} ({facts / theirs:,.0f} a second; rounds {each})")


def load(table: Path, target: str | Path, **options: Any) -> str:
    with factmend.connect(target, **options) as kb:
        return kb.load(table).id or ""


def require_same(ours: object, theirs: object) -> None:
    if ours != theirs:
        sys.exit(f"The baseline wrote other rows: {theirs}, where factmend wrote {ours}.")


def summed(rows: Iterator[object], *differing: tuple[str, str]) -> tuple[int, int]:
    """How many rows there are, and a checksum that does not depend on their order."""
    count = checksum = 0
    for row in rows:
        text = repr(row)
        for old, new in differing:
            text = text.replace(old, new)
        count, checksum = count + 1, checksum + crc32(text.encode())
    return count, checksum


def sqlite_rows(path: Path, commit: str) -> list[tuple[int, int]]:
    with closing(sqlite3.connect(path)) as db:
        tables = (db.execute(f"SELECT * FROM {table}") for table in ("records", "terms"))
        return [summed(rows, (commit, plain_loads.COMMIT)) for rows in tables]


def on_sqlite(folder: Path, shape: str, facts: int, rounds: int) -> None:
    table, facts = write_table(folder, shape, facts)
    commits: list[str] = []
    loads: dict[str, Callable[[int], object]] = {
        "factmend": lambda n: commits.append(load(table, folder / f"ours{n}.db")),
        "executemany of the same rows": lambda n: plain_loads.sqlite_same_rows(
            table, folder / f"same{n}.db"
        ),
        "a bare table of triples": lambda n: plain_loads.sqlite_bare(table, folder / f"bare{n}.db"),
    }
    race(f"SQLite, {shape}", facts, rounds, loads)
    require_same(
        sqlite_rows(folder / "ours0.db", commits[0]),
        sqlite_rows(folder / "same0.db", plain_loads.COMMIT),
    )
    print(f"  {(folder / 'ours0.db').stat().st_size / facts:,.0f} bytes a fact on disk")


def neo4j_rows(driver: Driver, graph: str, commit: str) -> list[tuple[int, int]]:
    start = plain_loads.hashed(graph)
    match = "MATCH (n:Factmend{}) WHERE n.address STARTS WITH $start "
    nodes = match + "RETURN n, null"
    facts = match + "MATCH (n)-[f]->(o) RETURN f, [n.address, o.address]"
    queries = [nodes.format(kind) for kind in ("Record", "Term", "Entity", "Value")]
    differing = (commit, plain_loads.COMMIT), (start, ""), (repr(graph), "")
    with driver.session() as session:
        return [
            summed(
                ((sorted(it.items()), ends) for it, ends in session.run(q, start=start)), *differing
            )
            for q in (*queries, facts.format("Entity"))
        ]


def on_neo4j(folder: Path, shape: str, facts: int, rounds: int) -> None:
    table, facts = write_table(folder, shape, facts)
    home = folder / "neo4j"
    try:
        server = neo4j_server.start(home, throwaway=True)
        load(table, server.url, auth=server.auth)
        # A clean stop writes every page out. The transaction logs lie in another folder.
        neo4j_server.stop(home)
        size = sum(
            file.stat().st_size for file in home.glob("**/databases/neo4j/**/*") if file.is_file()
        )
        server = neo4j_server.start(home, throwaway=True)
        with GraphDatabase.driver(server.url, auth=server.auth) as driver:
            commits: dict[int, str] = {}
            loads: dict[str, Callable[[int], object]] = {
                "factmend": lambda n: commits.setdefault(
                    n, load(table, server.url, auth=server.auth, graph=f"ours{n}")
                ),
                "UNWIND of the same rows": lambda n: plain_loads.neo4j_same_rows(
                    table, driver, f"same{n}"
                ),
                "bare nodes and relationships": lambda n: plain_loads.neo4j_bare(
                    table, driver, f"Bare{n}"
                ),
            }
            # The server compiles its queries, and Java its hot code, in a round that is not timed.
            for warm_up in loads.values():
                warm_up(rounds)
            race(f"Neo4j, {shape}", facts, rounds, loads)
            require_same(
                neo4j_rows(driver, "ours0", commits[0]),
                neo4j_rows(driver, "same0", plain_loads.COMMIT),
            )
    finally:
        neo4j_server.stop(home)
    print(f"  {size / facts:,.0f} bytes a fact on disk, without transaction logs")


def _step(table: Path, path: Path, step: str) -> str:
    started = time.perf_counter()
    with factmend.connect(path) as kb:
        commit = kb.apply(table, name="edits") if step == "apply" else kb.load(table, replace=True)
    # macOS counts in bytes, and Linux in kibibytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    seconds = time.perf_counter() - started
    return f"{peak / 1e6:,.0f} MB at the peak, {seconds:,.0f} s ({commit.report.counts()})"


def in_memory(folder: Path, shape: str, facts: int, steps: list[str]) -> None:
    table, facts = write_table(folder, shape, facts)
    path = folder / "facts.db"
    print(f"SQLite, {shape}, {facts:,} facts, each step in a process of its own")
    # A child of the fork server does not start with this process's peak as its own.
    context = multiprocessing.get_context("forkserver")
    for step in steps:
        with ProcessPoolExecutor(1, context) as pool:
            print(f"  {step}: {pool.submit(_step, table, path, step).result()}")
        if step == "load":
            print(f"  {path.stat().st_size / facts:,.0f} bytes a fact on disk")


def main() -> None:
    shapes = "; ".join(f"{shape}: {meaning}" for shape, meaning in SHAPES.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The shapes are {shapes}.")
    add, steps, raced = parser.add_argument, ["load", "reload", "apply"], ["company", "distinct"]
    add("--sqlite", type=int, default=1_000_000, help="facts for the rate; 0 skips it")
    add("--neo4j", type=int, default=100_000, help="facts for the rate; 0 skips it")
    add("--memory", type=int, default=10_000_000, help="facts for the peak memory; 0 skips it")
    add("--rounds", type=int, default=3)
    add("--shapes", nargs="+", choices=raced, default=raced, help="for the rates")
    add("--memory-shapes", nargs="+", choices=SHAPES, default=["distinct"])
    add("--steps", nargs="+", choices=steps, default=["load"], help="for the memory, on one file")
    given = parser.parse_args()
    runs: list[tuple[Callable[..., None], str, int, object]] = [
        *((in_memory, shape, given.memory, given.steps) for shape in given.memory_shapes),
        *((on_sqlite, shape, given.sqlite, given.rounds) for shape in given.shapes),
        *((on_neo4j, shape, given.neo4j, given.rounds) for shape in given.shapes),
    ]
    for shape in dict.fromkeys(shape for _, shape, facts, _ in runs if facts):
        print(f"{shape}: {SHAPES[shape]}")
    for run, shape, facts, more in runs:
        if facts:
            with TemporaryDirectory() as folder:
                run(Path(folder), shape, facts, more)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
