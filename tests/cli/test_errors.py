import socket

import pytest
from openpyxl import Workbook

from factmend import FactmendError, KnowledgeBase, connect

SECRET = "hunter2-Zq8"


@pytest.fixture
def dead_address():
    """A port that is ours for the test, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def failure(run, *arguments, status=1):
    """The one line that a command fails with. With --json it is also the one document."""
    plain, as_json = run(*arguments), run(*arguments, "--json")
    assert (plain.status, as_json.status, plain.out) == (status, status, "")
    assert plain.err == as_json.err == f"Error: {as_json.json['error']}\n"
    assert plain.err.count("\n") == 1
    assert SECRET not in plain.err
    return plain.err


def test_a_failed_command_says_why_and_leaves_the_graph_as_it_was(cli, tmp_path):
    log = cli("log").out
    bad = tmp_path / "bad.csv"
    bad.write_text("subject,relation,object\na,b,c\na,,c\n")
    assert "bad.csv, line 3" in failure(cli, "load", bad)
    assert "no such file" in failure(cli, "apply", tmp_path / "missing.csv")
    assert "no object" in failure(cli, "edit", "a", "b")
    assert "{}" in failure(cli, "relation", "b", "--statement", "It is")
    assert "no commit 'abc'" in failure(cli, "revert", "abc")
    assert "no commit 'abc'" in failure(cli, "diff", "abc")
    assert "no commit 'abc'" in failure(cli, "facts", "--at", "abc")
    assert "limit" in failure(cli, "log", "-n", "-1")
    assert "--llm" in failure(cli, "ask", "Who leads Norland?", "--method", "llm")
    assert "hf:NAME" in failure(cli, "ask", "Who leads Norland?", "--llm", "gpt2")
    assert cli("log").out == log


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["facts"], "--db"),
        (["fetch"], "No such command"),
        (["get", "--db", "x.db"], "factmend get --help"),
        (["edit", "a", "b", "--jsno", "--db", "x.db"], "--jsno"),
        (["apply", "e.csv", "--db", "x.db", "--wins", "best"], "--wins"),
    ],
)
def test_a_usage_error_is_one_line_and_json_too(run, arguments, complaint):
    assert complaint in failure(run, *arguments, status=2)


@pytest.mark.parametrize("command", ["ask Who?", "get a", "facts", "log", "diff a", "revert a"])
def test_a_missing_database_is_neither_read_as_empty_nor_created(run, command, tmp_path):
    assert "no database at" in failure(run, *command.split(), "--db", tmp_path / "typo.db")
    assert list(tmp_path.iterdir()) == []


def test_an_unreachable_server_is_named(run, dead_address, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    url = f"bolt://{dead_address}"
    assert f"Cannot reach Neo4j at {url}" in failure(run, "facts", "--db", url)


def test_a_wrong_password_is_named_but_not_shown(run, neo4j_server, monkeypatch, request):
    # A user that does not exist, as a real one is locked after three wrong passwords.
    monkeypatch.setenv("NEO4J_USERNAME", f"nobody{id(request)}")
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    assert "NEO4J_PASSWORD" in failure(run, "log", "--db", neo4j_server.url)


def test_a_password_in_a_url_is_not_repeated_wherever_it_is_given(run, dead_address, tmp_path):
    url, db = f"bolt://neo4j:{SECRET}@{dead_address}", tmp_path / "facts.db"
    assert "NEO4J_PASSWORD" in failure(run, "facts", "--db", url)
    assert "NEO4J_PASSWORD" in failure(run, "facts", "--db", url.removeprefix("bolt://"))
    assert "***@" in failure(run, "facts", url, "--db", db, status=2)
    assert "FACTMEND_FROM_PASSWORD" in failure(run, "load", url, "--db", db)


def test_an_unknown_model_is_named(run, world, tmp_path):
    db, model = tmp_path / "facts.db", tmp_path / "no" / "model"
    run("load", world, "--db", db)
    said = failure(run, "ask", "Who?", "--db", db, "--method", "llm", "--llm", f"hf:{model}")
    assert f"The model '{model}'" in said


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [(FactmendError("Lost."), 1, "Lost."), (KeyboardInterrupt(), 130, "Interrupted.")],
)
def test_a_list_that_fails_halfway_is_not_half_printed(cli, monkeypatch, error, status, said):
    facts = KnowledgeBase.facts

    def failing(kb):
        yield from facts(kb)
        raise error

    monkeypatch.setattr(KnowledgeBase, "facts", failing)
    result = cli("facts", "--json")
    assert (result.status, result.json) == (status, {"error": said})


def test_a_reading_option_is_named_as_a_flag_only_on_the_command_line(cli, tmp_path):
    workbook = Workbook()
    for sheet in (workbook.active, workbook.create_sheet("April")):
        sheet.append(["subject", "relation", "object"])
        sheet.append(["Norland", "motto", sheet.title])
    workbook.save(book := tmp_path / "two.xlsx")
    assert "choose one with --sheet." in failure(cli, "load", book)
    with connect(tmp_path / "other.db") as kb, pytest.raises(FactmendError) as refusal:
        kb.load(book)
    assert str(refusal.value).endswith("choose one with the sheet option.")

    (table := tmp_path / "two.csv").write_text("subject,relation\nNorland,motto\n")
    assert "--columns object=HEADING, or give --wide" in failure(cli, "load", table)
    table.write_text("name,motto,anthem\nNorland,Onward,Tides\nSudland,Hold,Dunes\n")
    assert "if that is wrong, use --columns." in cli("load", table).out
