def test_conflicts_are_listed_with_how_to_settle_them(cli, tmp_path):
    assert cli("conflicts") == (0, "No open conflicts.\n", "")
    assert cli("conflicts", "--json").json == []
    table, page = tmp_path / "news.csv", tmp_path / "Norland.wiki"
    table.write_text("subject,relation,object\nNorland,head of government,Ada Quill\n")
    page.write_text("Its capital is Ebb.{{Inconsistent|reason=The map has Vale}}\n")
    for path in (table, page):
        assert cli("load", path).status == 0

    lines = cli("conflicts").out.splitlines()
    assert lines[:3] == [
        "Norland — head of government",
        "    Ada Quill  [news.csv]",
        "    Tomas Reyl  [world.csv]",
    ]
    assert lines[4:6] == ["    Its capital is Ebb.", "    marked Inconsistent: The map has Vale"]
    assert all("factmend edit" in line for line in lines[-2:])
    listed = slot, mark = cli("conflicts", "--json").json
    assert (slot["kind"], slot["values"]) == ("slot", ["Ada Quill", "Tomas Reyl"])
    assert [fact["source"] for fact in slot["facts"]] == ["news.csv", "world.csv"]
    assert (mark["kind"], mark["title"], mark["reason"]) == ("mark", "Norland", "The map has Vale")

    cli("branch", "draft")
    cli("edit", "Norland", "head of government", "Ada Quill", "--branch", "draft")
    cli("edit", "Norland", "capital", "Vale", "--branch", "draft")
    assert cli("conflicts", "--json", "--branch", "draft").json == []
    assert cli("conflicts", "--json", "--branch", "draft", "--at", "main").json == listed
