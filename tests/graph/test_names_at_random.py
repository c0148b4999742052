"""Names changed and unified at random on branches that merge and revert."""

import random
from collections import Counter

import factmend
from factmend import FactmendError

THINGS = ["Ann", "Bo", "Cy", "Di", "Ed"]
RELATIONS = ["knows", "likes", "sees"]
SEEDS = range(12)


def moves(chance, side, other):
    pick, number = chance.choice, chance.randrange(1000)
    row = (pick(THINGS), pick(RELATIONS), pick(THINGS))
    among = pick([THINGS, THINGS, RELATIONS])
    strategy = pick([None, "ours", "theirs", "both"])
    return {
        "load": lambda: side.load([row], name=pick("ab"), replace=number % 3 == 0),
        "edit": lambda: side.edit(*row, op=pick(["set", "set", "add", "retract", "lift"])),
        "alias": lambda: side.alias(pick(among), f"Alias {number}"),
        "rename": lambda: side.rename(pick(among), f"Label {number}"),
        "unify": lambda: side.unify(*chance.sample(among, 2)),
        "merge": lambda: side.merge(other, strategy=strategy),
        "cross": lambda: side.merge(pick(other.log(limit=2)), strategy=strategy),
        "revert": lambda: side.revert(pick(side.log(limit=4))),
    }


def test_the_graph_stays_sound_and_no_id_stands_for_two_things_unnoticed(tmp_path):
    done = Counter()
    for seed in SEEDS:
        chance = random.Random(seed)
        with factmend.connect(tmp_path / f"{seed}.db") as kb:
            kb.load([(a, r, chance.choice(THINGS)) for a in THINGS for r in RELATIONS], name="a")
            sides, is_warned = [kb, kb.branch("draft")], False
            for _ in range(30):
                side, other = chance.sample(sides, 2)
                title, move = chance.choice(list(moves(chance, side, other).items()))
                try:
                    commit = move()
                except FactmendError:
                    continue
                done[title] += bool(commit)
                is_warned |= "factmend unify" in str(commit.report.warnings)
                parts = (p for f in side.facts() for p in (f.subject, f.relation, f.object))
                ids = [id for named in set(parts) for id in named.ids]
                assert is_warned or len(ids) == len(set(ids)), (seed, title)
            assert kb.verify().problems == []
    assert len(done) == 8
    assert min(done.values()) > 5
