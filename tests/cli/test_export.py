import json


def test_with_no_file_the_facts_go_to_standard_output(cli):
    result = cli("export")
    assert (result.status, result.err) == (0, "")
    assert result.out.startswith("\ufeffsubject,relation,object,")
    assert len(result.out.splitlines()) == 5


def test_a_version_and_a_diff_are_chosen_by_flags(cli, tmp_path):
    cli("edit", "Norland", "head of government", "Ada Quill")
    old = cli("export", "--at", "main~1", "--format", "jsonl").out
    assert "Tomas Reyl" in old
    assert "Ada Quill" not in old

    path = tmp_path / "diff.jsonl"
    assert cli("export", path, "--since", "main~1", "--json").json["rows"] == 1
    assert json.loads(path.read_text())["object"] == "Ada Quill"
    assert cli("export", path).out.startswith("Exported 4 facts of ")


def test_a_report_and_the_facts_cannot_share_standard_output(cli):
    result = cli("export", "--json")
    assert result.status == 2
    assert "--format jsonl" in result.json["error"]
