"""What tests across the suite share: the two stores, outside data and Hypothesis's settings."""

import os
import shutil
import signal
import uuid
from pathlib import Path

import pytest
from hypothesis import settings
from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, Neo4jError

from scripts.neo4j_server import NoRunnerError, Server, start, stop

CHECKOUT = Path(__file__).resolve().parents[1]
NO_RUNNER = pytest.StashKey[str]()

# A run's result must depend on the code alone: not on luck, load or earlier runs.
settings.register_profile("factmend", derandomize=True, deadline=None, database=None)
settings.load_profile("factmend")
# A shell starts a background job with Ctrl-C ignored, and a test that sends it would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _temporary_cache(tmp_path_factory):
    """No test, nor any process that it starts, writes to the user's cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACTMEND_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("FACTMEND_PLANNERS", str(tmp_path_factory.mktemp("planners")))
        yield


@pytest.fixture(scope="session")
def start_neo4j(pytestconfig):
    """Start a throwaway server in a folder. The caller stops it."""

    def start_or_skip(folder):
        try:
            return start(folder, throwaway=True)
        except NoRunnerError as error:
            reason = str(error)
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(f"CI must test on a real server. {reason}", pytrace=False)
        pytestconfig.stash[NO_RUNNER] = reason
        pytest.skip(reason)

    return start_or_skip


@pytest.fixture(scope="session")
def neo4j_server(start_neo4j, tmp_path_factory):
    """A real server, with `.url` and `.auth`: FACTMEND_TEST_NEO4J's, or else a throwaway one."""
    if url := os.environ.get("FACTMEND_TEST_NEO4J"):
        yield _given_server(url)
        return
    folder = tmp_path_factory.mktemp("neo4j")
    try:
        yield start_neo4j(folder)
    finally:
        stop(folder, kill=True)
        shutil.rmtree(folder, ignore_errors=True)


def _given_server(url):
    if not os.environ.get("NEO4J_PASSWORD"):
        pytest.fail("FACTMEND_TEST_NEO4J is set, so set NEO4J_PASSWORD too.", pytrace=False)
    server = Server(url, (os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]))
    # Asking once spares every test the driver's retries.
    try:
        with GraphDatabase.driver(url, auth=server.auth) as driver:
            driver.verify_connectivity()
    except (DriverError, Neo4jError, ValueError) as error:
        problem = str(error)
    else:
        return server
    pytest.fail(f"The server in FACTMEND_TEST_NEO4J cannot be used: {problem}", pytrace=False)


@pytest.fixture(scope="session", params=["sqlite", "neo4j"])
def new_target(request, tmp_path_factory):
    """On each store, a function that gives `factmend.connect`'s arguments for an empty graph."""
    server = request.getfixturevalue("neo4j_server") if request.param == "neo4j" else None

    def new(folder=None):
        graph = f"test_{uuid.uuid4().hex}"
        if server:
            return {"target": server.url, "graph": graph, "auth": server.auth}
        folder = folder or tmp_path_factory.mktemp("sqlite")
        return {"target": str(folder / "facts.db"), "graph": graph, "auth": None}

    return new


@pytest.fixture
def target(new_target, tmp_path):
    """On each store, `factmend.connect`'s arguments for an empty graph."""
    return new_target(tmp_path)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of benchmark data, which is not part of the repository."""
    folder = Path(os.environ.get("FACTMEND_DATA") or CHECKOUT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"No benchmark data in {folder}. FACTMEND_DATA names its folder.")
    return folder.resolve()


def pytest_terminal_summary(terminalreporter, config):
    if reason := config.stash.get(NO_RUNNER, None):
        skipped = terminalreporter.stats.get("skipped", [])
        count = sum(reason in str(report.longrepr) for report in skipped)
        terminalreporter.section(f"NEO4J TESTS SKIPPED: {count}", "!", red=True, bold=True)
        terminalreporter.line(reason, red=True, bold=True)
