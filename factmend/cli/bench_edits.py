"""The benchmark of single edits: CounterFact, EasyEdit, KnowEdit and ZsRE."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from factmend.cli.options import Database, Json, Llm, Method, Planner
from factmend.cli.output import print_json, print_lines, printing_aside
from factmend.evaluation.edits import MEASURES, Run, run_edits


def edits(
    data: Annotated[Path, Option(help="A CounterFact, EasyEdit, KnowEdit or ZsRE file.")],
    db: Annotated[
        str | None,
        Option(
            metavar="TARGET", help="An SQLite file or a Neo4j URL; by default a temporary file."
        ),
    ] = None,
    llm: Llm = None,
    method: Method = "auto",
    planner: Planner = None,
    limit: Annotated[int | None, Option(help="Take only so many cases, picked at random.")] = None,
    seed: Annotated[int, Option(help="Picks those cases, and the other questions.")] = 0,
    database: Database = None,
    json: Json = False,
) -> None:
    """Apply a file's edits together, and score efficacy, paraphrase and locality."""
    with printing_aside():
        result = run_edits(Run(data, db, llm, method, planner, limit, seed, database))
    if json:
        print_json(asdict(result))
        return
    width = max(map(len, MEASURES))
    print_lines(
        [
            f"{result.cases:,} edits, {f'with {llm}' if llm else 'with no LLM'}; 95% intervals",
            *(
                f"  {name.replace('_', ' '):{width}}  {result.scores.get(name, 'no prompts')}"
                for name in MEASURES
            ),
            *(f"Left out: {count:,} {cause}" for cause, count in result.left_out.items()),
        ]
    )
