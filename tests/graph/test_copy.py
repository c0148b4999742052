import sqlite3
import threading
import uuid
from contextlib import closing

import pytest

import factmend
from factmend import FactmendError
from factmend.graph import copying
from tests.graph.histories import WORLD, copy_to, everything, grow, read


@pytest.fixture(params=["to_sqlite", "to_neo4j"])
def other(request, tmp_path):
    """On each store, another empty graph."""
    if request.param == "to_neo4j":
        return request.getfixturevalue("neo4j_target")
    return {"target": str(tmp_path / "copy.db"), "graph": uuid.uuid4().hex, "auth": None}


@pytest.fixture
def source(tmp_path):
    with factmend.connect(tmp_path / "source.db") as kb:
        yield kb


def test_a_copy_reads_the_same_in_every_version_and_merges_the_same(kb, other, triples):
    made = grow(kb)
    copied = copy_to(kb, other)
    assert (copied.commits, copied.records) == (len(made), kb.verify().records)
    assert read(other) == everything(kb)
    with factmend.connect(**other) as twin:
        assert twin.history("Tidewater", "author") == kb.history("Tidewater", "author")
        assert not twin.merge("draft")
        for side in (kb, twin):
            side.merge("side")
            side.merge(made["gone"])
            side.branch("new").edit("Norland", "founded", "1953")
        assert triples(twin.at("new")) == triples(kb.at("new"))
        assert twin.verify()


def test_a_commit_larger_than_a_page_is_copied_whole(kb, other, small_pages, monkeypatch):
    for module in ("replay", "verify", "sqlite.inspection", "neo4j.inspection"):
        monkeypatch.setattr(f"factmend.graph.{module}.PAGE", 7)
    monkeypatch.setattr("factmend.graph.replay.COMMITS_IN_A_PAGE", 2)
    kb.load([(f"s{n}", f"r{n % 3}", f"o{n % 11}") for n in range(40)], name="a")
    kb.revert(kb.load([(f"s{n}", f"r{n % 4}", f"p{n}") for n in range(30)], name="a"))
    copy_to(kb, other)
    assert read(other) == everything(kb)


def test_copying_again_adds_what_is_new_and_follows_the_refs(source, other):
    first = len(grow(source))
    copy_to(source, other)
    assert copy_to(source, other) == copying.Copied(commits_already_there=first)
    source.branch("draft").edit("a", "b", "c")
    for name in ("draft", "side", "idle"):
        source.delete_branch(name)
    for name in ("v1", "lost"):
        source.delete_tag(name)
    source.branch("draft").edit("a", "b", "d")
    source.branch("lost", "empty").edit("a", "b", "e")
    source.tag("side")
    source.tag("v1", "draft")
    assert copy_to(source, other).commits == 3
    assert read(other) == everything(source)


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), FactmendError("The disk is full.")])
def test_an_interrupted_copy_is_sound_and_can_be_finished(source, other, monkeypatch, stop):
    made, calls = grow(source), []

    def stop_before_the_fifth(*_):
        calls.append(1)
        if len(calls) == 5:
            raise stop
        return iter(())

    with monkeypatch.context() as patch, pytest.raises(type(stop), match="after 4 commits"):
        patch.setattr(copying, "tally_faults", stop_before_the_fifth)
        copy_to(source, other)
    whole = everything(source)
    assert [v == whole[2][id] for id, v in read(other)[2].items()] == [True] * 4
    assert copy_to(source, other).commits == len(made) - 4
    assert read(other) == whole


@pytest.mark.parametrize(
    "change",
    [
        lambda kb: kb.edit("a", "b", "mine"),
        lambda kb: kb.branch("draft").edit("a", "b", "mine"),
        lambda kb: kb.branch("mine"),
        lambda kb: kb.delete_branch("draft"),
    ],
)
def test_a_target_that_has_diverged_is_refused_untouched(source, target, change):
    source.load(WORLD)
    source.branch("draft")
    source.tag("old")
    copy_to(source, target)
    with factmend.connect(**target) as twin:
        change(twin)
    source.delete_tag("old")
    source.branch("theirs").edit("a", "b", "theirs")
    before = read(target)
    with pytest.raises(FactmendError, match="history of its own"):
        copy_to(source, target)
    assert read(target) == before


