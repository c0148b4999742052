"""Each store against a plain model of the rules, at every version that it has ever had.

A run follows from its seed. FACTMEND_TEST_SEEDS=100:300 makes those runs in place of the usual.
"""

import os
from collections import Counter
from random import Random

import factmend
from tests.graph.machine import Machine

MOVES = 40
MUST_BE_REACHED = [
    "conflicts",
    "repeated merges",
    "criss-cross merges",
    "criss-cross conflicts",
    "merges of nothing new",
    "reverts",
    "reverted merges",
    "refused reverts",
    "branches made again",
    "dry runs",
]


def run(target, seed, seen):
    with factmend.connect(**target) as kb:
        machine = Machine(kb, Random(seed), seen)
        for _ in range(MOVES):
            machine.move()
    # A new connection has nothing cached.
    with factmend.connect(**target) as kb:
        machine.compare_every_version(kb)
        assert kb.verify().problems == []


def test_a_store_agrees_with_the_model_at_every_version(new_target):
    usual = "0:6" if "://" in new_target()["target"] else "0:40"
    seen = Counter()
    for seed in range(*map(int, os.environ.get("FACTMEND_TEST_SEEDS", usual).split(":"))):
        print(f"seed {seed}")
        run(new_target(), seed, seen)
    print(dict(seen))
    assert [event for event in MUST_BE_REACHED if not seen[event]] == []
