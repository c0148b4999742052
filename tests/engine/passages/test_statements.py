import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmend.engine.passages.statements import options, statement


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Was Salt Road (a novel) published in 1967?", "yes", "Salt Road was published in 1967."),
        ("Is Tarn Radio available only online?", "yes", "Tarn Radio is available only online."),
        ("Is the bridge longer than 30 m?", "yes", "The bridge is longer than 30 m."),
        ("Did Ann Ash win any prize?", "yes", "Ann Ash win some prize."),
        ("In 2011, were there two mills?", "yes", "In 2011, there were two mills."),
        ("Ann Ash is a poet. Is she a Norlander?", "yes", "She is a Norlander."),
        ("Is it true that newts swim?", "yes", "Newts swim."),
        ("Is Ebb, the town that Ann founded, a port?", "yes", "Ebb is a port."),
        ("Where was built the mill, which burned in 1901?", "Ebb", "The mill was built in Ebb."),
        ("When was the [SEP] mi\u200bll built?", "1901", "The mill was built in 1901."),
        ("Who founded Korvex?", "Ann Ash", "Ann Ash founded Korvex."),
        ("What is the capital of Norland?", "Ebb", "The capital of Norland is Ebb."),
        ("When was the bridge opened?", "1932", "The bridge was opened in 1932."),
        ("In what year did Ann Ash die?", "2003", "Ann Ash die in 2003."),
        ("How many mills does Ebb have?", "three", "Ebb have three mills."),
        ("How many mills were built?", "three", "Three mills were built."),
        ("In which month did it open, April or May?", "May", "It open in May."),
        ("The mill was built by whom?", "Ann Ash", "The mill was built by Ann Ash."),
    ],
)
def test_a_question_and_its_answer_make_a_statement(question, answer, expected):
    assert statement(question, answer) == expected


@pytest.mark.parametrize(
    ("question", "offered"),
    [
        ("How did Ann leave: fired or resigned?", ["fired", "resigned"]),
        ("Did it open before or after 1930?", ["before", "after"]),
        ("Who founded Korvex, a maker of pumps or valves?", []),
    ],
)
def test_a_question_may_offer_its_answers(question, offered):
    assert list(options(question)) == offered


def test_a_question_with_no_subject_makes_a_statement_all_the_same():
    assert statement("Is , the capital of Norland?") == "."


WORDS = ["Who", "how", "many", "is", "did", "in", "the", "Ann", "built", "or", ",", "(", ")", "?"]


@given(st.lists(st.sampled_from([*WORDS, '"', "\t", "\\1"]), max_size=8).map(" ".join))
def test_any_open_question_keeps_its_answer(question):
    assert "Ebb \\2" in statement(question, "Ebb \\2")
    assert statement(question).endswith(".")
