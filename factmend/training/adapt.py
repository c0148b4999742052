"""Adapt the shipped planner to one graph."""

import os
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from factmend.engine.encoder import weights
from factmend.engine.encoder.header import read_header
from factmend.engine.planner_files import SHIPPED
from factmend.engine.schema import Schema
from factmend.errors import FactmendError, ModelError
from factmend.graph.batch import Progress
from factmend.graph.view import View
from factmend.loaders.questions import Question
from factmend.training import library
from factmend.training.compose import Composer
from factmend.training.from_graph import graph_domain
from factmend.training.from_questions import add_questions
from factmend.training.loop import train
from factmend.training.rivals import Rivals

RATE = 3e-4
MAX_RELATIONS = 2000
MAX_QUESTIONS = 2000
# So many of the library's domains are gone over again, so that natural wording is not forgotten.
DOMAINS_REPLAYED = 24


@dataclass(frozen=True, slots=True)
class Training:
    """`unused` are the questions for which the graph has no path to just their answers."""

    path: Path
    relations: int
    questions: int
    unused: list[str]


def adapt(
    view: View,
    questions: Sequence[Question],
    output: Path,
    *,
    steps: int,
    seed: int,
    progress: Progress | None,
) -> Training:
    relations = view.relations()
    _check(len(relations), len(questions), output)
    rng, network, schema = random.Random(seed), weights.load(SHIPPED), Schema(view, relations)
    network.eval()
    known = library.read_library()
    domain = graph_domain(schema, known, network.bert)
    unused = add_questions(domain, questions, view, schema, network) if questions else []
    domains = [domain, *rng.sample(known, DOMAINS_REPLAYED)]
    names = library.names_of(domains, rng)
    own, *replayed = (Composer(each, names, rng) for each in domains)
    sources = [
        (lambda: own.composed(longest=4), 0.45),
        library.written([own], rng, min(0.25, 0.01 * len(domain.questions))),
        library.composed(replayed, rng, 0.3),
        library.written(replayed, rng, 0.2),
    ]

    def watch(step: int, _: object) -> None:
        if progress:
            progress("Training", step, steps)

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        rivals = Rivals(domains, network.bert, rng)
        train(network, sources, rivals, rng, steps=steps, rate=RATE, watch=watch)
    header = read_header(SHIPPED)
    note = (
        f"Version {view.version} of a user's graph, and {len(domain.questions)} of their questions"
    )
    weights.write(output, network, replace(header, trained_on=[*header.trained_on, note]))
    return Training(output, len(relations), len(domain.questions), [q.text for q in unused])


def _check(relations: int, questions: int, output: Path) -> None:
    """Before minutes are spent."""
    if not relations:
        raise FactmendError("This graph has no relations to train on: load some facts first.")
    if relations > MAX_RELATIONS or questions > MAX_QUESTIONS:
        raise FactmendError(
            f"Training takes at most {MAX_RELATIONS:,} relations and {MAX_QUESTIONS:,} questions, "
            f"not {relations:,} and {questions:,}: use fewer, or the planner as it comes."
        )
    with suppress(OSError):
        output.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(output.parent, os.W_OK) or not output.parent.is_dir():
        raise ModelError(f"Cannot write {output}: choose another file.")
    if output.exists():
        try:
            read_header(output)
        except ModelError:
            raise ModelError(f"{output} exists and is no planner: choose another file.") from None
