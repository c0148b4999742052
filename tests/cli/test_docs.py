import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from factmend.cli.app import app
from factmend.cli.demo import WORLD

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = (DOCS / "cli.md").read_text(encoding="utf-8")


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands(get_command(app)))
ON_MQUAKES_PAGE = ("bench mquake", "score", "audit")
BENCHMARKS = [name for name in COMMANDS if name.startswith("bench ") or name in ON_MQUAKES_PAGE]


def options_of(command):
    spellings = (o for param in command.params for o in (*param.opts, *param.secondary_opts))
    return {spelling for spelling in spellings if spelling.startswith("-")}


def options_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def section(title):
    return PAGE.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def rows():
    return dict(
        re.findall(r"^\| `([a-z0-9 ]*[a-z])[^`]*` \|(.*)", section("Commands"), re.MULTILINE)
    )


def test_the_page_lists_exactly_the_commands():
    assert rows().keys() == COMMANDS.keys()
    assert options_of(get_command(app)) <= options_in(PAGE)


@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in BENCHMARKS])
def test_each_option_is_listed_with_its_command_and_explained(name):
    options, shared = options_of(COMMANDS[name]), options_in(section("Shared options"))
    assert options_in(rows()[name]) == {o for o in options - shared if o.startswith("--")}
    assert options - shared <= options_in(section("Other options"))


@pytest.mark.parametrize("name", BENCHMARKS)
def test_each_option_of_a_benchmark_is_on_its_page(name):
    page = "mquake.md" if name in ON_MQUAKES_PAGE else "benchmarks.md"
    page = {"bench gpu": "models.md", "bench edits": "edit-sets.md"}.get(name, page)
    page = f"{name[6:]}.md" if name in ("bench hotpotqa", "bench wikicontradict") else page
    text = (DOCS / page).read_text(encoding="utf-8") + section("Shared options")
    # Of a pair such as --masking and --no-masking, either will do.
    pairs = ({*param.opts, *param.secondary_opts} for param in COMMANDS[name].params)
    pairs = (pair for pair in pairs if pair & options_of(COMMANDS[name]))
    assert [pair for pair in pairs if not pair & options_in(text)] == []


def test_the_first_example_runs(run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(WORLD, tmp_path / "world"))
    export, *lines = re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    monkeypatch.setenv(*export.removeprefix("export ").split("="))
    for line in lines:
        result = run(*shlex.split(line.partition(" > ")[0])[1:])
        assert (result.status, result.err) == (0, ""), line
        assert result.out
