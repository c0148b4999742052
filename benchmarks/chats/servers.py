"""A model's server that only records what it is sent, and factmend's in front of it."""

import json
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from factmend import KnowledgeBase
from factmend.server.app import create_app
from factmend.server.running import Server, listen, url_of
from factmend.server.settings import Settings

COMPLETION = {
    "id": "chatcmpl-1",
    "object": "chat.completion",
    "created": 1,
    "model": "recorder",
    "choices": [
        {"index": 0, "message": {"role": "assistant", "content": "Noted."}, "finish_reason": "stop"}
    ],
}


@dataclass(frozen=True, slots=True)
class Received:
    path: str
    headers: dict[str, str]
    raw: bytes

    @property
    def body(self) -> Any:
        return json.loads(self.raw)


class Exchange(BaseHTTPRequestHandler):
    server: "Recorder"

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.received.append(Received(self.path, headers, raw))
        self.server.respond(self)

    def reply(self, status: int, kind: str, *pieces: bytes, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"content_type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece)

    def log_message(self, format: str, *args: object) -> None:
        """Each request is recorded instead."""


def complete(exchange: Exchange) -> None:
    exchange.reply(200, "application/json", json.dumps(COMPLETION).encode())


class Recorder(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.received: list[Received] = []
        self.respond: Callable[[Exchange], None] = complete


@contextmanager
def recording() -> Iterator[Recorder]:
    with Recorder() as recorder:
        threading.Thread(target=recorder.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield recorder
        finally:
            recorder.shutdown()


@contextmanager
def serving(kb: KnowledgeBase) -> Iterator[str]:
    started = threading.Event()
    server = Server(create_app(kb, Settings()), started.set)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            if not started.wait(60):
                raise SystemExit("The server did not start.")
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()
