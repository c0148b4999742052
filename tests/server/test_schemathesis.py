"""Requests made from the OpenAPI document, valid and not, against the real planner."""

import os
import subprocess
import sys

import factmend
from factmend.cli.demo import WORLD
from tests.server.standing_in import client

# FACTMEND_TEST_EXAMPLES=200 is a longer run, and FACTMEND_TEST_SEED another.
EXAMPLES = os.environ.get("FACTMEND_TEST_EXAMPLES", "8")
SEED = os.environ.get("FACTMEND_TEST_SEED", "8")
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
# A random version would be refused before anything else was looked at.
VERSIONS = '[parameters]\n"query.branch" = "main"\n"query.at" = "main"\n"query.expect" = "main"\n'


class Silent:
    def read(self, asked):
        return [None] * len(asked)


def test_no_request_gets_a_5xx_or_a_reply_that_the_docs_do_not_describe(served, tmp_path):
    with factmend.connect(tmp_path / "facts.db", reader=Silent()) as kb:
        kb.load(WORLD / "world.csv")
        kb.apply(WORLD / "edits.jsonl")
        kb.load([("Norland", "capital", "Ebbford")], name="atlas")
        kb.load([("Norland", "capital", "Saltby")], name="almanac")
        kb.load([{"title": "Norland", "text": "Norland is a country."}])
        assert kb.ask("What is the capital of Norland?").status == "conflict"
        with client(url := served(kb)) as api:
            routes = sum(map(len, api.get("/openapi.json").json()["paths"].values()))
        (tmp_path / "schemathesis.toml").write_text(VERSIONS)
        options = {
            "--checks": ",".join(CHECKS),
            "--phases": "examples,fuzzing",
            "--max-examples": EXAMPLES,
            "--seed": SEED,
            "--generation-database": "none",
            "--suppress-health-check": "all",
            "--request-timeout": "120",
        }
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json"]
        command += ["--no-shrink", "--no-color", *(f"{k}={v}" for k, v in options.items())]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert run.returncode == 0, run.stdout + run.stderr
        assert f"Tested: {routes}\n" in run.stdout, run.stdout
        assert kb.verify()
        assert len(kb.log()) > 5, "no write went through"
        print(run.stdout)
