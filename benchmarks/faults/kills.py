"""Kill a writer or its server in the middle of a write, and compare what is left with a model."""

import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field
from itertools import count
from multiprocessing.connection import Connection
from typing import Any
from unittest.mock import patch

import factmend
from benchmarks.faults.workload import (
    FULL_CHUNK,
    KINDS,
    SMALL_CHUNK,
    Facts,
    Target,
    Write,
    child,
    facts_of,
    require,
    require_sound,
    write_once,
)
from factmend.graph.neo4j.server import Server
from factmend.graph.opening import open_store
from factmend.graph.store import MAIN

# A killed writer's lease is left to run out, so the kills go round several graphs.
GRAPHS = 16
# Each tenth kill has chunks of the real size. The others have as many chunks, but small ones.
LARGE_EVERY = 10
CHUNKS_IN_A_BATCH = 2.5
# Few random moments of a write fall in the step that moves the head, so each third is drawn there.
AIMED_EVERY = 3

# On entering it the server is killed, and on leaving it is started again.
Outage = Callable[[], AbstractContextManager[None]]


@dataclass(slots=True)
class Graph:
    """What a graph must hold: its commits' ids, oldest first, and the facts of the last two."""

    target: Target
    chunk: int
    ids: list[str | None] = field(default_factory=list)
    facts: Facts = field(default_factory=dict)
    facts_before: Facts = field(default_factory=dict)
    free_at: float = 0.0

    def settle(self, write: Write | None = None, acknowledged: str | None = None) -> bool:
        """Open it afresh, and say whether the write went in."""
        with factmend.connect(**self.target) as kb:
            log, facts = kb.log()[::-1], facts_of(kb)
        where = f"after {write or 'a restart'} in {self.target['graph']}"
        old, new = log[: len(self.ids)], log[len(self.ids) :]
        require([commit.id for commit in old] == self.ids, f"A commit was lost {where}.")
        if acknowledged:
            require(acknowledged in [c.id for c in new], f"An acknowledged commit is lost {where}.")
        stamps = [commit.message for commit in new]
        require(not new or (write and stamps == [write.stamp]), f"The log gained {stamps} {where}.")
        if new and write:
            after = self.facts_before if write.kind == "revert" else self.facts | write.facts()
            self.facts_before, self.facts = self.facts, after
            self.ids.append(new[0].id)
        require(facts == self.facts, f"A partial batch is seen {where}.")
        return bool(new)


