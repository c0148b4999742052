"""A team's property graph is read from Neo4j, corrected from an xlsx, changed and read again.

After each step all facts, and the answers to three-hop questions, are checked against what the
generator knows. It starts a throwaway server, and exits with 1 if anything is wrong.
"""

import argparse
import random
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from neo4j import Driver, GraphDatabase
from openpyxl import Workbook

import factmend
from benchmarks.companies import name
from factmend.graph.spool import pages
from scripts.neo4j_server import start, stop

# A node is its label and its id. Ids begin at 0 under each label.
Node = tuple[str, int]
Slot = tuple[Node, str]

SHARES = {"Country": 0.002, "City": 0.018, "Company": 0.08, "Person": 0.9}
LINKS = {
    "works for": ("Person", "Company"),
    "reports to": ("Person", "Person"),
    "headquartered in": ("Company", "City"),
    "located in": ("City", "Country"),
}
NUMBERS = {"salary": "Person", "population": "City"}
QUESTIONS = {
    "In which country is the city where the company that {} works for is headquartered?": (
        ("works for", "headquartered in", "located in")
    ),
    "What is the population of the city where {}'s employer is headquartered?": (
        ("works for", "headquartered in", "population")
    ),
    "Where is the company that the person that {} reports to works for headquartered?": (
        ("reports to", "works for", "headquartered in")
    ),
}


