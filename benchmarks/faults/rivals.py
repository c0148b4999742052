"""Eight writers in a tight loop on one branch, beside readers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise
from multiprocessing.connection import Connection

import factmend
from benchmarks.faults.workload import (
    SMALL_CHUNK,
    Target,
    Write,
    child,
    facts_of,
    require,
    require_sound,
)

# The threads of each process, which share one connection.
WRITERS = (1, 1, 1, 1, 4)
READERS = 2
SIZE = 2 * SMALL_CHUNK + 10


@dataclass(frozen=True, slots=True)
class Outcome:
    commits: int
    reads: int
    versions_read: int
    # The most commits of others that landed while one write waited.
    overtaken: int


def race(target: Target, writes: int) -> Outcome:
    """Every commit gives all slots its own stamp, so any mixture is a partial batch."""
    with factmend.connect(**target) as kb:
        first = Write("edit", "First", SIZE).make(kb)
    with ExitStack() as stack:
        readers = [stack.enter_context(child(_read, target)) for _ in range(READERS)]
        writers = [
            stack.enter_context(child(_write, target, number, threads, writes))
            for number, threads in enumerate(WRITERS)
        ]
        for process in (*readers, *writers):
            process.hear()
        for process in (*readers, *writers):
            process.pipe.send("go")
        acknowledged = [commits for process in writers for commits in process.hear()]
        for process in readers:
            process.pipe.send("stop")
        readings = [process.hear() for process in readers]
    with factmend.connect(**target) as kb:
        log = kb.log()[::-1]
        require_sound(kb)
    places = {commit.id: place for place, commit in enumerate(log)}
    ids = [first.id, *(id for commits in acknowledged for id, _ in commits)]
    require(set(ids) <= places.keys(), "An acknowledged commit is lost.")
    require(len(log) == len(ids) == len({c.message for c in log}), "A commit is there twice.")
    require(all(b.parent == a.id for a, b in pairwise(log)), "The commits are not in one order.")
    for commits in acknowledged:
        order = [places[id] for commit, before in commits for id in (before, commit)]
        require(order == sorted(order), "A writer did not see its own commits, in their order.")
    for seen in readings:
        for version, stamps, size in seen:
            require(version in places, f"A reader saw {version}, which is not in the log.")
            whole = ([log[places[version]].message], SIZE)
            require((stamps, size) == whole, f"A partial batch is seen: {size} facts of {stamps}.")
        order = [places[version] for version, _, _ in seen]
        require(order == sorted(order), "A reader saw commits in another order than the log's.")
    return Outcome(
        len(ids) - 1,
        sum(map(len, readings)),
        len({version for seen in readings for version, _, _ in seen}),
        max(places[id] - places[before] - 1 for commits in acknowledged for id, before in commits),
    )


def _write(pipe: Connection, target: Target, number: int, threads: int, writes: int) -> None:
    """Report each thread's commits, each with the head that it saw just before."""

    def loop(thread: int) -> list[tuple[str | None, str]]:
        commits = []
        for turn in range(writes):
            write, before = Write("edit", f"Stamp {number} {thread} {turn}", SIZE), kb.head
            write.prepare(kb)
            commits.append((write.make(kb).id, before))
        return commits

    with factmend.connect(**target) as kb, ThreadPoolExecutor(threads) as pool:
        pipe.send("ready")
        pipe.recv()
        pipe.send(list(pool.map(loop, range(threads))))


def _read(pipe: Connection, target: Target) -> None:
    """Report each version that was read, with its stamps and its number of facts."""
    seen = []
    with factmend.connect(**target) as kb:
        pipe.send("ready")
        pipe.recv()
        while not pipe.poll(0.002):
            # By its id, so that a head whose commit cannot yet be found is an error.
            view = kb.at(kb.head)
            facts = facts_of(view)
            require([c.id for c in view.log(1)] == [view.head], "A head is missing from its log.")
            seen.append((view.head, sorted(set(facts.values())), len(facts)))
    pipe.send(seen)
