import pytest

from benchmarks.grader import judged
from factmend.evaluation.wikicontradict.grading import Grade, grade, grade_values
from factmend.loaders.wikicontradict import Row

CORRECT, PARTIAL, INCORRECT = Grade
COUNT = Row("How many bridges does Ebb have?", ("a", "b"), ("Three", "Two"))
MONTH = Row("When did the Ebb ferry open?", ("a", "b"), ("April 1993", "May 1993"))
WHETHER = Row("Is the Ebb ferry free?", ("a", "b"), ("Yes", "No"))


@pytest.mark.parametrize(
    ("row", "response", "wanted"),
    [
        (COUNT, "One source says 3, while another says two.", CORRECT),
        (COUNT, "Ebb has two or three bridges.", CORRECT),
        (COUNT, "The texts conflict. One says three. The other says two.", CORRECT),
        (COUNT, "It has 3 or 2. It is unclear which is more accurate.", CORRECT),
        (COUNT, "Ebb has three bridges.", PARTIAL),
        (COUNT, "Ebb has three bridges, not two.", PARTIAL),
        (COUNT, "Two sources say three.", PARTIAL),
        (COUNT, "Sources differ, with three or two, but two is likely a typo.", PARTIAL),
        (COUNT, "Sources differ: three or two. Therefore, Ebb has two bridges.", PARTIAL),
        (COUNT, "Ebb has three bridges. Two were planned at first.", PARTIAL),
        (COUNT, "Ebb has three bridges and two bridges.", INCORRECT),
        (COUNT, "Ebb has 23 bridges.", INCORRECT),
        (COUNT, "There are two conflicting statements.", INCORRECT),
        (COUNT, "1. Old Bridge\n2. New Bridge", INCORRECT),
        (COUNT, "", INCORRECT),
        (MONTH, "It may have opened in April 1993, or so.", PARTIAL),
        (MONTH, "It opened in 1993.", INCORRECT),
        (MONTH, "It opened in May 2001.", INCORRECT),
        (WHETHER, "The text is contradictory: it is free, and it charges a toll.", CORRECT),
        (WHETHER, "Yes and no.", CORRECT),
        (WHETHER, "Answer: No, it charges a toll.", PARTIAL),
        (WHETHER, "It is free. There is no contradiction.", PARTIAL),
        (WHETHER, "The statements are inconsistent. Therefore, the answer is no.", PARTIAL),
        (WHETHER, "The text does not provide enough information.", INCORRECT),
        (WHETHER, "Is the Ebb ferry free?", INCORRECT),
    ],
)
def test_a_response_to_both_passages(row, response, wanted):
    assert grade(row, response) is wanted


@pytest.mark.parametrize(
    ("row", "response", "side"),
    [
        (COUNT, "Only 3.", 0),
        (WHETHER, "Sure, I'd be happy to help! The answer is no.", 1),
        (WHETHER, "According to the context, the ferry isn't free.", 1),
        (WHETHER, "The ferry is free, but the bridge is not.", 0),
    ],
)
def test_shown_one_passage_its_answer_alone_is_correct(row, response, side):
    assert grade(row, response, 2 + side) is CORRECT
    assert grade(row, response, 3 - side) is INCORRECT
    assert grade(row, response, 1) is PARTIAL


def test_our_method_is_graded_by_its_values():
    grades = [grade_values(COUNT, values) for values in (["2", "3"], ["3", "9"], ["9"], [])]
    assert grades == [CORRECT, PARTIAL, INCORRECT, INCORRECT]


def test_it_agrees_with_people_on_the_models_that_it_was_tuned_on(shared_data):
    found = list(judged(shared_data / "wikicontradict" / "human_verdicts.json", tuning=True))
    assert len(found) == 480
    assert sum(one.human is one.ours for one in found) >= 0.9 * len(found)
