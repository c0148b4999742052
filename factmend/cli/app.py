"""The list of commands."""

from importlib.metadata import version
from typing import Annotated

import typer

from factmend.cli import (
    bench,
    bench_edits,
    bench_gpu,
    bench_hotpotqa,
    bench_questions,
    bench_wikicontradict,
    checking,
    conflicts,
    demo,
    exporting,
    mcp,
    naming,
    passages,
    reading,
    scoring,
    serving,
    training,
    upkeep,
    versions,
    writing,
)
from factmend.cli.bench_spellings import AuthorsCommand

# A pretty traceback would print local variables, and a password may be among them.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"factmend {version('factmend')}")
        raise typer.Exit


@app.callback()
def _about(
    _: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Correct a language model's facts in a versioned knowledge graph, and ask about them.

    Neo4j's user and password come from NEO4J_USERNAME and NEO4J_PASSWORD.
    """


for command in (
    demo.demo,
    writing.load,
    writing.apply,
    writing.edit,
    writing.relation,
    naming.alias,
    naming.rename,
    naming.unify,
    reading.ask,
    reading.get,
    reading.facts,
    passages.passages,
    conflicts.conflicts,
    exporting.export,
    versions.log,
    versions.history,
    versions.diff,
    versions.revert,
    versions.branch,
    versions.tag,
    versions.merge,
    checking.checks,
    checking.check,
    upkeep.verify,
    upkeep.copy,
    training.train,
    mcp.mcp,
    serving.serve,
):
    app.command()(command)
app.command(cls=AuthorsCommand)(scoring.score)
app.command(cls=AuthorsCommand)(scoring.audit)

benchmarks = typer.Typer(help="Run a benchmark.")
benchmarks.command(cls=AuthorsCommand)(bench.mquake)
benchmarks.command("2wiki")(bench_questions.two_wiki)
benchmarks.command()(bench_questions.questions)
benchmarks.command()(bench_hotpotqa.hotpotqa)
benchmarks.command()(bench_wikicontradict.wikicontradict)
benchmarks.command()(bench_edits.edits)
benchmarks.command()(bench_gpu.gpu)
app.add_typer(benchmarks, name="bench")
