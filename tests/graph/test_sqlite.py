"""The SQLite file: when it is made, its format, and the cost of a read."""

import sqlite3
from contextlib import closing

import pytest

import factmend
from factmend import FactmendError
from factmend.graph.sqlite.migrations import MIGRATIONS
from factmend.graph.sqlite.store import READ

LEADER = [("Norland", "leader", "Ann")]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "facts.db"
    with factmend.connect(path) as kb:
        kb.load(LEADER)
    return path


def sql(path, statement, values=()):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def refused_untouched(path, cause):
    before = path.read_bytes()
    with pytest.raises(FactmendError, match=cause):
        factmend.connect(path)
    return path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_the_file_is_made_by_the_first_write(tmp_path):
    path = tmp_path / "facts.db"
    with factmend.connect(path) as kb:
        assert (kb.log(), path.exists()) == ([], False)
        kb.load(LEADER)
    assert sql(path, "PRAGMA journal_mode") == [("wal",)]


def test_a_newer_format_is_refused_untouched(path):
    sql(path, f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    assert refused_untouched(path, "upgrade factmend")


def test_a_file_upgraded_while_it_is_open_is_not_written(path):
    with factmend.connect(path) as kb:
        sql(path, f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
        with pytest.raises(FactmendError, match="upgrade factmend"):
            kb.edit("Norland", "leader", "Bo")
    assert sql(path, "SELECT count(*) FROM commits") == [(1,)]


def test_another_programs_database_is_refused_untouched(tmp_path):
    sql(tmp_path / "shop.db", "CREATE TABLE orders (id)")
    assert refused_untouched(tmp_path / "shop.db", "another program")


def test_a_file_that_is_no_database_is_refused_untouched(table):
    assert refused_untouched(table("world.csv", "Norland,leader,Ann"), "not a factmend database")


def test_an_older_format_is_migrated_once_on_opening(path, monkeypatch, triples):
    step = ("CREATE TABLE counts AS SELECT count(*) FROM commits",)
    for module in ("migrations", "database"):
        monkeypatch.setattr(f"factmend.graph.sqlite.{module}.MIGRATIONS", [*MIGRATIONS, step])
    for _ in range(2):
        with factmend.connect(path) as kb:
            assert triples(kb) == LEADER
    assert sql(path, "SELECT * FROM counts") == [(1,)]
    assert sql(path, "PRAGMA user_version") == [(len(MIGRATIONS) + 1,)]


def test_a_migration_that_fails_leaves_the_older_format(path, monkeypatch):
    step = ("DROP TABLE terms", "DROP TABLE missing")
    for module in ("migrations", "database"):
        monkeypatch.setattr(f"factmend.graph.sqlite.{module}.MIGRATIONS", [*MIGRATIONS, step])
    assert refused_untouched(path, "missing")


def test_a_lost_head_is_not_taken_for_an_empty_graph(path):
    sql(path, "DELETE FROM commits")
    with factmend.connect(path) as kb:
        for use in (kb.log, lambda: kb.edit("Norland", "leader", "Bo")):
            with pytest.raises(FactmendError, match="history lacks commit"):
                use()


def test_a_damaged_schema_is_named(path):
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE terms", b"CREATE \xff\xfeBLE terms"))
    assert refused_untouched(path, "is damaged")


def test_a_hop_is_an_index_seek(path):
    values = {"graph": "default", "keys": "[]", "lane": 0, "last": 1}
    plan = [row[-1] for row in sql(path, f"EXPLAIN QUERY PLAN {READ}", values)]
    assert "SEARCH records USING PRIMARY KEY (graph=? AND key=? AND lane=? AND number<?)" in plan
    assert [step for step in plan if "TEMP" in step or step.startswith("SCAN records")] == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (".", "is a folder"),
        ("missing/facts.db", "its folder exists"),
        ("facts.db/inner.db", "cannot be opened"),
        ("long" * 100, "too long"),
    ],
    ids=["folder", "no folder", "under a file", "too long"],
)
def test_a_path_that_cannot_hold_a_database_gives_a_plain_error(path, name, cause):
    with pytest.raises(FactmendError, match=cause), factmend.connect(path.parent / name) as kb:
        kb.load(LEADER)
