import json
import subprocess
import sys


def bench(data, *options):
    command = [sys.executable, "-m", "factmend", "bench", "mquake", "--data", data, "--db", "b.db"]
    return subprocess.run([*command, *options], capture_output=True, text=True, cwd=data.parent)


def test_the_command_prints_three_accuracies_and_then_resumes(data):
    options = ("--setting", "base-graph", "--edit-num", "2", "--seed", "100", "--gold-plan")
    printed = bench(data, *options).stdout
    assert all(f"per {unit}" in printed for unit in ("case", "question", "hop"))
    assert "is no accuracy" in printed
    result = json.loads(bench(data, *options, "--json").stdout)
    assert (result["resumed_cases"], result["scores"]["edited"]["case"]["right"]) == (3, 2)


def test_too_many_edits_are_refused_in_one_line(data):
    done = bench(data, "--edit-num", "4", "--gold-plan")
    assert done.returncode == 1
    assert done.stderr == "Error: The number of edited cases must be from 0 to 3.\n"
