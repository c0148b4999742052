"""Branches, tags, and the names of versions."""

import pytest

import factmend
from factmend import FactmendError
from tests.graph.marks import sqlite_only

LEADER = [("Norland", "leader", "Ann")]


def leader(kb):
    return [str(fact.object) for fact in kb.get("Norland", "leader")]


def test_a_branch_and_main_do_not_see_each_others_later_commits(kb, target):
    load = kb.load(LEADER)
    draft = kb.branch("draft")
    edit = draft.edit("Norland", "leader", "Bo")
    later = kb.edit("Sudland", "leader", "Cy")
    assert (leader(kb), leader(draft), draft.get("Sudland")) == (["Ann"], ["Bo"], [])
    assert (draft.log(), draft.log(1), kb.log()) == ([edit, load], [edit], [later, load])
    assert kb.branches() == {"draft": edit.id, "main": later.id}
    with factmend.connect(**target, branch="draft") as again:
        assert again.head == kb.branch("draft").head == edit.id


def test_a_branch_starts_from_any_version(kb):
    first = kb.load(LEADER)
    draft = kb.branch("draft")
    draft.edit("Norland", "leader", "Bo")
    kb.edit("Norland", "leader", "Cy")
    assert leader(kb.branch("old", first)) == leader(kb.at(first).branch("pinned")) == ["Ann"]
    assert leader(draft.branch("nested")) == ["Bo"]
    assert kb.branch("blank", "empty").log() == []
    with pytest.raises(FactmendError, match="'draft' is there already"):
        kb.branch("draft", first)


def test_a_deleted_branch_frees_its_name_and_keeps_its_commits(kb):
    kb.load(LEADER)
    draft = kb.branch("draft")
    edit = draft.edit("Norland", "leader", "Bo")
    nested = draft.branch("nested")
    assert kb.delete_branch("draft") == edit.id
    assert list(kb.branches()) == ["main", "nested"]
    for use in (draft.log, lambda: draft.edit("A", "b", "C"), lambda: kb.delete_branch("draft")):
        with pytest.raises(FactmendError, match="no branch 'draft'"):
            use()
    again = kb.branch("draft")
    again.edit("Sudland", "leader", "Cy")
    assert (leader(again), leader(nested), leader(kb.at(edit))) == (["Ann"], ["Bo"], ["Bo"])
    assert nested.get("Sudland") == []


def test_a_tag_never_moves(kb):
    first = kb.load(LEADER)
    assert kb.tag("v1") == kb.tag("v1") == first.id
    second = kb.edit("Norland", "leader", "Bo")
    assert (kb.tags(), leader(kb.at("v1"))) == ({"v1": first.id}, ["Ann"])
    with pytest.raises(FactmendError, match=f"already names commit {first.id}"):
        kb.tag("v1")
    assert (kb.delete_tag("v1"), kb.tag("v1")) == (first.id, second.id)


def test_branches_and_tags_share_their_names(kb):
    kb.load(LEADER)
    kb.tag("v1")
    kb.branch("draft")
    refusals = [
        (kb.branch, "v1", "is a tag"),
        (kb.delete_branch, "v1", "is a tag"),
        (kb.tag, "draft", "is a branch"),
        (kb.tag, "main", "is a branch"),
        (kb.delete_tag, "draft", "no tag 'draft'"),
        (kb.delete_branch, "main", "cannot be deleted"),
    ]
    for call, name, message in refusals:
        with pytest.raises(FactmendError, match=message):
            call(name)
    assert (list(kb.branches()), list(kb.tags())) == (["draft", "main"], ["v1"])


@pytest.mark.parametrize("name", ["", "a~1", "a\nb", "x" * 201, "empty", "0123456789ab"])
@sqlite_only
def test_a_name_that_could_be_misread_is_refused(kb, name):
    kb.load(LEADER)
    for make in (kb.branch, kb.tag):
        with pytest.raises(FactmendError, match="name"):
            make(name)
    assert (list(kb.branches()), kb.tags()) == (["main"], {})


@sqlite_only
def test_an_empty_graph_has_nothing_to_tag(kb):
    with pytest.raises(FactmendError, match="no commit to tag"):
        kb.tag("v1")


def test_a_tilde_counts_back_across_the_start_of_a_branch(kb):
    ids = [kb.edit("Norland", "leader", name).id for name in ("Ann", "Bo")]
    draft = kb.branch("draft")
    ids += [draft.edit("Norland", "leader", name).id for name in ("Cy", "Di")]
    assert [kb.at(f"draft~{n}").head for n in range(5)] == [*reversed(ids), "empty"]
    assert kb.at("draft~~").head == kb.at(f"{ids[2]}~").head == ids[1]
    with pytest.raises(FactmendError, match="before the first commit"):
        kb.at("draft~5")
    # How a deleted branch is kept is no way to name it.
    kb.delete_branch("draft")
    with pytest.raises(FactmendError, match="no such branch"):
        kb.at("~1")
