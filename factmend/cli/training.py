"""The command that adapts the planner, or trains a scope detector."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from factmend.cli.options import Branch, Database, Graph, Json, existing
from factmend.cli.output import print_json, print_lines
from factmend.client.detector import train_detector
from factmend.client.knowledge_base import TRAINING_STEPS
from factmend.errors import FactmendError
from factmend.graph.store import MAIN

if TYPE_CHECKING:
    from factmend.training.adapt import Training
    from factmend.training.scope.detector import DetectorTraining

UNUSED_SHOWN = 10


def train(
    db: Annotated[
        str | None,
        Option(envvar="FACTMEND_DB", metavar="TARGET", help="An SQLite file or a Neo4j URL."),
    ] = None,
    questions: Annotated[
        Path | None, Option(metavar="FILE", help="Your own questions with their answers.")
    ] = None,
    scope_detector: Annotated[
        bool, Option("--scope-detector", help="Train pokemqa's scope detector, not the planner.")
    ] = False,
    data: Annotated[
        Path | None,
        Option(metavar="FILE", help="Edits with their questions, for the scope detector."),
    ] = None,
    base: Annotated[
        str | None, Option(metavar="MODEL", help="The encoder that the scope detector starts from.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="Write here, for --planner or --detector, and not as the graph's own.",
        ),
    ] = None,
    steps: Annotated[int, Option(help="How many batches to train on.")] = TRAINING_STEPS,
    seed: Annotated[int, Option(help="Picks the examples.")] = 0,
    branch: Branch = MAIN,
    graph: Graph = "default",
    database: Database = None,
    json: Json = False,
) -> None:
    """Adapt the planner to this graph's relations, or train a scope detector, in minutes."""
    if scope_detector and questions:
        raise FactmendError("--questions is for the planner: give a scope detector's with --data.")
    if not scope_detector and (data or base):
        raise FactmendError("--data and --base are for the scope detector: add --scope-detector.")
    done: Training | DetectorTraining
    if data and output:
        done = train_detector(None, data, output, base, steps, seed)
        lines = _detector_lines(done, is_own=False)
    elif db is None:
        other = ", or give both --data and --output" if scope_detector else ""
        raise BadParameter(f"name a database{other}", param_hint="'--db'")
    else:
        with existing(db, graph, database, branch) as kb:
            if scope_detector:
                done = kb.train_detector(data, output=output, base=base, steps=steps, seed=seed)
                lines = _detector_lines(done, is_own=not output)
            else:
                done = kb.train(questions, output=output, steps=steps, seed=seed)
                lines = _planner_lines(done, is_own=not output)
    if json:
        print_json(asdict(done) | {"path": str(done.path)})
    else:
        print_lines(lines)


def _planner_lines(done: "Training", *, is_own: bool) -> list[str]:
    lines = [
        f"Trained on {done.relations:,} relations and {done.questions:,} questions: {done.path}",
        "This graph's questions now use it." if is_own else "Use it with --planner.",
    ]
    if done.unused:
        lines.append(f"Not used, as no path leads to just their answers: {len(done.unused):,}")
        lines += [f"  {question}" for question in done.unused[:UNUSED_SHOWN]]
    return lines


def _detector_lines(done: "DetectorTraining", *, is_own: bool) -> list[str]:
    lines = [
        f"Trained on {done.trained_on:,} edits, with {done.held_out:,} more held out: {done.path}",
        f"On {sum(done.questions.values()):,} held-out questions, against {done.bank:,} edits:",
    ]
    for name, score in (("Stage one", done.stage_one), ("Both stages", done.both_stages)):
        lines.append(f"  {name}: precision {score.precision:.1%}, recall {score.recall:.1%}")
        lines += [
            f"    false alarms, {kind}: {share:.1%} of {done.questions[kind]:,}"
            for kind, share in score.false_alarms.items()
        ]
    use = "--method pokemqa"
    lines.append(
        f"On this graph, {use} now uses it." if is_own else f"Use it with {use} and --detector."
    )
    return lines
