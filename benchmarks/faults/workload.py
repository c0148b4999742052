"""Writes whose effect is known, the processes that make them, and what counts as a violation."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import factmend
from factmend.graph.neo4j import writer
from factmend.graph.neo4j.lease import Lease
from factmend.graph.sqlite.writer import SqliteWriter

# `factmend.connect`'s arguments.
Target = dict[str, Any]
Facts = dict[tuple[str, str], str]

KINDS = ("load", "edit", "merge", "revert")
FULL_CHUNK = writer.CHUNK
SMALL_CHUNK = 25
PATIENCE_SECONDS = 300

# Children are forked from a process that has imported everything and opened nothing.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "benchmarks.faults.kills",
        "benchmarks.faults.rivals",
        "factmend.client.knowledge_base",
        "factmend.graph.neo4j.store",
        "factmend.graph.sqlite.store",
    ]
)


class Violation(Exception):
    """The store broke one of its promises."""


def require(promise: object, otherwise: str) -> None:
    if not promise:
        raise Violation(otherwise)


@dataclass(frozen=True, slots=True)
class Write:
    """It gives `size` slots the value `stamp`, which is its message too, or reverts the head."""

    kind: str
    stamp: str
    size: int
    chunk: int = SMALL_CHUNK

    def rows(self) -> list[tuple[str, str, str]]:
        relation = "maker" if self.kind == "load" else "owner"
        return [(f"Item {n}", relation, self.stamp) for n in range(self.size)]

    def facts(self) -> Facts:
        return {(subject, relation): value for subject, relation, value in self.rows()}

    def prepare(self, kb: factmend.KnowledgeBase) -> None:
        writer.CHUNK = self.chunk
        if self.kind == "merge":
            kb.branch(self.stamp).apply(self.rows())

    def make(self, kb: factmend.KnowledgeBase) -> factmend.Commit:
        if self.kind == "load":
            return kb.load(self.rows(), name="makers", message=self.stamp)
        if self.kind == "merge":
            return kb.merge(self.stamp, message=self.stamp)
        if self.kind == "revert":
            return kb.revert(kb.head, message=self.stamp)
        return kb.apply(self.rows(), message=self.stamp)


def facts_of(kb: factmend.KnowledgeBase) -> Facts:
    listed = [((str(f.subject), str(f.relation)), str(f.object)) for f in kb.facts()]
    require(len(dict(listed)) == len(listed), "A slot holds two values.")
    return dict(listed)


def require_sound(kb: factmend.KnowledgeBase) -> None:
    found = kb.verify()
    require(found, f"verify is not clean: {found}")


@dataclass(frozen=True, slots=True)
class Child:
    process: BaseProcess
    pipe: Connection

    def hear(self) -> Any:
        """Its next report."""
        require(self.pipe.poll(PATIENCE_SECONDS), f"A process hung for {PATIENCE_SECONDS} seconds.")
        try:
            return self.pipe.recv()
        except EOFError:
            raise Violation("A process failed: see its traceback above.") from None

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


@contextmanager
def child(work: Callable[..., None], *arguments: object) -> Iterator[Child]:
    """Call `work` with a pipe and the arguments in a new process, which ends with the context."""
    ours, theirs = _PROCESSES.Pipe()
    process = _PROCESSES.Process(target=work, args=(theirs, *arguments), daemon=True)
    process.start()
    theirs.close()
    started = Child(process, ours)
    try:
        yield started
    finally:
        started.kill()
        process.close()
        ours.close()


def write_once(pipe: Connection, target: Target, write: Write, from_last_step: bool) -> None:
    """Report the start of the write, or else of its last step, which moves the head.

    Then report the commit's id or the error, and the seconds since.
    """
    started = 0.0

    def begin() -> None:
        nonlocal started
        pipe.send("begun")
        started = time.perf_counter()

    def announced(step: Callable[..., object]) -> Callable[..., object]:
        def run(*arguments: object, **values: object) -> object:
            begin()
            return step(*arguments, **values)

        return run

    with factmend.connect(**target) as kb:
        write.prepare(kb)
        if from_last_step:
            for owner, name in ((SqliteWriter, "publish"), (Lease, "end")):
                setattr(owner, name, announced(getattr(owner, name)))
        else:
            begin()
        try:
            id, error = write.make(kb).id, None
        except factmend.FactmendError as raised:
            id, error = None, str(raised)
        if not started:
            begin()
        pipe.send((id, error, time.perf_counter() - started))
        # Closing would tidy up, and the kill is to come first.
        pipe.recv()
