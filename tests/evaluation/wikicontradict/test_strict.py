from dataclasses import replace

import pytest

from factmend.evaluation.wikicontradict.strict import Given, is_right, is_strictly_right
from factmend.loaders.wikicontradict import Row

ROW = Row("What is known of the Ebb ferry?", ("One text.", "Another."), ("1952", "1960"))
RIGHT = Given("conflict", "", ("1960", "1952"), ((2,), (1,)))


@pytest.mark.parametrize(
    ("gold", "rival", "right", "wrong"),
    [
        ("Yes", "No ", ["yes", "Yes, it sails"], ["no", "it sails", ""]),
        ("No, it sank.", "Yes", ["no"], ["yes", "No. 5", "no idea"]),
        ("Three", "Forty-two", ["3", "three boats"], ["42", "3 or 42", "13", "not three", "third"]),
        ("1,200", "900", ["1200", "about 1,200 cars"], ["200", "1,200 to 5,000"]),
        ("607 km (377 mi)", "630 km", ["607", "377 mi"], ["km", "630 km", "607 mi", "607 feet"]),
        ("1952", "1960", ["11 March 1952"], ["1953", "1952 to 1958", "before 1952"]),
        ("March 13, 1985", "1983", ["13 March 1985", "1985"], ["March", "April 1985", "13"]),
        ("April 1993", "May 1993", ["April 1993", "Apr. 1993"], ["1993", "May 1993"]),
        ("2 May 1993", "2 June 1994", ["May 2, 1993"], ["2 May 1994", "9 May 1993"]),
        ("1892 or before", "1894", ["1892", "before 1892"], ["before", "after 1892"]),
        ("36", "Less than 36", ["36"], ["less than 36"]),
        ("Less than 36", "36", ["less than 36"], ["36"]),
        ("9 dead and 6 hurt", "4 dead and 2 hurt", ["9 dead, 6 hurt"], ["9", "dead"]),
        (
            "The Ebb ferry is run by Mara Voss.",
            "The Ebb ferry is run by Ada Quill.",
            ["Mara Voss", "captain Mara Voss", "Voss"],
            ["the Ebb ferry", "Mara Reyl", "Mara Voss and Ada Quill", "Mara Voss " + "sails " * 9],
        ),
    ],
)
def test_a_value_is_right_only_if_it_tells_its_answer_from_the_other(gold, rival, right, wrong):
    row = replace(ROW, answers=(gold, rival))
    assert [value for value in right + wrong if is_right(value, row, 0)] == right


def test_an_answer_may_be_one_that_the_question_offers():
    row = replace(ROW, question="Is the toll legal or illegal?", answers=("Legal", "Illegal"))
    marks = [is_right(value, row, 0) for value in ("legal", "illegal", "legal or illegal")]
    assert marks == [True, False, False]


@pytest.mark.parametrize(
    "change",
    [
        {"status": "answered"},
        {"cites": ((1,), (2,))},
        {"cites": ((2,), ())},
        {"values": ("1960", "1953")},
        {"values": ("1960", "1960")},
        {"values": ("1960",), "cites": ((2,),)},
        {"values": ("1960", "1952", "1970"), "cites": ((2,), (1,), (1,))},
    ],
)
def test_it_takes_a_conflict_of_two_right_answers_that_cite_their_own_passages(change):
    assert is_strictly_right(ROW, RIGHT)
    assert not is_strictly_right(ROW, replace(RIGHT, **change))


def test_of_one_passage_given_twice_either_copy_may_be_cited():
    twice = replace(ROW, passages=("One text.", "One  text. "))
    assert is_strictly_right(twice, replace(RIGHT, cites=((1,), (1,))))
    assert not is_strictly_right(twice, replace(RIGHT, cites=((1,), ())))
