import pytest

from factmend.evaluation.scoring import accuracy


def test_the_interval_is_wilsons():
    score = accuracy([[True]] * 8 + [[False]] * 2)
    assert (score.low, score.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_wordings_that_go_together_do_not_narrow_the_interval():
    once, thrice = (accuracy([[True] * n] * 8 + [[False] * n] * 2) for n in (1, 3))
    assert thrice.total == 30
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))
