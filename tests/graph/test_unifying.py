"""Two entities or two relations made one, on one branch and across a merge."""

import random
from itertools import permutations

import pytest

import factmend
from factmend import FactmendError, MergeConflict
from tests.graph.marks import sqlite_only

WORLD = [
    ("France", "capital", "Paris"),
    ("Gaul", "motto", "Ahoy"),
    ("Gaul", "twin", "Gaul"),
    ("Ann", "home", "Gaul"),
]
UNIFIED = [
    ("Ann", "home", "France"),
    ("France", "capital", "Paris"),
    ("France", "motto", "Ahoy"),
    ("France", "twin", "France"),
]


@pytest.fixture(params=["ours", "theirs"])
def sides(kb, request):
    """The side that will unify, and the other, whichever of them `kb` is."""

    def fork():
        draft = kb.branch("draft")
        return (kb, draft) if request.param == "ours" else (draft, kb)

    return fork


@pytest.mark.parametrize("most", [1, 100])
def test_slots_move_whether_the_index_lists_them_or_all_are_read(kb, triples, monkeypatch, most):
    monkeypatch.setattr("factmend.graph.usage.MAX_LISTED", most)
    kb.load([*WORLD, ("Bo", "lives", "Gaul")])
    rehearsal = kb.unify("Gaul", "France", dry_run=True)
    commit = kb.unify("Gaul", "France")
    assert (commit.report.moved, commit.report) == (4, rehearsal.report)
    assert list(map(str, rehearsal.diff)) == list(map(str, kb.diff(commit.parent)))
    last = kb.unify("lives", "home")
    assert triples(kb) == sorted([*UNIFIED, ("Bo", "home", "France")])
    assert kb.verify().problems == []
    kb.revert(last)
    kb.revert(commit)
    assert (kb.diff(commit.parent), kb.diff(commit.parent).definitions) == ([], [])
    assert kb.verify().problems == []


def test_the_old_name_id_entity_and_file_all_reach_the_survivor(kb, held, table):
    rows = ["Gaul,motto,Ahoy,Q1,P1", "France,area,1,Q2,P2", "Ann,slogan,Hey,Q3,P3"]
    path = table("w.csv", *rows, more="subject_id,relation_id")
    kb.load(path)
    (old,) = kb.get("Gaul")
    kb.unify("Gaul", "France")
    kb.unify("motto", "slogan")
    assert not kb.load(path, replace=True)
    assert not kb.unify("Gaul", "France")
    kb.edit(old.subject, old.relation, "Onward")
    for subject, relation in [("gaul", "motto"), ("Q1", "P1"), (old.subject, old.relation)]:
        assert list(map(str, kb.get(subject, relation))) == ["France — slogan → Onward"]
    kinds = [entry.commit.kind for entry in kb.history("France", "slogan")]
    assert list(dict.fromkeys(kinds)) == ["edit", "unify", "load"]


def test_replace_drops_what_was_moved(kb, triples):
    kb.load(WORLD, name="world")
    kb.unify("Gaul", "France")
    kb.load(WORLD[:1], name="world", replace=True)
    assert triples(kb) == WORLD[:1]


@sqlite_only
def test_a_mistyped_edit_takes_effect_once_its_name_is_unified(kb, held):
    kb.load([("France", "capital", "Paris"), ("Ann", "home", "France")])
    kb.edit("Frnace", "capital", "Lyon")
    kb.edit("Ann", "home", "Frnace", op="retract")
    kb.unify("Frnace", "France")
    assert (held("France", "capital"), held("Ann", "home")) == (["Lyon"], [])


@sqlite_only
def test_a_value_stays_where_an_edit_only_took_its_double_away(kb, held):
    kb.load([("EU", "member", "Gaul"), ("EU", "member", "France"), ("UN", "member", "Gaul")])
    kb.edit("EU", "member", "Gaul", op="retract")
    kb.edit("UN", "member", "France", old_object="Gaul")
    kb.unify("Gaul", "France")
    assert held("EU", "member") == held("UN", "member") == ["France"]


def test_clashing_edits_are_refused_and_clashing_base_facts_reported(kb, held):
    kb.load([("France", "area", 1), ("Gaul", "area", 2)])
    head = kb.apply([("France", "capital", "Paris"), ("Gaul", "capital", "Lyon")]).id
    with pytest.raises(FactmendError, match=r"clash in \(France, capital\)"):
        kb.unify("Gaul", "France")
    assert kb.head == head
    kb.edit("Gaul", "capital", op="lift")
    report = kb.unify("Gaul", "France").report
    assert report.warnings == ["(France, area) holds one value, but now has 2"]
    assert (report.conflicts, held("France", "area")) == (1, ["1", "2"])


@sqlite_only
def test_a_relation_of_many_does_not_go_into_one_of_one(kb, held):
    kb.load([("Ship", "crew", "Ann"), ("Ship", "crew", "Bo"), ("Ship", "hand", "Cy")])
    kb.relation("hand", question="Who works on {}?")
    with pytest.raises(FactmendError, match="declare them alike"):
        kb.unify("crew", "hand")
    kb.unify("hand", "crew")
    assert held("Ship", "hand") == ["Ann", "Bo", "Cy"]
    assert kb.get("Ship")[0].relation.question == "Who works on {}?"


