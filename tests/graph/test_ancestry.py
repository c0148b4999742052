"""Common ancestors, against sets of all ancestors, on random histories."""

from itertools import product
from random import Random

from factmend.graph.ancestry import common_ancestors, leads_to
from tests.graph.marks import sqlite_only


def grow(kb, chance):
    """Each commit's id, with those of all that lead to it."""
    behind, commits, branches = {"empty": set(), None: set()}, [], [kb]
    for n in range(45):
        branch, move = chance.choice(branches), chance.random()
        if move < 0.12 or not commits:
            branches.append(kb.branch(f"b{n}", chance.choice(["empty", *commits])))
        if move > 0.45 and commits:
            commit = branch.merge(chance.choice(commits[-6:]))
        else:
            commit = branch.edit(f"Town {n}", "area", n)
        if commit:
            commits.append(commit)
            behind[commit.id] = {commit.id} | behind[commit.parent] | behind[commit.merged]
    return commits, behind


@sqlite_only
def test_the_newest_common_ancestors_are_those_that_no_other_follows(kb):
    store, sizes = kb._history.store, set()
    for seed in range(3):
        start = kb.branch(f"start {seed}", "empty")
        commits, behind = grow(start, Random(seed))
        for name in kb.branches().keys() - {"main"}:
            kb.delete_branch(name)
        for ours, theirs in product(commits[::4], commits):
            shared = behind[ours.id] & behind[theirs.id]
            newest = shared - {id for other in shared for id in behind[other] - {other}}
            found = common_ancestors(store, [ours], [theirs])
            assert sorted(commit.id for commit in found) == sorted(newest)
            assert leads_to(store, ours, theirs) == (ours.id in behind[theirs.id])
            sizes.add(len(newest))
    assert sizes >= {0, 1, 2}
