import json

import pytest

from factmend.server.mcp.results import MAX_CHARACTERS


def test_history_says_who_changed_a_slot_and_leads_to_old_versions(agent, owner):
    owner.edit("Mara Voss", "employer", "Tern Press", message="She moved", source="her site")
    slot = {"subject": "Mara Voss", "relation": "employer"}

    found = agent("history", **slot)

    new, old = found["revisions"]
    assert (new["commit"]["author"], new["commit"]["message"]) == ("owner", "She moved")
    assert (new["after"][0]["source"], found["has_more"]) == ("her site", False)
    assert agent.values(**slot, at=old["commit"]["id"]) == ["Gull House"]
    newest = agent("history", **slot, limit=1)
    assert (newest["revisions"], newest["has_more"]) == ([new], True)


def test_an_empty_result_says_what_there_is(agent):
    assert "has: employer" in agent("look_up", subject="Mara Voss", relation="boss")["notes"][0]
    assert "not a part" in agent("look_up", subject="Mara")["notes"][0]
    assert "No facts" in agent("history", subject="Nobody", relation="boss")["notes"][0]


def test_results_are_bounded_and_paging_reaches_every_fact(agent, owner):
    rows = [
        {"subject": "Hub", "relation": "part", "object": f"Part {n}", "note": "é" * 3000}
        for n in range(60)
    ]
    owner.load(rows, name="parts")
    seen = []
    while len(seen) < len(rows):
        result = agent.result("look_up", subject="Hub", offset=len(seen))
        page = result.structured_content
        assert json.loads(result.content[0].text) == page
        assert len(result.content[0].text) <= MAX_CHARACTERS
        assert (page["total"], page["truncated"], bool(page["facts"])) == (60, True, True)
        seen += [fact["object"] for fact in page["facts"]]
    assert sorted(seen) == sorted(row["object"] for row in rows)
    assert len(agent.result("history", subject="Hub", relation="part").content[0].text) <= (
        MAX_CHARACTERS
    )
    assert not agent("look_up", subject="Tidewater")["truncated"]


def test_a_refusal_is_a_tool_error_that_says_why(agent, owner):
    head = owner.head
    edit = {"subject": "Mara Voss", "relation": "employer", "object": "Tern Press"}
    for change, reason in [
        ({"subject": "Mara Vosss"}, "did you mean 'Mara Voss'"),
        ({"object": ""}, "no object"),
        ({"old_object": "Skua Books"}, "not a current value"),
        ({"subject": "Gull House", "relation": "member"}, "'set'"),
        ({"operation": "retract"}, "takes no 'operation'"),
        ({"op": "wipe"}, "'retract'"),
        ({"message": "x" * 3000}, "at most 2000"),
    ]:
        assert reason in agent.error("propose_edit", **edit | change)
    assert "no commit 'v9'" in agent.error("look_up", subject="Ada", at="v9")
    assert "empty" in agent.error("ask", question=" ")
    assert set(owner.branches().values()) == {head}
    assert "did you mean" in agent.propose("Mara Vosss", "age", 41, strict=False)["notes"][-1]


@pytest.mark.parametrize("new_target", ["sqlite"], indirect=True)
def test_a_path_is_only_text(agent, tmp_path):
    file = tmp_path / "edits.csv"
    file.write_text("subject,relation,object\nTidewater,price,12\n")
    outcome = agent.propose(str(file), "copy", str(file), source=str(file), strict=False)
    ((fact,),) = [change["after"] for change in outcome["changes"]]
    assert {fact["subject"], fact["object"], fact["source"]} == {str(file)}
