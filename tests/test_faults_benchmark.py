"""A short run of benchmarks/faults, and that it notices a store that is broken."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]

# Each process of the run imports this script again, and so gets the same fault.
BROKEN = """
import sys
sys.path.insert(0, {checkout!r})
from benchmarks.faults.__main__ import main
from factmend.graph.sqlite.writer import SqliteWriter

publish = SqliteWriter.publish

def forgets(self, commit):
    pass

def tears(self, commit):
    self._db.execute("DELETE FROM records WHERE key LIKE 's%item 0%'")
    publish(self, commit)

SqliteWriter.publish = {fault}
if __name__ == "__main__":
    sys.exit(main())
"""


def run(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, timeout=900)


def test_sqlite_survives_kills_and_rivals():
    done = run("-m", "benchmarks.faults", "--store=sqlite", "--kills=9", "--writes=3")
    assert done.returncode == 0, done.stderr
    assert "9 writers killed inside a write" in done.stdout
    assert "8 writers landed 24 commits" in done.stdout


@pytest.mark.usefixtures("neo4j_server")
def test_neo4j_survives_kills_of_writers_and_of_itself_and_rivals():
    """It starts a server of its own. The fixture only skips it where none can run."""
    sizes = "--kills=5", "--server-kills=1", "--writes=2"
    done = run("-m", "benchmarks.faults", "--store=neo4j", *sizes)
    assert done.returncode == 0, done.stderr
    assert "4 writers killed inside a write" in done.stdout
    assert "1 servers killed inside a write" in done.stdout
    assert "8 writers landed 16 commits" in done.stdout


@pytest.mark.parametrize(
    ("fault", "violation"), [("forgets", "commit is lost"), ("tears", "partial batch")]
)
def test_a_broken_store_is_caught(tmp_path, fault, violation):
    script = tmp_path / "broken.py"
    script.write_text(BROKEN.format(checkout=str(CHECKOUT), fault=fault))
    done = run(script, "--store=sqlite", "--kills=3", "--writes=1")
    assert done.returncode == 1
    assert "VIOLATION" in done.stderr and violation in done.stderr
