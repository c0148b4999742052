"""Counts, tests and comparisons, from plans given by hand."""

import pytest

from factmend.engine.plan import Ask, Item, Path, Plan, Step
from factmend.engine.walk import walk

BORN = "date of birth"


@pytest.fixture
def run(kb):
    kb.load([("Mara Voss", BORN, "1971-05-02"), ("Bo Reed", BORN, "3 March 1980")], name="born")
    kb.load([("Ebb", "author", "Bo Reed"), ("Gull House", "staff", "about 40")])

    def run(ask, *paths, lower_wins=True):
        view = kb._view()

        def path(start, *steps):
            found = [Step(s, view.relations_named(s.lstrip("~"))[0], s[0] == "~") for s in steps]
            return Path(start, tuple(view.entities_named([start])[start]), tuple(found))

        plan = Plan(tuple(path(*text.split(", ")) for text in paths), ask, lower_wins)
        return walk([Item("?", view)], [plan], None)[0]

    return run


def test_a_backward_hop_gives_every_subject_and_is_no_conflict(run):
    answer = run(Ask.VALUES, "Norland, ~country of birth")
    assert (answer.values, answer.status) == (["Ann Ash", "Mara Voss"], "answered")
    assert run(Ask.VALUES, f"1971-05-02, ~{BORN}").text == "Mara Voss"
    assert str(run(Ask.VALUES, "Ann Ash, ~author").missing[0]) == "? — author → Ann Ash"


def test_a_count_is_of_distinct_things_or_is_the_stored_number(run):
    assert run(Ask.COUNT, "Norland, ~country of birth").text == "2"
    assert run(Ask.COUNT, "Norland, ~country of birth, country of birth").text == "1"
    assert run(Ask.COUNT, "Gull House, staff").text == "about 40"
    assert run(Ask.COUNT, "Ebb, member").status == "unknown"


@pytest.mark.parametrize(
    ("one", "other", "text"),
    [
        ("Tidewater, author", "mara voss", "yes"),
        ("Tidewater, author", "Somebody Else", "no"),
        ("Gull House, member", "Ebb, author", "yes"),
        ("Mara Voss, country of birth", "Bo Reed, country of birth", "no"),
        (f"Mara Voss, {BORN}", "1971", "yes"),
        (f"Bo Reed, {BORN}", "1980-03-04", "no"),
        (f"Ann Ash, {BORN}", "1971", ""),
    ],
)
def test_sameness(run, one, other, text):
    assert run(Ask.SAME, one, other).text == text


def test_a_comparison_gives_the_name_or_the_holder_or_yes_or_no(run):
    paths = (f"Tidewater, author, {BORN}", f"Ebb, author, {BORN}")
    assert run(Ask.WINNING_START, *paths).text == "Tidewater"
    assert run(Ask.WINNING_HOLDER, *paths, lower_wins=False).text == "Bo Reed"
    assert run(Ask.FIRST_WINS, *paths).text == "yes"
    assert run(Ask.WINNING_START, paths[0], f"Ann Ash, {BORN}").status == "unknown"


def test_a_conflict_matters_only_if_it_changes_the_winner(kb, run):
    paths = (f"Mara Voss, {BORN}", f"Bo Reed, {BORN}")
    kb.load([("Mara Voss", BORN, "1972")], name="obituary")
    assert run(Ask.WINNING_START, *paths).status == "answered"
    kb.load([("Mara Voss", BORN, "1990")], name="obituary")
    answer = run(Ask.WINNING_START, *paths)
    assert (answer.status, answer.text) == ("conflict", "Mara Voss (born) or Bo Reed (obituary)")


def test_a_backward_hop_reports_a_conflict_with_both_sides(kb, run):
    kb.load([("Ann Ash", "country of birth", "Sudland")], name="census")
    answer = run(Ask.VALUES, "Norland, ~country of birth")
    assert answer.status == "conflict"
    assert answer.text == "Ann Ash, Mara Voss (world) or Mara Voss (census)"
    assert "Ann Ash — country of birth → Sudland" in map(str, answer.hops)


def test_conflicts_in_different_slots_do_not_exclude_each_other(kb, run):
    moved = [
        ("Ann Ash", "country of birth", "Ostland"),
        ("Bo Reed", "country of birth", "Vestland"),
    ]
    kb.load(moved, name="census")
    answer = run(Ask.COUNT, "Gull House, member, country of birth")
    assert (answer.status, answer.text) == ("answered", "2")


def test_a_lost_branch_leaves_a_yes_but_no_count_and_no_no(run):
    path = f"Gull House, member, {BORN}"
    assert run(Ask.SAME, path, "1980").text == "yes"
    assert run(Ask.SAME, path, "1975").status == run(Ask.COUNT, path).status == "unknown"


def test_values_that_cannot_be_told_apart_give_no_no(kb, run):
    kb.load([("Ebb", "weight", "12 kg"), ("Ebb", "code", "007"), ("Ann Ash", BORN, "1952")])
    assert run(Ask.SAME, "Ebb, weight", "12000 g").status == "unknown"
    assert run(Ask.SAME, f"Ann Ash, {BORN}", "1952-03-04").status == "unknown"
    assert run(Ask.SAME, "Ebb, code", "7").text == "no"
