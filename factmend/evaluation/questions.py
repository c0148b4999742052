"""Questions with known answers, asked of one file of facts: 2WikiMultihopQA, or a user's own."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from factmend import loaders
from factmend.engine.answer import Answer, Status
from factmend.engine.answerer import Answerer
from factmend.engine.methods import MethodOptions
from factmend.engine.plan import Item
from factmend.errors import InputError
from factmend.evaluation.digests import file_digest
from factmend.evaluation.files import read_json
from factmend.evaluation.scoring import Accuracy, accuracy, calibration_error
from factmend.evaluation.selection import part_of
from factmend.graph.batch import Options
from factmend.graph.history import History
from factmend.graph.names import fold
from factmend.graph.opening import open_store
from factmend.loaders.questions import Question


@dataclass(frozen=True)
class Run:
    facts: Path
    target: str
    llm: str | None = None
    method: str = "auto"
    planner: Path | None = None
    database: str | None = None
    auth: Any = field(default=None, repr=False)
    prompts: Path | None = None
    retriever: Any = None
    detector: Path | None = None


@dataclass(frozen=True)
class Result:
    """`wrong` is the share with a wrong answer and the status `answered`."""

    scores: dict[str, Accuracy]
    wrong: Accuracy
    calibration_error: float | None
    seconds: float
    answers: list[dict[str, Any]]


def run_questions(run: Run, questions: Sequence[Question]) -> Result:
    """In a named graph of its own. The method gets each question's text, and nothing else."""
    options = MethodOptions(run.planner, run.prompts, run.retriever, run.detector)
    answerer = Answerer(run.llm, run.method, options)
    graph = f"bench-questions-{file_digest(run.facts)[:12]}"
    with closing(open_store(run.target, graph, run.database, run.auth)) as store:
        history = History(store)
        history.commit(loaders.read(run.facts, edits=False), Options(edits=False, name="facts"))
        view, started = history.head(), time.perf_counter()
        answers = answerer.answer(view, [Item(question.text, view) for question in questions])
    seconds = time.perf_counter() - started
    marks = list(map(is_right, questions, answers))
    groups: dict[str, list[list[bool]]] = {}
    for question, mark in zip(questions, marks, strict=True):
        for group in ("all", *question.groups):
            groups.setdefault(group, []).append([mark])
    pairs = list(zip(answers, marks, strict=True))
    given = [(a.confidence, mark) for a, mark in pairs if a.status is Status.ANSWERED]
    return Result(
        {group: accuracy(groups[group]) for group in sorted(groups)},
        accuracy([[a.status is Status.ANSWERED and not mark] for a, mark in pairs]),
        calibration_error(given),
        seconds,
        [
            {"question": a.question, "values": a.values, "status": a.status, "right": mark}
            | {"confidence": a.confidence}
            for a, mark in pairs
        ],
    )


def is_right(question: Question, answer: Answer) -> bool:
    """Every value and no other, whatever the case and punctuation. With none, `unknown` is."""
    status = Status.ANSWERED if question.answers else Status.UNKNOWN
    return answer.status is status and {*map(fold, answer.values)} == {*map(fold, question.answers)}


def read_2wiki(data: Path, split: Path | None, part: str | None) -> list[Question]:
    records = read_json(data)
    ids = part_of(split, part)
    fields = ("_id", "question", "answer", "type")
    if not isinstance(records, list) or not all(
        isinstance(record, dict) and all(isinstance(record.get(name), str) for name in fields)
        for record in records
    ):
        cause = f"expected 2WikiMultihopQA's list of questions, each with {', '.join(fields)}."
        raise InputError(str(data), 0, cause)
    questions = [
        Question(
            record["question"],
            (record["answer"],),
            (
                "comparisons" if "comparison" in record["type"] else "chains",
                f"type {record['type']}",
            ),
        )
        for record in records
        if ids is None or record["_id"] in ids
    ]
    if not questions:
        raise InputError(str(data), 0, "no question is left to ask; check the split.")
    return questions
