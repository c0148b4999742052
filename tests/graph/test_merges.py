"""What a merge does to slots, and how its conflicts are settled."""

import pytest

from factmend import FactmendError, MergeConflict
from tests.graph.marks import sqlite_only

WORLD = [("Norland", "leader", "Ann"), ("Sudland", "leader", "Cy")]
CREW = [("Ship", "crew", "Ann"), ("Ship", "crew", "Bo")]


def held(kb, subject="Norland", relation="leader"):
    return labels(kb.get(subject, relation))


def labels(facts):
    return sorted(str(fact.object) for fact in facts)


def conflicts(kb, source="draft", **how):
    head = kb.head
    with pytest.raises(MergeConflict) as raised:
        kb.merge(source, **how)
    assert kb.head == head
    return raised.value.conflicts


def fork(kb, rows=WORLD):
    kb.load(rows, name="world")
    return kb.branch("draft")


def disagree(kb):
    draft = fork(kb)
    for side, name in ((kb, "Ours"), (draft, "Theirs")):
        side.apply([("Norland", "leader", name), ("Sudland", "leader", name)])
    return draft


def test_a_merge_takes_in_what_the_branch_changed_once(kb):
    draft = fork(kb)
    theirs, ours = draft.edit("Norland", "leader", "Bo"), kb.edit("Sudland", "leader", "Di")
    merge = kb.merge(draft)
    assert (held(kb), held(kb, "Sudland"), held(draft, "Sudland")) == (["Bo"], ["Di"], ["Cy"])
    assert (merge.parent, merge.merged, merge.message) == (ours.id, theirs.id, "Merge draft")
    assert kb.get("Norland", "leader")[0].commit == theirs.id
    assert kb.log(2) == [merge, ours]
    assert not any(kb.merge(source) for source in ("draft", "main", "draft~1", "empty"))


def test_a_merge_that_changes_no_record_still_moves_the_base(kb):
    draft = disagree(kb)
    merge = kb.merge("draft", strategy="ours")
    assert (bool(merge), kb.diff(merge.parent)) == (True, [])
    draft.edit("Westland", "leader", "Ed")
    kb.merge("draft")
    assert (held(kb), held(kb, "Westland")) == (["Ours"], ["Ed"])


def test_a_conflict_shows_all_three_sides_and_nothing_is_written(kb):
    disagree(kb).edit("Westland", "leader", "Ed")
    with pytest.raises(MergeConflict, match=r"\(Norland, leader\): ours Ours; theirs Theirs"):
        kb.merge("draft")
    first, second = conflicts(kb)
    assert (first.kind, str(first.subject), str(second.subject)) == ("slot", "Norland", "Sudland")
    assert list(map(labels, (first.base, first.ours, first.theirs))) == [
        ["Ann"],
        ["Ours"],
        ["Theirs"],
    ]
    assert kb.get("Westland") == []


@sqlite_only
def test_a_load_and_an_edit_of_one_slot_do_not_clash(kb):
    fork(kb).edit("Norland", "leader", "Bo")
    kb.load([("Norland", "leader", "Di")], name="world")
    kb.merge("draft")
    assert held(kb) == ["Bo"]
    kb.edit("Norland", "leader", op="lift")
    assert held(kb) == ["Di"]


@sqlite_only
def test_base_facts_that_clash_are_shown_though_an_edit_hides_them(kb):
    draft = fork(kb)
    kb.edit("Norland", "leader", "Ed")
    for side, name in ((kb, "Bo"), (draft, "Di")):
        side.load([("Norland", "leader", name)], name="world")
    (conflict,) = conflicts(kb)
    assert (labels(conflict.ours), labels(conflict.theirs)) == (["Bo"], ["Di"])


@sqlite_only
def test_sides_that_came_to_the_same_do_not_clash(kb):
    fork(kb).edit("Norland", "leader", "Bo", source="gazette")
    kb.edit("Norland", "leader", "Bo", source="radio")
    kb.merge("draft")
    assert [fact.source for fact in kb.get("Norland", "leader")] == ["radio"]


@pytest.mark.parametrize(
    "name",
    [
        lambda conflict: conflict,
        lambda conflict: conflict.id,
        lambda conflict: (conflict.subject, conflict.relation),
        lambda conflict: ("NORLAND", "Leader"),
    ],
)
@sqlite_only
def test_a_choice_for_one_slot_outranks_the_strategy(kb, name):
    disagree(kb)
    first, second = conflicts(kb)
    assert conflicts(kb, resolve={name(first): "theirs"}) == [second]
    kb.merge("draft", strategy="ours", resolve={name(first): "theirs"})
    assert (held(kb), held(kb, "Sudland")) == (["Theirs"], ["Ours"])


