import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import factmend
from factmend.cli.demo import WORLD as DEMO
from factmend.client import wire
from factmend.errors import ModelError
from tests.graph.proxy import Proxy
from tests.server.standing_in import EDIT, WORLD, Lookups, client


@pytest.fixture
def kb(tmp_path):
    with factmend.connect(tmp_path / "facts.db", graph="books", method=Lookups()) as kb:
        yield kb


@pytest.fixture
def api(kb, served):
    with client(served(kb)) as api:
        assert api.post("/api/load?filename=world.csv", content=WORLD).status_code == 200
        yield api


def as_sent(document):
    return json.loads(json.dumps(document))


def capital(api, **where):
    return api.post("/api/ask", json={"question": "Norland"}, params=where).json()["text"]


def test_each_read_gives_what_the_library_does(api, kb):
    kb.load([("Tidewater", "author", "Ivo Brandt")], name="rival")
    kb.edit(**EDIT)
    slot = "subject=Norland&relation=capital"
    for path, documents in {
        f"get?{slot}": map(wire.fact_json, kb.get("Norland", "capital")),
        "get?subject=Tidewater&limit=1": map(wire.fact_json, kb.get("Tidewater")[:1]),
        f"history?{slot}": map(wire.revision_json, kb.history("Norland", "capital")),
        "facts": map(wire.fact_json, kb.facts()),
        "facts?limit=2": map(wire.fact_json, list(kb.facts())[:2]),
        "conflicts": map(wire.open_conflict_json, kb.conflicts()),
        "log?limit=2": map(wire.commit_json, kb.log(2)),
        "diff?old=main~2&new=main~1": wire.diff_json(kb.diff("main~2", "main~1")),
        "diff?old=empty&limit=2": list(wire.diff_json(kb.diff("empty")))[:2],
    }.items():
        assert api.get(f"/api/{path}").json() == as_sent(list(documents)) != [], path
    assert api.get("/api/branches").json() == {"main": kb.head}
    assert api.get("/api/head").json() == {
        "version": kb.head,
        "branch": "main",
        "graph": "books",
        "can_write": True,
        "llm": False,
    }
    questions, passages = ["Norland", "Nowhere"], [None, [["Atlas", "It is far."]]]
    answers = api.post("/api/ask_many", json={"questions": questions, "passages": passages})
    expected = kb.ask_many(questions, passages=passages)
    assert answers.json() == as_sent(list(map(wire.answer_json, expected)))


def test_a_list_too_long_for_memory_comes_whole(api, kb, monkeypatch):
    whole = api.get("/api/facts").json()
    monkeypatch.setattr("factmend.server.replies._IN_MEMORY", 100)
    assert api.get("/api/facts").json() == whole


def test_an_edit_is_rehearsed_made_and_reverted(api, kb):
    before = kb.head
    rehearsed = api.post("/api/edit", json=EDIT | {"dry_run": True}).json()
    assert (rehearsed["id"], kb.head) == (None, before)
    assert rehearsed["diff"][0]["after"][0]["object"] == "Tidemouth"
    made = api.post("/api/edit", json=EDIT | {"expect": before, "message": "moved"}).json()
    assert (made["id"], made["message"]) == (kb.head, "moved")
    assert (capital(api), capital(api, at=before)) == ("Tidemouth", "Ebbford")
    assert api.post("/api/revert", json={"commit": made["id"]}).json()["kind"] == "revert"
    assert capital(api) == "Ebbford"


def test_a_stale_write_and_a_blocked_revert_are_conflicts(api, kb):
    first = kb.edit(**EDIT)
    last = kb.edit("Norland", "capital", "Saltby")
    stale = api.post("/api/edit", json=EDIT | {"expect": first.id})
    blocked = api.post("/api/revert", json={"commit": first.id})
    assert (stale.status_code, stale.json()["type"]) == (409, "StaleWrite")
    assert (blocked.status_code, blocked.json()["conflicts"][0]["subject"]) == (409, "Norland")
    assert kb.head == last.id


