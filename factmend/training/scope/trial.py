"""Trying a detector on subjects that it was not trained on."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from factmend.retrieval.encoder import Vectors
from factmend.retrieval.scope import RADIUS, THRESHOLD, ScopeDetector
from factmend.training.scope.edits import GAP, Edit, Neighbours

ANSWERED = "answered"
OTHER_RELATION, OTHER_SUBJECT, OBJECT = "other relation", "other subject", "object as subject"
# Stage two reads at most so many of a question's nearest edits, or an early trial would not end.
CANDIDATES = 10
# With fewer questions, the radius that suits them best is chance.
ENOUGH_TO_TUNE = 100


class Probe(NamedTuple):
    """`answers` are the places in the bank of the edits that answer it."""

    question: str
    kind: str
    answers: frozenset[int]


@dataclass(frozen=True, slots=True)
class Score:
    """`false_alarms` is, for each kind of question that no edit answers, the share given one."""

    precision: float
    recall: float
    false_alarms: dict[str, float]


def probes(
    edits: Sequence[Edit], bank: Sequence[Edit], near: Neighbours, rng: random.Random
) -> list[Probe]:
    """A question for each edit. One that is in the bank also gives one that just misses it."""
    about = defaultdict(list)
    for at, edit in enumerate(bank):
        about[edit.slot[0]].append(at)
    found = []
    for number, edit in enumerate(edits):
        answers = frozenset(at for at in about[edit.slot[0]] if bank[at].slot == edit.slot)
        kind = ANSWERED if answers else OTHER_SUBJECT
        found.append(Probe(rng.choice(edit.questions), kind, answers))
        if number % 3 or not edit.object:
            other = near.of_another_relation(edit)
            kind, miss = OTHER_RELATION, other and replace(other, subject=edit.subject)
        else:
            kind, miss = OBJECT, replace(edit, subject=edit.object)
        if not (answers and miss and miss.open_wordings):
            continue
        if not any(bank[at].may_answer(miss) for at in about[miss.slot[0]]):
            question = rng.choice(miss.open_wordings).replace(GAP, miss.subject)
            found.append(Probe(question, kind, frozenset()))
    return found


def best_radius(detector: ScopeDetector, bank: Vectors, asked: Sequence[Probe]) -> float:
    """The widest at which the nearest edit's F1 is near its best, as new wordings lie far out."""
    if len(asked) < ENOUGH_TO_TUNE:
        return RADIUS
    distances = _distances(detector, bank, asked)
    nearest = [(int(row.argmin()), float(row.min())) for row in distances]

    def f1(radius: float) -> float:
        score = _score(asked, [[at] if distance <= radius else [] for at, distance in nearest])
        return 2 * score.precision * score.recall / (score.precision + score.recall or 1)

    scores = {radius: f1(radius) for radius in (RADIUS * 1.05**n for n in range(-40, 21))}
    return max(radius for radius, score in scores.items() if score >= max(scores.values()) - 0.01)


def scores(
    detector: ScopeDetector, sentences: Sequence[str], bank: Vectors, asked: Sequence[Probe]
) -> tuple[Score, Score]:
    """Of all that stage one keeps, and of the one edit that is left after both stages."""
    kept = [
        [int(at) for at in row.argsort()[: (row <= RADIUS).sum()]]
        for row in _distances(detector, bank, asked)
    ]
    # As in the paper, stage two is only asked where stage one keeps several.
    doubts = [(n, at) for n, own in enumerate(kept) if len(own) > 1 for at in own[:CANDIDATES]]
    chances = detector.confirm([(sentences[at], asked[n].question) for n, at in doubts])
    chosen = [own if len(own) == 1 else [] for own in kept]
    for chance, (n, at) in sorted(zip(chances, doubts, strict=True)):
        if chance >= THRESHOLD:
            chosen[n] = [at]
    return _score(asked, kept), _score(asked, chosen)


def _distances(detector: ScopeDetector, bank: Vectors, asked: Sequence[Probe]) -> Vectors:
    questions = detector.vectors([probe.question for probe in asked])
    squares = np.square(questions).sum(1)[:, None] + np.square(bank).sum(1)
    return np.asarray(squares - 2 * questions @ bank.T, np.float32)


def _score(asked: Sequence[Probe], given: Sequence[Sequence[int]]) -> Score:
    right = [len(p.answers.intersection(own)) for p, own in zip(asked, given, strict=True)]
    alarms = defaultdict(list)
    for probe, own in zip(asked, given, strict=True):
        if not probe.answers:
            alarms[probe.kind].append(bool(own))
    return Score(
        sum(right) / (sum(map(len, given)) or 1),
        sum(map(bool, right)) / (sum(bool(probe.answers) for probe in asked) or 1),
        {kind: sum(own) / len(own) for kind, own in sorted(alarms.items())},
    )