def test_another_graph_and_the_source_itself_are_refused(source, kb, target, tmp_path):
    source.load(WORLD)
    commit = kb.load(WORLD)
    with pytest.raises(FactmendError, match="holds another graph"):
        copy_to(source, target)
    if target["auth"]:
        respelled = target["target"] + "/"
    else:
        (respelled := tmp_path / "link.db").symlink_to(target["target"])
    with pytest.raises(FactmendError, match="the source itself"):
        kb.copy(respelled, auth=target["auth"])
    assert kb.log() == [commit]
    beside = target | {"graph": uuid.uuid4().hex}
    copy_to(kb, beside)
    assert read(beside) == everything(kb)


def test_an_empty_source_is_an_error_and_makes_no_file(kb, tmp_path):
    with pytest.raises(FactmendError, match="nothing to copy"):
        kb.copy(tmp_path / "copy.db")
    assert not (tmp_path / "copy.db").exists()


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("UPDATE records SET state = replace(state, 'Port', 'Fort')", "have changed"),
        ("DELETE FROM records WHERE key LIKE 'r%' AND number = 2", "but wrote|does not exist"),
        ("UPDATE records SET state = '[' WHERE lane = 0 AND number = 2", "cannot be read"),
        ("DELETE FROM commits WHERE lane = 0 AND number = 2", "number 2 .* is missing"),
        (
            "DELETE FROM commits WHERE lane = 0 AND number = 3",
            "branch 'main' names commit .* missing",
        ),
    ],
)
def test_damage_in_the_source_is_not_copied(source, target, tmp_path, damage, fault):
    first = source.load(WORLD)
    source.edit("Eastmark", "capital", "Port Sel")
    source.edit("Norland", "founded", "1953")
    with closing(sqlite3.connect(tmp_path / "source.db")) as db, db:
        db.execute(damage)
    with pytest.raises(FactmendError, match=f"source is damaged.*({fault})"):
        copy_to(source, target)
    assert read(target)[2].keys() <= {first.id}


def test_a_merge_of_a_branch_that_the_first_look_missed_is_copied(source, tmp_path, monkeypatch):
    """Neo4j lists refs one by one, so it may miss a new branch and still see its merge."""
    source.load(WORLD)
    source.branch("late").edit("a", "b", "c")
    source.merge("late")
    store = source._history.store
    looks = iter([[store.ref("main")], store.refs()])
    with monkeypatch.context() as patch:
        patch.setattr(store, "refs", lambda: next(looks))
        source.copy(tmp_path / "copy.db")
    assert read({"target": tmp_path / "copy.db"}) == everything(source)


def test_copy_and_verify_work_beside_a_writer(kb, tmp_path):
    kb.load(WORLD, name="world")
    failures = []

    def write():
        try:
            for n in range(6):
                branch = kb.branch("work")
                branch.load([WORLD[0] | {"subject": f"Title {n}", "object": f"M{n}"}], name="world")
                kb.revert(kb.edit(f"s{n}", "r", f"o{n}"))
                kb.merge("work")
                kb.edit("Norland", "founded", f"19{n}0")
                kb.delete_branch("work")
        except FactmendError as error:
            failures.append(error)

    writer, backup = threading.Thread(target=write), {"target": tmp_path / "backup.db"}
    writer.start()
    try:
        while writer.is_alive():
            assert kb.verify().problems == []
            kb.copy(backup["target"], graph="default")
            with factmend.connect(**backup) as twin:
                assert twin.verify().problems == []
    finally:
        writer.join()
    kb.copy(backup["target"], graph="default")
    assert (failures, read(backup)) == ([], everything(kb))
