"""Running a user's checks. A method is given only the questions, and is judged afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from factmend.engine.answer import Answer
from factmend.engine.causes import Causes
from factmend.engine.judging import passes
from factmend.graph.checks import check_key, checks_in
from factmend.graph.differences import AnswerChange, CheckState, Diff, told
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
        wanted = "" if self.passed else f"; expected {told(self.expected)}"
        return f"{self.question} {told(self.answer.values, self.answer.status)}{wanted}"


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

    def __str__(self) -> str:
        passed = len(self.results) - len(self.failed)
        return f"{passed:,} of {len(self.results):,} checks pass at {self.version}."


def run_checks(checks: Sequence[Check], view: View, ask: Ask) -> CheckRun:
    answers = ask(view, [check.question for check in checks])
    results = [
        CheckResult(check.question, check.expected, answer, passes(check.expected, answer, view))
        for check, answer in zip(checks, answers, strict=True)
    ]
    return CheckRun(view.version, results)


def compare_answers(old: View, new: View, diff: Diff, ask: Ask) -> tuple[int, list[AnswerChange]]:
    """How many checks the two versions have, and those whose answer or verdict differs.

    A check that only the older has counts too, so that dropping it hides nothing. One that is new
    or altered is also listed if it fails.
    """
    had, has = ({check_key(c.question): c for c in checks_in(view)} for view in (old, new))
    keys = sorted(had.keys() | has.keys())
    if not (diff or diff.definitions):
        return len(keys), []
    before = run_checks([had.get(key) or has[key] for key in keys], old, ask).results
    after = run_checks([has.get(key) or had[key] for key in keys], new, ask).results
    causes, changes = Causes(old, new, diff), []
    for key, was, now in zip(keys, before, after, strict=True):
        state = _state(had.get(key), has.get(key))
        differs = _essence(was.answer) != _essence(now.answer)
        is_rewritten = state in ("added", "altered")
        if differs or was.passed != now.passed or (is_rewritten and not now.passed):
            has_cause = differs or not is_rewritten
            changes.append(
                AnswerChange(
                    now.question,
                    now.expected,
                    tuple(was.answer.values),
                    tuple(now.answer.values),
                    was.passed,
                    now.passed,
                    causes.of(was.answer, now.answer, now.expected) if has_cause else (),
                    was.answer.status,
                    now.answer.status,
                    state,
                )
            )
    return len(keys), changes


def _state(was: Check | None, now: Check | None) -> CheckState:
    if was is None or now is None:
        return "added" if now else "removed"
    return "kept" if was.expected == now.expected else "altered"


def _essence(answer: Answer) -> object:
    """A namesake is another answer, and a list in another order is not."""
    return answer.status, set(answer.values), {entity.id for entity in answer.entities or ()}
