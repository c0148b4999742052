import re

import openai
import pytest
from starlette.testclient import TestClient

import factmend
from factmend.server.app import create_app
from factmend.server.settings import Settings
from tests.server.standing_in import (
    EDIT,
    WORLD,
    Lookups,
    begin,
    begin_upload,
    client,
    connection,
    eventually,
    finish,
)

TOKENS = {"read_token": "reader's-token", "write_token": "writer's-token"}
WRITES = ("/api/load", "/api/apply", "/api/edit", "/api/revert")


@pytest.fixture
def method():
    return Lookups()


@pytest.fixture
def kb(tmp_path, method):
    with factmend.connect(tmp_path / "facts.db", method=method) as kb:
        kb.load([("Norland", "capital", "Ebbford")])
        yield kb


def routes(api):
    paths = api.get("/openapi.json").json()["paths"]
    found = [(verb.upper(), re.sub(r"\{.*\}", "a", path)) for path in paths for verb in paths[path]]
    assert {*WRITES, "/v1/chat/completions", "/healthz"} <= {path for _, path in found}
    return found


def test_a_foreign_host_or_site_is_refused_on_every_route(kb, served):
    with client(url := served(kb)) as api:
        others = [("GET", "/"), ("GET", "/docs"), ("GET", "/nowhere"), ("OPTIONS", "/api/edit")]
        for verb, path in routes(api) + others:
            for headers in (
                {"Host": "evil.example"},
                {"Host": "localhost.evil.example", "Origin": "http://localhost.evil.example"},
                {"Host": "evil.example@localhost"},
                {"Host": "192.0.2.1"},
                {"Origin": "https://evil.example"},
                {"Origin": "null"},
                {"Origin": "http://127.0.0.1:1"},
                {"Origin": f"{url}.evil.example"},
                {"Referer": "https://evil.example/form", "Content-Type": "text/plain"},
                {"Sec-Fetch-Site": "cross-site"},
                {"Sec-Fetch-Site": "same-site"},
            ):
                reply = api.request(verb, path, headers=headers, content=WORLD)
                assert reply.status_code == 403, (path, headers)
                assert "access-control-allow-origin" not in reply.headers
    assert len(kb.log()) == 1


def test_the_servers_own_page_and_names_are_let_in(kb, served):
    with client(url := served(kb, allowed_hosts=("Facts.example.com",))) as api:
        for headers in (
            {"Origin": url, "Referer": f"{url}/", "Sec-Fetch-Site": "same-origin"},
            {"Host": "localhost:9000", "Origin": "http://localhost:9000"},
            {"Host": "[::1]:9000", "Sec-Fetch-Site": "none"},
            {"Host": "facts.example.com", "Origin": "https://facts.example.com"},
            {"Origin": "https://facts.example.com"},
        ):
            assert api.get("/api/head", headers=headers).status_code == 200, headers
        for headers in ({"Host": "a.facts.example.com"}, {"Origin": "http://facts.example.com:81"}):
            assert api.get("/api/head", headers=headers).status_code == 403
        assert api.get("/docs").headers["X-Frame-Options"] == "DENY"


def test_a_server_for_other_machines_takes_any_address_but_no_unknown_name(kb, served):
    # The fixture listens on loopback whatever the settings say.
    with client(served(kb, host="0.0.0.0", **TOKENS)) as api:
        assert api.get("/healthz", headers={"Host": "192.0.2.1:8000"}).status_code == 200
        assert api.get("/healthz", headers={"Host": "evil.example"}).status_code == 403


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"host": "0.0.0.0"}, "needs a token"),
        ({"host": "::"}, "needs a token"),
        ({"host": ""}, "needs a token"),
        ({"host": "127.0.0.1.example.com"}, "needs a token"),
        ({"read_token": "s3cret", "write_token": "s3cret"}, "the same"),
        ({"read_token": "s3cret é"}, "ASCII"),
        ({"allowed_hosts": ("*",)}, "not a host"),
        ({"max_body": 0}, "at least 1"),
    ],
)
def test_unsafe_settings_are_refused_without_showing_a_token(settings, advice):
    with pytest.raises(factmend.FactmendError, match=advice) as raised:
        Settings(**settings)
    assert "s3cret" not in str(raised.value) + repr(Settings(write_token="s3cret"))


def test_every_route_but_healthz_needs_a_token_once_there_is_one(kb, served):
    with client(served(kb, write_token="token")) as api:
        for verb, path in routes(api):
            for given in ("", "Bearer", "Bearer toke", "Bearer token2", "Basic token", "Bearer é"):
                reply = api.request(verb, path, headers={"Authorization": given.encode()})
                assert reply.status_code == (200 if path == "/healthz" else 401), (path, given)
        assert api.get("/api/log").headers["WWW-Authenticate"] == "Bearer"


