import re
from unittest.mock import ANY

import pytest

from factmend.engine import methods
from factmend.engine.plan import Path, Plan, Step
from factmend.engine.walk import walk

LEADER = ("Norland", "head of government")


def objects(result):
    return [fact["object"] for fact in result.json]


class Paths:
    """A method that needs no model: its questions are written as `start/relation/relation`."""

    def prepare(self, snapshot, llm):
        pass

    def answer(self, items):
        return walk(items, [self._plan(item) for item in items], None)

    def _plan(self, item):
        start, *words = item.question.split("/")
        steps = tuple(Step(word, *item.view.relations_named(word)) for word in words)
        return Plan((Path(start, tuple(item.view.entities_named([start])[start]), steps),))


@pytest.fixture
def ask(cli, monkeypatch):
    monkeypatch.setitem(methods.METHODS, "paths", lambda options: Paths())
    return lambda *arguments: cli("ask", "--method", "paths", *arguments)


def test_load_reports_what_it_did_and_a_second_changes_nothing(on_store, world):
    first = on_store("load", world)
    assert (first.status, first.err) == (0, "")
    assert re.match(r"Commit [0-9a-f]{12}: 4 added, 0 replaced, 0 unchanged\n", first.out)
    assert "Inferred to hold one value: author, " in first.out
    assert on_store("load", world).out == "Nothing to commit: 0 added, 0 replaced, 4 unchanged\n"
    assert on_store("load", world, "--json").json["id"] is None


def test_load_may_replace_a_batch_of_another_name(cli, tmp_path):
    file = tmp_path / "new.csv"
    file.write_text("subject,relation,object,desk\nNorland,founded,1953,3\n")
    result = cli("load", file, "--name", "world.csv", "--replace")
    assert "3 removed" in result.out
    assert "Ignored columns: desk" in result.out
    assert objects(cli("facts", "--json")) == ["1953"]


def test_apply_refuses_contradicting_rows_until_one_wins(cli, tmp_path):
    file = tmp_path / "edits.csv"
    file.write_text("subject,relation,object\nNorland,founded,1953\nNorland,founded,1954\n")
    refused = cli("apply", file, "--json")
    assert refused.status == 1
    assert "edits.csv" in refused.json["error"]
    commit = cli("apply", file, "--wins", "first", "-m", "March", "--json").json
    assert (commit["kind"], commit["message"]) == ("apply", "March")
    assert objects(cli("get", "Norland", "founded", "--json")) == ["1953"]


def test_an_edit_is_shown_with_its_commit_and_source(cli):
    id = cli("edit", *LEADER, "Ada Quill", "--source", "vote", "--note", "n", "--json").json["id"]
    line = f"Norland — head of government → Ada Quill  [EDIT {id}, vote]\n"
    assert cli("get", *LEADER) == (0, line, "")
    assert cli("get", *LEADER, "--json").json == [
        {
            "subject": "Norland",
            "relation": "head of government",
            "object": "Ada Quill",
            "subject_id": "name:norland",
            "relation_id": "name:head of government",
            "object_id": "name:ada quill",
            "object_type": "entity",
            "origin": "edit",
            "commit": id,
            "source": "vote",
            "note": "n",
            "records": ANY,
        }
    ]
    cli("edit", *LEADER, "--op", "lift")
    assert objects(cli("get", *LEADER, "--json")) == ["Tomas Reyl"]


def test_a_value_may_start_with_a_dash(cli):
    assert cli("edit", "Norland", "record low", "-41.5").status == 0
    [fact] = cli("get", "Norland", "record low", "--json").json
    assert (fact["object"], fact["object_type"]) == ("-41.5", "number")
    assert cli("edit", "--", "Norland", "flag", "--json").out.startswith("Commit ")
    assert objects(cli("get", "Norland", "flag", "--json")) == ["--json"]


def test_a_declared_relation_takes_many_values(cli):
    declare = ("relation", "member", "--many", "--alias", "staff", "--question", "Who is in {}?")
    assert re.match(r"Commit \w+: declared\n", cli(*declare).out)
    assert cli(*declare).out == "Nothing to commit: already so declared\n"
    for name in ("Ada", "Bo"):
        cli("edit", "Guild", "member", name, "--op", "add")
    cli("edit", "Guild", "member", "Cy", "--old-object", "Bo")
    assert objects(cli("get", "Guild", "staff", "--json")) == ["Ada", "Cy"]


