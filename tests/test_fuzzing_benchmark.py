"""A short run of benchmarks/fuzzing, and that it notices a parser that is broken."""

import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]

# The worker imports this script again, and so gets the same faults.
BROKEN = """
import os, sys
sys.path.insert(0, {checkout!r})
from benchmarks import fuzzing
from factmend.loaders import sources

def file_rows(path, *_):
    if path.suffix == ".nt":
        os._exit(3)
    raise KeyError("broken")

sources.file_rows = file_rows
if __name__ == "__main__":
    sys.exit(fuzzing.main())
"""


def run(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, timeout=900)


def test_damaged_files_are_taken_or_refused(tmp_path):
    done = run("-m", "benchmarks.fuzzing", "--cases=500", "--out", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("500 inputs")


def test_an_exception_and_a_crash_are_caught_and_saved(tmp_path):
    script = tmp_path / "broken.py"
    script.write_text(BROKEN.format(checkout=str(CHECKOUT)))
    done = run(script, "--cases=0", "--out", tmp_path)
    assert done.returncode == 1
    assert "KeyError at sources.py" in done.stdout and "crash in facts.nt" in done.stdout
    assert list(tmp_path.glob("*/facts.nt"))
