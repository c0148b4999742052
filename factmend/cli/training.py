"""The command that adapts the planner."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from factmend.cli.options import Database, Db, Graph, Json, existing
from factmend.cli.output import print_json, print_lines
from factmend.client.knowledge_base import TRAINING_STEPS

UNUSED_SHOWN = 10


def train(
    db: Db,
    questions: Annotated[
        Path | None, Option(metavar="FILE", help="Your own questions with their answers.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write the weights here, for --planner, and not as the graph's own.",
        ),
    ] = None,
    steps: Annotated[int, Option(help="How many batches to train on.")] = TRAINING_STEPS,
    seed: Annotated[int, Option(help="Picks the examples.")] = 0,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Adapt the planner to this graph's relations, in a few minutes."""
    with existing(db, graph, database) as kb:
        done = kb.train(questions, output=output, steps=steps, seed=seed)
    if json:
        print_json(asdict(done) | {"path": str(done.path)})
        return
    lines = [
        f"Trained on {done.relations:,} relations and {done.questions:,} questions: {done.path}"
    ]
    lines.append("Use it with --planner." if output else "This graph's questions now use it.")
    if done.unused:
        lines.append(f"Not used, as no path leads to just their answers: {len(done.unused):,}")
        lines += [f"  {question}" for question in done.unused[:UNUSED_SHOWN]]
    print_lines(lines)
