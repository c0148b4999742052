"""Merges, reverts and histories read what changed, however much else there is."""

from collections import Counter
from collections.abc import Iterator

import pytest

import factmend
from factmend import MergeConflict
from factmend.graph.history import History


class Counting:
    """A store that counts the calls to it, and the keys or commits that go in and out."""

    def __init__(self, store):
        self.store, self.counts = store, Counter()

    def __getattr__(self, name):
        def call(*args, **options):
            result = getattr(self.store, name)(*args, **options)
            if isinstance(result, Iterator):
                result = list(result)
            parts = [*args, *(result if name in ("changed", "keys") else [result])]
            items = sum(len(part) for part in parts if isinstance(part, list | set | dict))
            self.counts.update(calls=1, items=items)
            return result

        return call


@pytest.fixture
def cost(tmp_path):
    """Build a graph of some size, and count what one call on it asks of the store."""

    def measure(build, call, size):
        with factmend.connect(tmp_path / f"{size}.db") as kb:
            build(kb, size)
            store = Counting(kb._history.store)
            call(type(kb)(kb._connection, History(store)))
        assert store.counts["items"]
        return store.counts

    return measure


def towns(size, name="Ann"):
    return [(f"Town {n}", "mayor", name) for n in range(size)]


def test_reverting_an_old_edit_does_not_read_what_was_loaded_since(cost):
    def build(kb, size):
        kb.tag("edit", kb.edit("Norland", "mayor", "Bo"))
        kb.load(towns(size))

    small, large = (cost(build, lambda kb: kb.revert("edit"), size) for size in (20, 400))
    assert small == large


def test_a_merge_does_not_read_what_only_our_side_loaded(cost):
    def build(kb, size):
        kb.branch("draft").edit("Norland", "mayor", "Bo")
        kb.load(towns(size))

    small, large = (cost(build, lambda kb: kb.merge("draft"), size) for size in (20, 400))
    assert small == large


def test_conflicts_are_listed_and_settled_without_a_store_call_each(cost):
    def build(kb, size):
        kb.load(towns(size), name="world")
        kb.branch("draft").load(towns(size, "Bo"), name="world")
        kb.apply(towns(size, "Cy"))
        kb.load([], name="world", replace=True)

    def settle(kb):
        with pytest.raises(MergeConflict) as raised:
            kb.merge("draft")
        slots = [(str(found.subject), "mayor") for found in raised.value.conflicts]
        kb.merge("draft", resolve=dict.fromkeys(slots, "theirs"))

    small, large = (cost(build, settle, size) for size in (20, 150))
    assert small["calls"] == large["calls"]


def test_a_slots_last_revisions_do_not_read_its_earlier_merges(cost):
    def build(kb, size):
        sides = [kb, kb.branch("draft")]
        for n in range(size):
            sides[n % 2].edit("Norland", "area", n)
            sides[1 - n % 2].merge(sides[n % 2])

    def last(kb):
        assert len(kb.history("Norland", "area", limit=3)) == 3

    assert cost(build, last, 12) == cost(build, last, 30)


def test_a_merge_does_not_go_down_through_every_time_that_merges_crossed(cost):
    def build(kb, size):
        sides = [kb, kb.branch("draft")]
        for n in range(size):
            edits = [side.edit(f"Town {at} {n}", "area", n) for at, side in enumerate(sides)]
            for side, edit in zip(sides, reversed(edits), strict=True):
                side.merge(edit)

    small, large = (cost(build, lambda kb: kb.merge("draft"), size) for size in (6, 12))
    assert small["calls"] == large["calls"]
