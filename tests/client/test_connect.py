import logging
import socket
import traceback

import pytest

import factmend
from factmend import FactmendError

SECRET = "hunter2-Zq8"


@pytest.fixture
def dead_address():
    """A port that is ours for the test, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def refusal(caplog):
    """Connect in vain, check that the secret shows nowhere, and give the message."""
    caplog.set_level(logging.DEBUG)

    def refusal(target, **arguments):
        with pytest.raises(FactmendError) as raised:
            factmend.connect(target, **arguments)
        shown, error = [caplog.text, *traceback.format_exception(raised.value)], raised.value
        while error:
            shown.append(repr(error))
            error = error.__cause__ or error.__context__
        assert SECRET not in "".join(shown)
        return str(raised.value)

    return refusal


def test_the_package_exports_only_its_interface():
    assert sorted(factmend.__all__) == [
        *("Answer", "ChecksNotRun", "Commit", "EditSearch", "Fact", "FactmendError"),
        *("Item", "KnowledgeBase", "MergeConflict", "Origin", "Prompt", "Reply", "StaleWrite"),
        *("Status", "connect"),
    ]
    assert [name for name in dir(factmend.KnowledgeBase) if name[0] != "_"] == [
        *("add_checks", "alias", "apply", "ask", "ask_many", "at", "branch", "branches", "brief"),
        *("check", "checks", "close", "conflicts", "copy"),
        *("delete_branch", "delete_tag", "diff", "edit", "export"),
        *("facts", "get", "head", "history", "load", "log", "merge", "passages"),
        *("relation", "remove_checks"),
        *("rename", "revert", "tag", "tags", "train", "train_detector", "unify", "verify"),
    ]


def test_a_missing_path_is_created_only_at_the_first_write(tmp_path):
    path = tmp_path / "facts.db"
    with factmend.connect(path) as reader, factmend.connect(path) as writer:
        assert (reader.log(), list(reader.facts()), reader.diff("empty")) == ([], [], [])
        with pytest.raises(FactmendError):
            writer.load([("a", "b", "c"), ("a", "b")])
        assert list(tmp_path.iterdir()) == []
        commit = writer.edit("a", "b", "c")
        assert path.exists()
        assert reader.head == commit.id


def test_a_file_of_another_kind_is_left_untouched(tmp_path):
    path = tmp_path / "world.csv"
    path.write_text(text := "subject,relation,object\n" * 20)
    with pytest.raises(FactmendError, match="not a factmend database"):
        factmend.connect(path).edit("a", "b", "c")
    assert path.read_text() == text


def test_facts_outlast_the_connection_and_stay_in_their_named_graph(target):
    with factmend.connect(**target) as kb:
        commit = kb.edit("a", "b", "c")
    with factmend.connect(**target) as kb:
        assert kb.log() == [commit]
    with factmend.connect(**target | {"graph": target["graph"] + "_other"}) as kb:
        assert list(kb.facts()) == []


def test_the_environment_gives_the_password_and_no_repr_or_log_shows_it(
    neo4j_server, monkeypatch, caplog, tmp_path
):
    user, password = neo4j_server.auth
    monkeypatch.setenv("NEO4J_USERNAME", user)
    monkeypatch.setenv("NEO4J_PASSWORD", password)
    caplog.set_level(logging.DEBUG)
    with factmend.connect(neo4j_server.url, graph=f"test_{tmp_path}") as kb:
        view = kb.at(kb.head)
        assert repr(view) == "<KnowledgeBase at empty>"
        is_shown = password in repr([kb, vars(kb), view, caplog.text])
    assert not is_shown


def test_a_wrong_password_is_named_but_not_shown(neo4j_server, refusal, request):
    # A user that does not exist, as a real one is locked after three wrong passwords.
    message = refusal(neo4j_server.url, auth=(f"nobody{id(request)}", SECRET))
    assert "refused the user name or password" in message


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_an_unreachable_server_is_named(scheme, dead_address, refusal):
    url = f"{scheme}://{dead_address}"
    assert f"Cannot reach Neo4j at {url}" in refusal(url, auth=("neo4j", SECRET))


@pytest.mark.parametrize("start", ["bolt://", "bolt:/", "http://", ""])
def test_a_password_in_the_target_is_refused_and_not_shown(start, dead_address, refusal):
    assert "neo4j" in refusal(f"{start}neo4j:{SECRET}@{dead_address}").lower()


@pytest.mark.parametrize("auth", [SECRET, (SECRET,), ("neo4j", SECRET, 5)])
def test_auth_of_the_wrong_shape_is_refused_and_not_shown(auth, dead_address, refusal):
    assert "(user, password)" in refusal(f"bolt://{dead_address}", auth=auth)
