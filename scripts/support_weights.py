"""Fit the weights of factmend/engine/passages/support.py to HotpotQA's supporting facts.

    python -m scripts.support_weights train_100.json

It prints the weights, and their F1 on questions left out of the fit, given the right paragraphs.
"""

import sys

import numpy as np
from numpy.typing import NDArray

from factmend.engine.passages.support import LIKELY, Signs, signs
from factmend.evaluation.hotpotqa_scoring import match_facts, mean
from factmend.graph.passages import Citation
from factmend.loaders.hotpotqa import Example, read_examples
from factmend.loaders.passages.held import held_passages

FOLDS = 10
PENALTY = 0.5

Row = tuple[Citation, Signs, bool]


def rows_of(example: Example) -> list[Row]:
    titles = {title for title, _ in example.supporting}
    gold = [(title, list(text)) for title, text in example.context if title in titles]
    chain = held_passages(gold)
    spelled = {passage: title for passage, (title, _) in zip(chain, gold, strict=True)}
    return [
        (cited, found, (spelled[cited.passage], cited.sentence) in example.supporting)
        for cited, found in signs(example.question, example.answer or "", chain).items()
    ]


def fit(questions: list[list[Row]]) -> NDArray[np.float64]:
    """Logistic regression, by Newton's method."""
    inputs = np.array([found for rows in questions for _, found, _ in rows], float)
    wanted = np.array([is_gold for rows in questions for _, _, is_gold in rows], float)
    weights = np.zeros(inputs.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        curve = (inputs.T * chances * (1 - chances)) @ inputs + PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curve, inputs.T @ (chances - wanted) + PENALTY * weights)
    return weights


def f1(rows: list[Row], weights: NDArray[np.float64]) -> float:
    odds = {cited: float(weights @ found) for cited, found, _ in rows}
    best = {cited.passage: cited for cited in sorted(odds, key=odds.__getitem__)}
    kept = [(c.title, c.sentence) for c in odds if odds[c] >= LIKELY or best[c.passage] == c]
    return match_facts(kept, [(c.title, c.sentence) for c, _, is_gold in rows if is_gold]).f1


def main(data: str) -> None:
    questions = [rows_of(example) for example in read_examples(data)]
    marks = []
    for fold in range(FOLDS):
        weights = fit([rows for at, rows in enumerate(questions) if at % FOLDS != fold])
        marks += [f1(rows, weights) for rows in questions[fold::FOLDS]]
    print(f"WEIGHTS = {Signs(*(round(float(weight), 2) for weight in fit(questions)))}")
    print(f"F1 on questions left out: {mean(marks)}")


if __name__ == "__main__":
    main(sys.argv[1])