def test_a_read_token_cannot_write(kb, served):
    url = served(kb, **TOKENS)
    with client(url, TOKENS["read_token"]) as reader, client(url, TOKENS["write_token"]) as writer:
        assert reader.post("/api/ask", json={"question": "Norland"}).json()["text"] == "Ebbford"
        assert [reader.post(path, json=EDIT).status_code for path in WRITES] == [403] * 4
        assert len(kb.log()) == 1
        assert [a.get("/api/head").json()["can_write"] for a in (reader, writer)] == [False, True]
        assert writer.post("/api/edit", json=EDIT).json()["id"] == kb.head


def test_the_openai_clients_key_is_a_token_and_with_none_set_any_will_do(kb, served):
    def models(url, key):
        with openai.OpenAI(base_url=f"{url}/v1", api_key=key, http_client=client(url)) as api:
            return api.models.list().data

    guarded = served(kb, **TOKENS)
    assert models(guarded, TOKENS["read_token"])
    assert models(served(kb), "sk-anything")
    with pytest.raises(openai.AuthenticationError) as raised:
        models(guarded, "sk-anything")
    assert "token is wrong" in raised.value.body["message"]


def test_a_body_past_its_limit_is_refused_whether_or_not_it_says_its_length(kb, served):
    with client(url := served(kb, max_body=50, max_upload=len(WORLD))) as api:
        for path in ("/api/ask", "/api/edit", "/v1/chat/completions", "/api/load", "/api/apply"):
            for content in (WORLD + b"\n", iter([WORLD[:40], WORLD[40:], b"\n"])):
                assert api.post(path, content=content).status_code == 413, path
        assert finish(begin_upload(url, "/api/load", b"", 10**15))[0] == 413
        assert len(kb.log()) == 1
        assert api.post("/api/load", content=iter([WORLD[:40], WORLD[40:]])).status_code == 200


def test_too_many_questions_in_one_request_are_refused(kb, served):
    with client(served(kb, max_questions=2)) as api:
        replies = [api.post("/api/ask_many", json={"questions": ["a"] * n}) for n in (0, 2, 3)]
    assert [reply.status_code for reply in replies] == [200, 200, 413]


def test_requests_past_the_limit_are_told_when_to_try_again(kb, method, served):
    with client(url := served(kb, max_requests=1)) as api:
        method.gate.clear()
        first = begin(url, "/api/ask", {"question": "Norland"})
        assert method.entered.wait(60)
        refused, health = api.get("/api/log"), api.get("/healthz")
        method.gate.set()
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert health.status_code == finish(first)[0] == api.get("/api/log").status_code == 200


def test_an_upload_that_is_cut_off_writes_nothing_and_frees_its_turn(kb, served, caplog):
    with client(url := served(kb, max_writes=1)) as api:

        def rehearse():
            return api.post("/api/edit", json=EDIT | {"dry_run": True}).status_code

        begun = begin_upload(url, "/api/load", WORLD, len(WORLD) + 1)
        api.get("/healthz")
        eventually(lambda: rehearse() == 429)
        assert api.get("/api/log").status_code == 200
        begun.close()
        eventually(lambda: rehearse() == 200)
    assert len(kb.log()) == 1
    assert not [record for record in caplog.records if record.exc_info]


def test_a_body_that_stops_coming_is_given_up(kb, served):
    url = served(kb, body_seconds=0.05)
    for path in ("/api/ask", "/api/load"):
        assert finish(begin_upload(url, path, b"{", 2))[0] == 408


def test_headers_have_a_limit_that_leaves_room_for_a_long_query(kb, served):
    for size, status in ((60_000, 200), (70_000, 400)):
        begun = connection(served(kb))
        begun.connect()
        begun.send(f"GET /api/get?subject={'a' * size} HTTP/1.1\r\nHost: localhost\r\n".encode())
        # The server then has had to keep what came so far.
        with client(f"http://{begun.host}:{begun.port}") as api:
            api.get("/healthz")
        begun.send(b"\r\n" * (status == 200))
        assert int(begun.sock.recv(100).split()[1]) == status
        begun.close()


def test_a_request_with_no_host_is_refused(kb, served):
    begun = connection(served(kb))
    begun.request("GET", "/api/log", headers={"Host": ""})
    assert finish(begun)[0] == 403


@pytest.mark.parametrize(("root", "prefix"), [("/kb", "/kb"), ("/kb", ""), ("/a", "")])
def test_the_rules_hold_below_an_asgi_servers_root_path(kb, root, prefix):
    app = create_app(kb, Settings(**TOKENS, max_body=10))
    with TestClient(app, f"http://localhost{prefix}", root_path=root) as api:
        assert api.get("/healthz").status_code == 200
        assert api.get("/api/facts").status_code == 401
        assert "needs a token" in api.get("/v1/models").json()["error"]["message"]
        api.headers["Authorization"] = f"Bearer {TOKENS['write_token']}"
        assert api.post("/api/load", content=WORLD).status_code == 200
        assert "no model" in api.get("/v1/models/other").json()["error"]["message"]