class Team:
    """Its graph on the server, and beside it the truth. `prefix` goes before each label."""

    def __init__(self, driver: Driver, size: int, prefix: str) -> None:
        self.run, self.prefix, self.random = driver.execute_query, prefix, random.Random(0)
        self.names: dict[Node, str] = {}
        self.elements: dict[Node, str] = {}
        self.facts: dict[Slot, Node | int] = {}
        self.edits: dict[Slot, Node] = {}
        self.nodes: defaultdict[str, list[Node]] = defaultdict(list)
        self._fresh_names = map(name, range(10**8))
        for label, share in SHARES.items():
            self.create(label, max(5, round(size * share)))

    def create(self, label: str, count: int) -> list[Node]:
        first = self.nodes[label][-1][1] + 1 if self.nodes[label] else 0
        new = [(label, id) for id in range(first, first + count)]
        self.nodes[label] += new
        for page in pages(new, 5000):
            rows = [{"id": node[1], "name": next(self._fresh_names)} for node in page]
            for node, row in zip(page, rows, strict=True):
                self.names[node] = str(row["name"])
                for key in (key for key, of in NUMBERS.items() if of == label):
                    row[key] = self.facts[node, key] = self.random.randrange(20_000, 900_000)
            cypher = f"UNWIND $rows AS row CREATE (n:{self.prefix}{label}) SET n = row"
            made = self.run(f"{cypher} RETURN elementId(n)", rows=rows).records
            self.elements.update(zip(page, (element for (element,) in made), strict=True))
        for relation in (relation for relation, (of, _) in LINKS.items() if of == label):
            self.link(new, relation)
        return new

    def other(self, slot: Slot) -> Node:
        """A value that the slot does not have."""
        while True:
            value = self.random.choice(self.nodes[LINKS[slot[1]][1]])
            if value not in (slot[0], self.facts.get(slot), self.edits.get(slot)):
                return value

    def link(self, nodes: list[Node], relation: str) -> None:
        type = relation.upper().replace(" ", "_")
        if held := [node for node in nodes if (node, relation) in self.facts]:
            self.each(held, f"MATCH (n)-[r:{type}]->() DELETE r")
        for page in pages(nodes, 5000):
            self.facts.update({(node, relation): self.other((node, relation)) for node in page})
            ends = [self.elements[self.facts[node, relation]] for node in page]  # type: ignore[index]
            create = f"MATCH (m) WHERE elementId(m) = row[1] CREATE (n)-[:{type}]->(m)"
            self.each(page, create, ends)

    def each(self, nodes: list[Node], cypher: str, values: list[str] | None = None) -> None:
        rows = [[self.elements[node], values and values[at]] for at, node in enumerate(nodes)]
        self.run(f"UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row[0] {cypher}", rows=rows)

    def some(self, label: str, count: int) -> list[Node]:
        return self.random.sample(self.nodes[label], min(count, len(self.nodes[label]) // 2))

    def correct(self, count: int, path: Path) -> None:
        book = Workbook()
        sheet: Any = book.active
        sheet.append(["Subject", "Relation", "Object"])
        for relation, (label, _) in LINKS.items():
            for node in self.some(label, count):
                self.edits[node, relation] = value = self.other((node, relation))
                sheet.append([self.names[node], relation.capitalize(), self.names[value]])
        book.save(path)

    def change(self, count: int) -> list[Node]:
        """Among others, some who were corrected move, and some are renamed or get a label."""
        edited = [node for node, relation in self.edits if relation == "works for"]
        corrected = {node for (subject, _), to in self.edits.items() for node in (subject, to)}
        gone = set(self.some("Person", count)) - corrected
        self.each(sorted(gone), "DETACH DELETE n")
        self.nodes["Person"] = [node for node in self.nodes["Person"] if node not in gone]
        self.facts = {s: to for s, to in self.facts.items() if s[0] not in gone and to not in gone}
        moved = sorted({*edited[::3], *self.some("Person", count)})
        self.link(moved, "works for")
        self.link(self.some("Company", count), "headquartered in")
        renamed = edited[1::3]
        self.names.update(zip(renamed, self._fresh_names, strict=False))
        self.each(renamed, "SET n.name = row[1]", [self.names[node] for node in renamed])
        self.each(edited[2::3], f"SET n:{self.prefix}Manager")
        return [*moved, *self.create("Person", count)]

    def current(self) -> dict[Slot, Node | int]:
        return self.facts | self.edits

    def shown(self, value: Node | int) -> str:
        return str(value) if isinstance(value, int) else self.names[value]

    def questions(self, people: list[Node]) -> Iterator[tuple[str, list[str]]]:
        now: dict[Any, Any] = self.current()
        for person in people:
            for wording, path in QUESTIONS.items():
                at: Any = person
                for relation in path:
                    at = now.get((at, relation))
                yield wording.format(self.names[person]), [] if at is None else [self.shown(at)]


def faults(kb: factmend.KnowledgeBase, team: Team, people: list[Node]) -> list[str]:
    truth = {(team.names[s], r, team.shown(to)) for (s, r), to in team.current().items()}
    held = {(str(fact.subject), str(fact.relation), str(fact.object)) for fact in kb.facts()}
    found = [f"{'missing' if fact in truth else 'extra'}: {fact}" for fact in sorted(truth ^ held)]
    questions = dict(team.questions(people))
    wrong = [a for a in kb.ask_many(list(questions)) if a.values != questions[a.question]]
    print(
        f"  {len(truth & held):,} of {len(truth):,} facts right, {len(held - truth)} extra; "
        f"{len(questions) - len(wrong)} of {len(questions)} three-hop answers right"
    )
    return found + [f"{a.question} {a.values}, not {questions[a.question]}" for a in wrong]


def steps(kb: factmend.KnowledgeBase, team: Team, load: Any, count: int, folder: Path) -> list[str]:
    """What was wrong. `count` is about how many things each step changes and asks of."""

    def timed(what: str, write: Any) -> factmend.Commit:
        started = time.perf_counter()
        commit: factmend.Commit = write()
        report, seconds = commit.report, time.perf_counter() - started
        print(
            f"{what} in {seconds:.1f} s: {report.added:,} facts added, "
            f"{report.replaced:,} replaced, {report.removed:,} removed"
        )
        return commit

    timed(f"Read {len(team.names):,} nodes", load)
    # Linux counts in kilobytes. No model has been loaded yet.
    print(f"  at most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB so far")
    found = faults(kb, team, team.some("Person", count))

    team.correct(count, book := folder / "corrections.xlsx")
    timed(f"Applied {len(team.edits)} corrections", partial(kb.apply, book))
    corrected = [node for node, _ in team.edits if node[0] == "Person"]
    found += faults(kb, team, corrected)

    before = dict(team.facts)
    changed = team.change(count)
    report = timed("Read the changed graph", load).report
    differing = {slot for slot, _ in before.items() ^ team.facts.items()}
    if (written := report.added + report.replaced + report.removed) != len(differing):
        found.append(f"{written} facts were written, where {len(differing)} had changed")
    found += faults(kb, team, corrected + changed)
    if timed("Read it unchanged", load):
        found.append("an unchanged graph gave a commit")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--changes", type=int, default=100)
    parser.add_argument("--store", choices=["sqlite", "neo4j"], default="sqlite")
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server = start(folder / "neo4j", throwaway=True)
        stack.callback(stop, folder / "neo4j", kill=True)
        driver = stack.enter_context(GraphDatabase.driver(server.url, auth=server.auth))
        team = Team(driver, given.nodes, "")
        # As the store, it is the very database that is read.
        target = server.url if given.store == "neo4j" else folder / "facts.db"
        kb = stack.enter_context(factmend.connect(target, auth=server.auth))
        load = partial(kb.load, server.url, source_auth=server.auth)
        found = steps(kb, team, load, given.changes, folder)
    print(*found[:20], f"{len(found)} faults", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
