"""Aliases and new labels, as commits."""

import pytest

from factmend import FactmendError, MergeConflict, StaleWrite
from tests.graph.marks import sqlite_only

WORLD = [("Norland", "leader", "Ann"), ("Sudland", "leader", "Bo")]


def with_id(label, id, relation="leader"):
    return {"subject": label, "subject_id": id, "relation": relation, "object": "Ann"}


def test_an_alias_takes_edits_until_it_is_removed(kb, held):
    kb.load(WORLD)
    added = kb.alias("norland", "Nordia", "The North")
    kb.alias("leader", "chief")
    assert not kb.alias("Nordia", "NORDIA")
    kb.edit("nordia", "Chief", "Cy")
    assert held("Norland", "leader") == ["Cy"]
    assert [str(d) for d in kb.diff(added.parent, added).definitions] == [
        "entity Norland: aliases (nothing) → Nordia, The North"
    ]
    kb.alias("Norland", "nordia", remove=True)
    assert (held("Nordia", "leader"), held("The North", "leader")) == ([], ["Cy"])


@pytest.mark.parametrize("rows", [WORLD[:1], [with_id("Norland", "Q7")]])
def test_a_rename_outlasts_a_reload_and_can_be_reverted(kb, triples, rows):
    kb.load(rows, name="world")
    commits = [kb.rename("Norland", "Nordia"), kb.rename("leader", "chief")]
    again = kb.load(rows, name="world", replace=True)
    assert (bool(again), again.report.warnings) == (False, [])
    assert triples(kb) == [("Nordia", "chief", "Ann")]
    assert kb.get("Norland", "leader")[0].subject.aliases == ("Norland",)
    assert kb.verify()
    for commit in commits:
        kb.revert(commit)
    assert (triples(kb), kb.get("Nordia")) == (WORLD[:1], [])


@sqlite_only
def test_an_id_that_arrives_later_finds_what_was_renamed_or_unified(kb):
    kb.load([*WORLD, ("Sudlnad", "area", 1)])
    kb.rename("Norland", "Nordia")
    kb.unify("Sudlnad", "Sudland")
    report = kb.load([with_id("Nordia", "Q7", "fan"), with_id("Sudlnad", "Q8", "fan")]).report
    assert (report.new_entities, len(kb.get("Q7")), len(kb.get("Q8"))) == (0, 2, 3)


@sqlite_only
def test_the_old_file_follows_a_rename_though_another_has_taken_the_label(kb):
    kb.load(WORLD, name="world")
    kb.load([with_id("Norland", "Q1"), with_id("Norland", "Q2")])
    kb.rename("name:norland", "Nordia")
    assert not kb.load(WORLD, name="world")


@sqlite_only
def test_the_write_options_apply(kb):
    loaded = kb.load(WORLD)
    (changed,) = kb.rename("Norland", "Nordia", dry_run=True).diff.definitions
    assert (str(changed.after), kb.head) == ("Nordia", loaded.id)
    assert kb.rename("Norland", "Nordia").message == "Rename 'Norland' to 'Nordia'"
    with pytest.raises(StaleWrite):
        kb.alias("Nordia", "North", expect=loaded)


@sqlite_only
def test_a_name_of_both_kinds_is_settled_by_kind_by_the_other_name_or_by_the_thing(kb, triples):
    kb.load([("Owner", "owner", "Ann"), ("Boss", "holder", "Bo")])
    with pytest.raises(FactmendError, match="both an entity and a relation"):
        kb.rename("owner", "keeper")
    kb.unify("holder", "owner")
    kb.rename("owner", "Proprietor", kind="entity")
    kb.rename(kb.get("Boss")[0].relation, "keeper")
    assert triples(kb) == [("Boss", "keeper", "Bo"), ("Proprietor", "keeper", "Ann")]


@sqlite_only
def test_namesakes_need_ids_of_their_own(kb):
    kb.load([with_id("Paris", "Q1"), with_id("Paris, Texas", "Q2"), *WORLD])
    assert "edits must use ids" in kb.rename("Q2", "Paris").report.warnings[0]
    with pytest.raises(FactmendError, match=r"could be Paris \(Q1\), Paris \(Q2\)"):
        kb.alias("Paris", "Lutetia")
    with pytest.raises(FactmendError, match=r"already means Paris \(Q1\).*unify"):
        kb.rename("Norland", "Paris")


@sqlite_only
@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda kb: kb.alias("Norland", "sudland"), "already means Sudland"),
        (lambda kb: kb.alias("Norland"), "No alias"),
        (lambda kb: kb.alias("Norland", " "), "alias is empty"),
        (lambda kb: kb.alias("Norland", ["North"]), "must be a string"),
        (lambda kb: kb.alias("Norland", "North", remove=True), "is not an alias"),
        (lambda kb: kb.alias("Anna", "Ann", remove=True), "always finds it"),
        (lambda kb: kb.rename("Bo", "Ann"), "already means Anna"),
        (lambda kb: kb.rename("Atlantis", "X"), "no entity or relation 'Atlantis'"),
        (lambda kb: kb.rename("Bo", "X", kind="thing"), "kind must be"),
        (lambda kb: kb.unify("Bo", "leader"), "two of a kind"),
    ],
)
def test_what_could_not_work_is_refused(kb, call, said):
    kb.load(WORLD)
    head = kb.rename("Ann", "Anna").id
    with pytest.raises(FactmendError, match=said):
        call(kb)
    assert kb.head == head


@sqlite_only
def test_an_edit_on_a_branch_meets_a_rename_and_two_renames_conflict(kb, held):
    kb.load(WORLD)
    draft = kb.branch("draft")
    draft.edit("Norland", "leader", "Cy")
    kb.rename("Norland", "Nordia")
    kb.merge(draft)
    assert held("Nordia", "leader") == ["Cy"]
    draft.rename("Norland", "Northland")
    with pytest.raises(MergeConflict, match="ours label Nordia; theirs label Northland"):
        kb.merge(draft)
