"""Several writers and readers at once, and writers that stall, die or lose a reply."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pytest

import factmend
from factmend import FactmendError
from factmend.graph.batch import Options
from factmend.graph.history import History
from factmend.graph.neo4j.lease import Lease
from factmend.graph.neo4j.writer import Neo4jWriter
from factmend.graph.opening import open_store
from factmend.graph.store import MAIN, StoreError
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
    neo4j_kb, neo4j_target, cypher, triples, small_pages, monkeypatch
):
    monkeypatch.setattr(Lease, "_keep_alive", lambda self: None)

    def take_over(done):
        if done == 20:
            end_lease(cypher, neo4j_target)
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
        dead.setattr(Neo4jWriter, "close", lambda self: self._lease.forget())
        load_world(neo4j_target, die)
    entities = "MATCH (e:FactmendEntity {graph: $graph}) RETURN count(e)"
    assert cypher(entities, graph=neo4j_target["graph"])[0][0] == 120
    end_lease(cypher, neo4j_target)
    neo4j_kb.edit("Town", "mayor", "Ann")
    assert triples(neo4j_kb) == [("Town", "mayor", "Ann")]
    assert cypher(entities, graph=neo4j_target["graph"])[0][0] == 2


def test_a_commit_whose_reply_was_lost_is_found_and_returned(neo4j_kb, monkeypatch):
    write = Lease.write

    def lose_reply(self, statements, **marks):
        write(self, statements, **marks)
        if "head" in marks:
            raise StoreError("The connection was lost.")

    monkeypatch.setattr(Lease, "write", lose_reply)
    commit = neo4j_kb.edit("Town", "mayor", "Ann")
    assert neo4j_kb.log() == [commit]
