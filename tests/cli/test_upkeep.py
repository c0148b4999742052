import sqlite3
import uuid
from contextlib import closing

import pytest

from factmend.graph import copying


@pytest.fixture
def source(run, world, tmp_path):
    assert run("load", world, "--db", tmp_path / "source.db").status == 0
    return tmp_path / "source.db"


def test_verify_counts_what_it_checked(cli):
    assert cli("verify") == (0, "No problems in 1 commit, 12 records, 1 branch and 0 tags.\n", "")
    counts = {"branches": 1, "tags": 0, "commits": 1, "records": 12}
    assert (
        cli("verify", "--json").json == {"sound": True, "problems": [], "more_problems": 0} | counts
    )


def test_verify_exits_with_1_on_damage(run, source):
    with closing(sqlite3.connect(source)) as db, db:
        db.execute("UPDATE commits SET body = '{'")
    plain, as_json = run("verify", "--db", source), run("verify", "--db", source, "--json")
    assert (plain.status, as_json.status, as_json.json["sound"]) == (1, 1, False)
    assert "cannot be read" in as_json.json["problems"][0]
    assert plain.out.splitlines()[:-1] == as_json.json["problems"]


def test_copy_takes_its_source_first_or_as_db(run, cli, target, tmp_path, monkeypatch):
    first, second = tmp_path / "first.db", tmp_path / "second.db"
    assert cli("copy", first).out == "Copied 1 commit with 12 records.\n"
    monkeypatch.setenv("FACTMEND_DB", str(tmp_path / "unrelated.db"))
    again = run(
        "copy", first, second, "--graph", target["graph"], "--to-graph", "default", "--json"
    )
    assert again.json == {"commits": 1, "records": 12, "refs": 0, "commits_already_there": 0}
    assert run("log", "--db", second, "--json").json == cli("log", "--json").json


def test_a_copy_with_no_source_or_too_many_is_refused(run, source, tmp_path):
    copy = tmp_path / "copy.db"
    for arguments, status, advice in [
        ([copy], 2, "give SOURCE and TARGET"),
        ([source, copy, "--db", source], 2, "give SOURCE and TARGET"),
        ([tmp_path / "typo.db", copy], 1, "There is no database"),
        ([source, copy, "--graph", "typo"], 1, "nothing to copy"),
        ([source, copy, "--to-database", "neo4j"], 1, "is for Neo4j"),
    ]:
        result = run("copy", *arguments)
        assert (result.status, advice in result.err, copy.exists()) == (status, True, False)


def test_an_interrupted_copy_says_how_to_go_on(run, source, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(copying, "tally_faults", interrupt)
    result = run("copy", source, tmp_path / "copy.db")
    assert (result.status, result.err.count("run again")) == (130, 1)


def test_the_target_has_a_password_of_its_own(run, source, neo4j_server, monkeypatch):
    arguments = ("copy", source, neo4j_server.url, "--to-graph", f"test_{uuid.uuid4().hex}")
    monkeypatch.delenv("NEO4J_PASSWORD", raising=False)
    assert "FACTMEND_TO_PASSWORD" in run(*arguments).err
    monkeypatch.setenv("NEO4J_PASSWORD", "that of another server")
    monkeypatch.setenv("FACTMEND_TO_USERNAME", neo4j_server.auth[0])
    monkeypatch.setenv("FACTMEND_TO_PASSWORD", neo4j_server.auth[1])
    assert run(*arguments).status == 0
