"""With `openai:NAME` the server is a proxy, here to one that records what it gets."""

import json
import socket
import threading

import httpx2
import openai
import pytest

from benchmarks.chats.servers import COMPLETION, complete, recording

KEY = "sk-the-owners-own-key-0123456789"
JSON, EVENTS = "application/json", "text/event-stream"
HELLO = [{"role": "user", "content": "Hello there"}]


def event(**delta):
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "big"}
    choices = [{"index": 0, "delta": delta, "finish_reason": None}]
    return b"data: %b\n\n" % json.dumps(chunk | {"choices": choices}).encode()


STREAM = [b": wait\n\n", event(role="assistant"), event(content="Aye"), b"data: [DONE]\n\n"]


@pytest.fixture(scope="module")
def recorder():
    with recording() as recorder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", recorder.url)
        patch.setenv("OPENAI_API_KEY", KEY)
        yield recorder


@pytest.fixture(scope="module")
def client(recorder, client_for):
    return client_for("openai:big", read_token="callers-token")


@pytest.fixture
def upstream(recorder):
    recorder.received.clear()
    recorder.respond = complete
    return recorder


def post(client, body, **options):
    headers = {"Authorization": "Bearer callers-token", "Cookie": "session=1"}
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    url = f"{client.base_url}chat/completions"
    return httpx2.post(url, content=content, headers=headers, **{"timeout": 60, **options})


def test_a_request_on_which_no_fact_bears_goes_and_comes_back_byte_for_byte(client, upstream):
    sent = b"""{"model":"big", "seed": 7, "new_field": {"x": 1.50},
      "tools": [{"type": "function", "function": {"name": "add"}}], "messages": [
      {"role": "user", "content": [{"type": "text", "text": "Add these up"},
                                   {"type": "image_url", "image_url": {"url": "data:,"}}]},
      {"role": "assistant", "content": null, "tool_calls": [{"id": "1"}]},
      {"role": "tool", "tool_call_id": "1", "content": "4"}]}"""
    said = b'{"choices":  [{"message": {"tool_calls": [{"id": "2"}]}}], "own": 1.0}'
    upstream.respond = lambda to: to.reply(200, JSON, said, x_request_id="r1", set_cookie="a=b")
    reply = post(client, sent)
    (got,) = upstream.received
    assert (got.path, got.raw, reply.content) == ("/v1/chat/completions", sent, said)
    assert reply.headers["x-request-id"] == "r1"
    assert "set-cookie" not in reply.headers
    assert got.headers["authorization"] == f"Bearer {KEY}"
    assert not any("callers-token" in v or "session" in v for v in got.headers.values())


def test_so_does_its_stream(client, upstream):
    upstream.respond = lambda to: to.reply(200, EVENTS, *STREAM)
    assert post(client, {"model": "big", "messages": HELLO}).content == b"".join(STREAM)


def test_facts_go_under_the_system_prompt_and_the_hops_come_back(client, upstream, follow_up):
    reply = client.chat.completions.create(model="big", messages=follow_up, temperature=0.3)
    (got,) = upstream.received
    system, *rest = got.body["messages"]
    assert system["content"].startswith("Talk like a pirate.\n\n")
    assert '{"subject": "Corvid Labs", "relation": "CEO", "object": "Noor Aziz"}' in str(system)
    assert (rest, got.body["temperature"]) == (follow_up[1:], 0.3)
    assert reply.id == COMPLETION["id"]
    assert ("Noor Aziz", "edit") in [(h["object"], h["origin"]) for h in reply.factmend["hops"]]
    assert reply.factmend["version"]


def test_a_stream_has_the_hops_on_one_chunk(client, upstream, follow_up):
    whole = b"".join(STREAM)
    upstream.respond = lambda to: to.reply(200, EVENTS, whole[:30], whole[30:])
    chunks = list(client.chat.completions.create(model="big", messages=follow_up, stream=True))
    assert [chunk.choices[0].delta.content for chunk in chunks] == [None, "Aye"]
    assert [hasattr(chunk, "factmend") for chunk in chunks] == [True, False]


def test_a_label_cannot_end_a_turn_or_a_line(client, upstream):
    asked = [{"role": "user", "content": "What is the slogan of Ebb?"}]
    hop, *_ = client.chat.completions.create(model="big", messages=asked).factmend["hops"]
    _, line = upstream.received[0].body["messages"][0]["content"].splitlines()
    assert "<|" not in line
    assert "[INST]" not in line
    assert json.loads(line)["object"] == hop["object"]


