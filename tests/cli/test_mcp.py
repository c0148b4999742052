"""The real command, driven by the official client."""

import asyncio
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

import factmend

QUESTION = "Who is the head of government of the country of birth of the author of Tidewater?"
EDIT = {"subject": "Norland", "relation": "head of government", "object": "Ada Quill"}
COMMAND = [sys.executable, "-c", "from factmend.cli import main; main()", "mcp"]
NOISY = """
import os
import factmend

print("at import")

class Noisy:
    def prepare(self, snapshot, llm):
        print("by print")
        os.write(1, b"by descriptor\\n")

    def answer(self, items):
        raise factmend.FactmendError("No answer today.")
"""


@pytest.fixture
def db(run, world, tmp_path):
    path = tmp_path / "my facts.db"
    assert run("load", world, "--db", path).status == 0
    return path


def talk(conversation, *options, folder=None):
    command, *arguments = *COMMAND, *map(str, options)
    server = StdioServerParameters(command=command, args=arguments, env={**os.environ}, cwd=folder)

    async def connected():
        async with Client(server, read_timeout_seconds=300) as client:
            return await conversation(client)

    return asyncio.run(connected())


async def called(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


def test_an_agent_proposes_and_checks_and_the_owner_merges_as_told(db, run):
    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {name: tool.annotations.read_only_hint for name, tool in tools.items()} == {
            "ask": True,
            "look_up": True,
            "history": True,
            "propose_edit": False,
        }
        page = (Path(__file__).parents[2] / "docs" / "mcp.md").read_text(encoding="utf-8")
        for name, tool in tools.items():
            arguments = tool.input_schema["properties"]
            assert all(argument["description"] for argument in arguments.values())
            (row,) = re.findall(rf"^\| `{name}` \|.*", page, re.MULTILINE)
            assert {*arguments} <= {*re.findall(r"`(\w+)`", row)}

        outcome = await called(client, "propose_edit", **EDIT)
        assert (await called(client, "ask", question=QUESTION))["text"] == "Tomas Reyl"
        answer = await called(client, "ask", question=QUESTION, at=outcome["branch"])
        assert answer["text"] == "Ada Quill"
        assert [hop["origin"] for hop in answer["hops"]] == ["graph", "graph", "edit"]

        review, merge = map(shlex.split, re.findall(r"`factmend (.*?)`", outcome["notes"][0]))
        assert "Tomas Reyl → Ada Quill" in run(*review).out
        assert run(*merge).status == 0
        assert (await called(client, "ask", question=QUESTION))["text"] == "Ada Quill"
        found = await called(client, "history", subject="Norland", relation=EDIT["relation"])
        assert found["revisions"][1]["commit"]["author"] == "agent"

    talk(conversation, "--db", db.name, folder=db.parent)


def test_the_owner_may_let_edits_through(db):
    async def conversation(client):
        assert (await client.list_tools()).tools[-1].annotations.destructive_hint
        return await called(client, "propose_edit", **EDIT)

    outcome = talk(conversation, "--db", db, "--allow-writes", "--author", "scout")
    assert not outcome["needs_review"]
    with factmend.connect(db) as kb:
        assert kb.branches() == {"main": outcome["commit"]}
        assert kb.log(1)[0].author == "scout"


@pytest.mark.parametrize("ending", ["end of input", "Ctrl-C"])
def test_a_read_only_server_writes_nothing_but_the_protocol(db, tmp_path, ending):
    (tmp_path / "noisy.py").write_text(NOISY)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    command = [*COMMAND, "--db", db, "--read-only", "--method", "noisy:Noisy"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": path}, **pipes) as server:

        def send(method, **message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **message}).encode())
            server.stdin.write(b"\n")
            server.stdin.flush()
            return "id" in message and json.loads(server.stdout.readline())["result"]

        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        assert send("initialize", id=1, params=hello)["serverInfo"]["name"] == "factmend"
        send("notifications/initialized")
        asked = send("tools/call", id=2, params={"name": "ask", "arguments": {"question": "Who?"}})
        assert asked["isError"] and "No answer today." in asked["content"][0]["text"]
        edited = send("tools/call", id=3, params={"name": "propose_edit", "arguments": EDIT})
        assert edited["isError"] and "Unknown tool" in edited["content"][0]["text"]
        if ending == "Ctrl-C":
            server.send_signal(signal.SIGINT)
            server.wait(60)
        out, err = server.communicate(timeout=60)

    assert (out, server.returncode) == (b"", -signal.SIGINT if ending == "Ctrl-C" else 0)
    assert err.decode().splitlines() == ["at import", "by print", "by descriptor"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--read-only", "--allow-writes"], "only one of"),
        (["--review-branch", "main"], "would not wait for review"),
        (["--branch", "draft", "--review-branch", " main"], "would not wait for review"),
        (["--branch", "draft", "--review-branch", "draft"], "would not wait for review"),
        (["--db", "http://"], "not a server's"),
        (["--db", "missing.db"], "no database"),
    ],
)
def test_a_mistake_stops_it_at_the_start(db, run, options, reason):
    run("branch", "draft", "--db", db)
    result = run("mcp", "--db", db, *options)
    assert result.status and not result.out
    assert reason in result.err
