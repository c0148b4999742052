"""A run's figures, with their intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from factmend.engine.answer import Status
from factmend.errors import FactmendError
from factmend.evaluation.scoring import Accuracy, accuracy
from factmend.evaluation.wikicontradict.choice import CONTROLS
from factmend.evaluation.wikicontradict.grading import Grade, grade, grade_values
from factmend.evaluation.wikicontradict.prompting import PROMPTS
from factmend.evaluation.wikicontradict.responses import METHOD, Responses
from factmend.evaluation.wikicontradict.stances import is_yes_no
from factmend.evaluation.wikicontradict.strict import is_strictly_right
from factmend.loaders.wikicontradict import Row

T = TypeVar("T")
ByGroup = dict[str, Accuracy]

GROUPS: dict[str, Callable[[Row], bool]] = {
    "all": lambda row: True,
    "explicit": lambda row: row.kind == "explicit",
    "implicit": lambda row: row.kind == "implicit",
    "yes/no": is_yes_no,
    "not yes/no": lambda row: not is_yes_no(row),
    "one passage": lambda row: row.is_one_passage,
    "two passages": lambda row: not row.is_one_passage,
}


@dataclass(frozen=True, slots=True)
class Report:
    """`grades` are by system ("prompt 1" to "prompt 5", and "method"), group and grade.

    The rest is our method's: its `conflicts` are any with that status, and `strict` those with two
    right answers too. `unanswered` questions of those chosen are in no figure.
    """

    settings: dict[str, Any]
    questions: int
    unanswered: int
    grades: dict[str, dict[str, dict[Grade, Accuracy]]]
    conflicts: ByGroup
    strict: ByGroup
    false_alarms: dict[str, ByGroup]
    marks: list[dict[str, Any]]


def report(rows: Sequence[Row], responses: Responses) -> Report:
    said = [(row, responses.entries[row.key]) for row in rows if row.key in responses.entries]
    said = [(row, entry) for row, entry in said if entry.prompts or entry.method]
    if not said:
        raise FactmendError("No response is to one of these questions: check the files and --part.")
    ours = [(row, entry.method) for row, entry in said if entry.method]
    graded = {
        f"prompt {n}": {row: grade(row, e.prompts[n], n) for row, e in said if n in e.prompts}
        for n in PROMPTS
    }
    graded[METHOD] = {row: grade_values(row, given.values) for row, given in ours}
    strict = {row: is_strictly_right(row, given) for row, given in ours}
    alarms = {
        kind: {r: e.controls[kind].status == Status.CONFLICT for r, e in said if kind in e.controls}
        for kind in CONTROLS
    }
    return Report(
        responses.settings,
        len(said),
        len(rows) - len(said),
        {system: _by_grade(grades) for system, grades in graded.items() if grades},
        _shares({row: given.status == Status.CONFLICT for row, given in ours}),
        _shares(strict),
        {kind: _shares(raised) for kind, raised in alarms.items() if raised},
        [
            {
                "question": row.question,
                "grades": {system: by[row] for system, by in graded.items() if row in by},
                "strict": strict.get(row),
                "false_alarms": [kind for kind, raised in alarms.items() if raised.get(row)],
            }
            for row, _ in said
        ],
    )


def _by_grade(grades: dict[Row, Grade]) -> dict[str, dict[Grade, Accuracy]]:
    return {
        group: {wanted: accuracy([[got is wanted] for got in found]) for wanted in Grade}
        for group, found in _grouped(grades).items()
    }


def _shares(marks: dict[Row, bool]) -> ByGroup:
    return {group: accuracy([[m] for m in found]) for group, found in _grouped(marks).items()}


def _grouped(marks: dict[Row, T]) -> dict[str, list[T]]:
    groups = {name: [m for row, m in marks.items() if holds(row)] for name, holds in GROUPS.items()}
    return {name: found for name, found in groups.items() if found}