@pytest.mark.parametrize(
    ("how", "ceo"),
    [
        ({"model": "big@draft"}, "Bo Lind"),
        ({"model": "any@loaded"}, "Ines Pardo"),
        ({"model": "big", "extra_body": {"factmend": {"branch": "draft"}}}, "Bo Lind"),
        ({"model": "big", "extra_headers": {"X-Factmend-At": "loaded"}}, "Ines Pardo"),
    ],
)
def test_a_version_is_read_and_not_passed_on(client, upstream, follow_up, how, ceo):
    assert client.chat.completions.create(messages=follow_up, **how).factmend["answer"] == ceo
    (got,) = upstream.received
    assert (got.body["model"], sorted(got.body)) == ("big", ["messages", "model"])
    assert "x-factmend-at" not in got.headers


def test_the_models_are_the_servers_own_on_each_branch(client):
    assert [model.id for model in client.models.list()] == ["big", "big@draft"]
    assert client.models.retrieve("big@loaded").id == "big@loaded"
    with pytest.raises(openai.NotFoundError):
        client.models.retrieve("other")


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[" * 100_000,
        b'{"messages": [{"role": "user", "content": "Hi"}], "top_p": NaN}',
        {"messages": []},
        {"messages": ["Hi"]},
        {"messages": HELLO, "model": 3},
        {"messages": HELLO, "model": "big", "Model": "another"},
        {"messages": HELLO, "model": "big@nowhere"},
        {"messages": HELLO, "factmend": {"brunch": "draft"}},
        {"messages": HELLO, "model": "big@draft", "factmend": {"at": "loaded"}},
    ],
    ids=range(10),
)
def test_a_bad_request_is_refused_in_openais_shape(client, upstream, body):
    reply = post(client, body)
    assert reply.status_code in (400, 404)
    assert reply.json()["error"]["message"]
    assert not upstream.received


@pytest.mark.parametrize(
    ("status", "said", "passed_on", "reason"),
    [
        (429, b'{"error": {"message": "Slow down", "code": "rate"}}', 429, "Slow down"),
        (401, b'{"error": {"message": "Bad key %b"}}' % KEY.encode(), 401, "Bad key ***"),
        (503, b"<html>Busy</html>", 503, "Busy"),
        (200, b"<html>Welcome</html>", 502, "no chat completion"),
        (302, b"", 502, "no chat completion"),
    ],
)
def test_a_failure_keeps_its_status_or_becomes_502(
    client, upstream, status, said, passed_on, reason
):
    upstream.respond = lambda to: to.reply(status, JSON, said, retry_after="3")
    with pytest.raises(openai.APIStatusError) as failure:
        client.chat.completions.create(model="big", messages=HELLO)
    assert failure.value.status_code == passed_on
    assert reason in failure.value.body["message"]
    assert failure.value.response.headers["retry-after"] == "3"


def test_a_server_that_hangs_up_gives_502(client, upstream):
    upstream.respond = lambda to: None
    assert post(client, {"messages": HELLO}).status_code == 502


def test_a_stream_that_breaks_off_ends_in_an_error(client, upstream):
    upstream.respond = lambda to: to.reply(200, EVENTS, STREAM[1], content_length="9999")
    with pytest.raises(openai.APIError, match="broke off"):
        list(client.chat.completions.create(model="big", messages=HELLO, stream=True))


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_caller_who_leaves_ends_the_call(client, upstream, has_begun):
    reached, ended = threading.Event(), threading.Event()

    def wait(exchange):
        if has_begun:
            exchange.reply(200, EVENTS, STREAM[1])
        reached.set()
        exchange.connection.settimeout(60)
        if not exchange.connection.recv(1):
            ended.set()

    upstream.respond = wait
    body = json.dumps({"messages": HELLO}).encode()
    head = b"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as caller:
        caller.sendall(head % len(body) + b"Authorization: Bearer callers-token\r\n\r\n" + body)
        assert reached.wait(60)
        seen = b""
        # The stream is passed on as it comes, though it has not ended.
        while has_begun and STREAM[1] not in seen:
            seen += caller.recv(4096) or pytest.fail("the stream was closed")
    assert ended.wait(60)