class Kills:
    """`lease` is how long a killed writer holds its branch. `tally` counts what happened."""

    def __init__(self, target: Target, seed: int, lease: float) -> None:
        self.tally: Counter[str] = Counter()
        self._random = random.Random(seed)
        self._lease = lease
        self._stamps = count(1)
        # For each sort of write, the seconds within which its kill is drawn.
        self._spans: dict[tuple[str, int], float] = {}
        self._small = [
            Graph(target | {"graph": f"{target['graph']} {n}"}, SMALL_CHUNK) for n in range(GRAPHS)
        ]
        self._large = Graph(target | {"graph": f"{target['graph']} large"}, FULL_CHUNK)

    def kill_a_first_writer(self) -> None:
        """On a new server, part of the way through making the indexes."""
        graph = self._small[0]
        with child(_stop_after, graph.target, self._random.randint(1, 10)) as first:
            first.hear()
        graph.settle()

    def kill_a_writer(self) -> None:
        self._until_inside("writer", None)

    def kill_the_server(self, outage: Outage) -> None:
        """The writer lives, and may ride through."""
        self._until_inside("server", outage)
        for graph in self._used():
            graph.settle()

    def wait_behind_a_dead_writer(self) -> float:
        """The seconds that a write takes straight after one was killed that held the branch."""
        graph = self._free_graph(False)
        with child(_hold, graph.target) as holder:
            holder.hear()
        started = time.monotonic()
        self._write_unharmed(graph, "edit")
        return time.monotonic() - started

    def verify(self) -> None:
        """As the kills left each graph, and again once a writer has cleared up."""
        for graph in self._used():
            with factmend.connect(**graph.target) as kb:
                require_sound(kb)
                if graph.free_at:
                    self._write_unharmed(graph, "edit")
                    require_sound(kb)

    def _until_inside(self, victim: str, outage: Outage | None) -> None:
        """A kill that comes after its write's reply is no test of it, and is not counted."""
        turn = self.tally[victim] + 1
        is_large, kind = turn % LARGE_EVERY == 0, self._random.choice(KINDS)
        is_wide = is_large or self._random.random() < 0.5
        is_aimed = turn % AIMED_EVERY == 0 and not is_large
        while self.tally[victim] < turn:
            graph = self._free_graph(is_large)
            # A revert needs a commit to undo, and an outage one that was acknowledged just before.
            if not graph.ids or outage or (is_large and kind == "revert"):
                self._write_unharmed(graph, "load", is_wide=is_wide)
            self._try(graph, self._write(graph, kind, is_wide), victim, outage, is_aimed)

    def _try(
        self, graph: Graph, write: Write, victim: str, outage: Outage | None, is_aimed: bool
    ) -> None:
        # A revert is as large as the commit that it undoes.
        undone = len({slot for slot, _ in graph.facts.items() ^ graph.facts_before.items()})
        size = undone if write.kind == "revert" else write.size
        sort = ("last step", 0) if is_aimed else (write.kind, size)
        # A new sort starts from a load of its size. With none, this write is only timed.
        span = self._spans.get(sort) or self._spans.get(("load", sort[1]), 0.0)
        with child(write_once, graph.target, write, is_aimed) as writer:
            writer.hear()
            is_inside, reply = span > 0 and self._outlasts(writer.pipe, span), None
            if is_inside and outage:
                with outage():
                    is_inside = not writer.pipe.poll(0)
            elif is_inside:
                writer.kill()
                with suppress(EOFError):
                    reply = writer.pipe.recv()
                is_inside = reply is None
            if not reply and (outage or not is_inside):
                reply = writer.hear()
        id, error, seconds = reply or (None, None, 0.0)
        require(not error or (is_inside and outage), f"{write} failed: {error}")
        require(id or error or not reply, f"{write} changed nothing.")
        is_in = graph.settle(write, id)
        require(not (is_in and error and "log will show" not in error), f"{error} But it went in.")
        self.tally["acknowledged"] += bool(id)
        graph.free_at = 0.0 if id else time.monotonic() + self._lease
        if not is_inside:
            self._spans[sort] = seconds
            return
        # Growing until a kill comes too late keeps the end of the write within reach.
        self._spans[sort] = 1.1 * span
        outcome = "in" if is_in else "out"
        self.tally.update([victim, f"{victim} {outcome}", f"{victim} {write.kind}"])
        self.tally[f"{victim} aimed"] += is_aimed
        self.tally[f"{victim} chunked"] += size > write.chunk
        self.tally[f"{victim} large"] += size > FULL_CHUNK
        self.tally[f"{victim} ridden"] += bool(id)

    def _outlasts(self, pipe: Connection, span: float) -> bool:
        """Whether the write is still going at a random moment. Polling has only milliseconds."""
        moment = time.monotonic() + self._random.uniform(0, span)
        if not pipe.poll(max(0, moment - time.monotonic() - 0.002)):
            time.sleep(max(0, moment - time.monotonic()))
        return not pipe.poll(0)

    def _write_unharmed(self, graph: Graph, kind: str, *, is_wide: bool = False) -> None:
        write = self._write(graph, kind, is_wide)
        with child(write_once, graph.target, write, False) as writer:
            writer.hear()
            id, error, seconds = writer.hear()
        require(id, f"{write} failed: {error}")
        graph.settle(write, id)
        graph.free_at = 0.0
        self._spans[kind, write.size] = seconds
        self.tally["acknowledged"] += 1

    def _write(self, graph: Graph, kind: str, is_wide: bool) -> Write:
        size = int(CHUNKS_IN_A_BATCH * graph.chunk) if is_wide else 1
        return Write(kind, f"Stamp {next(self._stamps)}", size, graph.chunk)

    def _free_graph(self, is_large: bool) -> Graph:
        """The first whose lease has run out: the fewer that are used, the less there is to load."""
        now = time.monotonic()
        graph = self._large if is_large else min(self._small, key=lambda g: max(g.free_at, now))
        time.sleep(max(0, graph.free_at - now))
        return graph

    def _used(self) -> list[Graph]:
        return [graph for graph in (*self._small, self._large) if graph.ids]


def _hold(pipe: Connection, target: Target) -> None:
    with closing(open_store(**target)) as store, store.write(MAIN):
        pipe.send("held")
        pipe.recv()


def _stop_after(pipe: Connection, target: Target, statements: int) -> None:
    run, done = Server.on_leader, count()

    def on_leader(*arguments: Any, **values: Any) -> list[Any]:
        if next(done) == statements:
            pipe.send("stopped")
            pipe.recv()
        return run(*arguments, **values)

    with patch.object(Server, "on_leader", on_leader):
        _hold(pipe, target)
