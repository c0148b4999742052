"""Many clients ask a real `factmend serve` on loopback while edits land.

It fails on any error, on an answer that is not the library's at the version that it names, and on
one older than an edit that was acknowledged before its question. Throughput is a share of
`ask_many` on the same graph, with no edits, measured before and after.
"""

import argparse
import asyncio
import csv
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import factmend
from benchmarks.companies import FACTS_A_PERSON, company, name
from factmend.client.wire import answer_json

BATCH = 400
SITES = 40
_QUESTIONS = (
    "Who is the manager of {}?",
    "In which city is the office of the team that {} belongs to?",
    "When was the manager of {}'s manager born?",
    "Who leads the team that {} is a member of?",
    "What is the salary of the person who leads {}'s team?",
)


class Seen(NamedTuple):
    """A reply is parsed only after the run, as the clients share the server's cores."""

    question: str
    # How many versions had been acknowledged when it was asked.
    known: int
    status: int
    body: bytes
    seconds: float


@dataclass
class Run:
    versions: list[str]
    seen: list[Seen] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    seconds: float = 0.0


class Client:
    """One kept connection. A general HTTP client would cost as much as the server does."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def post(self, path: str, document: object) -> tuple[int, bytes]:
        body = json.dumps(document).encode()
        self._writer.write(
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n".encode()
            + body
        )
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.partition(b"content-length:")[2].split()[0])
        return int(head.split()[1]), await self._reader.readexactly(length)

    def close(self) -> None:
        self._writer.close()


def build(path: Path, facts: int) -> Iterator[str]:
    """Write a graph, and give questions that are not repeated until all have been asked."""
    people, table = int(facts / FACTS_A_PERSON) + 1, path.with_suffix(".csv")
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("subject", "relation", "object"), *company(people)])
    with factmend.connect(path) as kb:
        kb.load(table)
    questions = [form.format(name(person)) for person in range(people) for form in _QUESTIONS]
    random.Random(1).shuffle(questions)
    return cycle(questions)


def moves(turn: int) -> list[dict[str, str]]:
    """Every site goes to another city, so a fifth of the answers differ from the last version's."""
    towns = (f"{name((site + turn) % SITES).split()[0]}ton" for site in range(SITES))
    return [{"subject": f"Site {n}", "relation": "city", "object": t} for n, t in enumerate(towns)]


@contextmanager
def serving(path: Path) -> Iterator[int]:
    command = [sys.executable, "-m", "factmend", "serve", "--db", str(path), "--port", "0"]
    ours = ("TOKEN", "LLM", "BRANCH")
    env = {k: v for k, v in os.environ.items() if not (k[:9] == "FACTMEND_" and k.endswith(ours))}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            assert server.stdout
            yield int(server.stdout.readline().split()[2].rpartition(":")[2])
        finally:
            server.terminate()


async def drive(
    port: int, questions: Iterator[str], run: Run, *, clients: int, seconds: float, pause: float
) -> None:
    async def connected() -> Client:
        return Client(*await asyncio.open_connection("127.0.0.1", port))

    async def ask(client: Client) -> None:
        while (sent := time.perf_counter()) < end:
            question, known = next(questions), len(run.versions)
            status, body = await client.post("/api/ask", {"question": question})
            run.seen.append(Seen(question, known, status, body, time.perf_counter() - sent))
        run.seconds = time.perf_counter() - start

    async def edit() -> None:
        for turn in count(1):
            await asyncio.sleep(min(start + turn * pause, end) - time.perf_counter())
            if time.perf_counter() >= end:
                return
            client = await connected()
            status, body = await client.post("/api/apply?filename=moves.json", moves(turn))
            client.close()
            if status == 200 and (version := json.loads(body)["id"]):
                run.versions.append(version)
            else:
                run.errors.append(f"An edit got {status}: {body.decode()}")

    # The first batch loads the planner.
    first = await connected()
    await first.post("/api/ask_many", {"questions": list(islice(questions, clients))})
    askers = [first, *[await connected() for _ in range(clients - 1)]]
    start = time.perf_counter()
    end = start + seconds
    await asyncio.gather(edit(), *map(ask, askers))
    for client in askers:
        client.close()


def faults(kb: factmend.KnowledgeBase, run: Run) -> list[str]:
    found = list(run.errors)
    by_version: dict[str, list[tuple[str, dict[str, Any]]]] = defaultdict(list)
    for seen in run.seen:
        if seen.status != 200:
            found.append(f"{seen.question} got {seen.status}: {seen.body.decode()}")
            continue
        answer = json.loads(seen.body)
        by_version[answer["version"]].append((seen.question, answer))
        if answer["version"] not in run.versions[seen.known - 1 :]:
            found.append(f"{seen.question} was answered from the older {answer['version']}")
    for version, pairs in by_version.items():
        again = kb.at(version).ask_many([question for question, _ in pairs])
        for (question, answer), right in zip(pairs, again, strict=True):
            # A batch's padding moves the confidence in its last digits.
            expected = json.loads(json.dumps(answer_json(right))) | {"confidence": None}
            if answer | {"confidence": None} != expected:
                found.append(f"{question} got {answer['text']!r}; {version} has {right.text!r}")
    return found


def rate(kb: factmend.KnowledgeBase, questions: Iterator[str], size: int, seconds: float) -> float:
    start, done = time.perf_counter(), 0
    while not done or time.perf_counter() - start < seconds:
        done += len(kb.ask_many(list(islice(questions, size))))
    return done / (time.perf_counter() - start)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--facts", type=int, default=100_000)
    parser.add_argument("--pause", type=float, default=1.0, help="seconds between edits")
    how = parser.parse_args(arguments)
    with TemporaryDirectory() as folder:
        questions = build(path := Path(folder, "facts.db"), how.facts)
        with factmend.connect(path) as kb, serving(path) as port:
            rate(kb, questions, how.clients, 0)
            sizes, run = (BATCH, how.clients), Run([kb.head])
            before = [rate(kb, questions, size, how.seconds / 8) for size in sizes]
            load = {"clients": how.clients, "seconds": how.seconds, "pause": how.pause}
            asyncio.run(drive(port, questions, run, **load))
            after = [rate(kb, questions, size, how.seconds / 8) for size in sizes]
            found = faults(kb, run)
    served, waits = len(run.seen) / run.seconds, sorted(seen.seconds for seen in run.seen)
    edited = sum(b'"origin":"edit"' in seen.body for seen in run.seen)
    print(
        f"{how.clients} clients, {run.seconds:.0f} s, {len(run.versions) - 1} commits: "
        f"{len(run.seen):,} answers, {edited:,} of them through an edit; {len(found):,} faults"
    )
    print(
        f"{served:.0f} answers a second; median wait {1000 * waits[len(waits) // 2]:.0f} ms, "
        f"99th percentile {1000 * waits[len(waits) * 99 // 100]:.0f} ms"
    )
    for size, first, last in zip(sizes, before, after, strict=True):
        print(
            f"{2 * served / (first + last):.0%} of ask_many in batches of {size} "
            f"({first:.0f} a second before, {last:.0f} after)"
        )
    print(*found[:10], sep="\n", end="\n" * bool(found))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
