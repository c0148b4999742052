"""Scoring a file of raw answers, whoever wrote it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factmend.errors import FactmendError, InputError
from factmend.evaluation.answer_file import is_whole
from factmend.evaluation.files import read_json
from factmend.evaluation.protocol import EditBank, grouped_counts
from factmend.evaluation.scoring import Scores, score
from factmend.evaluation.selection import Selection
from factmend.loaders.mquake import Case, alias_table

FORM = '{"CASE_ID": {"edited": true, "answers": ["...", "...", "..."]}}'


@dataclass(frozen=True, slots=True)
class Rescored:
    """The accuracies are those of `scores`, and per case unless named otherwise."""

    cases: int
    questions: int
    accuracy: float
    question_accuracy: float
    edited_accuracy: float | None
    unedited_accuracy: float | None
    missing_cases: int
    scores: dict[str, Scores]
    warnings: list[str]


def rescore(
    cases: Sequence[Case],
    path: Path,
    selection: Selection,
    edit_num: int | None = None,
    seed: int = 100,
) -> Rescored:
    """A case is edited if its entry says so. `edit_num` checks that, and chooses the groups."""
    raw = _read(path, {case.id: case for case in cases})
    counts, warnings = grouped_counts(cases), []
    bank = _fitting(cases, counts, raw) if edit_num is None else EditBank(cases, edit_num, seed)
    if counts and not bank:
        warnings.append("The answers do not tell which groups to report: give --edit-num.")
    if bank:
        warnings += _misfits(bank, raw)
    chosen, kept, short = selection.choose(cases, seed, bank), {}, []
    for id, wordings in chosen.items():
        if id in raw and (asked := [n for n in raw[id]["asked"] if n in wordings]):
            kept[id] = raw[id] | {"asked": asked}
            if len(asked) < len(wordings) and "hops" not in raw[id]:
                short.append(id)
    if not kept:
        raise FactmendError(
            f"{path} answers none of the questions chosen: check --split and --skip."
        )
    if blank := [id for id in kept if not any(kept[id]["answers"]) and "hops" not in kept[id]]:
        warnings.append(f"{_some(blank)} no answer at all, which counts as wrong.")
    if short:
        warnings.append(
            f"{_some(short)} fewer answers than wordings. The accuracy per question is of "
            "the answers given, and is too low if a case was left at its first right answer."
        )
    scores = score(cases, kept, alias_table(cases), labelled=bank.groups if bank else None)
    whole = scores["all"]
    edited, unedited = (scores.get(name) for name in ("edited", "unedited"))
    return Rescored(
        whole.case.total,
        whole.question.total,
        whole.case.accuracy,
        whole.question.accuracy,
        edited.case.accuracy if edited else None,
        unedited.case.accuracy if unedited else None,
        len(chosen) - len(kept),
        scores,
        warnings,
    )


def _fitting(cases: Sequence[Case], counts: list[int], raw: Mapping[int, Any]) -> EditBank | None:
    """CF-6334's groups at the one edit count that agrees with the answers."""
    banks = [EditBank(cases, count, 0) for count in counts]
    fitting = [bank for bank in banks if not _misfits(bank, raw)]
    return fitting[0] if len(fitting) == 1 else None


def _misfits(bank: EditBank, raw: Mapping[int, Any]) -> list[str]:
    """Warnings of the answers that a run with this bank would not have saved."""
    unasked = [id for id in raw if id not in bank.askable]
    marked = [id for id in raw if id in bank.askable and raw[id]["edited"] != (id in bank.edited)]
    count, found = f"{bank.edit_num:,} edited cases", []
    if marked:
        found.append(
            f'{_some(marked)} another "edited" than {count} would give, and the file\'s mark '
            "counts: check --edit-num and --seed."
        )
    if unasked:
        found.append(f"{_some(unasked)} no group at {count}, and so no score: check --edit-num.")
    return found


def _some(ids: Sequence[int]) -> str:
    return f"{len(ids):,} cases, such as {ids[0]}, have" if ids[1:] else f"Case {ids[0]} has"


def _read(path: Path, cases: Mapping[int, Case]) -> dict[int, dict[str, Any]]:
    document = read_json(path)
    if not isinstance(document, dict) or not document:
        raise InputError(str(path), 0, f"expected raw answers in the form {FORM}.")
    raw = {}
    for key, entry in document.items():
        if not re.fullmatch(r"\s*[0-9]{1,18}\s*", key):
            raise InputError(str(path), 0, f"{key[:40]!r} is no case id; use the form {FORM}.")
        id = int(key)
        if id not in cases:
            cause = f"case {id} is not in the data; give the data set that was answered."
            raise InputError(str(path), 0, cause)
        if problem := _problem(entry, cases[id]):
            raise InputError(str(path), 0, f"case {id} {problem}.")
        raw[id] = _entry(entry, cases[id])
    # The authors' code marks a case before it answers, so one that was cut short has no answers.
    if not any("answers" in entry for entry in document.values()):
        raise InputError(str(path), 0, f'no case has "answers"; use the form {FORM}.')
    return raw


def _problem(entry: Any, case: Case) -> str:
    if not isinstance(entry, dict) or "edited" not in entry:
        return f'lacks "edited"; use the form {FORM}'
    if entry["edited"] not in (True, False):
        return 'has an "edited" that is neither true nor false; give one, without quotes'
    answers = [] if entry.get("answers") is None else entry["answers"]
    if not isinstance(answers, list) or any(isinstance(one, list | dict) for one in answers):
        return 'has "answers" that are not a list of strings; give one for each wording'
    if len(answers) > len(case.questions):
        return f"has {len(answers)} answers to {len(case.questions)} wordings; give one for each"
    return ""


def _entry(entry: dict[str, Any], case: Case) -> dict[str, Any]:
    """A null is a wrong answer, and a case with no answers has every wording wrong."""
    given = entry.get("answers") or [None] * len(case.questions)
    answers = ["" if one is None else str(one) for one in given]
    plain = {"edited": bool(entry["edited"]), "answers": answers}
    return entry | plain if is_whole(entry | plain) else plain | {"asked": range(len(answers))}
