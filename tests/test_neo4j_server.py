import json
import socket
import stat
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError

from scripts.neo4j_server import LaunchError, NoRunnerError, start, stop
from scripts.neo4j_server.runner import SETTINGS


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my server"
    yield folder
    stop(folder, kill=True)


def query(server, cypher):
    with GraphDatabase.driver(server.url, auth=server.auth) as driver:
        return [record.value() for record in driver.execute_query(cypher).records]


def test_a_server_is_private_is_reused_and_stops(start_neo4j, folder):
    """That it survives a crash, with its data, port and password, is in test_faults_benchmark."""
    server = start_neo4j(folder)
    query(server, "CREATE (:Note {text: 'kept'})")

    address = urlsplit(server.url)
    assert address.hostname == "127.0.0.1"
    assert stat.S_IMODE((folder / "password").stat().st_mode) == 0o600
    assert server.auth[1] not in repr(server)
    default_login = GraphDatabase.driver(server.url, auth=("neo4j", "neo4j"))
    with default_login, pytest.raises(AuthError):
        default_login.verify_connectivity()
    assert start_neo4j(folder) == server
    assert query(server, "MATCH (note:Note) RETURN note.text") == ["kept"]

    assert stop(folder)
    assert not stop(folder)
    with pytest.raises(ConnectionError), socket.create_connection((address.hostname, address.port)):
        pass


def test_a_failed_start_gives_the_cause(start_neo4j, folder, monkeypatch):
    monkeypatch.setitem(SETTINGS, "server.memory.pagecache.size", "plenty")

    with pytest.raises(LaunchError, match="plenty") as raised:
        start_neo4j(folder)

    assert (folder / "password").read_text() not in str(raised.value)
    assert not stop(folder)


def test_a_pid_that_has_passed_to_another_program_is_left_alone(folder):
    folder.mkdir()
    launch = {"runner": "java", "ports": {"bolt": 0, "http": None}}
    (folder / "launch.json").write_text(json.dumps(launch))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        (folder / "server.pid").write_text(str(bystander.pid))

        assert not stop(folder)

        bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_a_machine_with_neither_docker_nor_java_is_told_what_it_needs(folder, monkeypatch):
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.delenv("FACTMEND_NEO4J_RUNNER", raising=False)

    with pytest.raises(NoRunnerError, match="no Docker engine answers and Java is not installed"):
        start(folder, throwaway=True)


def test_stopping_what_never_ran_leaves_no_trace(folder):
    assert not stop(folder)
    assert not folder.exists()