@sqlite_only
def test_a_choice_does_not_outlive_a_change_to_its_conflict(kb):
    draft = disagree(kb)
    seen = conflicts(kb)[0]
    draft.edit("Norland", "leader", "Unseen")
    with pytest.raises(FactmendError, match="a side has changed since"):
        kb.merge("draft", strategy="ours", resolve={seen: "theirs"})


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"strategy": "mine"}, "not 'mine'"),
        ({"resolve": {("Norland", "leader"): None}}, "not None"),
        ({"resolve": [("Norland", "leader")]}, "must be a dict"),
        ({"resolve": {7: "ours"}}, "names no conflict"),
        ({"resolve": {("Nowhere", "leader"): "ours"}, "strategy": "theirs"}, "is not a conflict"),
    ],
)
@sqlite_only
def test_a_mistaken_choice_is_refused(kb, how, message):
    disagree(kb)
    with pytest.raises(FactmendError, match=message):
        kb.merge("draft", **how)
    assert held(kb) == ["Ours"]


@pytest.mark.parametrize(
    ("ours", "theirs", "result"),
    [
        ([("add", "Cy")], [("add", "Di"), ("retract", "Bo")], ["Ann", "Cy", "Di"]),
        ([("set", "Cy")], [("set", "Di")], ["Cy", "Di"]),
        ([("set", "Cy")], [("set", "Di"), ("retract", "Di")], ["Cy"]),
        ([("add", "Bo")], [("retract", "Bo")], None),
        ([("set", "Bo")], [("retract", "Bo")], None),
        ([("retract", "Bo")], [("set", "Bo")], None),
    ],
)
@sqlite_only
def test_both_keeps_what_either_added_and_neither_removed(kb, ours, theirs, result):
    for side, edits in ((fork(kb, CREW), theirs), (kb, ours)):
        for op, name in edits:
            side.edit("Ship", "crew", name, op=op)
    if result:
        kb.merge("draft", strategy="both")
        assert held(kb, "Ship", "crew") == result
    else:
        assert len(conflicts(kb, strategy="both")) == 1


@sqlite_only
def test_both_takes_the_edits_of_a_slot_only_if_it_will_hold_many(kb):
    draft = disagree(kb)
    assert len(conflicts(kb, strategy="both")) == 2
    draft.relation("leader", many=True)
    merge = kb.merge("draft", strategy="both")
    assert held(kb) == ["Ours", "Theirs"]
    assert merge.report.warnings == ["the relation 'leader' now holds many values"]


@sqlite_only
def test_a_merge_names_a_one_value_slot_that_it_leaves_with_several(kb):
    fork(kb, CREW).edit("Ship", "crew", "Cy", op="add")
    kb.relation("crew", many=False)
    report = kb.merge("draft").report
    assert report.conflicts == 1
    assert report.warnings == ["(Ship, crew) holds one value, but now has 3"]


def test_a_reverted_change_or_merge_does_not_come_back(kb):
    draft = fork(kb)
    edit = draft.edit("Norland", "leader", "Bo")
    kb.merge("draft")
    kb.revert(edit)
    draft.edit("Sudland", "leader", "Di")
    undone = kb.revert(kb.merge("draft"))
    draft.edit("Westland", "leader", "Ed")
    kb.merge("draft")
    assert [held(kb, f"{name}land") for name in ("Nor", "Sud", "West")] == [["Ann"], ["Cy"], ["Ed"]]
    kb.revert(undone)
    assert held(kb, "Sudland") == ["Di"]


@sqlite_only
def test_after_merges_cross_only_what_was_settled_differently_clashes(kb):
    draft = disagree(kb)
    ours, theirs = kb.head, draft.head
    kb.merge(theirs, strategy="ours")
    draft.merge(ours, strategy="ours", resolve={("Sudland", "leader"): "theirs"})
    assert [str(conflict.subject) for conflict in conflicts(kb)] == ["Norland"]
    draft.edit("Norland", "leader", "Ours")
    assert kb.merge("draft")


@sqlite_only
def test_histories_with_nothing_in_common_merge(kb):
    kb.load(WORLD[:1])
    kb.branch("other", "empty").load(WORLD)
    kb.merge("other")
    assert (held(kb), held(kb, "Sudland")) == (["Ann"], ["Cy"])


def test_replace_drops_what_its_batch_brought_through_a_merge(kb):
    fork(kb).load([("Westland", "leader", "Ed")], name="west")
    kb.merge("draft")
    kb.load([], name="west", replace=True)
    assert kb.get("Westland") == []


def test_a_merge_of_many_pages_finds_a_late_conflict_before_it_writes(kb, small_pages, triples):
    def mayors(name, towns):
        return [(f"Town {n:02}", "mayor", f"{name} {n}") for n in towns]

    draft = fork(kb, mayors("Ann", range(70)))
    before = triples(kb)
    draft.apply(mayors("Bo", range(10, 90)))
    kb.apply(mayors("Cy", [0, 89]))
    assert [str(conflict.subject) for conflict in conflicts(kb)] == ["Town 89"]
    merge = kb.merge("draft", strategy="theirs")
    assert triples(kb) == mayors("Cy", [0]) + before[1:10] + mayors("Bo", range(10, 90))
    assert merge.report.counts() == "19 added, 61 replaced, 0 unchanged"
    kb.revert(merge)
    assert kb.diff(merge.parent) == []
