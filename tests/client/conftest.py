from contextlib import ExitStack

import pytest

import factmend
from tests.server.conftest import running, served, served_for_module  # noqa: F401 (fixtures)

WORLD = [
    ("Tidewater", "author", "Mara Voss"),
    ("Norland", "head of government", "Tomas Reyl"),
    ("Norland", "currency", "Norland crown"),
]


@pytest.fixture(autouse=True)
def _no_token_from_outside(monkeypatch):
    monkeypatch.delenv("FACTMEND_TOKEN", raising=False)


@pytest.fixture
def way(request):
    """How `connect` reaches the graph. The marks in `ways.py` add "http"."""
    return getattr(request, "param", "direct")


@pytest.fixture
def connect(way):
    """`factmend.connect`, or else a client of a server that was started with these arguments."""
    with ExitStack() as stack:

        def connect(**arguments):
            kb = stack.enter_context(factmend.connect(**arguments))
            if way == "direct":
                return kb
            return stack.enter_context(factmend.connect(stack.enter_context(running(kb))))

        yield connect


@pytest.fixture
def kb(connect, target):
    """On each store, a graph with one commit of three facts."""
    kb = connect(**target)
    kb.load(WORLD, name="world")
    return kb
