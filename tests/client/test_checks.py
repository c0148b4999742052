"""Checks, with the planner that users get."""

import pytest

import factmend
from factmend import FactmendError
from factmend.client.handle import ChecksNotRun

LEADER = "Who is the head of government of Norland?"
FOUNDED = "When was Norland founded?"
OLDER = "Which was founded first, Norland or Sudland?"
COUNT = "How many members does Gull House have?"
BOOKS = "Which books did Mara Voss write?"
CURRENCY = "What is the currency of Norland?"
CHECKS = {
    LEADER: "Tomas Reyl",
    FOUNDED: 1952,
    OLDER: "Norland",
    COUNT: 2,
    BOOKS: "Tidewater",
    CURRENCY: None,
}


def world(leader="Tomas Reyl"):
    return [
        {
            "subject": "Norland",
            "relation": "head of government",
            "object": leader,
            "object_id": "P1",
        },
        ("Norland", "founded", 1952),
        ("Sudland", "founded", 1960),
        ("Gull House", "member", "Ann Ash"),
        ("Gull House", "member", "Bo Reed"),
        ("Tidewater", "author", "Mara Voss"),
    ]


@pytest.fixture
def kb(target):
    with factmend.connect(**target) as kb:
        kb.load(world(), name="world")
        kb.add_checks(CHECKS)
        yield kb


def foreseen(kb, write, *arguments, **options):
    """The changes by question, once it is seen that a dry run, a commit and a diff agree."""
    head = kb.head
    dry = write(*arguments, **options, dry_run=True, checks=True).diff.answers
    assert kb.head == head
    real = write(*arguments, **options, checks=True).diff.answers
    compared = kb.diff(head, checks=True).answers
    shown = [[(str(a), *map(str, a.through)) for a in some] for some in (dry, real, compared)]
    assert shown[0] == shown[1] == shown[2]
    return {change.question: change for change in real}


def causes(change):
    return [(str(s.subject), c.op, c.object, c.is_undone) for s in change.through for c in s.causes]


def test_each_kind_of_answer_names_the_edit_that_changes_it(kb):
    assert kb.check()
    edits = [
        ("Sudland", "founded", 1900),
        ("Norland", "currency", "Crown"),
        ("Ebb", "author", "Mara Voss"),
        ("Elsewhere", "founded", 1800),
        {"subject": "Gull House", "relation": "member", "object": "Cy Dunn", "op": "add"},
        {
            "subject": "Norland",
            "relation": "head of government",
            "object": "Tomas Reyl",
            "op": "retract",
        },
    ]
    changes = foreseen(kb, kb.apply, edits, name="March")
    assert {question: (set(c.after), causes(c)) for question, c in changes.items()} == {
        OLDER: ({"Sudland"}, [("Sudland", "set", "1900", False)]),
        CURRENCY: ({"Crown"}, [("Norland", "set", "Crown", False)]),
        BOOKS: ({"Ebb", "Tidewater"}, [("Ebb", "set", "Mara Voss", False)]),
        COUNT: ({"3"}, [("Gull House", "add", "Cy Dunn", False)]),
        LEADER: (set(), [("Norland", "retract", "Tomas Reyl", False)]),
    }
    (cause,) = changes[LEADER].through[0].causes
    assert (cause.commit, cause.source) == (kb.head, "March")
    assert {result.question for result in kb.check().failed} == changes.keys()
    assert kb.check(at="main~1")

    undone = foreseen(kb, kb.revert, kb.head)
    assert causes(undone[LEADER]) == [("Norland", "retract", "Tomas Reyl", True)]
    assert [(c.passed, c.passes) for c in undone.values()] == [(False, True)] * 5


def test_a_rename_an_alias_and_a_conflict_are_causes_too(kb):
    (change,) = foreseen(kb, kb.load, world("Tom Reyl"), name="world").values()
    assert (change.after, change.passes) == (("Tom Reyl",), True)
    assert [one.after.label for one in change.through] == ["Tom Reyl"]

    kb.add_checks({(asked := "What is the zorblat of Tidewater?"): "Mara Voss"})
    change = foreseen(kb, kb.relation, "author", aliases=["zorblat"])[asked]
    assert (change.passed, change.passes) == (False, True)
    assert [one.after.aliases for one in change.through] == [("zorblat",)]

    changes = foreseen(kb, kb.load, [("Norland", "founded", 1953)], name="rival")
    assert changes.keys() == {FOUNDED}
    assert (changes[FOUNDED].status_after, changes[FOUNDED].passes) == ("conflict", False)
    assert causes(changes[FOUNDED]) == [("Norland", "load", "1953", False)]


def test_a_merge_shows_the_checks_that_it_adds_alters_or_removes(kb):
    draft = kb.branch("draft")
    draft.apply([("Norland", "head of government", "Ada Quill"), ("Norland", "currency", "Crown")])
    wrong, right = "When was Sudland founded?", "Who is the author of Tidewater?"
    draft.add_checks({LEADER: "Ada Quill", wrong: 1961, right: "Mara Voss"})
    draft.remove_checks([CURRENCY, COUNT])
    changes = foreseen(kb, kb.merge, "draft")
    assert {q: (c.check, c.passed, c.passes, len(c.through)) for q, c in changes.items()} == {
        LEADER: ("altered", True, True, 1),
        CURRENCY: ("removed", True, False, 1),
        wrong: ("added", False, False, 0),
    }


def test_dry_runs_on_a_graph_without_facts(target):
    with factmend.connect(**target) as kb:
        with pytest.raises(FactmendError, match="no checks"):
            kb.check()
        assert len(foreseen(kb, kb.add_checks, CHECKS)) == 5
        changes = foreseen(kb, kb.load, world())
        assert [(c.passes, bool(c.through)) for c in changes.values()] == [(True, True)] * 5


def test_versions_asked_in_turn_each_give_their_own_answers(target):
    with factmend.connect(**target) as kb:
        early = kb.branch("early")
        early.load([("Eastmarken", "capital", "Alta")])
        kb.load([("Westmarken", "capital", "Moss")])
        kb.tag("v1")
        late = kb.branch("late")
        late.apply([("Westmarken", "capital", "Bodo"), ("Eastmarken", "capital", "Vik")])
        # Misspelled, so that the index of names is used.
        asked = [f"What is the capital of {name}?" for name in ("Eastmarkne", "Westmarkne")]
        wanted = [
            (early, ["Alta", ""]),
            (kb, ["", "Moss"]),
            (late, ["Vik", "Bodo"]),
            (kb.at("empty"), ["", ""]),
            (kb.at("v1"), ["", "Moss"]),
        ]
        for version, texts in (*wanted, *reversed(wanted)):
            assert [answer.text for answer in version.ask_many(asked)] == texts


@pytest.mark.parametrize("error", [FactmendError("Down."), MemoryError(), KeyboardInterrupt()])
def test_a_failure_of_the_checks_does_not_hide_the_commit(kb, target, error):
    class Failing:
        def prepare(self, snapshot, llm):
            pass

        def answer(self, items):
            raise error

    with factmend.connect(**target, method=Failing()) as failing:
        with pytest.raises(type(error)) as raised:
            failing.edit("Norland", "currency", "Crown", dry_run=True, checks=True)
        assert raised.value is error
        with pytest.raises((ChecksNotRun, KeyboardInterrupt), match="was made") as raised:
            failing.edit("Norland", "currency", "Crown", checks=True)
    raised.match(kb.head)
    assert raised.value is error or raised.value.commit.id == kb.head
    assert [str(fact.object) for fact in kb.get("Norland", "currency")] == ["Crown"]
