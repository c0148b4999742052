"""Batches that spill to disk and are written in many chunks."""

import errno
import io
import random
import tempfile

import pytest

import factmend
from factmend import FactmendError
from factmend.graph.spool import Spool

pytestmark = pytest.mark.usefixtures("small_pages")

WORLD = [(f"City {n:02}", "mayor", f"Person {n:02}") for n in range(60)]


@pytest.mark.parametrize("size", [0, 15, 16, 17, 100])
@pytest.mark.parametrize("sort", [False, True])
def test_a_spool_gives_its_rows_back_any_number_of_times(size, sort):
    items = [(n,) for n in random.Random(size).sample(range(size), size)]
    spool = Spool(items, sort=sort)
    assert list(spool) == list(spool) == (sorted(items) if sort else items)
    spool.close()


def test_a_full_disk_under_the_spool_says_what_to_do(monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: io.BufferedRandom(Full()))
    with pytest.raises(FactmendError, match=r"No space left.*TMPDIR"):
        Spool((n,) for n in range(100))


def test_a_large_batch_is_loaded_edited_compared_and_reverted_whole(kb, triples):
    load = kb.load(reversed(WORLD), name="world")
    assert (load.report.added, triples(kb)) == (60, WORLD)
    assert not kb.load(WORLD, name="world", replace=True)
    edits = [(city, relation, "Ann") for city, relation, _ in WORLD]
    edit = kb.apply(edits)
    assert (triples(kb), len(kb.diff(load))) == (edits, 60)
    kb.revert(edit)
    assert (triples(kb), kb.diff(load)) == (WORLD, [])


def test_a_clash_between_far_apart_rows_names_both(kb):
    with pytest.raises(FactmendError, match=r"line 61: .*line 1 on"):
        kb.apply([*WORLD, ("City 00", "mayor", "Ann")])


def test_a_batch_that_fails_at_its_last_slot_leaves_nothing(kb, target, triples):
    first = kb.load([("City 00", "mayor", "Ann")])
    with pytest.raises(FactmendError, match="contradicts"):
        kb.apply([*WORLD, ("City 59", "mayor", "Ann")])
    # The next commit takes the number that the failed one had.
    second = kb.edit("Town", "mayor", "Bo")
    with factmend.connect(**target) as again:
        assert triples(again) == [("City 00", "mayor", "Ann"), ("Town", "mayor", "Bo")]
        assert again.log() == [second, first]
    assert kb.load(WORLD).report.new_entities == 119
