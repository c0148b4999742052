"""Requests made from the OpenAPI document, valid and not, against the real planner."""

import json
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

import factmend
from factmend.cli.demo import WORLD
from factmend.server.chat import local
from tests.server.standing_in import client

# FACTMEND_TEST_EXAMPLES=200 is a longer run, and FACTMEND_TEST_SEED another.
EXAMPLES = int(os.environ.get("FACTMEND_TEST_EXAMPLES", "8"))
SEED = os.environ.get("FACTMEND_TEST_SEED", "8")
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
# A random version would be refused before anything else was looked at.
VERSIONS = '[parameters]\n"query.branch" = "main"\n"query.at" = "main"\n"query.expect" = "main"\n'
CHAT = "/v1/chat/completions"


class Silent:
    def read(self, asked):
        return [None] * len(asked)


class Echo:
    name = "factmend"

    def generate(self, prompts):
        return [factmend.Reply(prompt.text) for prompt in prompts]


def described(url):
    with client(url) as api:
        return api.get("/openapi.json").json()


def fuzz(url, document, examples, folder):
    (folder / "openapi.json").write_text(json.dumps(document))
    (folder / "schemathesis.toml").write_text(VERSIONS)
    options = {
        "--url": url,
        "--checks": ",".join(CHECKS),
        "--phases": "examples,fuzzing",
        "--max-examples": examples,
        "--seed": SEED,
        "--generation-database": "none",
        "--suppress-health-check": "all",
        "--request-timeout": "120",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json"]
    command += ["--no-shrink", "--no-color", *(f"{k}={v}" for k, v in options.items())]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"Tested: {sum(map(len, document['paths'].values()))}\n" in run.stdout, run.stdout
    print(run.stdout)


def test_no_request_gets_a_5xx_or_a_reply_that_the_docs_do_not_describe(served, tmp_path):
    with factmend.connect(tmp_path / "facts.db", reader=Silent()) as kb:
        kb.load(WORLD / "world.csv")
        kb.apply(WORLD / "edits.jsonl")
        kb.load([("Norland", "capital", "Ebbford")], name="atlas")
        kb.load([("Norland", "capital", "Saltby")], name="almanac")
        kb.load([{"title": "Norland", "text": "Norland is a country."}])
        assert kb.ask("What is the capital of Norland?").status == "conflict"
        url = served(kb)
        fuzz(url, described(url), EXAMPLES, tmp_path)
        assert kb.verify()
        assert len(kb.log()) > 5, "no write went through"


def narrowed_to_chats(document):
    """A proxy takes any role and field, so the document's own chats seldom have a user's turn."""
    paths = {path: held for path, held in document["paths"].items() if path.startswith("/v1/")}
    names = {"enum": ["factmend", "factmend@draft", "factmend@main~1", "other"]}
    paths["/v1/models/{name}"]["get"]["parameters"][0]["schema"] = names
    known = ["Who is its head of government?", "Tell me about Norland", "Who wrote Tidewater?"]
    text = {"anyOf": [{"enum": known}, {"type": "string"}]}
    part = {"type": "object", "required": ["type", "text"]}
    part["properties"] = {"type": {"const": "text"}, "text": text}
    body = paths[CHAT]["post"]["requestBody"]["content"]["application/json"]["schema"]
    fields = body["properties"]
    fields |= local.Options.model_json_schema()["properties"] | {"model": names}
    fields["factmend"]["properties"] = {"branch": {"enum": ["main", "draft"]}}
    fields["messages"]["items"]["required"] = ["role", "content"]
    fields["messages"]["items"]["properties"] = {
        "role": {"enum": ["user", "assistant", "system"]},
        "content": {"anyOf": [text, {"type": "array", "items": part}]},
    }
    return document | {"paths": paths}


@pytest.mark.parametrize("llm", [None, Echo()], ids=["no model", "a driver"])
def test_nor_does_a_chat_that_gets_as_far_as_its_reply(llm, served, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "completion", written := Mock(wraps=local.completion))
    with factmend.connect(tmp_path / "facts.db", llm=llm, reader=Silent()) as kb:
        kb.load(WORLD / "world.csv")
        kb.apply(WORLD / "edits.jsonl")
        kb.branch("draft")
        url = served(kb)
        fuzz(url, narrowed_to_chats(described(url)), 5 * EXAMPLES, tmp_path)
    extras = [call.args[3] for call in written.call_args_list]
    assert len(extras) > EXAMPLES / 2, "too few chats were answered"
    assert any(extra and extra["hops"] for extra in extras), "no chat was given facts"
