"""Running a user's checks. A method is given only the questions, and is judged afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from factmend.engine.answer import Answer
from factmend.graph.checks import checks_in
from factmend.graph.differences import AnswerChange, Diff, listed
from factmend.graph.names import fold
from factmend.graph.records import Check
from factmend.graph.view import View

Ask = Callable[[View, Sequence[str]], list[Answer]]


@dataclass(frozen=True, slots=True)
class CheckResult:
    question: str
    expected: tuple[str, ...]
    answer: Answer
    passed: bool

    def __str__(self) -> str:
        wanted = "" if self.passed else f", expected {listed(self.expected)}"
        return f"{self.question} {listed(self.answer.values)}{wanted}"


@dataclass(frozen=True, slots=True)
class CheckRun:
    """It is true if every check passed."""

    version: str
    results: list[CheckResult]

    @property
    def failed(self) -> list[CheckResult]:
        return [result for result in self.results if not result.passed]

    def __bool__(self) -> bool:
        return not self.failed


def run_checks(checks: Sequence[Check], view: View, ask: Ask) -> CheckRun:
    answers = ask(view, [check.question for check in checks])
    results = [
        CheckResult(check.question, check.expected, answer, _passes(check, answer))
        for check, answer in zip(checks, answers, strict=True)
    ]
    return CheckRun(view.version, results)


def answer_changes(old: View, new: View, diff: Diff, ask: Ask) -> list[AnswerChange]:
    """Of the newer version's checks."""
    checks, slots = checks_in(new), {(d.subject.id, d.relation.id): d for d in diff}
    before, after = (run_checks(checks, view, ask).results for view in (old, new))
    changes = []
    for was, now in zip(before, after, strict=True):
        if was.answer.values != now.answer.values:
            hops = ((h.subject.id, h.relation.id) for h in was.answer.hops + now.answer.hops)
            through = tuple(slots[hop] for hop in dict.fromkeys(hops) if hop in slots)
            values = tuple(was.answer.values), tuple(now.answer.values)
            changes.append(
                AnswerChange(now.question, now.expected, *values, was.passed, now.passed, through)
            )
    return changes


def _passes(check: Check, answer: Answer) -> bool:
    return set(map(fold, check.expected)) == set(map(fold, answer.values))
