"""Efficacy, paraphrase and locality on CounterFact, KnowEdit or ZsRE, with all edits applied."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from factmend.engine.answer import Answer
from factmend.engine.answerer import Answerer
from factmend.engine.methods import MethodOptions
from factmend.engine.plan import Item
from factmend.errors import FactmendError, InputError
from factmend.evaluation.digests import file_digest
from factmend.evaluation.other_questions import other_questions
from factmend.evaluation.scoring import Accuracy, accuracy
from factmend.graph.batch import Options
from factmend.graph.facts import Origin
from factmend.graph.history import History
from factmend.graph.names import fold, normalise
from factmend.graph.opening import open_store
from factmend.graph.snapshot import Snapshot
from factmend.graph.view import View
from factmend.loaders import editing_sets, mquake
from factmend.loaders.editing_sets import Case, relation_key
from factmend.loaders.jsonstream import json_objects
from factmend.loaders.textfile import TextFile

EFFICACY, PARAPHRASE, LOCALITY, OTHER = MEASURES = (
    "efficacy",
    "paraphrase",
    "locality",
    "other_question",
)


@dataclass(frozen=True)
class Run:
    """With no `target` the store is temporary. `limit` picks so many cases, by `seed`."""

    data: Path
    target: str | None = None
    llm: Any = None
    method: str = "auto"
    planner: Path | None = None
    limit: int | None = None
    seed: int = 0
    database: str | None = None
    auth: Any = field(default=None, repr=False)


@dataclass(frozen=True)
class Result:
    """A measure for which the file has no prompts has no score.

    `left_out` counts the cases that were not scored, by cause. `misses` are the failed prompts.
    """

    cases: int
    left_out: dict[str, int]
    scores: dict[str, Accuracy]
    seconds: float
    misses: list[dict[str, Any]]


class Prompt(NamedTuple):
    measure: str
    case: Case
    text: str


def run_edits(run: Run) -> Result:
    """The method gets the edits and each prompt's text, and nothing else."""
    answerer = Answerer(run.llm, run.method, MethodOptions(run.planner))
    everything = read_file(run.data)
    picked = _picked(everything, run)
    cases, left_out = _standing(picked)
    prompts = list(prompts_of(cases, everything, run.seed))
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="factmend-"))
        target = str(Path(folder, "edits.db")) if run.target is None else run.target
        graph = f"bench-edits-{file_digest(run.data)[:12]}-{len(picked)}-{run.seed}"
        store = stack.enter_context(closing(open_store(target, graph, run.database, run.auth)))
        history = History(store)
        rows = editing_sets.rows_of(picked, str(run.data), edits=True)
        history.commit(rows, Options(edits=True, name="edits", wins="last"))
        started = time.perf_counter()
        answers = _ask(answerer, history.head(), [prompt.text for prompt in prompts])
        seconds = time.perf_counter() - started
        unrelated = [p.text for p in prompts if p.measure in (LOCALITY, OTHER)]
        before = {} if run.llm is None else _ask(answerer, View(Snapshot(store, None)), unrelated)
    marks: dict[str, dict[int, list[bool]]] = {measure: {} for measure in MEASURES}
    misses = []
    for prompt in prompts:
        answer = answers[prompt.text]
        is_right = _is_right(prompt, answer, before.get(prompt.text))
        marks[prompt.measure].setdefault(id(prompt.case), []).append(is_right)
        if not is_right:
            miss = {"measure": prompt.measure, "line": prompt.case.line, "prompt": prompt.text}
            misses.append(miss | {"edit": prompt.case.prompt, "values": answer.values})
    scores = {name: accuracy(list(found.values())) for name, found in marks.items() if found}
    return Result(len(cases), left_out, scores, seconds, misses)


def read_file(path: Path) -> list[Case]:
    file = TextFile.at(path)
    objects = list(json_objects(file))
    if not objects or mquake.is_case(objects[0][1]) or not editing_sets.is_case(objects[0][1]):
        cause = "expected cases of CounterFact, EasyEdit, KnowEdit or ZsRE; for MQuAKE's, use "
        raise InputError(file.name, 0, f"{cause}'factmend bench mquake'.")
    return editing_sets.read_cases(objects, file.name)


def prompts_of(cases: Sequence[Case], everything: Sequence[Case], seed: int) -> Iterator[Prompt]:
    others = other_questions(cases, everything, random.Random(seed))
    for case, other in zip(cases, others, strict=True):
        texts = ((case.prompt,), case.rewordings, case.unrelated, other)
        for measure, some in zip(MEASURES, texts, strict=True):
            yield from (Prompt(measure, case, text) for text in some)


def _picked(cases: list[Case], run: Run) -> list[Case]:
    if run.limit is not None and run.limit < 1:
        raise FactmendError("The limit must be at least 1.")
    if run.limit is None or run.limit >= len(cases):
        return cases
    return [
        cases[at] for at in sorted(random.Random(run.seed).sample(range(len(cases)), run.limit))
    ]


def _standing(cases: list[Case]) -> tuple[list[Case], dict[str, int]]:
    """A case whose prompt lacks its subject stays, and fails: that is the loader's own limit."""
    edits = [case for case in cases if case.new]
    last = {_slot(case): fold(case.new[0].label) for case in edits}
    standing = [c for c in edits if not c.template or last[_slot(c)] == fold(c.new[0].label)]
    left_out = {
        "with no new answer": len(cases) - len(edits),
        "whose slot a later case edits otherwise": len(edits) - len(standing),
    }
    return standing, {cause: count for cause, count in left_out.items() if count}


def _slot(case: Case) -> tuple[str, str]:
    return normalise(case.subject), relation_key(case)


def _ask(answerer: Answerer, view: View, texts: list[str]) -> dict[str, Answer]:
    distinct = list(dict.fromkeys(texts))
    # On one line, as `ask` passes it on.
    answers = answerer.answer(view, [Item(" ".join(text.split()), view) for text in distinct])
    return dict(zip(distinct, answers, strict=True))


def _is_right(prompt: Prompt, answer: Answer, before: Answer | None) -> bool:
    new, given = {fold(name.label) for name in prompt.case.new}, set(map(fold, answer.values))
    # A store may know the target's id by another label.
    ids = {name.id for name in prompt.case.new}
    new.update(fold(e.label) for e in answer.entities or () if ids & {e.id, *e.other_ids})
    if prompt.measure in (EFFICACY, PARAPHRASE):
        return bool(given) and given <= new
    if before is None:
        return given.isdisjoint(new)
    if prompt.measure == LOCALITY:
        return given == set(map(fold, before.values))
    # A model may well come to the same answer by itself.
    is_edited = any(hop.origin is Origin.EDIT for hop in answer.hops)
    return given.isdisjoint(new) or (given == set(map(fold, before.values)) and not is_edited)
