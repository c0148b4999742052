"""A TCP proxy on loopback, between a test and its Neo4j server, that fails at a chosen request."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

# Bolt's whole COMMIT message.
COMMIT = b"\x00\x02\xb0\x12\x00\x00"
_PULL = b"\xb1\x3f"
# A query is over when its summary or its failure comes.
_LAST_REPLIES = (b"t_last", b"\xb1\x7f")


class Proxy:
    """The driver sends a request in one piece and then waits, so what one read gives is a request.

    A fault is one of these:
    - "request lost": both ends are closed.
    - "reply lost": the server gets the request, and both ends are closed once it has replied.
    - "late": the client's end is closed, and the server gets the request at `deliver`.
    - "silence": the request is dropped, and neither end is told until the client hangs up.
    """

    def __init__(self, url):
        address = urlsplit(url)
        self._server = address.hostname, address.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        self.requests = []
        self.is_down = False
        self.has_failed = threading.Event()
        self._plan = None
        self._held = None
        self._links = []
        _start(self._accept)

    def fail(self, fault, at=b"", *, skip=0, then=lambda: None):
        """At a request that holds `at`, after `skip` such. `then` runs before the client knows."""
        self.has_failed.clear()
        self._plan = [fault, at, skip, then]

    def mend(self):
        self._plan, self.is_down = None, False

    def go_down(self):
        self.is_down = True
        for link in self._links:
            _close(link.client)

    def deliver(self):
        link, request = self._held
        link.send_unheard(request)

    def close(self):
        _close(self._listener)
        for link in self._links:
            _close(link.client, link.server)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self.is_down:
                    _close(client)
                    continue
                self._links.append(link := _Link(client, socket.create_connection(self._server)))
                _start(self._pass_requests, link)

    def _pass_requests(self, link):
        with suppress(OSError):
            while request := link.client.recv(1 << 20):
                self.requests.append(request)
                if (plan := self._plan) and plan[1] in request:
                    plan[2] -= 1
                    if plan[2] < 0:
                        self._plan = None
                        self._fail(link, request, plan[0], plan[3])
                        if plan[0] == "late":
                            return
                        continue
                link.server.sendall(request)
        _close(link.client, link.server)

    def _fail(self, link, request, fault, then):
        self._held = link, request
        if fault == "reply lost":
            link.send_unheard(request)
        if fault.endswith("lost"):
            _close(link.server)
        try:
            then()
        finally:
            self.has_failed.set()
            if fault != "silence":
                _close(link.client)


class _Link:
    def __init__(self, client, server):
        self.client, self.server = client, server
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._is_heard, self._is_query = True, False
        self._has_replied = threading.Event()
        _start(self._pass_replies)

    def send_unheard(self, request):
        self._is_query = _PULL in request
        self._is_heard = False
        self.server.sendall(request)
        assert self._has_replied.wait(60)

    def _pass_replies(self):
        with suppress(OSError):
            while reply := self.server.recv(1 << 20):
                if self._is_heard:
                    self.client.sendall(reply)
                elif any(end in reply for end in _LAST_REPLIES) or not self._is_query:
                    self._has_replied.set()
        self._has_replied.set()


def _start(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _close(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()
