"""Listening, and stopping without cutting a request short."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from factmend.errors import FactmendError

# With the query, which holds an upload's options and message.
MAX_HEADERS = 64 << 10


class Server(uvicorn.Server):
    """At SIGTERM or Ctrl-C it stops listening, finishes what is under way, and returns.

    A second signal ends the process at once.
    """

    def __init__(self, app: FastAPI, on_start: Callable[[], object]) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                # The other parser, which uvicorn would prefer, puts no limit on headers.
                http="h11",
                h11_max_incomplete_event_size=MAX_HEADERS,
                ws="none",
                lifespan="on",
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=False,
            )
        )
        self._on_start = on_start

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_start()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own raises the signal again at the end, before the store could be closed."""
        is_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()

        def stop(*_: object) -> None:
            self.should_exit = True
            # No thread can be interrupted, and a commit is all or none anyway.
            for number in numbers:
                signal.signal(number, signal.SIG_DFL)

        before = {number: signal.signal(number, stop) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, UnicodeError, TypeError) as error:
        raise FactmendError(
            f"The server cannot listen on port {port} of {host!r} ({error}): "
            "choose another --port or --host."
        ) from None
    # asyncio sets it only on its own sockets. Without it, each reply's body waits for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
