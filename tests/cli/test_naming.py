def test_a_close_name_is_printed_with_its_suggestion_and_unify_mends_it(cli):
    edit = ("edit", "Norlnad", "head of government", "Ada Quill")
    (found,) = cli(*edit, "--dry-run", "--json").json["report"]["suggestions"]
    assert (found["name"], found["known"]) == ("Norlnad", "Norland")
    refused = cli(*edit, "--strict")
    assert (refused.status, "leave --strict off" in refused.err) == (1, True)
    assert "\\n" not in refused.err
    assert "'Norlnad' is new; did you mean 'Norland'" in cli(*edit).out
    assert "Slots moved: 1" in cli("unify", "Norlnad", "Norland").out
    assert "Ada Quill" in cli("get", "Norland", "head of government").out


def test_aliases_and_labels_are_changed_by_commits(cli):
    assert "names changed" in cli("alias", "Norland", "Nordia", "North").out
    assert "already so named" in cli("alias", "Norland", "north").out
    assert cli("alias", "Norland", "North", "--remove").status == 0
    assert cli("rename", "founded", "inception", "-m", "Tidier").status == 0
    assert "Norland — inception → 1952-03" in cli("get", "Nordia", "founded").out
    assert "rename (names changed)  Tidier" in cli("log", "--limit", 1).out


def test_a_name_of_both_kinds_asks_for_the_flag(cli):
    cli("edit", "Author", "founded", "1900")
    assert "--kind entity or --kind relation" in cli("rename", "author", "writer").err
    assert cli("rename", "author", "writer", "--kind", "relation").status == 0
