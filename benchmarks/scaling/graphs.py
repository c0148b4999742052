"""The databases that are compared, and the graphs in them."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import factmend
from benchmarks.companies import FACTS_A_PERSON, company, name
from factmend import KnowledgeBase
from scripts import neo4j_server

# The slot that every commit of the history edits.
BUSY = (name(0), "home town")
# A branch of each of these names changes so many slots.
CHANGED = {f"{count} changed": count for count in (10, 100, 1000)}
HUB, QUIET = "Hub", "Backwater"
TRAITS = 200
SPARE_FACTS = 6000


@dataclass(frozen=True, slots=True)
class Graph:
    target: str
    auth: tuple[str, str] | None
    facts: int
    name: str = "company"

    @property
    def people(self) -> int:
        return int(self.facts / FACTS_A_PERSON) + 1

    @property
    def spare(self) -> "Graph":
        """Beside it. Writes warm up there, so that they add nothing to its history."""
        return replace(self, name="spare", facts=SPARE_FACTS)

    @property
    def crowd(self) -> "Graph":
        return replace(self, name="crowd")

    def connect(self, branch: str = "main") -> KnowledgeBase:
        return factmend.connect(self.target, graph=self.name, auth=self.auth, branch=branch)


@contextmanager
def opened(store: str, folder: Path, facts: int) -> Iterator[Graph]:
    """The database in a folder: an SQLite file, or a Neo4j server of its own."""
    if store == "sqlite":
        yield Graph(str(folder / "facts.db"), None, facts)
        return
    try:
        server = neo4j_server.start(folder, throwaway=True)
        yield Graph(server.url, server.auth, facts)
    finally:
        neo4j_server.stop(folder)


def build(store: str, folder: Path, facts: int, fill: Callable[[Graph], None]) -> None:
    """Unless an earlier run has. A server is then stopped, so that all start equally cold."""
    if (folder / "built").exists():
        return
    if folder.exists():
        neo4j_server.stop(folder, kill=True)
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    started = time.monotonic()
    with opened(store, folder, facts) as graph:
        fill_company(graph.spare, 10)
        fill(graph)
    (folder / "built").touch()
    print(f"Built {folder.name} in {time.monotonic() - started:.0f} s", file=sys.stderr)


def fill_company(graph: Graph, commits: int) -> None:
    """With the worst history for a read: all of it is in one slot and its relation."""
    with graph.connect() as kb:
        kb.load(company(graph.people), name="company")
        for number in range(commits // 10):
            kb.relation(BUSY[1], question=f"Where is {{}} from, take {number}?")
        for number in range(commits):
            kb.edit(*BUSY, f"Town {number}")
            if number % 100 == 0:
                kb.branch(f"draft {number}").edit(*BUSY, "Elsewhere")
        for branch, count in CHANGED.items():
            kb.branch(branch).apply((name(person), "salary", 1) for person in range(count))


def fill_crowd(graph: Graph, incoming: int) -> None:
    """Two entities with like facts, one of which is also the object of very many."""
    with graph.connect() as kb:
        kb.load((name(person), "follows", HUB) for person in range(incoming))
        kb.load(
            (subject, f"trait {number}", f"{subject} trait {number}")
            for subject in (HUB, QUIET)
            for number in range(TRAITS)
        )
