"""What a snapshot finds in the history that leads to it."""

import pytest

NORLAND, SUDLAND = ("Norland", "leader", "Ann"), ("Sudland", "leader", "Bo")


@pytest.mark.parametrize("write", ["load", "apply"])
def test_replace_drops_what_came_through_merges(kb, triples, write):
    kb.load([("Ann", "spouse", "Cy")], name="other")
    draft = kb.branch("draft")
    getattr(draft.branch("inner"), write)([NORLAND], name="world")
    draft.merge("inner")
    kb.merge("draft")
    kb.delete_branch("inner")
    assert getattr(kb, write)([SUDLAND], name="world", replace=True).report.removed == 1
    assert triples(kb) == [("Ann", "spouse", "Cy"), SUDLAND]


def test_replace_drops_what_a_revert_brought_back(kb, triples):
    kb.branch("draft").load([NORLAND], name="world")
    kb.revert(kb.revert(kb.merge("draft")))
    assert triples(kb) == [NORLAND]
    kb.load([SUDLAND], name="world", replace=True)
    assert triples(kb) == [SUDLAND]


def test_replace_is_not_misled_by_a_branch_that_was_never_merged(kb, triples):
    draft = kb.branch("draft")
    draft.load([NORLAND, ("Ann", "spouse", "Cy")], name="world")
    kb.load([NORLAND], name="other")
    assert kb.load([SUDLAND], name="world", replace=True).report.removed == 0
    assert (triples(kb), len(triples(draft))) == ([NORLAND, SUDLAND], 2)
