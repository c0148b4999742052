import doctest
import re
import uuid
from pathlib import Path

import pytest

import factmend
from factmend.engine.grounding import START
from factmend.engine.llm.registry import DRIVERS

PAGE = Path(__file__).resolve().parents[2] / "docs" / "python.md"
SERVER = '"neo4j://localhost:7687", graph="catalogue"'


class StandIn:
    """It spares a second run of the real model, to which the demo's test puts this question."""

    def generate(self, prompts):
        return [factmend.Reply(self._reply(prompt)) for prompt in prompts]

    def _reply(self, prompt):
        if prompt.choices:
            return "Tidewater" if "Tidewater" in prompt.choices else "no"
        if prompt.pattern:
            return f"capital(country_of_birth(author({START}"
        return "Tokyo" if "Japan" in prompt.text else "unknown"


def examples(page=PAGE, *, scheme=""):
    """Those that connect to a URL of this scheme, or else those that have no URL."""
    blocks = re.findall(r"```pycon\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return "".join(block for block in blocks if (f"{scheme}://" in block) == bool(scheme))


def check(text, **names):
    test = doctest.DocTestParser().get_doctest(text, names, PAGE.name, str(PAGE), 0)
    report = []
    result = doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    assert result.attempted
    assert not result.failed, "".join(report)


def test_the_examples_print_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(DRIVERS, "hf", lambda name: StandIn())
    check(examples())


@pytest.mark.parametrize(
    "page", ["concepts.md", "versions.md", "names.md", "passages.md", "chat.md"]
)
def test_the_examples_of_other_pages_print_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check(examples(PAGE.with_name(page)))


def test_the_neo4j_example_prints_what_the_page_shows(neo4j_server, monkeypatch):
    monkeypatch.setenv("NEO4J_USERNAME", neo4j_server.auth[0])
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.auth[1])
    text = examples(scheme="neo4j").replace(SERVER, "url, graph=graph")
    assert "://" not in text, "an example may reach only the test's own server"
    check(text, factmend=factmend, url=neo4j_server.url, graph=f"test_{uuid.uuid4().hex}")


def test_so_does_the_example_of_a_server(served, tmp_path):
    text = examples(scheme="http").replace('"http://localhost:8000"', "url")
    assert "://" not in text, "an example may reach only the test's own server"
    with factmend.connect(tmp_path / "facts.db") as kb:
        check(text, factmend=factmend, url=served(kb))


def test_every_public_name_is_on_the_page():
    code = " ".join(re.findall(r"`([^`\n]+)`", PAGE.read_text(encoding="utf-8")))
    names = {*factmend.__all__, *(name for name in dir(factmend.KnowledgeBase) if name[0] != "_")}
    assert names - set(re.findall(r"\w+", code)) == set()
