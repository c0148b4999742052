"""HotpotQA's official metrics, with their intervals, for anyone's predictions."""

import re
import string
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, pvariance
from typing import NamedTuple

from factmend.errors import InputError
from factmend.evaluation.files import read_json
from factmend.evaluation.scoring import wilson
from factmend.loaders.hotpotqa import Example, Supporting, read_examples, supporting_facts

NO_ANSWER = "noanswer"
# The official script's names are one of each.
PARTS = {"answer": "", "supporting": "sp_", "joint": "joint_"}
MEASURES = {"EM": "em", "F1": "f1", "precision": "prec", "recall": "recall"}

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:an?|the)\b")


class Predictions(NamedTuple):
    answers: Mapping[str, str]
    supporting: Mapping[str, Collection[Supporting]]


@dataclass(frozen=True, slots=True)
class Mean:
    """`low` and `high` bound its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.mean:.1f} ({100 * self.low:.1f} to {100 * self.high:.1f})"


@dataclass(frozen=True, slots=True)
class Scores:
    """`metrics` have the official script's names. As there, what is `missing` counts as wrong."""

    questions: int
    missing: int
    metrics: dict[str, Mean]
    by_type: dict[str, dict[str, Mean]]


class Match(NamedTuple):
    em: float = 0.0
    prec: float = 0.0
    recall: float = 0.0

    @property
    def f1(self) -> float:
        return 2 * self.prec * self.recall / (self.prec + self.recall or 1)


def score_file(data: Path, predictions: Path) -> Scores:
    """Score a file in the official format against a file of questions with their answers."""
    examples = [example._replace(context=()) for example in read_examples(data)]
    if bare := next((example for example in examples if example.answer is None), None):
        cause = "this question has no answer, as in a test file; give a file that has them."
        raise InputError(str(data), bare.line, cause)
    predicted = read_predictions(predictions)
    if not any(e.id in predicted.answers or e.id in predicted.supporting for e in examples):
        raise InputError(str(predictions), 0, f"it answers no question of {data}; check both.")
    return score(examples, predicted)


def read_predictions(path: Path) -> Predictions:
    document = read_json(path)
    if isinstance(document, dict) and document.keys() & {"answer", "sp"}:
        answers, facts = document.get("answer", {}), document.get("sp", {})
        if isinstance(answers, dict) and isinstance(facts, dict):
            return Predictions(
                {id: _answer(text, id, path) for id, text in answers.items()},
                {id: _facts(listed, id, path) for id, listed in facts.items()},
            )
    cause = (
        'expected HotpotQA\'s predictions: {"answer": {id: text}, "sp": {id: [[title, index]]}}.'
    )
    raise InputError(str(path), 0, cause)


def score(examples: Sequence[Example], predicted: Predictions) -> Scores:
    rows = [_marks(example, predicted) for example in examples]
    by_type = {
        kind: _means([row for row, e in zip(rows, examples, strict=True) if e.kind == kind])
        for kind in sorted({example.kind for example in examples} - {""})
    }
    missing = sum(
        not (e.id in predicted.answers and e.id in predicted.supporting) for e in examples
    )
    return Scores(len(examples), missing, _means(rows), by_type)


def score_lines(scores: Scores) -> Iterator[str]:
    yield f"{scores.questions:,} questions; percentages with 95% intervals"
    yield ("".ljust(12) + "".join(name.ljust(24) for name in MEASURES)).rstrip()
    for part, prefix in PARTS.items():
        cells = (str(scores.metrics[prefix + name]).ljust(24) for name in MEASURES.values())
        yield (part.ljust(12) + "".join(cells)).rstrip()
    for kind, metrics in scores.by_type.items():
        yield f"F1, {kind}: " + ", ".join(f"{p} {metrics[f'{at}f1']}" for p, at in PARTS.items())
    if scores.missing:
        yield f"Without an answer or supporting facts, and scored 0 for that: {scores.missing:,}."


def match_answer(given: str, gold: str) -> Match:
    words, wanted = _words(given), _words(gold)
    is_same = words == wanted
    if not is_same and any(one in (["yes"], ["no"], [NO_ANSWER]) for one in (words, wanted)):
        return Match()
    shared = (Counter(words) & Counter(wanted)).total()
    return Match(is_same, shared / (len(words) or 1), shared / (len(wanted) or 1))


def match_facts(given: Collection[Supporting], gold: Collection[Supporting]) -> Match:
    found, wanted = set(given), set(gold)
    shared = len(found & wanted)
    return Match(found == wanted, shared / (len(found) or 1), shared / (len(wanted) or 1))


def mean(values: Sequence[float]) -> Mean:
    """Wilson's interval, at the size at which marks of 0 and 1 would vary as little as these."""
    share, spread = fmean(values), pvariance(values)
    size = len(values) * (share * (1 - share) / spread if spread > 1e-15 else 1)
    return Mean(share, *wilson(share, size))


def _marks(example: Example, predicted: Predictions) -> dict[str, float]:
    text, facts = predicted.answers.get(example.id), predicted.supporting.get(example.id)
    answer = Match() if text is None else match_answer(text, example.answer or "")
    support = Match() if facts is None else match_facts(facts, example.supporting)
    joint = Match(*(one * other for one, other in zip(answer, support, strict=True)))
    return {
        prefix + name: float(getattr(match, name))
        for prefix, match in zip(PARTS.values(), (answer, support, joint), strict=True)
        for name in MEASURES.values()
    }


def _means(rows: list[dict[str, float]]) -> dict[str, Mean]:
    return {name: mean([row[name] for row in rows]) for name in rows[0]}


def _words(answer: str) -> list[str]:
    return _ARTICLE.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split()


def _answer(text: object, id: str, path: Path) -> str:
    if not isinstance(text, str):
        raise InputError(str(path), 0, f"the answer to {id!r} is not a text; put it in quotes.")
    return text


def _facts(listed: object, id: str, path: Path) -> frozenset[Supporting]:
    try:
        return supporting_facts(listed)
    except ValueError as error:
        raise InputError(str(path), 0, f"for {id!r}, {error}; mend them.") from None
