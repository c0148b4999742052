"""The encoder planner's speed, as ratios to stock `SentenceTransformer.encode` in the same run.

The graphs are generated companies of 100,000 and of a million facts. No question is asked twice, so
the store is really read. Each figure is the median of its rounds, which take turns.
"""

import argparse
import csv
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sentence_transformers import SentenceTransformer

import factmend
from benchmarks.companies import FACTS_A_PERSON, company, name
from factmend.engine.encoder.bert import BASE

ROUNDS = 5
BATCH = 400
ALONE = 40
_QUESTIONS = (
    "Who is the manager of {}?",
    "In which city is the office of the team that {} belongs to?",
    "Which services does {}'s team own?",
    "When was the manager of {}'s manager born?",
    "Who leads the team that {} is a member of?",
    "What is the salary of the person who leads {}'s team?",
)


def build(folder: Path, facts: int) -> tuple[Path, Iterator[str]]:
    """A graph's file, and questions about it."""
    people, table, path = int(facts / FACTS_A_PERSON) + 1, folder / "f.csv", folder / f"{facts}.db"
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("subject", "relation", "object"), *company(people)])
    with factmend.connect(path) as kb:
        kb.load(table)
    order = random.Random(1).sample(range(people), people)
    return path, (_QUESTIONS[at % len(_QUESTIONS)].format(name(n)) for at, n in enumerate(order))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def measure(graphs: list[tuple[Path, Iterator[str]]]) -> None:
    encode = SentenceTransformer(BASE, device="cpu").encode
    opened = [(factmend.connect(path), questions) for path, questions in graphs]
    times: dict[tuple[int, str], list[float]] = {}
    for turn in range(ROUNDS + 1):
        for at, (kb, questions) in enumerate(opened):
            batch = [next(questions) for _ in range(BATCH)]
            found = {"many": [seconds(kb.ask_many, batch)], "stock many": [seconds(encode, batch)]}
            for question in [next(questions) for _ in range(ALONE)]:
                found.setdefault("one", []).append(seconds(kb.ask, question))
                found.setdefault("stock one", []).append(seconds(encode, question))
            # The first round warms up.
            for what, taken in found.items() if turn else ():
                times.setdefault((at, what), []).extend(taken)
    mid = {key: statistics.median(taken) for key, taken in times.items()}
    for at, (kb, questions) in enumerate(opened):
        answers = kb.ask_many([next(questions) for _ in range(BATCH)])
        print(
            f"{graphs[at][0].stem} facts: ask_many {BATCH / mid[at, 'many']:.0f} a second, "
            f"{mid[at, 'stock many'] / mid[at, 'many']:.0%} of encode's throughput; "
            f"ask {1000 * mid[at, 'one']:.1f} ms, {mid[at, 'one'] / mid[at, 'stock one']:.2f} "
            f"times one encode; {sum(bool(a.values) for a in answers) / BATCH:.0%} answered"
        )
        kb.close()
    many, one = (mid[1, what] / mid[0, what] for what in ("many", "one"))
    print(f"Larger over smaller: ask_many {many:.2f}, ask {one:.2f}")


def cold(path: Path, question: str) -> None:
    stock = f"from sentence_transformers import SentenceTransformer as S; S({BASE!r}).encode('a')"
    commands = (["-m", "factmend", "ask", question, "--db", str(path)], ["-c", stock])

    # As on a user's machine, modules are compiled only by the first run, which the median drops.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def run(command: list[str]) -> None:
        subprocess.run([sys.executable, *command], check=True, capture_output=True, env=env)

    ours, theirs = (statistics.median(seconds(run, c) for _ in range(3)) for c in commands)
    print(f"A cold `factmend ask`: {ours:.1f} s, {ours / theirs:.2f} times a cold encode")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, nargs=2, default=(100_000, 1_000_000))
    sizes = parser.parse_args().facts
    with TemporaryDirectory() as folder:
        graphs = [build(Path(folder), facts) for facts in sizes]
        measure(graphs)
        cold(graphs[1][0], next(graphs[1][1]))


if __name__ == "__main__":
    main()