def test_a_request_may_name_a_branch_but_never_starts_one(api, kb):
    kb.branch("draft")
    assert api.post("/api/edit?branch=draft", json=EDIT).status_code == 200
    assert (capital(api), capital(api, branch="draft")) == ("Ebbford", "Tidemouth")
    assert api.get("/api/head?branch=draft").json()["branch"] == "draft"
    kb.delete_branch("draft")
    assert api.get("/api/log?branch=draft").status_code == 404
    assert api.post("/api/edit?branch=draft", json=EDIT).status_code == 404
    assert api.post("/api/load?branch=draft", content=WORLD).status_code == 404
    assert list(kb.branches()) == ["main"]


def test_an_option_that_would_be_ignored_refuses_the_write(api, kb):
    before = kb.head
    for reply in (
        api.post("/api/edit?dry_run=true", json=EDIT),
        api.post(f"/api/edit?at={before}", json=EDIT),
        api.post("/api/edit", json=EDIT | {"dryrun": True}),
        api.post("/api/edit", json=EDIT | {"dry_run": "no"}),
        api.post("/api/apply?dryrun=true", content=WORLD),
    ):
        assert reply.status_code == 422
        assert re.search("dry_?run|'at'", reply.json()["error"])
    assert kb.head == before


def test_an_option_that_would_be_ignored_refuses_the_read(api):
    for reply in (
        api.get("/api/get?subject=Norland&version=v1"),
        api.get("/api/head?version=v1"),
        api.post("/api/ask?version=v1", json={"question": "Norland"}),
    ):
        assert reply.status_code == 422
        assert re.search("takes only at, branch.* not 'version'", reply.json()["error"])


def test_health_may_be_asked_for_by_head(api):
    reply = api.head("/healthz")
    assert (reply.status_code, reply.content) == (200, b"")


@pytest.fixture
def stored(target):
    with factmend.connect(**target, method=Lookups()) as kb:
        kb.load([("a", "b", "c")])
        yield kb


@pytest.fixture
def stored_api(stored, served):
    with client(served(stored)) as api:
        yield api


def test_no_text_or_number_makes_the_server_fail(stored_api, stored):
    api = stored_api
    deep = "[" * 100_000 + "]" * 100_000
    values = [r'"\ud800"', r'"a\u0000b"', "9" * 400, "9" * 5000, "1e999", "NaN", deep, "null"]
    values += ["[" * 400 + "]" * 400, r'{"\udc00": 1}', json.dumps("x" * 100_000)]
    bodies = [
        ("ask", '{"question": %s}'),
        ("ask", '{"question": "a", %s: 1}'),
        ("ask", '{"question": "a", "passages": [%s]}'),
        ("ask", '{"question": "a", "passages": [{"text": "b", "title": %s}]}'),
        ("ask", '{"question": "a", "passages": [{"text": "b", "marks": [[%s, "c"]]}]}'),
        ("ask_many", '{"questions": [%s]}'),
        ("edit", '{"subject": "a", "relation": "b", "object": %s}'),
        ("edit", '{"subject": "a", "relation": "b", "object": "c", "message": %s}'),
        ("edit", '{"subject": %s, "relation": "b", "object": "c"}'),
        ("edit", '{"subject": %s}'),
        ("revert", '{"commit": %s}'),
        ("load", '[{"subject": "a", "relation": "b", "object": %s}]'),
    ]
    for route, body in bodies:
        for value in values:
            headers = {"Content-Type": "application/json"}
            reply = api.post(f"/api/{route}", content=body % value, headers=headers)
            assert reply.status_code < 500, (body, value[:20])
            assert reply.is_success or len(reply.json()["error"]) > 10
    queries = [
        "get?subject=",
        "history?subject=a&relation=b&limit=",
        "facts?limit=",
        "diff?old=empty&limit=",
        "get?subject=a&limit=",
    ]
    for query in [*queries, "log?limit=", "log?at=", "log?branch=", "diff?old=", "log?at=main~"]:
        for value in ["%00", "%ED%A0%80", "%FF", "9" * 400, "9" * 5000, "x" * 40_000, "-1", ""]:
            assert api.get(f"/api/{query}{value}").status_code < 500, (query, value[:20])
    assert stored.verify()


