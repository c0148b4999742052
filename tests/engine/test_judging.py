import pytest

import factmend
from factmend import Answer, Item
from factmend.engine.judging import passes
from factmend.engine.plan import Ask, Path, Plan, Step
from factmend.engine.walk import walk


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    columns = ("subject", "subject_id", "relation", "object", "object_id")
    rows = [
        ("Mercury", "Q1", "namesake", "Mercury", "Q2"),
        ("Oslo", "Q3", "country", "Norway", "NO"),
        ("Bergen", "Q4", "country", "Kingdom of Norway", "NO"),
        ("Oslo", "Q3", "mayor", "Ann Ash", "Q5"),
        ("Oslo", "Q3", "twin", "Ash", "Q6"),
        ("Oslo", "Q3", "twin", "Elm", "Q7"),
    ]
    with factmend.connect(tmp_path_factory.mktemp("judging") / "facts.db") as kb:
        kb.load([dict(zip(columns, row, strict=True)) for row in rows], name="one")
        kb.load([("Oslo", "mayor", "Bo Reed")], name="other")
        yield kb._view()


def walked(view, start, relation, ask=Ask.VALUES):
    (step,) = view.relations_named(relation)
    path = Path(start, tuple(view.entities_named([start])[start]), (Step(relation, step),))
    return walk([Item("?", view)], [Plan((path,), ask)], None)[0]


def said(view, text):
    return Answer.to(Item("?", view), text)


@pytest.mark.parametrize(
    ("expected", "given"),
    [
        ("ada  QUILL", "Ada Quill"),
        ("1,500", "1500.0"),
        ("1,952", "1952"),
        ("1.5 million", "1500000"),
        ("11 March 1952", "1952-03-11"),
        ("2020-01-02T10:30:00", "2020-01-02T10:30"),
        ("TRUE", "yes"),
        ("no", "false"),
    ],
)
def test_another_spelling_of_the_value_passes(view, expected, given):
    assert passes([expected], said(view, given), view)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("-5", "5"),
        ("C", "C."),
        ("1.5", "15"),
        ("1952", "1952-03"),
        ("5 km", "5"),
        ("$5", "€5"),
        ("007", "7"),
        ("1", "yes"),
        ("yes", "no"),
        ("Ada", "Ada Quill"),
        ("1" * 30, "1" * 29 + "2"),
    ],
)
def test_a_different_value_fails(view, one, other):
    assert not passes([one], said(view, other), view)
    assert not passes([other], said(view, one), view)


def test_an_entity_goes_by_its_label_alias_or_id_and_not_a_namesakes(view):
    for answer in (walked(view, "Oslo", "country"), said(view, "Kingdom of Norway")):
        assert all(passes([name], answer, view) for name in ("norway", "KINGDOM OF NORWAY", "no"))
    answer = walked(view, "Q1", "namesake")
    assert passes(["q2"], answer, view)
    assert not passes(["Q1"], answer, view)
    assert not passes(["Norway"], said(view, "NO"), view)


def test_a_list_may_come_in_any_order_but_must_be_whole(view):
    answer = walked(view, "Oslo", "twin")
    assert passes(["Elm", "Q6"], answer, view)
    for expected in (["Ash"], ["Ash", "Q6"], ["Ash", "Elm", "Oak"], ["Ash, Elm"], []):
        assert not passes(expected, answer, view)
    assert passes(["2.0"], walked(view, "Oslo", "twin", Ask.COUNT), view)


def test_a_conflict_never_passes_and_only_no_answer_is_unknown(view):
    answer = walked(view, "Oslo", "mayor")
    assert answer.status == "conflict"
    assert not any(passes(expected, answer, view) for expected in (answer.values, ["Ann Ash"], []))
    assert passes([], walked(view, "Bergen", "mayor"), view)
    assert not passes([], said(view, "Unknown"), view)
    assert not passes(["Unknown"], said(view, ""), view)