def test_history_is_listed_compared_read_and_reverted(cli):
    edit = cli("edit", *LEADER, "Ada Quill", "-m", "elected", "--json").json
    id, before = edit["id"], edit["parent"]
    assert [commit["id"] for commit in cli("log", "--json").json] == [id, before]
    assert re.fullmatch(rf"{id} .* edit \(.*1 replaced.*\)  elected\n", cli("log", "-n", 1).out)
    assert cli("diff", before).out == "Norland — head of government: Tomas Reyl → Ada Quill\n"
    [change] = cli("diff", id, before, "--json").json
    assert [change[side][0]["object"] for side in ("before", "after")] == [
        "Ada Quill",
        "Tomas Reyl",
    ]
    assert "Tomas Reyl" in cli("facts", "--at", before).out
    assert "Tomas Reyl" in cli("get", "Norland", "--at", before).out
    assert cli("revert", id, "--json").json["kind"] == "revert"
    assert cli("diff", before) == (0, "", "No facts differ between the two versions.\n")


def test_facts_as_json_load_into_another_database(cli, run, tmp_path):
    file, copy = tmp_path / "facts.json", tmp_path / "copy.db"
    file.write_text(cli("facts", "--json").out)
    assert run("load", file, "--db", copy).status == 0
    lines = sorted(run("facts", "--db", copy).out.splitlines())
    assert len(lines) == 4
    assert lines == sorted(cli("facts").out.splitlines())


def test_ask_prints_the_answer_and_marks_the_edited_hops(cli, ask):
    question = "Mara Voss/country of birth/head of government"
    edit = cli("edit", *LEADER, "Ada Quill", "--json").json
    assert ask(question).out.splitlines() == [
        "Ada Quill",
        "    Mara Voss — country of birth → Norland  [graph, world.csv]",
        f"  * Norland — head of government → Ada Quill  [EDIT {edit['id']}]",
    ]
    past = ask(question, "--at", edit["parent"], "--json").json
    assert (past["values"], past["status"]) == (["Tomas Reyl"], "answered")
    assert past["version"] == edit["parent"]
    assert [hop["origin"] for hop in past["hops"]] == ["graph", "graph"]


def test_ask_says_why_it_has_no_answer(ask):
    assert ask("Norland/anthem") == (0, "unknown\n    Norland — anthem → ?  [missing]\n", "")
    missing = ask("Norland/anthem", "--json").json["missing"]
    assert missing == [
        {"subject": "Norland", "relation": "anthem", "backward": False, "is_emptied": False}
    ]
    assert "was not understood" in ask("Hello").err


def test_an_empty_result_is_explained_on_standard_error(cli):
    for arguments, note in [
        (("get", "Sudland"), "No facts have the subject 'Sudland'"),
        (("get", "Sudland", "founded"), "No facts have the subject 'Sudland'"),
        (("get", "Norland", "leader"), "It has values for: founded, head of government."),
        (("facts", "--at", "empty"), "holds no facts"),
        (("facts", "--graph", "mistyped"), "'mistyped' has no commits"),
        (("get", "Norland", "--graph", "mistyped"), "'mistyped' has no commits"),
        (("log", "--graph", "mistyped"), "'mistyped' has no commits"),
    ]:
        result = cli(*arguments)
        assert (result.status, result.out, result.err.count("\n")) == (0, "", 1)
        assert note in result.err
        assert cli(*arguments, "--json").json == []


def test_a_label_cannot_drive_the_terminal_or_fake_a_line(cli):
    label = "Ada\x1b[2J\nfake\u202e\x9b[b]"
    outputs = [
        cli("edit", "Norland", label, label, "--source", label, "-m", label).out,
        cli("get", "Norland").out,
        cli("facts").out,
        cli("log").out,
        cli("diff", "empty").out,
        cli("get", "Norland", "anthem").err,
    ]
    for text in outputs:
        assert r"Ada\x1b[2J\nfake\u202e\x9b[b]" in text
        assert text.replace("\n", "").isprintable()
    assert objects(cli("get", "Norland", label, "--json")) == [label]


def test_the_database_may_come_from_the_environment(run, world, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTMEND_DB", str(tmp_path / "facts.db"))
    run("load", world)
    assert objects(run("get", "Tidewater", "--json")) == ["Mara Voss"]


def test_no_arguments_give_the_help_and_version_gives_the_version(run):
    assert run() == run("--help")
    assert "revert" in run().out
    assert re.fullmatch(r"factmend \d\S+\n", run("--version").out)


def test_what_a_users_method_prints_stays_out_of_the_json(cli, tmp_path, monkeypatch):
    (tmp_path / "chatty_method.py").write_text(
        "from factmend import Answer\n"
        "class Chatty:\n"
        "    def prepare(self, snapshot, llm): print('ready')\n"
        "    def answer(self, items): return [Answer.to(item, 'Oslo') for item in items]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    result = cli("ask", "Where?", "--method", "chatty_method:Chatty", "--json")
    assert result.json["text"] == "Oslo"
    assert "ready" in result.err
