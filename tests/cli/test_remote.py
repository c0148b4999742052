"""The commands, with a server's URL as the database."""

import pytest

import factmend
from factmend import Answer
from tests.server.conftest import running


class Unsure:
    def prepare(self, snapshot, llm):
        pass

    def answer(self, items):
        return [Answer.to(item, "") for item in items]


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("FACTMEND_TOKEN", "sesame")
    with (
        factmend.connect(tmp_path / "facts.db", method=Unsure()) as kb,
        running(kb, write_token="sesame") as url,
    ):
        yield url


def test_commands_print_what_they_would_for_the_server_s_file(run, url, world, tmp_path):
    assert "4 added" in run("load", world, "--db", url).out
    edit = run("edit", "Norland", "founded", "1953", "--db", url, "--json").json["id"]
    run("edit", "Norland", "founded", "1954", "-m", "again", "--db", url)
    for command in (
        ["get", "Norland"],
        ["get", "Norland", "anthem"],
        ["facts", "--at", edit, "--json"],
        ["log", "--json"],
        ["history", "Norland", "founded"],
        ["diff", edit],
        ["conflicts"],
        ["branch"],
        ["apply", world, "--dry-run"],
        ["revert", edit],
    ):
        assert run(*command, "--db", url) == run(*command, "--db", tmp_path / "facts.db"), command
    assert run("ask", "Who?", "--db", url)[:2] == (0, "unknown\n")


def test_other_commands_say_where_to_run_them(run, url):
    for command in (["tag", "v1"], ["verify"], ["branch", "draft"], ["ask", "Who?", "--llm", "x"]):
        result = run(*command, "--db", url)
        assert result.status == 1
        assert "not offered over HTTP" in result.err or "'factmend serve'" in result.err


def test_a_server_does_not_serve_another(run):
    result = run("serve", "--db", "http://127.0.0.1:1")
    assert result.status == 2
    assert "not a server's" in result.err
