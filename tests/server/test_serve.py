import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from huggingface_hub import snapshot_download

import factmend
from tests.server.standing_in import WORLD, begin_upload, client, eventually, finish

CHECKOUT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "factmend", "serve"]

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It has no such signals.")


@contextmanager
def serve(*arguments, **variables):
    ours = ("FACTMEND_READ_TOKEN", "FACTMEND_WRITE_TOKEN", "FACTMEND_LLM", "FACTMEND_BRANCH")
    env = {name: value for name, value in os.environ.items() if name not in ours} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *map(str, arguments)], env=env, cwd=CHECKOUT, **pipes) as run:
        try:
            yield run
        finally:
            run.kill()


def stop_during_an_upload(server, number):
    def is_closed():
        try:
            api.get("/healthz")
        except httpx2.TransportError:
            return True

    with client(url := server.stdout.readline().split()[2]) as api:
        begun = begin_upload(url, "/api/load", WORLD[:30], len(WORLD))
        api.get("/healthz")
        api.get("/api/head")
        server.send_signal(number)
        eventually(is_closed)
    return begun


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_finishes_what_is_under_way(number, tmp_path):
    with serve("--db", tmp_path / "facts.db", "--port", 0) as server:
        begun = stop_during_an_upload(server, number)
        begun.send(WORLD[30:])
        status, commit = finish(begun)
        assert (status, server.wait(60)) == (200, 0)
        assert "Traceback" not in server.stderr.read()
    with factmend.connect(tmp_path / "facts.db") as kb:
        assert (kb.head, len(list(kb.facts()))) == (commit["id"], 3)


def test_a_second_signal_stops_it_at_once(tmp_path):
    with serve("--db", tmp_path / "facts.db", "--port", 0, TMPDIR=str(tmp_path)) as server:
        begun = stop_during_an_upload(server, signal.SIGINT)
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == -signal.SIGINT
        begun.close()


def test_tokens_come_from_the_environment_and_are_never_printed(tmp_path):
    with factmend.connect(tmp_path / "facts.db", graph="books") as kb:
        kb.branch("draft")
    tokens = {"FACTMEND_READ_TOKEN": "s3cret-r", "FACTMEND_WRITE_TOKEN": "s3cret-w\n"}
    where = ("--db", tmp_path / "facts.db", "--graph", "books", "--branch", "draft")
    with serve(*where, "--port", 0, "--allow-host", "facts.example", **tokens) as server:
        url, heads = (said := server.stdout.readline()).split()[2], []
        for token in ("s3cret-r", "s3cret-w", "s3cret-x"):
            with client(url, token) as api:
                heads.append(api.get("/api/head", headers={"Host": "facts.example"}).json())
        server.terminate()
        assert "s3cret" not in "".join([said, *server.communicate(), str(heads)])
    assert url.startswith("http://127.0.0.1:")
    assert [head.get("can_write") for head in heads] == [False, True, None]
    assert (heads[0]["graph"], heads[0]["branch"]) == ("books", "draft")


def test_with_preload_the_reader_is_loaded_or_refused_before_the_first_request(tmp_path):
    folder = tmp_path / "reader"
    where = ("--db", tmp_path / "facts.db", "--port", 0, "--reader", folder, "--preload")
    with serve(*where) as server:
        said, complaint = server.communicate(timeout=300)
    assert (server.returncode, said) == (1, "")
    assert str(folder) in complaint
    assert "Traceback" not in complaint

    wanted = ["*.json", "*.txt", "*.safetensors"]
    folder.symlink_to(snapshot_download("deepset/tinyroberta-squad2", allow_patterns=wanted))
    asked = {"question": "When was Petrel launched?", "passages": ["Petrel was launched in 1911."]}
    with serve(*where) as server, client(server.stdout.readline().split()[2]) as api:
        folder.unlink()
        assert api.post("/api/ask", json=asked).json()["text"] == "1911"


def test_it_refuses_to_start_in_the_open_or_on_a_port_that_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        where = ("--db", tmp_path / "facts.db", "--port", taken.getsockname()[1])
        for more, advice in ((["--host", "0.0.0.0"], "needs a token"), ([], "another --port")):
            with serve(*where, *more) as server:
                out, err = server.communicate(timeout=60)
            assert (server.returncode, out, err.count("\n")) == (1, "", 1)
            assert advice in err
