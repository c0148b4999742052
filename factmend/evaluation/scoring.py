"""Accuracy, with its interval, from raw answers."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from factmend.loaders.mquake import Aliases, Case, Triple

Z_95 = 1.959964


@dataclass(frozen=True, slots=True)
class Accuracy:
    """`low` and `high` bound its 95% interval."""

    right: int
    total: int
    accuracy: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.accuracy:.1%} ({self.low:.1%} to {self.high:.1%}, {self.right}/{self.total})"


@dataclass(frozen=True, slots=True)
class Scores:
    """A case is right if any wording is. Of the questions, `hops` have every hop right, `unknown`
    have that status, and `wrong` have a wrong answer with the status `answered`. Those
    three are None for raw answers that hold only the answers' texts.
    """

    case: Accuracy
    question: Accuracy
    hops: Accuracy | None
    unknown: Accuracy | None
    wrong: Accuracy | None
    calibration_error: float | None
    wrong_cases: list[int]


def score(
    cases: Sequence[Case],
    raw: Mapping[int, Any],
    aliases: Aliases,
    trained: Collection[int] = (),
    labelled: Mapping[str, Collection[int]] | None = None,
) -> dict[str, Scores]:
    """The scores of all cases in `raw`, of the edited and the unedited, and by hop count.

    If the planner was `trained` on the start of any, those and the others are given apart too.
    So is each `labelled` group.
    """
    asked = [case for case in cases if case.id in raw]
    groups = {
        "all": asked,
        "edited": [case for case in asked if raw[case.id]["edited"]],
        "unedited": [case for case in asked if not raw[case.id]["edited"]],
    }
    for label, ids in (labelled or {}).items():
        groups[label] = [case for case in asked if case.id in ids]
    hops = {c.id: len(c.new_path if raw[c.id]["edited"] else c.path) for c in asked}
    for count in sorted(set(hops.values())):
        groups[f"{count}-hop"] = [case for case in asked if hops[case.id] == count]
    if any(case.id in trained for case in asked):
        groups["trained-on"] = [case for case in asked if case.id in trained]
        groups["never trained-on"] = [case for case in asked if case.id not in trained]
    names = _with_labels(cases, aliases)
    return {name: _scores(group, raw, names) for name, group in groups.items() if group}


def _with_labels(cases: Sequence[Case], aliases: Aliases) -> Aliases:
    """A file may give one id several labels, and the graph shows only one of them."""
    names = {id: set(listed) for id, listed in aliases.items()}
    for case in cases:
        for hop in (*case.path, *case.new_path, *case.edits):
            for entity in (hop.subject, hop.object):
                names.setdefault(entity.id, set()).add(entity.label)
    return {id: tuple(listed) for id, listed in names.items()}


def marks(cases: Sequence[Case], raw: Mapping[int, Any]) -> dict[int, dict[int, bool]]:
    """Whether each wording that was asked was answered rightly, by case id."""
    return {case.id: _marks(case, raw[case.id]) for case in cases if case.id in raw}


def _marks(case: Case, entry: Mapping[str, Any]) -> dict[int, bool]:
    gold = case.new_answers if entry["edited"] else case.answers
    return {n: _is_among(entry["answers"][n], gold) for n in entry["asked"]}


def _scores(cases: list[Case], raw: Mapping[int, Any], names: Aliases) -> Scores:
    answers = [list(_marks(case, raw[case.id]).values()) for case in cases]
    per_case, per_question = accuracy([[any(row)] for row in answers]), accuracy(answers)
    wrong_cases = [case.id for case, row in zip(cases, answers, strict=True) if not any(row)]
    if not all("hops" in raw[case.id] for case in cases):
        return Scores(per_case, per_question, None, None, None, None, wrong_cases)
    hops, unknown, wrong, given = [], [], [], []
    for case, row in zip(cases, answers, strict=True):
        entry = raw[case.id]
        path = case.new_path if entry["edited"] else case.path
        hops.append([_follows(entry["hops"][n], path, names) for n in entry["asked"]])
        told = [(entry["statuses"][n], entry["confidences"][n]) for n in entry["asked"]]
        marked = list(zip(told, row, strict=True))
        unknown.append([status == "unknown" for status, _ in told])
        wrong.append([status == "answered" and not mark for (status, _), mark in marked])
        given += [(sure, mark) for (status, sure), mark in marked if status == "answered"]
    return Scores(
        per_case,
        per_question,
        accuracy(hops),
        accuracy(unknown),
        accuracy(wrong),
        calibration_error(given),
        wrong_cases,
    )


def _is_among(answer: str, gold: Sequence[str]) -> bool:
    return answer.strip().casefold() in {text.casefold() for text in gold}


def _follows(hops: list[list[str]], path: tuple[Triple, ...], names: Aliases) -> bool:
    return len(hops) == len(path) and all(
        _is_among(hop[2], names[gold.object.id]) for hop, gold in zip(hops, path, strict=True)
    )


def calibration_error(answers: Iterable[tuple[float | None, bool]]) -> float | None:
    """The mean gap between confidence and being right, over ten bins of confidence."""
    bins: defaultdict[int, list[float]] = defaultdict(list)
    for confidence, is_right in answers:
        if confidence is not None:
            bins[int(min(max(10 * confidence, 0), 9))].append(confidence - is_right)
    total = sum(map(len, bins.values()))
    return sum(abs(sum(gaps)) for gaps in bins.values()) / total if total else None


def accuracy(cases: Sequence[Sequence[bool]]) -> Accuracy:
    """Wilson's interval. Wordings of one case go right or wrong together, so count for less."""
    right, total = sum(map(sum, cases)), sum(map(len, cases))
    share = right / total
    variance = sum((sum(marks) - share * len(marks)) ** 2 for marks in cases) / total**2
    size = min(total, share * (1 - share) / variance) if variance > 1e-15 else len(cases)
    return Accuracy(right, total, share, *wilson(share, size))


def wilson(share: float, size: float) -> tuple[float, float]:
    """The 95% interval of a share of so many independent marks."""
    pull = Z_95**2 / size
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, middle - half), min(1.0, middle + half)
