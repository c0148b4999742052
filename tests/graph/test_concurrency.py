"""Several writers and readers at once, and writers that stall or die."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pytest

import factmend
from factmend import FactmendError
from factmend.graph.batch import Options
from factmend.graph.history import History
from factmend.graph.neo4j.addresses import Addresses
from factmend.graph.neo4j.lease import Lease
from factmend.graph.neo4j.writer import Neo4jWriter
from factmend.graph.opening import open_store
from factmend.graph.store import MAIN
from factmend.loaders import read_records

WORLD = [(f"City {n:02}", "mayor", f"Person {n:02}") for n in range(60)]


def load_world(target, while_writing):
    """Call `while_writing` after each page of slots."""

    def progress(stage, done, total):
        if stage == "Writing":
            while_writing(done)

    with closing(open_store(**target)) as store:
        rows = read_records(WORLD, edits=False)
        return History(store).commit(rows, Options(edits=False), progress=progress)


def end_lease(cypher, target):
    cypher("MATCH (b:FactmendBranch {graph: $graph}) SET b.expires = 0", graph=target["graph"])


def abandon(writer):
    """In place of `close`: all that was sent arrives, and nothing is cleared up."""
    writer._await_chunk()
    writer._lease.forget()


@pytest.mark.parametrize("shared", [False, True], ids=["own connections", "one connection"])
def test_writers_that_start_together_lose_nothing(kb, target, held, shared):
    def write(writer):
        with factmend.connect(**target) as own:
            for turn in range(3):
                (kb if shared else own).edit("Ship", "crew", f"Hand {writer} {turn}", op="add")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    log = kb.log()
    assert len(held("Ship", "crew")) == len(log) == 12
    assert all(newer.parent == older.id for newer, older in pairwise(log))


def test_a_reader_neither_waits_for_a_batch_nor_sees_part_of_it(kb, target, triples, small_pages):
    kb.load([("Town", "mayor", "Ann")])
    seen = []

    def read(done):
        with factmend.connect(**target) as reader:
            seen.append((triples(reader), reader.get("City 00")))

    load_world(target, read)
    assert seen == [([("Town", "mayor", "Ann")], [])] * 3
    assert len(triples(kb)) == 61


def test_an_interrupted_batch_leaves_nothing_and_frees_the_branch(kb, target, triples, small_pages):
    def interrupt(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load_world(target, interrupt)
    kb.edit("Town", "mayor", "Ann")
    assert triples(kb) == [("Town", "mayor", "Ann")]


def test_a_writer_gives_up_waiting_with_a_plain_error(kb, target, monkeypatch):
    for module in ("neo4j.lease", "sqlite.database"):
        monkeypatch.setattr(f"factmend.graph.{module}.WAIT_SECONDS", 0)
    with (
        closing(open_store(**target)) as store,
        store.write(MAIN),
        pytest.raises(FactmendError, match="Another writer"),
    ):
        kb.edit("Town", "mayor", "Ann")
    assert kb.edit("Town", "mayor", "Ann")


def test_a_writer_that_stalls_past_its_lease_writes_nothing(
    neo4j_kb, neo4j_target, triples, small_pages, monkeypatch
):
    monkeypatch.setattr(Lease, "_keep_alive", lambda self: None)
    monkeypatch.setattr("factmend.graph.neo4j.lease.LEASE_SECONDS", 0.1)

    def take_over(done):
        if done == 20:
            neo4j_kb.edit("Town", "mayor", "Ann")

    with pytest.raises(FactmendError, match="another took over"):
        load_world(neo4j_target, take_over)
    assert (triples(neo4j_kb), len(neo4j_kb.log())) == ([("Town", "mayor", "Ann")], 1)


def test_the_next_writer_clears_what_a_dead_one_staged(
    neo4j_kb, neo4j_target, cypher, triples, small_pages, monkeypatch
):
    def die(done):
        raise SystemExit

    with monkeypatch.context() as dead, pytest.raises(SystemExit):
        dead.setattr(Neo4jWriter, "close", abandon)
        load_world(neo4j_target, die)
    entities = "MATCH (e:FactmendEntity {graph: $graph}) RETURN count(e)"
    assert cypher(entities, graph=neo4j_target["graph"])[0][0] == 120
    end_lease(cypher, neo4j_target)
    neo4j_kb.edit("Town", "mayor", "Ann")
    assert triples(neo4j_kb) == [("Town", "mayor", "Ann")]
    assert cypher(entities, graph=neo4j_target["graph"])[0][0] == 2


def test_a_commit_is_staged_before_the_head_moves_and_is_not_found_until_then(
    neo4j_kb, neo4j_target, cypher, monkeypatch
):
    first, staged = neo4j_kb.edit("Town", "mayor", "Ann"), []

    def die(self, last, done, **values):
        staged.extend(cypher("MATCH (c:FactmendCommit {address: $commit}) RETURN c.body", **values))
        raise SystemExit

    with monkeypatch.context() as dead, pytest.raises(SystemExit):
        dead.setattr(Lease, "end", die)
        dead.setattr(Neo4jWriter, "close", abandon)
        neo4j_kb.edit("Town", "mayor", "Bo")
    id = factmend.Commit.decode(staged[0][0]).id
    with pytest.raises(FactmendError, match="no commit"):
        neo4j_kb.at(id)
    end_lease(cypher, neo4j_target)
    second = neo4j_kb.edit("Town", "mayor", "Cy")
    assert neo4j_kb.log() == [second, first]
    with pytest.raises(FactmendError, match="no commit"):
        neo4j_kb.at(id)


def test_a_head_that_is_seen_to_move_before_its_commits_mark_is_found(
    neo4j_kb, neo4j_target, cypher
):
    commit = neo4j_kb.edit("Town", "mayor", "Ann")
    address = Addresses(neo4j_target["graph"]).text(commit.id)
    cypher("MATCH (c:FactmendCommit {address: $address}) SET c.staged = true", address=address)
    assert neo4j_kb.at(neo4j_kb.head).log() == [commit]


def test_a_silent_writer_keeps_its_lease_while_it_lives(neo4j_kb, neo4j_target, monkeypatch):
    neo4j_kb.edit("Town", "mayor", "Ann")
    monkeypatch.setattr("factmend.graph.neo4j.lease.LEASE_SECONDS", 1.0)
    monkeypatch.setattr("factmend.graph.neo4j.lease.WAIT_SECONDS", 1.5)
    with (
        closing(open_store(**neo4j_target)) as store,
        store.write(MAIN),
        pytest.raises(FactmendError, match="Another writer"),
    ):
        neo4j_kb.edit("Town", "mayor", "Bo")


def test_a_writer_in_a_loop_lets_one_that_waits_have_its_turn(kb, target):
    """The loop holds the branch all but a moment of the time."""
    kb.edit("Town", "mayor", "Ann")
    is_looping, has_landed = threading.Event(), threading.Event()

    def loop():
        with closing(open_store(**target)) as store:
            for _ in range(300):
                with store.write(MAIN):
                    is_looping.set()
                    time.sleep(0.03)
                if has_landed.is_set():
                    return True
        return False

    with ThreadPoolExecutor(1) as pool:
        gave_way = pool.submit(loop)
        is_looping.wait()
        kb.edit("Town", "mayor", "Bo")
        has_landed.set()
        assert gave_way.result()
