import json
import sys
from typing import NamedTuple

import pytest

from factmend.cli import main

WORLD = """subject,relation,object
Tidewater,author,Mara Voss
Mara Voss,country of birth,Norland
Norland,head of government,Tomas Reyl
Norland,founded,1952-03
"""


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        """It fails unless all of standard output is one document."""
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in (
        *(f"FACTMEND_{n}" for n in ("DB", "LLM", "BRANCH", "PLANNER", "READER")),
        "FORCE_COLOR",
        "GITHUB_ACTIONS",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command line in this process. What would be a traceback is raised."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["factmend", *map(str, arguments)])
        with pytest.raises(SystemExit) as left:
            main()
        return Result(left.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def world(tmp_path):
    path = tmp_path / "world.csv"
    path.write_text(WORLD)
    return path


@pytest.fixture
def on_store(run, target, monkeypatch):
    """On each store, run a command against one graph, which starts empty."""
    if target["auth"]:
        monkeypatch.setenv("NEO4J_USERNAME", target["auth"][0])
        monkeypatch.setenv("NEO4J_PASSWORD", target["auth"][1])
    return lambda command, *rest: run(
        command, "--db", target["target"], "--graph", target["graph"], *rest
    )


@pytest.fixture
def cli(on_store, world):
    """The same, with the world loaded."""
    assert on_store("load", world).status == 0
    return on_store
