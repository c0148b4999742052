"""What only a real process shows: its imports, its terminal, its pipes and its signals."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import pytest

import factmend

pty = pytest.importorskip("pty")

FACTMEND = [sys.executable, "-m", "factmend"]

WITHOUT_MODELS = """
import json, sys
import factmend
from factmend.cli.process import run

statuses = [run(arguments) for arguments in json.loads(sys.argv[1])]
heavy = {"torch", "transformers", "sentence_transformers", "faiss"} & sys.modules.keys()
print(json.dumps([statuses, sorted(heavy)]))
"""


@pytest.fixture(autouse=True)
def _buffered_as_for_a_user(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    """A file, and a database of its facts, which are more than a pipe holds."""
    file = tmp_path_factory.mktemp("big") / "big.csv"
    rows = (f"Ship {number},berth,{number}\n" for number in range(5000))
    file.write_text("subject,relation,object\n" + "".join(rows))
    with factmend.connect(db := file.with_suffix(".db")) as kb:
        kb.load(file)
    return file, db


def finish(*arguments, **streams):
    streams = {"stdout": PIPE, "stderr": PIPE} | streams
    return subprocess.run([*FACTMEND, *arguments], text=True, timeout=120, **streams)


def test_commands_that_need_no_model_do_not_import_torch(cli, target, world):
    edit = cli("edit", "a", "b", "c", "--json").json["id"]
    place = ["--db", target["target"], "--graph", target["graph"]]
    commands = [
        ["revert", edit],
        ["load", str(world)],
        ["apply", str(world)],
        ["edit", "a", "b", "d"],
        ["relation", "e", "--many"],
        ["get", "a"],
        ["facts"],
        ["log"],
        ["diff", "empty"],
    ]
    helps = [[*command, "--help"] for command in ([], ["ask"], ["demo"], ["bench", "mquake"])]
    runs = [*helps, ["--version"], *(command + place for command in commands)]
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_MODELS, json.dumps(runs)])
    assert json.loads(printed.splitlines()[-1]) == [[0] * len(runs), []]


def on_terminal(*arguments):
    """A command's JSON document, and what it drew on standard error."""
    screen, terminal = pty.openpty()
    command, environment = [*FACTMEND, *arguments, "--json"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        drawn = b""
        # Linux reports the other end's closing as an error.
        with suppress(OSError):
            while more := os.read(screen, 4096):
                drawn += more
        os.close(screen)
        return json.load(process.stdout), drawn


def test_progress_is_drawn_on_a_terminal_and_stays_out_of_the_result(big, tmp_path):
    commit, drawn = on_terminal("load", big[0], "--db", tmp_path / "facts.db")
    assert commit["report"]["added"] == 5000
    assert b"Reading" in drawn
    assert b"5,000 rows" in drawn


def test_a_question_shows_on_a_terminal_that_it_is_under_way(big):
    document, drawn = on_terminal("ask", "Who?", "--db", big[1], "--method", "llm")
    assert list(document) == ["error"]
    assert drawn.index(b"Answering") < drawn.index(b"Error: ")


@pytest.mark.parametrize("command", ["facts", "facts --json", "log"])
def test_a_closed_pipe_ends_a_command_in_silence(command, big):
    reading, writing = os.pipe()
    os.close(reading)
    result = finish(*command.split(), "--db", big[1], stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["facts", "facts --json", "log"])
def test_a_full_disk_is_one_sentence(command, big):
    with Path("/dev/full").open("w") as full:
        result = finish(*command.split(), "--db", big[1], stdout=full)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert "No space left" in line


def test_ctrl_c_gives_no_traceback(big):
    with subprocess.Popen(
        [*FACTMEND, "facts", "--db", big[1]],
        stdout=PIPE,
        stderr=PIPE,
        # A test run in the background has the signal ignored, and would hand that down.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # It has started, and cannot finish while the pipe is full.
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=120)
    assert (process.returncode, said) == (130, b"Error: Interrupted.\n")


def test_the_driver_adds_no_log_lines_to_an_error():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = finish("facts", "--db", f"neo4j://127.0.0.1:{reserved.getsockname()[1]}")
    [line] = result.stderr.splitlines()
    assert line.startswith("Error: Cannot reach")


def test_a_terminal_without_unicode_gets_escapes(big, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    result = finish("get", "Ship 7", "--db", big[1])
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith(r"Ship 7 \u2014 berth \u2192 7")
