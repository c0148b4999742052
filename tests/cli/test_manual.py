"""The examples of the README and the manual. tests/client/test_docs.py runs those in `pycon`."""

import doctest
import re
import shlex
import tomllib
import uuid
from pathlib import Path

import openpyxl
import pytest

import factmend
from factmend.evaluation.contract import CHECKS
from tests.cli.test_docs import COMMANDS, DOCS, options_of
from tests.engine.llm.conftest import mock  # noqa: F401 (a fixture)
from tests.server.conftest import running

CHECKOUT = DOCS.parent
README = CHECKOUT / "README.md"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shell(run, monkeypatch):
    """Run one line of an example, and give what it printed."""

    def shell(line):
        program, *words = shlex.split(line, comments=True)
        if program == "export":
            monkeypatch.setenv(*words[0].split("=", 1))
            return ""
        assert program == "factmend"
        result = run(*words)
        assert result.status == 0, f"{line}\n{result.err}"
        return result.out

    return shell


@pytest.fixture
def spreadsheet():
    """The README's first table, as the workbook that it stands for."""
    table = re.search(r"(?m)(^\|.*\n)+", README.read_text(encoding="utf-8"))[0]
    header, _, *rows = table.splitlines()
    book = openpyxl.Workbook()
    for row in (header, *rows):
        book.active.append([cell.strip() for cell in row.strip("|").split("|")])
    book.save("staff.xlsx")


def blocks(page, language):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def block(page, language, holding):
    (found,) = (text for text in blocks(page, language) if holding in text)
    return found


def shows(shown, printed):
    """`...` stands for any text, and so does a commit's id."""
    shown = re.sub(r"\b[0-9a-f]{12}\b", "...", shown)
    return doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)


def check_python(code, address, url, capsys):
    """It prints what its comments say, with the test's own server in place of the page's."""
    assert code.count("://") == code.count(address) == 1
    exec(code.replace(address, url), {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", code)


def test_the_readme_leads_from_a_spreadsheet_to_an_openai_client(spreadsheet, shell, capsys):
    for line in block(README, "sh", "factmend load").splitlines():
        printed = shell(line)
        if answer := re.fullmatch(r"factmend ask .*# (.*)", line):
            assert printed.splitlines()[0] == answer[1]
    assert shows(blocks(README, "text")[0], printed), printed
    with factmend.connect("facts.db") as kb, running(kb) as url:
        check_python(block(README, "python", "OpenAI"), "http://127.0.0.1:8000", url, capsys)


def test_the_readmes_neo4j_example_runs(spreadsheet, neo4j_server, monkeypatch, capsys):
    monkeypatch.setenv("NEO4J_USERNAME", neo4j_server.auth[0])
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.auth[1])
    own = f"{neo4j_server.url!r}, graph='test_{uuid.uuid4().hex}'"
    check_python(block(README, "python", "bolt://"), '"bolt://127.0.0.1:7687"', own, capsys)


@pytest.mark.parametrize("name", ["loading.md", "asking.md"])
def test_commands_print_what_the_page_shows(name, shell):
    text = (DOCS / name).read_text(encoding="utf-8")
    # A file's content follows the paragraph that names it.
    for file, content in re.findall(r"`(\w+\.csv)`(?:.+\n)+\n```csv\n([^`]*)", text):
        Path(file).write_text(content, encoding="utf-8")
    steps = re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks(DOCS / name, "console")))
    assert steps
    for line, shown in steps:
        printed = shell(line)
        assert shows(shown, printed), f"{line}\n{printed}"


def test_the_example_of_a_served_model_reaches_it(shell, mock):  # noqa: F811
    mock.answer = lambda request: "Mara Voss"
    shell("factmend edit Ebb author Bo --db facts.db")
    # The mock has set the address that the first line exports.
    _, ask = block(DOCS / "models.md", "sh", "--llm openai:").splitlines()
    assert shell(ask).startswith("Mara Voss\n")


def test_the_example_of_the_contract_fails_a_driver_that_says_nothing(capsys):
    class Silent:
        def generate(self, prompts):
            return [factmend.Reply("", complete=False) for _ in prompts]

    exec(block(DOCS / "models.md", "python", "run_contract"), {"MyDriver": Silent})
    printed = capsys.readouterr().out
    assert all(check in printed for check in CHECKS)
    assert " False " in printed


def test_the_benchmark_that_needs_no_outside_data_runs(shell):
    Path("benchmarks").symlink_to(CHECKOUT / "benchmarks")
    assert "/100" in shell(block(DOCS / "benchmarks.md", "sh", "bench questions"))


@pytest.mark.parametrize("page", [README, *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_examples_use_only_commands_and_options_that_exist(page):
    examples = "".join(blocks(page, "(?:sh|console)"))
    for line in re.findall(r"(?m)^(?:\$ )?factmend (.*)", examples):
        words = shlex.split(line.partition(" | ")[0], comments=True)
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS[words[0]]
        used = {word.partition("=")[0] for word in words if word.startswith("--")}
        assert used <= options_of(command), line


def test_the_architecture_has_the_layers_that_the_linter_holds():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
    *layers, _errors = project["tool"]["importlinter"]["contracts"][0]["layers"]
    table = (DOCS / "architecture.md").read_text(encoding="utf-8").partition("\n## ")[0]
    listed = [re.findall(r"\w+", cell) for cell in re.findall(r"(?m)^\| (`.*?) \|", table)]
    assert listed == [re.findall(r"factmend\.(\w+)", layer) for layer in layers]
