"""Processes that fill a disk, are killed or interrupted at any point, or race each other."""

import inspect
import multiprocessing
import os
import resource
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from itertools import count

import pytest

import factmend
from factmend import FactmendError
from factmend.graph import spool
from factmend.graph.sqlite.migrations import APPLICATION_ID, MIGRATIONS

# The children use no thread, connection or model of the parent's.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

FORKS = multiprocessing.get_context("fork")
TOWN = [("Town", "mayor", "Ann")]
WORLD = [(f"City {n:04}", "mayor", f"Person {n:04}") for n in range(1000)]


def started(work, *arguments):
    """Run it in a process. The function that this gives waits for its result: None if it died."""
    ours, theirs = FORKS.Pipe()
    process = FORKS.Process(target=lambda: theirs.send(work(*arguments)), daemon=True)
    process.start()
    theirs.close()

    def result():
        assert ours.poll(120)
        try:
            return ours.recv()
        except EOFError:
            process.join()
            assert process.exitcode == -signal.SIGKILL
            return None

    return result


def load_with_room(path, room):
    """What a load says when no file may outgrow `room`, and what the same handle can then do."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with factmend.connect(path) as kb:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            kb.load(WORLD)
        except FactmendError as error:
            wal = path.with_name(f"{path.name}-wal")
            left = wal.stat().st_size if wal.exists() else 0
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            return str(error), left, bool(kb.edit("Village", "mayor", "Bo"))
    return "it fitted", 0, False


@pytest.mark.parametrize("room", [0, 5000, 40_000, 150_000])
@pytest.mark.parametrize("before", [[], TOWN], ids=["new file", "old file"])
def test_a_full_disk_gives_a_plain_error_and_leaves_nothing(tmp_path, triples, room, before):
    path = tmp_path / "facts.db"
    with factmend.connect(path) as kb:
        if before:
            kb.load(before)
    error, left, works_again = started(load_with_room, path, room)()
    assert "facts.db could not be" in error and "room" in error
    assert (left, works_again) == (0, True)
    with factmend.connect(path) as kb:
        assert triples(kb) == [*before, ("Village", "mayor", "Bo")]
        assert kb.load(WORLD).report.added == len(WORLD)
        assert kb.verify()


def test_a_database_that_may_not_grow_is_called_full(tmp_path, triples):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load(TOWN)
        with kb._history.store._database.connection() as db:
            db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(FactmendError, match="disk is full"):
            kb.load(WORLD)
        assert (triples(kb), len(kb.log())) == (TOWN, 1)


def test_a_full_disk_under_a_large_batchs_spool_leaves_nothing(tmp_path, triples, monkeypatch):
    monkeypatch.setattr(spool, "RUN", 100)
    path = tmp_path / "facts.db"
    error, _, works_again = started(load_with_room, path, 5000)()
    assert "TMPDIR" in error and works_again
    with factmend.connect(path) as kb:
        assert triples(kb) == [("Village", "mayor", "Bo")]


def load_until(path, last):
    """Die as SQLite begins its statement number `last`."""
    connect, statements = sqlite3.connect, count()

    def die(_):
        if next(statements) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(die)
        return db

    sqlite3.connect = traced
    with factmend.connect(path) as kb:
        return kb.load(TOWN).id


@pytest.mark.parametrize("is_old", [False, True], ids=["making the file", "migrating it"])
def test_a_process_killed_at_any_statement_leaves_a_file_that_opens(tmp_path, triples, is_old):
    for last in count():
        path = tmp_path / f"{last}.db"
        if is_old:
            marks = [f"PRAGMA application_id = {APPLICATION_ID}", "PRAGMA user_version = 1"]
            with closing(sqlite3.connect(path)) as db:
                db.executescript(";".join(["BEGIN", *MIGRATIONS[0], *marks, "COMMIT"]))
        id = started(load_until, path, last)()
        with factmend.connect(path) as kb:
            assert triples(kb) == (TOWN if id else [])
            assert kb.edit("Village", "mayor", "Bo") and kb.verify()
        if id:
            break
    assert last > 20


def test_ctrl_c_at_any_call_in_the_store_leaves_a_batch_whole_and_the_branch_free(
    kb, triples, monkeypatch
):
    monkeypatch.setattr("factmend.graph.neo4j.lease.LEASE_SECONDS", 0.2)
    monkeypatch.setattr("factmend.graph.neo4j.writer.CHUNK", 2)
    files = tuple(f"{name}.py" for name in ("database", "lease", "writer"))
    held, outcomes = [], set()

    def interrupt(frame, event, _):
        """Python looks for signals as a function starts, and after a call has returned."""
        code = frame.f_code
        is_ours = "factmend" in code.co_filename and code.co_filename.endswith(files)
        # Raised into a generator that is yielding, it would skip that generator's own handlers.
        is_plain = not code.co_flags & inspect.CO_GENERATOR
        if is_ours and is_plain and event in ("call", "return") and next(calls) == last:
            raise KeyboardInterrupt

    for last in count():
        rows, calls = [(f"City {n}", "mayor", f"Mayor {last}") for n in range(2)], count()
        has_finished = False
        with suppress(KeyboardInterrupt):
            sys.setprofile(interrupt)
            try:
                has_finished = bool(kb.apply(rows))
            finally:
                sys.setprofile(None)
        assert triples(kb) in (held, rows)
        outcomes.add((has_finished, triples(kb) == rows))
        held = triples(kb)
        if has_finished and next(calls) <= last:
            break
    assert outcomes >= {(False, False), (False, True), (True, True)}
    assert kb.verify()


@pytest.mark.parametrize("guard", ["expect", "old_object"])
def test_of_rival_processes_that_expect_the_same_exactly_one_wins(target, guard):
    with factmend.connect(**target) as kb:
        first = kb.edit("Town", "mayor", "Ann")
    ready = FORKS.Barrier(4)

    def rival(name):
        with factmend.connect(**target) as own:
            ready.wait(60)
            try:
                own.edit("Town", "mayor", name, **{guard: first if guard == "expect" else "Ann"})
            except FactmendError as error:
                return error.__class__, str(error)
        return name

    results = [result() for result in [started(rival, name) for name in ("Bo", "Cy", "Di", "Ed")]]
    (winner,) = (result for result in results if isinstance(result, str))
    for kind, text in (result for result in results if result != winner):
        assert kind is factmend.StaleWrite or "old_object is not a current value" in text
    with factmend.connect(**target) as kb:
        assert [str(fact.object) for fact in kb.get("Town", "mayor")] == [winner]
        assert len(kb.log()) == 2
