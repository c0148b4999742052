"""An agent's edits wait on a branch, which follows whatever the owner does."""

from concurrent.futures import ThreadPoolExecutor

import pytest

EMPLOYER = ("Mara Voss", "employer")
MEMBER = ("Gull House", "member")


def test_a_proposal_is_signed_and_leaves_main_as_it_was(agent, owner):
    head = owner.head
    assert agent.values(*EMPLOYER, at="proposals") == ["Gull House"]
    assert list(owner.branches()) == ["main"]

    outcome = agent.propose(*EMPLOYER, "Tern Press", source="her site", message="She moved")

    (change,) = outcome["changes"]
    assert [change[side][0]["object"] for side in ("before", "after")] == [
        "Gull House",
        "Tern Press",
    ]
    assert outcome["needs_review"]
    assert "'main' is unchanged" in outcome["notes"][0]
    assert owner.branches() == {"main": head, "proposals": outcome["commit"]}
    (commit,) = owner.at("proposals").log(1)
    assert (commit.author, commit.message) == ("agent", "She moved")
    assert agent.values(*EMPLOYER) == ["Gull House"]
    assert agent.values(*EMPLOYER, at="proposals") == ["Tern Press"]


def test_a_dry_run_or_a_repeat_writes_nothing(agent, owner):
    rehearsed = agent.propose(*EMPLOYER, "Tern Press", dry_run=True)
    assert (rehearsed["commit"], len(rehearsed["changes"])) == (None, 1)
    assert list(owner.branches()) == ["main"]

    made = agent.propose(*EMPLOYER, "Tern Press")
    again = agent.propose(*EMPLOYER, "Tern Press")
    assert (again["commit"], again["changes"]) == (None, [])
    assert owner.branches()["proposals"] == made["commit"]


def test_the_branch_follows_main_and_works_again_after_a_merge(agent, owner):
    agent.propose(*EMPLOYER, "Tern Press")
    owner.edit("Tidewater", "price", 12)
    assert agent.values("Tidewater", "price", at="proposals") == ["12"]

    owner.merge("proposals")
    assert agent.values(*EMPLOYER) == ["Tern Press"]
    agent.propose(*EMPLOYER, "Skua Books")
    assert [str(d) for d in owner.merge("proposals", dry_run=True).diff] == [
        "Mara Voss — employer: Tern Press → Skua Books"
    ]


def test_the_owners_later_edit_wins_and_the_agent_is_told(agent, owner):
    agent.propose(*EMPLOYER, "Tern Press")
    agent.propose(*MEMBER, "Cy", op="add")
    owner.edit(*EMPLOYER, "Skua Books")
    owner.edit(*MEMBER, "Di", op="add")

    found = agent("look_up", subject="Mara Voss", at="proposals")

    assert [fact["object"] for fact in found["facts"]] == ["Skua Books"]
    (note,) = found["notes"]
    assert "(Mara Voss, employer) was dropped" in note
    owner.merge("proposals")
    assert agent.values(*EMPLOYER) == ["Skua Books"]
    assert agent.values(*MEMBER) == ["Ada", "Bo", "Cy", "Di"]


def test_a_list_that_both_have_set_does_not_block_the_branch(agent, owner):
    agent.propose(*MEMBER, "Cy", op="set")
    owner.edit(*MEMBER, "Cy", op="add")
    owner.edit(*MEMBER, "Di", op="set")
    assert "Di" in agent.values(*MEMBER, at="proposals")
    agent.propose(*MEMBER, "Eve", op="add")
    owner.edit(*MEMBER, "Eve", op="add")
    owner.edit(*MEMBER, "Eve", op="retract")
    assert agent.propose(*EMPLOYER, "Tern Press")["commit"]
    owner.merge("proposals")
    assert agent.values(*EMPLOYER) == ["Tern Press"]


def test_proposals_made_at_once_all_land_while_main_moves(agent, owner):
    with ThreadPoolExecutor(4) as pool:
        made = [pool.submit(agent.propose, "Tidewater", "edition", n, op="add") for n in range(4)]
        for price in range(3):
            owner.edit("Tidewater", "price", price)
    assert all(outcome.result()["commit"] for outcome in made)
    assert agent.values("Tidewater", "edition", at="proposals") == ["0", "1", "2", "3"]
    assert agent.values("Tidewater", "price", at="proposals") == ["2"]


@pytest.mark.parametrize(
    "reject",
    [
        lambda kb: kb.delete_branch("proposals"),
        lambda kb: kb.branch("proposals").revert("proposals"),
        lambda kb: kb.revert(kb.merge("proposals")),
    ],
    ids=["deleted", "reverted", "merged and reverted"],
)
def test_what_the_owner_rejects_does_not_come_back(agent, owner, reject):
    agent.propose(*EMPLOYER, "Tern Press")
    reject(owner)
    assert agent.values(*EMPLOYER, at="proposals") == ["Gull House"]

    agent.propose("Tidewater", "price", 12)
    owner.merge("proposals")
    assert agent.values(*EMPLOYER) == ["Gull House"]
    assert agent.values("Tidewater", "price") == ["12"]
