"""Graphs whose shape could lead a planner astray."""

from itertools import pairwise

import pytest

import factmend

NAMES = [
    "Ann Lee",
    "Bo Lind",
    "Cy Marsh",
    "Di Novak",
    "Ed Ortiz",
    "Flo Park",
    "Gus Reed",
    "Hal Soto",
]


@pytest.fixture
def kb(target):
    with factmend.connect(**target) as kb:
        yield kb


def test_a_relation_is_taken_as_often_as_it_is_said(kb):
    kb.load([(one, "manager", other) for one, other in pairwise(NAMES)])
    nested = [f"Who is {'the manager of ' * times}Ann Lee?" for times in range(1, 7)]
    owned = ["Who is Ann Lee" + "'s manager" * times + "?" for times in range(1, 7)]
    assert [answer.text for answer in kb.ask_many(nested + owned)] == NAMES[1:7] * 2


def test_a_hop_that_goes_without_saying_is_shown_and_never_hides_an_edit(kb):
    facts = [(f"Pupil {n}", "class", f"Class {n % 30}") for n in range(80)]
    facts += [(f"Class {n}", "teacher", f"Teacher {n}") for n in range(30)]
    kb.load(facts + [(f"Pupil {n}", "brother", f"Pupil {n + 40}") for n in range(40)])
    question = "Who is the teacher of Pupil 39's brother?"
    assert [str(hop.object) for hop in kb.ask(question).hops] == [
        "Pupil 79",
        "Class 19",
        "Teacher 19",
    ]
    kb.edit("Pupil 79", "teacher", "Zed New")
    assert kb.ask(question).text == "Zed New"
    kb.edit("Pupil 79", "teacher", "Zed New", op="retract")
    assert kb.ask(question).status == "unknown"


def test_a_missing_fact_is_not_borrowed_from_a_like_thing(kb):
    facts = [(f"Shop {n}", "parent company", f"Group {n}") for n in range(12)]
    facts += [(f"Group {n}", "CEO", f"Chief {n}") for n in range(12)]
    kb.load(facts + [(subject, "headquarters", "Oslo") for subject, _, _ in facts])
    assert kb.ask("Who is the CEO of Shop 3?").status == "unknown"


def test_a_missing_fact_is_not_borrowed_from_a_namesake(kb):
    towns = [("Paris", "country", "France"), ("Paris (Texas)", "country", "USA")]
    kb.load([*towns, ("Paris (Texas)", "mayor", "Reg Hughes"), ("Paris (film)", "director", "Bo")])
    assert kb.ask("Who is the mayor of Paris?").status == "unknown"
    assert kb.ask("Who is the director of Paris?").text == "Bo"


def test_a_name_with_one_word_changed_is_another_relation(kb):
    kb.load([("Acme", "chief executive officer", "Bo"), ("Acme", "min age", 6)])
    assert kb.ask("Who is the chief executive officer of Acme?").text == "Bo"
    assert kb.ask("What is the minimum age for Acme?").text == "6"
    assert kb.ask("Who is the chief technology officer of Acme?").status == "unknown"
    assert kb.ask("What is the maximum age for Acme?").status == "unknown"


def test_a_relation_that_edits_have_emptied_spoils_nothing_else(kb):
    kb.load([(f"P{n}", "city", "Oslo") for n in range(30)] + [("P0", "manager", "P1")])
    kb.edit("P0", "manager", "P1", op="retract")
    assert kb.ask("What is the city of P2?").text == "Oslo"


def test_how_many_counts_a_list_and_looks_up_a_number(kb):
    ports = [("gateway", "port", number) for number in (80, 443, 8080)]
    kb.load([*ports, ("Ann Lee", "car", "Fiat 500"), ("Hall A", "seats", 120)])
    questions = ["How many ports does gateway have?", "How many cars does Ann Lee have?"]
    answers = kb.ask_many([*questions, "How many seats does Hall A have?"])
    assert [answer.text for answer in answers] == ["3", "1", "120"]


def test_a_name_in_a_list_is_never_dropped(kb):
    kb.load([("Alpha", "price", 1200), ("Gamma", "price", 1500), ("Beta", "price", 1900)])
    assert kb.ask("Which has the higher price, Gamma or Beta?").text == "Beta"
    assert kb.ask("Which has the higher price, Beta, Gamma or Alpha?").status == "unknown"
    assert kb.ask("What is the price of Alpha and Beta?").status == "unknown"


def test_older_means_an_earlier_date_but_a_greater_age(kb):
    kb.load([("Ann Lee", "age", 30), ("Bo Lind", "age", 50)])
    assert kb.ask("Who is older, Ann Lee or Bo Lind?").text == "Bo Lind"
    assert kb.ask("Who is younger, Ann Lee or Bo Lind?").text == "Ann Lee"
