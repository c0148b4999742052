"""Entities, relations and checks in merges and reverts."""

from itertools import permutations

import pytest

from factmend import MergeConflict
from factmend.graph.twins import FEW_NAMES
from tests.graph.marks import sqlite_only


def ada(label, id="Q7", relation="born"):
    return [{"subject": label, "subject_id": id, "relation": relation, "object": "1990"}]


def names(kb):
    (fact,) = kb.get("Q7")
    return fact.subject.label, sorted(fact.subject.aliases)


def twins(commit):
    return [text for text in commit.report.warnings if "each side made its own" in text]


def test_a_relation_merges_field_by_field(kb):
    kb.load(ada("Ada"))
    kb.branch("draft").relation("born", aliases=["birth"], question="When was {} born?")
    kb.relation("born", aliases=["born in"], many=True)
    kb.merge("draft")
    relation = kb.get("Ada", "birth")[0].relation
    assert (relation.many, relation.question) == (True, "When was {} born?")
    assert relation.aliases == ("born in", "birth")


@sqlite_only
def test_two_renamings_clash_and_the_loser_still_finds_the_entity(kb):
    kb.load(ada("Ada"), name="people")
    kb.branch("draft").load(ada("Ada Reed"), name="people")
    kb.load(ada("Ada Quill"), name="people")
    with pytest.raises(MergeConflict, match="ours label Ada Quill; theirs label Ada Reed"):
        kb.merge("draft")
    kb.merge("draft", strategy="theirs")
    assert names(kb) == ("Ada Reed", ["Ada", "Ada Quill"])


@sqlite_only
def test_two_first_labels_do_not_clash(kb):
    kb.branch("draft").load(ada("Ada Reed"))
    kb.load(ada("Ada Quill"))
    kb.merge("draft")
    assert names(kb) == ("Ada Quill", ["Ada Reed"])


@sqlite_only
def test_three_ancestors_that_each_renamed_an_entity_can_be_a_base(kb):
    kb.load(ada("Ada"), name="people")
    commits = [kb.branch(name).load(ada(f"Ada {name}"), name="people") for name in "ABC"]
    for commit in commits:
        for side in (kb, kb.branch("C")):
            side.merge(commit, strategy="ours")
    with pytest.raises(MergeConflict, match="ours label Ada A; theirs label Ada C"):
        kb.merge("C")


@sqlite_only
def test_a_relation_that_the_sides_inferred_differently_is_a_conflict(kb):
    kb.branch("draft").load([("Ship", "crew", "Ann"), ("Ship", "crew", "Bo")])
    kb.load([("Boat", "crew", "Cy")])
    with pytest.raises(MergeConflict, match="ours holds one; theirs holds many") as raised:
        kb.merge("draft")
    merge = kb.merge("draft", resolve={raised.value.conflicts[0]: "ours"})
    assert merge.report.warnings == ["(Ship, crew) holds one value, but now has 2"]


@sqlite_only
def test_a_check_that_one_side_dropped_and_the_other_changed_is_a_conflict(kb):
    kb.add_checks({"Who leads?": "Ann"})
    kb.branch("draft").remove_checks("Who leads?")
    kb.add_checks({"Who leads?": "Bo"})
    with pytest.raises(MergeConflict, match=r"the check 'Who leads\?'"):
        kb.merge("draft")
    kb.merge("draft", strategy="theirs")
    assert kb.checks() == []


@pytest.mark.parametrize("is_indexed", [True, False])
@pytest.mark.parametrize("remover", ["main", "draft"])
def test_what_one_side_removed_stays_for_the_others_facts(
    kb, triples, monkeypatch, remover, is_indexed
):
    if not is_indexed:
        monkeypatch.setattr("factmend.graph.usage.MAX_TERMS", 0)
    load = kb.load([("Norland", "leader", "Ann"), ("Sudland", "capital", "Tide")])
    kb.branch("draft")
    later = [("Ann", "leader", "Bo"), ("Bo", "home", "Tide")]
    kb.branch("main" if remover == "draft" else "draft").apply(later)
    kb.branch(remover).revert(load)
    kb.merge("draft")
    assert triples(kb) == later
    report = kb.load([("Norland", "capital", "Ann")]).report
    assert (report.new_entities, report.new_relations) == (1, ["capital"])


