"""The HotpotQA benchmark's command."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from factmend.cli.options import Database, Json, Llm
from factmend.cli.output import print_json, print_lines, printing_aside
from factmend.client.progress import terminal_progress
from factmend.evaluation.hotpotqa import Result, Run, Setting, run_hotpotqa
from factmend.evaluation.hotpotqa_scoring import score_lines


def hotpotqa(
    data: Annotated[Path, Option(help="HotpotQA's JSON or Parquet file, with answers or not.")],
    setting: Annotated[Setting, Option(help="Where the passages come from.")] = Setting.DISTRACTOR,
    corpus: Annotated[
        list[Path] | None,
        Option(help="For fullwiki, a file or folder of passages to load. May be repeated."),
    ] = None,
    db: Annotated[
        str | None,
        Option(
            envvar="FACTMEND_DB",
            metavar="TARGET",
            help="Where a corpus is, or goes; by default hotpotqa.db beside the output.",
        ),
    ] = None,
    graph: Annotated[
        str, Option(metavar="NAME", help="For fullwiki with no --corpus, the named graph to read.")
    ] = "default",
    output: Annotated[
        Path | None, Option(help="The prediction file; by default in the folder runs.")
    ] = None,
    limit: Annotated[int | None, Option(help="Ask only so many, picked at random.")] = None,
    seed: Annotated[int, Option(help="Picks the questions for --limit.")] = 0,
    llm: Llm = None,
    reader: Annotated[
        str | None,
        Option(metavar="MODEL", help="What reads the passages: a model's name or folder, or llm."),
    ] = None,
    restart: Annotated[bool, Option("--restart", help="Do not resume; begin again.")] = False,
    database: Database = None,
    json: Json = False,
) -> None:
    """Run HotpotQA and write its official prediction file. The same command resumes a run."""
    output = output or Path("runs", f"hotpotqa-{data.stem}-{setting}.json")
    files = tuple(corpus or ())
    run = Run(data, output, setting, files, db, graph, limit, seed, llm, reader, restart, database)
    with printing_aside(), terminal_progress("Preparing", "questions") as progress:
        result = run_hotpotqa(run, progress)
    if json:
        print_json(asdict(result))
    else:
        print_lines(_lines(result))


def _lines(result: Result) -> Iterator[str]:
    model = f", with the LLM {result.llm}" if result.llm not in (None, result.reader) else ""
    yield f"HotpotQA, {result.setting}, read by {result.reader}{model}"
    if result.scores:
        yield from score_lines(result.scores)
    else:
        yield f"{result.questions:,} questions, not scored: the file lacks answers."
    yield f"Unknown: {result.unknown}. Conflict: {result.conflict}."
    yield f"Seconds a question: {result.seconds:.2f}"
    yield f"Predictions: {result.output}"