@sqlite_only
def test_an_edit_from_before_can_still_be_reverted(kb, triples):
    kb.load(WORLD)
    edit = kb.apply([("Gaul", "motto", "Onward"), ("Bo", "home", "Gaul")])
    kb.unify("Gaul", "France")
    kb.revert(edit)
    assert triples(kb) == UNIFIED


@sqlite_only
def test_the_first_of_two_unifications_can_be_reverted(kb, held):
    kb.load([*WORLD, ("Francia", "area", 1)])
    first = kb.unify("Gaul", "France")
    kb.unify("France", "Francia")
    kb.revert(first)
    assert [str(fact.subject) for fact in kb.get("Gaul")] == ["Gaul", "Gaul"]
    assert kb.get("Francia")[0].subject.aliases == ("France",)
    assert kb.verify()


def test_what_the_other_side_did_to_the_old_entity_is_done_to_the_survivor(kb, sides, triples):
    kb.load([*WORLD, ("Bo", "lives", "Peru")], name="world")
    kb.edit("Gaul", "twin", "Peru")
    unifier, other = sides()
    unifier.unify("Gaul", "France")
    unifier.unify("lives", "home")
    other.apply([("Gaul", "capital", "Lyon"), ("Cy", "lives", "Gaul")])
    other.edit("Gaul", "twin", op="lift")
    other.load([("Gaul", "motto", "Onward")], name="world")
    other.alias("Gaul", "Gallia")
    assert kb.merge("draft").report.warnings == []
    assert triples(kb) == [
        ("Ann", "home", "France"),
        ("Bo", "home", "Peru"),
        ("Cy", "home", "France"),
        ("France", "capital", "Lyon"),
        ("France", "motto", "Onward"),
        ("France", "twin", "France"),
    ]
    assert kb.get("Gallia") == kb.get("Gaul") == kb.get("France")
    assert kb.verify().problems == []


@sqlite_only
@pytest.mark.parametrize("is_early", [True, False])
def test_edits_of_the_two_on_different_sides_conflict(kb, sides, held, is_early):
    kb.load(WORLD)
    if is_early:
        kb.edit("France", "capital", "Nice")
    unifier, other = sides()
    unifier.edit("France", "capital", "Nice")
    unifier.unify("Gaul", "France")
    other.edit("Gaul", "capital", "Lyon")
    ours, theirs = ("Nice", "Lyon") if unifier is kb else ("Lyon", "Nice")
    with pytest.raises(MergeConflict, match=rf"\(France, capital\): ours {ours}; theirs {theirs}"):
        kb.merge("draft")
    kb.merge("draft", resolve={("France", "capital"): "theirs"})
    assert held("Gaul", "capital") == [theirs]


@sqlite_only
def test_a_side_that_made_the_two_clash_is_told_to_settle_that(kb, sides):
    kb.load(WORLD)
    unifier, other = sides()
    unifier.unify("Gaul", "France")
    other.apply([("Gaul", "capital", "Lyon"), ("France", "capital", "Nice")])
    with pytest.raises(FactmendError, match=r"\(France, capital\): lift one"):
        kb.merge("draft")


@sqlite_only
def test_sides_may_unify_in_opposite_ways_but_not_with_different_things(kb, triples):
    kb.load(WORLD)
    kb.branch("back").unify("France", "Gaul")
    kb.branch("astray").unify("Gaul", "Paris")
    kb.unify("Gaul", "France")
    with pytest.raises(FactmendError, match="unify all three"):
        kb.merge("astray")
    kb.merge("back")
    assert triples(kb) == UNIFIED


@sqlite_only
def test_the_command_that_a_warning_of_twins_gives_mends_them(kb, held):
    kb.branch("draft").edit("Ada", "born", 1991)
    kb.load([{"subject": "Ada", "subject_id": "Q7", "relation": "born", "object": 1990}])
    (warning,) = [text for text in kb.merge("draft").report.warnings if "each side" in text]
    kb.unify(*warning.partition("factmend unify ")[2].split())
    assert held("Ada", "born") == ["1991"]


def test_a_merge_gives_what_unifying_afterwards_would(tmp_path, triples):
    """Each side edits slots of its own, so the order cannot matter."""
    things, relations = ["Ann", "Bo", "Cy", "Di"], ["knows", "likes", "sees"]
    merged = 0
    for seed in range(25):
        chance = random.Random(seed)

        def rows(count, among, chance=chance):
            pick = chance.choice
            return [(pick(things), pick(among), pick(things)) for _ in range(count)]

        with factmend.connect(tmp_path / "facts.db", graph=str(seed)) as kb:
            kb.load([(a, r, b) for r in relations for a, b in permutations(things[:2])])
            kb.load([*rows(6, relations), ("Cy", "sees", "Di")], name="world")
            sides = [kb, kb.branch("draft")]
            for side, own in zip(sides, relations, strict=False):
                side.load(rows(2, [own]), name="world")
                side.apply(rows(1, [own]))
            later = kb.branch("later")
            later.merge("draft")
            gone = chance.sample(things, 2)
            for name, side in zip(gone, chance.choices(sides, k=2), strict=True):
                into = chance.choice([thing for thing in things if thing not in gone])
                for version in (side, later):
                    version.unify(name, into)
            merged += bool(kb.merge("draft"))
            assert triples(kb) == triples(later)
            assert kb.verify().problems == []
    assert merged == 25
