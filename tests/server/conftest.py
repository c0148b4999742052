"""A real server on a free loopback port, in a thread of the test's own process."""

import threading
from contextlib import ExitStack, contextmanager

import pytest

from factmend.server.app import create_app
from factmend.server.running import Server, listen, url_of
from factmend.server.settings import Settings


@contextmanager
def running(kb, **settings):
    started = threading.Event()
    server = Server(create_app(kb, Settings(**settings)), started.set)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            assert started.wait(60), "the server did not start"
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join(60)


def _serving():
    with ExitStack() as servers:
        yield lambda kb, **settings: servers.enter_context(running(kb, **settings))


@pytest.fixture
def served():
    """`served(kb, **settings)` gives a server's URL. It stops with the test."""
    yield from _serving()


@pytest.fixture(scope="module")
def served_for_module():
    """The same, for a server that a module's tests share."""
    yield from _serving()
