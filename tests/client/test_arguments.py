import pytest

import factmend
from factmend import FactmendError

ROWS = [("a", "b", "c")]

BAD_CALLS = {
    "question must be a string": lambda kb: kb.ask(None),
    "question is empty": lambda kb: kb.ask(" \n"),
    "shorten it": lambda kb: kb.ask("why " * 1000),
    "for one, use ask": lambda kb: kb.ask_many("Who?"),
    "takes a list of questions": lambda kb: kb.ask_many(None),
    "subject must be a string": lambda kb: kb.get(None),
    "relation must be a string": lambda kb: kb.get("a", 5),
    "NUL": lambda kb: kb.get("a\0"),
    "no such file": lambda kb: kb.load("missing.csv"),
    "list of dicts": lambda kb: kb.load(None),
    "name must be a string": lambda kb: kb.load(ROWS, name=0),
    "replace must be True or False": lambda kb: kb.load(ROWS, name="n", replace="no"),
    "give a name": lambda kb: kb.load(ROWS, replace=True),
    "message must be a string": lambda kb: kb.apply(ROWS, message=None),
    "'first' or 'last'": lambda kb: kb.apply(ROWS, wins="best"),
    "edit's subject is empty": lambda kb: kb.edit(" ", "b", "c"),
    "edit's relation is empty": lambda kb: kb.edit("a", None, "c"),
    "edit has no object": lambda kb: kb.edit("a", "b"),
    "not a list": lambda kb: kb.edit("a", "b", ["c"]),
    "not an op": lambda kb: kb.edit("a", "b", "c", op="put"),
    "name is empty": lambda kb: kb.relation(""),
    "many must be True or False": lambda kb: kb.relation("b", many="no"),
    "aliases must be a list": lambda kb: kb.relation("b", aliases=None),
    "alias must be a string": lambda kb: kb.relation("b", aliases=[5]),
    "where the subject goes": lambda kb: kb.relation("b", question="Who?"),
    "commit or its id": lambda kb: kb.at(None),
    "no commit 'abc'": lambda kb: kb.diff("abc"),
    "no commit 'empty'": lambda kb: kb.revert("empty"),
    "from 0, not -1": lambda kb: kb.log(-1),
    "from 0, not True": lambda kb: kb.log(True),
}


@pytest.mark.parametrize("complaint", BAD_CALLS)
def test_a_bad_argument_is_named_and_nothing_is_written(complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with factmend.connect("facts.db") as kb, pytest.raises(FactmendError, match=complaint):
        BAD_CALLS[complaint](kb)
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def remote(served_for_module, tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "facts.db"
    with factmend.connect(path) as kb, factmend.connect(served_for_module(kb)) as remote:
        yield remote


@pytest.mark.parametrize("complaint", BAD_CALLS)
def test_a_server_s_client_has_the_same_errors(complaint, remote, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    errors = []
    with factmend.connect("facts.db") as kb:
        for way in (kb, remote):
            with pytest.raises(FactmendError) as raised:
                BAD_CALLS[complaint](way)
            errors.append((raised.type, str(raised.value)))
    assert errors[0] == errors[1] or errors[1][1].startswith("`relation` is not offered")
    assert remote.head == "empty"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"target": None}, "path or a Neo4j URL"),
        ({"target": b"facts.db"}, "path or a Neo4j URL"),
        ({"target": ""}, "path"),
        ({"target": "."}, "folder"),
        ({"target": "a\0.db"}, "path"),
        ({"target": "a" * 5000}, "cannot be used"),
        ({"target": "~no-such-user/facts.db"}, "cannot be used"),
        ({"target": "\ud800.db"}, "cannot be used"),
        ({"graph": ""}, "graph's name"),
        ({"database": "neo4j"}, "for Neo4j"),
        ({"database": 5}, "must be a string"),
        ({"llm": "gpt2"}, "hf:NAME"),
        ({"llm": 5}, "hf:NAME"),
        ({"method": "best"}, "no method 'best'"),
    ],
)
def test_connect_refuses_a_bad_argument_at_once(arguments, complaint, tmp_path):
    with pytest.raises(FactmendError, match=complaint):
        factmend.connect(**{"target": tmp_path / "facts.db", **arguments})
