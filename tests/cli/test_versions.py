import pytest

LEADER = ("Norland", "head of government")


def values(cli, *arguments):
    return sorted(fact["object"] for fact in cli("get", *arguments, "--json").json)


def head(cli):
    return cli("log", "-n", 1, "--json").json[0]["id"]


def test_branches_and_tags_are_made_listed_read_and_deleted(cli):
    first = head(cli)
    assert cli("branch", "draft").out == f"Made the branch draft at {first}\n"
    assert cli("branch", "draft", "--json").json["created"] is False
    second = cli("edit", *LEADER, "Ada Quill", "--branch", "draft", "--json").json["id"]
    assert cli("branch").out == f"{second}  draft\n{first}  main\n"
    assert values(cli, *LEADER) == ["Tomas Reyl"]

    assert "no tags" in cli("tag").err
    assert cli("tag", "v1", "draft").out == f"Made the tag v1 at {second}\n"
    assert "already names" in cli("tag", "v1").err
    assert "is a tag" in cli("edit", "a", "b", "c", "--branch", "v1").err
    assert cli("branch", "draft", "--delete").out == f"Deleted the branch draft at {second}\n"
    assert [commit["id"] for commit in cli("log", "--at", "v1", "--json").json] == [second, first]
    assert cli("diff", "main", "v1").out == "Norland — head of government: Tomas Reyl → Ada Quill\n"
    assert cli("tag", "v1", "--delete").status == 0
    assert cli("tag", "--json").json == []
    assert cli("tag", "--delete").status == 2


def test_conflicts_are_listed_and_settled(cli):
    cli("relation", "port", "--many")
    cli("branch", "draft")
    for branch, value in (("main", "Ada"), ("draft", "Bo")):
        for relation in ("head of government", "motto", "anthem", "port"):
            cli("edit", "Norland", relation, value, "--branch", branch)
    before = head(cli)
    text, document = cli("merge", "draft"), cli("merge", "draft", "--json")
    ids = {conflict["relation"]: conflict["id"] for conflict in document.json["conflicts"]}
    assert (text.status, document.status, head(cli)) == (1, 1, before)
    assert (
        f"Conflict {ids[LEADER[1]]} in (Norland, head of government)\n"
        "    base:   Tomas Reyl  [world.csv]\n    ours:   Ada\n    theirs: Bo\n"
    ) in text.out
    assert "4 conflicts" in text.err
    assert cli("merge", "draft", "--ours", ids["port"], "--theirs", ids["port"]).status == 2
    assert "not a conflict" in cli("merge", "draft", "--ours", "abc", "--strategy", "ours").err

    choices = ["--ours", ids["motto"], "--theirs", ids["anthem"], "--both", ids["port"]]
    assert "1 conflict." in cli("merge", "draft", *choices).err
    assert cli("merge", "draft", *choices, "--strategy", "theirs").status == 0
    assert [values(cli, "Norland", r) for r in ("motto", "anthem", "port", LEADER[1])] == [
        *(["Ada"], ["Bo"], ["Ada", "Bo"], ["Bo"])
    ]
    assert cli("merge", "draft").out == "Nothing to commit: already merged\n"
    assert cli("merge", "draft", "--dry-run").out.endswith("written: already merged\n")


def test_a_slots_history_a_stale_write_and_a_revert_that_clashes(cli, monkeypatch):
    monkeypatch.setenv("FACTMEND_AUTHOR", "kim")
    cli("edit", *LEADER, "Ada", "--source", "gazette", "-m", "Election")
    first = head(cli)
    assert cli("edit", *LEADER, "Bo", "--expect", first).status == 0
    stale = cli("edit", *LEADER, "Cy", "--expect", first)
    assert (stale.status, "nothing was written" in stale.err) == (1, True)

    _, ada, _ = cli("history", *LEADER, "--json").json
    assert (ada["commit"]["author"], ada["source"]) == ("kim", "gazette")
    said = "kim  edit  Election\n    Norland — head of government: Tomas Reyl → Ada\n"
    assert said in cli("history", *LEADER).out
    assert "check both names" in cli("history", "Norland", "haed").err

    refused = cli("revert", first)
    assert (refused.status, first in refused.err) == (1, True)
    assert refused.out == (
        "Conflict in (Norland, head of government)\n"
        "    before: Tomas Reyl  [world.csv]\n    after:  Ada  [gazette]\n    now:    Bo\n"
    )
    assert len(cli("revert", first, "--json").json["conflicts"]) == 1
    assert values(cli, *LEADER) == ["Bo"]


def test_every_write_has_a_dry_run_and_refuses_a_mistyped_branch(cli, tmp_path):
    (file := tmp_path / "more.csv").write_text("subject,relation,object\nNorland,motto,Onward\n")
    cli("branch", "draft")
    cli("apply", file, "--branch", "draft")
    refs, motto = cli("branch").out, "Norland — motto: (nothing) → Onward\n"
    writes = {
        ("load", file): motto,
        ("apply", file): motto,
        ("edit", "Norland", "motto", "Onward"): motto,
        ("merge", "draft"): motto,
        ("relation", "author", "--alias", "writer"): "author: aliases (nothing) → writer\n",
        ("revert", "main"): "Tidewater — author: Mara Voss → (nothing)\n",
    }
    for write, line in writes.items():
        shown, document = cli(*write, "--dry-run").out, cli(*write, "--dry-run", "--json").json
        assert shown.startswith("Dry run, so nothing was written")
        assert line in shown
        assert (document["id"], bool(document["diff"])) == (None, True)
        assert "no branch 'darft'" in cli(*write, "--branch", "darft").err
    assert cli("branch").out == refs


@pytest.mark.parametrize(("option", "status"), [("--dry-run", 0), ("--branch=darft", 1)])
def test_neither_creates_a_database(run, world, option, status):
    for write in (["load", world], ["apply", world], ["edit", "a", "b", "c"], ["relation", "b"]):
        assert run(*write, option, "--db", world.with_name("new.db")).status == status
    assert list(world.parent.iterdir()) == [world]


def test_a_reload_names_the_edits_that_it_overtakes(cli, world):
    cli("edit", *LEADER, "Ada Quill")
    cli("edit", "Norland", "founded", "1953")
    world.write_text(world.read_text().replace("Tomas Reyl", "Ada Quill").replace("-03", "-04"))
    lines = cli("load", world).out.splitlines()
    assert [line for line in lines if "An edit" in line] == [
        "  An edit hides a changed fact: Norland — founded: set 1953 (base: 1952-03 → 1952-04)",
        "  An edit is no longer needed: Norland — head of government: set Ada Quill "
        "(base: Tomas Reyl → Ada Quill)",
    ]


def test_errors_name_flags_and_not_pythons_arguments(run, world, tmp_path):
    db = ("--db", tmp_path / "facts.db")
    (twice := tmp_path / "twice.csv").write_text("subject,relation,object\na,b,c\na,b,d\n")
    run("load", twice, *db)
    said = {
        ("apply", twice): "--wins first",
        ("load", world, "--replace", "--name", ""): "give a --name",
        ("edit", "a", "b", "e"): "--op set to mean that, or --op add, or an --old-object",
        ("edit", "a", "b"): "--op lift",
        ("log", "--database", "x"): "--database is for Neo4j",
        ("ask", "Who?", "--method", "llm", "--planner", "x"): "option --planner",
        ("ask", "Who?", "--method", "llm"): "one with --llm",
    }
    for command, flag in said.items():
        assert flag in run(*command, *db).err
