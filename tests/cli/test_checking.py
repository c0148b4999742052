import os

import pytest

from factmend import Answer, FactmendError

LEADER = "Who is the head of government of the country of birth of the author of Tidewater?"
CHECKS = f"""question,expected
{LEADER},tomas reyl
When was Norland founded?,March 1952
What is the currency of Norland?,unknown
"""
EDIT = ("edit", "Norland", "head of government", "Ada Quill", "--source", "gazette")


class Noisy:
    def prepare(self, snapshot, llm):
        print("Loading")
        os.write(1, b"Loaded\n")

    def answer(self, items):
        return [Answer.to(item, "Tomas Reyl") for item in items]


class Broken(Noisy):
    def answer(self, items):
        raise FactmendError("The model is down.")


@pytest.fixture
def capsys(capfd):
    """What is written past Python's streams counts too."""
    return capfd


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "checks.csv").write_text(CHECKS)
    return path


def test_checks_are_kept_listed_loaded_back_and_dropped(cli, file, tmp_path):
    assert "checks --add FILE" in cli("check").err
    assert "no checks to compare" in cli(*EDIT, "--dry-run", "--checks").out
    assert "expects unknown" in cli("checks", "--add", file, "--dry-run").out
    assert "no checks" in cli("checks").err
    assert "3 added" in cli("checks", "--add", file).out
    assert "What is the currency of Norland? unknown\n" in cli("checks").out
    (saved := tmp_path / "saved.json").write_text(cli("checks", "--json").out)
    assert cli("checks", "--add", saved).out.startswith("Nothing to commit")
    assert "1 removed" in cli("checks", "--remove", LEADER.lower()).out
    assert "No check asks" in cli("checks", "--remove", LEADER).err
    assert [len(cli("checks", "--at", at, "--json").json) for at in ("main", "main~1")] == [2, 3]
    assert cli("checks", "--add", file, "--remove", LEADER).status == 2


def test_a_change_is_foreseen_and_then_fails_its_check(cli, file):
    assert cli("check", file).status == 0
    cli("checks", "--add", file)
    cli("branch", "draft")
    change = (
        f"Checks that change: 1 of 3\n  {LEADER} Tomas Reyl → Ada Quill (now fails: expected tomas "
        "reyl)\n      through Norland — head of government: Tomas Reyl → Ada Quill  [set Ada Quill"
    )
    assert f"{change} (gazette)]\n" in cli(*EDIT, "--dry-run", "--checks").out
    id = cli(*EDIT, "--branch", "draft", "--json").json["id"]
    for command in (("diff", "main", "draft"), ("merge", "draft", "--dry-run")):
        assert f"{change} ({id}, gazette)]\n" in cli(*command, "--checks").out
    answer = cli("diff", "main", "draft", "--checks", "--json").json[-1]
    assert (answer["passes"], answer["through"][0]["causes"][0]["commit"]) == (False, id)

    assert cli("check", "--json").json["passed"] is True
    failed = cli("check", "--at", "draft")
    assert failed.status == 1
    assert failed.out.startswith(f"FAILED {LEADER} Ada Quill; expected tomas reyl\n")
    assert failed.out.endswith(f"Ada Quill  [EDIT {id}, gazette]\n2 of 3 checks pass at {id}.\n")
    cli("edit", "Tidewater", "author", "Ida Lund")
    assert "Ida Lund — country of birth → ?  [missing]" in cli("check").out
    document = cli("check", "--branch", "draft", "--json")
    assert (document.status, document.json["version"]) == (1, id)


def test_what_a_method_prints_stays_out_of_the_result(cli, file):
    cli("checks", "--add", file)
    how = ("--method", f"{__name__}:Noisy", "--json")
    asking = [EDIT, ("diff", "main~1"), ("revert", "main"), ("relation", "motto")]
    for command in (("check",), *((*command, "--checks") for command in asking)):
        result = cli(*command, *how)
        assert result.json is not None
        assert "Loading" in result.err
        assert "Loaded" in result.err


def test_a_commit_is_named_though_its_checks_cannot_run(cli, file):
    cli("checks", "--add", file)
    how = ("--checks", "--method", f"{__name__}:Broken")
    document, text = cli(*EDIT, *how, "--json"), cli("revert", "main", *how)
    revert, edit = (commit["id"] for commit in cli("log", "-n", 2, "--json").json)
    assert (document.status, document.json["commit"]["id"]) == (1, edit)
    assert (text.status, text.out.partition(":")[0]) == (1, f"Commit {revert}")
    assert "was made, but its checks did not run" in text.err
    assert "The model is down." in text.err