def test_a_model_that_cannot_be_used_is_told_apart(api, monkeypatch):
    def fail(*_):
        raise ModelError("The model is not there: check its name.")

    monkeypatch.setattr(Lookups, "prepare", fail)
    reply = api.post("/api/ask", json={"question": "Norland"})
    assert (reply.status_code, reply.json()["type"]) == (424, "ModelError")


def test_the_docs_name_every_route_and_fetch_nothing(api):
    page, paths = api.get("/docs").text, api.get("/openapi.json").json()["paths"]
    assert all(f" {path}</code></h3>" in page for path in paths)
    links = set(re.findall(r'(?:href|src)="([^"]*)"', page)) - {"openapi.json"}
    assert links <= {f"#{id}" for id in re.findall(r'id="([^"]*)"', page)}
    assert "<script" not in page


@pytest.mark.skipif(not shutil.which("curl"), reason="The examples need curl.")
def test_the_manual_lists_every_route_and_its_examples_run(kb, served):
    page = (Path(__file__).resolve().parents[2] / "docs" / "serving.md").read_text(encoding="utf-8")
    url = served(kb)
    for line in re.findall(r"^curl (.*)", page.replace("\\\n", ""), re.MULTILINE):
        assert "http://127.0.0.1:8000/" in line
        command = f"curl --fail --noproxy '*' {line}".replace("http://127.0.0.1:8000", url)
        subprocess.run(command, shell=True, cwd=DEMO, check=True, capture_output=True)
    assert [commit.kind for commit in kb.log()] == ["revert", "edit", "load"]
    with client(url) as api:
        paths = api.get("/openapi.json").json()["paths"]
    assert [path for path in paths if "{" not in path and f"{path}`" not in page] == []


def test_a_server_cannot_serve_another(kb, served):
    refused = pytest.raises(factmend.FactmendError, match="file or Neo4j URL")
    with factmend.connect(served(kb)) as remote, refused:
        served(remote)


def test_two_servers_on_one_store_see_each_others_commits(target, served):
    with (
        factmend.connect(**target, method=Lookups()) as one,
        factmend.connect(**target, method=Lookups()) as other,
        client(served(one)) as first,
        client(served(other)) as second,
    ):
        assert capital(second) == ""
        loaded = first.post("/api/load", content=WORLD).json()["id"]
        assert capital(first) == capital(second) == "Ebbford"
        edited = second.post("/api/edit", json=EDIT).json()["id"]
        assert capital(first) == capital(second) == "Tidemouth"
        assert first.post("/api/edit", json=EDIT | {"expect": loaded}).status_code == 409
        first.post("/api/revert", json={"commit": edited})
        assert second.get("/api/get?subject=Norland").json()[0]["object"] == "Ebbford"


@pytest.mark.parametrize("new_target", ["neo4j"], indirect=True)
def test_a_store_that_is_down_is_a_503_until_it_is_back(target, served, monkeypatch):
    monkeypatch.setattr("factmend.graph.neo4j.server.RETRY_SECONDS", 0.01)
    proxy = Proxy(target["target"])
    with (
        factmend.connect(**target | {"target": proxy.url}, method=Lookups()) as kb,
        client(served(kb)) as api,
    ):
        api.post("/api/load", content=WORLD)
        proxy.go_down()
        for reply in (
            api.get("/api/facts"),
            api.post("/api/ask", json={"question": "Norland"}),
            api.post("/api/edit", json=EDIT),
        ):
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
            assert target["auth"][1] not in reply.text
        assert api.get("/healthz").json() == {"status": "ok"}
        proxy.mend()
        assert capital(api) == "Ebbford"
    proxy.close()
