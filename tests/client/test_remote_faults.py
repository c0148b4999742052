"""What a server's client says when it is refused, or gets no proper reply."""

import json
import logging
import socket
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import factmend
from factmend import FactmendError
from factmend.client.remote import link

READ, WRITE, WRONG = "read-hunter2", "write-hunter2", "wrong-hunter2"
HEAD = (200, {"version": "empty", "graph": "default"})
BUSY, DROP = (429, {"error": "Busy."}), (None, None)


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(self.path)
        status, body = self.server.replies.pop(0)
        if status:
            self.send_response(status)
            self.send_header("Retry-After", "3" if status == 429 else "soon")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted(monkeypatch):
    """A server that gives its `replies` in turn. It keeps what was `asked`, and the `pauses`."""
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.asked, server.pauses, server.replies = [], [], [HEAD]
        monkeypatch.setattr(link, "sleep", server.pauses.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def refusal(caplog):
    """Call in vain, check that no token shows anywhere, and give the message."""
    caplog.set_level(logging.DEBUG)

    def refusal(call, *given, **named):
        with pytest.raises(FactmendError) as raised:
            call(*given, **named)
        shown, error = [caplog.text, *traceback.format_exception(raised.value)], raised.value
        while error:
            shown.append(repr(error))
            error = error.__cause__ or error.__context__
        assert "hunter2" not in "".join(shown)
        return str(raised.value)

    return refusal


@pytest.fixture(scope="module")
def url(served_for_module, tmp_path_factory):
    with factmend.connect(tmp_path_factory.mktemp("served") / "facts.db", graph="ships") as kb:
        yield served_for_module(kb, read_token=READ, write_token=WRITE, max_upload=1000)


def test_a_token_is_needed_and_a_read_token_cannot_write(url, refusal, monkeypatch):
    assert "needs a token" in refusal(factmend.connect, url)
    assert "refused the token" in refusal(factmend.connect, url, auth=WRONG)
    monkeypatch.setenv("FACTMEND_TOKEN", READ + "\n")
    with factmend.connect(url) as reader, factmend.connect(url, auth=WRITE) as writer:
        assert "write token" in refusal(reader.edit, "a", "b", "c")
        assert writer.edit("a", "b", "c").id == reader.head
        assert "hunter2" not in repr([writer, vars(writer)])


def test_too_much_is_refused_with_the_limit(url, refusal, tmp_path):
    (path := tmp_path / "big.csv").write_text("subject,relation,object\n" + "a,b,c\n" * 500_000)
    with factmend.connect(url, auth=WRITE, graph="ships") as kb:
        head = kb.head
        assert "1,000 bytes" in refusal(kb.load, path)
        assert "too long" in refusal(kb.get, "é" * 50_000)
        assert kb.head == head


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"llm": "hf:some/model"}, "give it to 'factmend serve'"),
        ({"method": "llm"}, "The method is the server's"),
        ({"author": "Ada"}, "signs its own commits"),
        ({"graph": "other"}, "holds the graph 'ships'"),
        ({"branch": "draft"}, "no branch 'draft'"),
        ({"auth": ("neo4j", WRONG)}, "auth is the server's token"),
        ({"auth": WRONG + "\nX: é"}, "printable ASCII"),
    ],
)
def test_connect_refuses_what_the_server_cannot_give(url, given, complaint, refusal):
    assert complaint in refusal(factmend.connect, url, **{"auth": READ} | given)


def test_a_bad_url_is_refused_and_not_repeated(url, refusal):
    for bad in (f"{url}/?token={READ}", url.replace("//", f"//:{READ}@")):
        assert "holds a login or a query" in refusal(factmend.connect, bad)
    for bad in (url.replace("//", "/"), url + READ, "https://"):
        assert "no valid host and port" in refusal(factmend.connect, bad)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_server_that_is_down_is_named(scheme, refusal):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"{scheme}://127.0.0.1:{reserved.getsockname()[1]}"
        assert f"Cannot reach the server at {url}" in refusal(factmend.connect, url, auth=READ)


@pytest.mark.parametrize("reply", [(200, "<html>"), (200, {}), (404, "<html>"), (307, "")])
def test_what_is_no_such_server_is_told_apart_and_not_followed(scripted, reply, refusal):
    scripted.replies = [reply]
    assert "does not answer as" in refusal(factmend.connect, f"{scripted.url}/facts/", auth=READ)
    assert scripted.asked == ["/facts/api/head?branch=main"]


def test_a_read_is_tried_again_a_few_times(scripted, refusal):
    scripted.replies += [BUSY, DROP, (503, "<html>"), (200, []), *[BUSY] * 5]
    with factmend.connect(scripted.url, auth=READ) as kb:
        assert kb.get("a") == []
        assert scripted.pauses == [3, *link.PAUSES[1:3]]
        assert "too busy" in refusal(kb.ask, "Who?")
    assert scripted.replies == []


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (BUSY, "wrote nothing"),
        (DROP, "may have been made"),
        ((504, {"error": f"No reply to Bearer {WRITE}."}), "may have been made"),
        ((200, '{"id": "ab'), "may have been made"),
    ],
)
def test_a_write_is_never_repeated(scripted, reply, complaint, refusal):
    scripted.replies += [reply, reply]
    with factmend.connect(scripted.url, auth=WRITE) as kb:
        assert complaint in refusal(kb.edit, "a", "b", "c")
        assert complaint in refusal(kb.apply, [("a", "b", "c")])
    assert len(scripted.asked) == 3