@sqlite_only
def test_a_name_is_kept_for_a_fact_that_the_index_lists_late(kb, monkeypatch, triples):
    monkeypatch.setattr("factmend.graph.usage._LIMITS", (2, 4))
    for count in (3, 9):
        hub, towns = f"Hub {count}", [f"Town {n}" for n in range(count)]
        load = kb.load([(town, f"near {count}", hub) for town in towns])
        kb.edit("Zenith", f"near {count}", hub)
        kb.revert(load)
        assert ("Zenith", f"near {count}", hub) in triples(kb)


def by_name(kb):
    kb.edit("Ada Quill", "born", "1991")


def by_name_and_then_id(kb):
    by_name(kb)
    kb.load(ada("Ada Quill"))


def renamed_since(kb):
    for label in ("Ada Quill", "Ada Reed"):
        kb.load(ada(label), name="people")


PAIRS = {
    "label": (by_name, lambda kb: kb.load(ada("ADA QUILL"))),
    "alias": (by_name, renamed_since),
    "id as a name": (lambda kb: kb.edit("Q7", "born", "1991"), lambda kb: kb.load(ada("Ada"))),
    "relation": (
        lambda kb: kb.edit("Bo", "bornIn", "1991"),
        lambda kb: kb.load([ada("Ada", relation="born in")[0] | {"relation_id": "P1"}]),
    ),
}


@pytest.mark.parametrize("more", [0, FEW_NAMES])
@pytest.mark.parametrize("pair", PAIRS)
@sqlite_only
def test_one_thing_made_twice_is_warned_of_whichever_side_merges(kb, pair, more):
    for n, (ours, theirs) in enumerate(permutations(PAIRS[pair])):
        into, source = (kb.branch(f"{name} {n}") for name in ("into", "source"))
        ours(into)
        theirs(source)
        source.load([(f"Town {at}", "area", at) for at in range(more)])
        assert len(twins(into.merge(source))) == 1
        assert len(twins(source.merge(into))) == 0


def test_an_entity_that_is_renamed_to_what_the_other_side_made_is_warned_of(kb):
    kb.load(ada("Ada"), name="people")
    kb.branch("draft").load(ada("Ada Quill"), name="people")
    by_name(kb)
    assert twins(kb.merge("draft")) == [
        "each side made its own 'Ada Quill' (name:ada quill and Q7), "
        "so facts about one do not reach the other: "
        "if they are one, run factmend unify 'name:ada quill' Q7"
    ]


@sqlite_only
def test_an_id_that_one_side_gave_to_a_name_joins_what_the_other_made_under_it(kb):
    makers = [by_name_and_then_id, lambda kb: kb.load(ada("A. Q.", relation="hired"))]
    for n, (ours, theirs) in enumerate(permutations(makers)):
        into, source = (kb.branch(f"{name} {n}") for name in ("into", "source"))
        ours(into)
        theirs(source)
        assert twins(into.merge(source)) == []
        assert list(map(str, into.get("A. Q."))) == [
            "Ada Quill — born → 1991",
            "Ada Quill — hired → 1990",
        ]
    assert kb.verify()


@sqlite_only
def test_namesakes_with_their_own_ids_are_not_twins(kb):
    kb.branch("draft").load(ada("Ada Quill", "Q8"))
    kb.load(ada("Ada Quill"))
    assert twins(kb.merge("draft")) == []


@sqlite_only
def test_a_name_that_the_merge_removes_has_no_twin(kb):
    by_name(kb)
    draft = kb.branch("draft")
    draft.revert(draft.head)
    draft.load(ada("Ada Quill"))
    assert twins(kb.merge("draft")) == []
