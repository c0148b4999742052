"""Fit the weights of the signs that rank pairs of passages, and cross-validate them.

It reads only tuning data: HotpotQA's train_100.json, and two-paragraph questions of 2Wiki's `dev`.
"""

import argparse
import json
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from factmend.evaluation.hotpotqa_scoring import mean
from factmend.graph.passages import Passage
from factmend.retrieval.passages.excerpts import excerpt
from factmend.retrieval.passages.pairs import Pairs, Signs
from factmend.retrieval.passages.reranker import shared_reranker

FOLDS = 5
DECAY = 0.15
# 2Wiki's questions come from a few templates, so fewer are taken and each counts for less.
TEMPLATED, TEMPLATED_WORTH = 60, 0.5
# No sign may count against its sense. With no say at all, the second logit would let an unrelated
# passage follow the answer to a question of one hop.
FLOORS = {"same_thing": None, "second_logit": 0.12}


class Case(NamedTuple):
    """A row for each ordered pair of a question's paragraphs."""

    signs: np.ndarray
    is_gold: np.ndarray
    worth: float
    is_reranker_right: bool


def gold_of(example: dict) -> set[str]:
    return {title for title, _ in example["supporting_facts"]}


def case_of(example: dict, worth: float) -> Case:
    question, gold = example["question"], gold_of(example)
    passages = [Passage(title, tuple(map(str.strip, said))) for title, said in example["context"]]
    scores = shared_reranker().scores([(question, excerpt(one, question)) for one in passages])
    logits = dict(zip(passages, scores, strict=True))
    pairs, ordered = Pairs(question, logits), list(permutations(logits, 2))
    return Case(
        np.array([pairs.signs(*pair) for pair in ordered], float),
        np.array([{one.title for one in pair} == gold for pair in ordered]),
        worth,
        {one.title for one in sorted(logits, key=lambda one: -logits[one])[:2]} == gold,
    )


def fit(cases: list[Case]) -> np.ndarray:
    """The likelihood is that of the gold pair, in either order."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = DECAY * weights @ weights / 2, DECAY * weights
        for signs, is_gold, worth, _ in cases:
            scores = signs @ weights
            total += worth * (logsumexp(scores) - logsumexp(scores[is_gold]))
            slope += worth * (softmax(scores) @ signs - softmax(scores[is_gold]) @ signs[is_gold])
        return total, slope

    bounds = [(FLOORS.get(name, 0), None) for name in Signs._fields]
    return minimize(loss, np.full(len(bounds), 0.2), jac=True, bounds=bounds).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds hotpotqa/ and 2wiki/")
    folder = parser.parse_args().data
    hotpot, wiki, split = (
        json.loads((folder / name).read_bytes())
        for name in ("hotpotqa/train_100.json", "2wiki/train_500.json", "2wiki/split.json")
    )
    wiki = [one for one in wiki if one["_id"] in split["dev"] and len(gold_of(one)) == 2]
    cases = [case_of(one, 1) for one in hotpot]
    cases += [case_of(one, TEMPLATED_WORTH) for one in wiki[:TEMPLATED]]
    fitted = [fit([c for n, c in enumerate(cases) if n % FOLDS != fold]) for fold in range(FOLDS)]
    right = [float(c.is_gold[(c.signs @ fitted[n % FOLDS]).argmax()]) for n, c in enumerate(cases)]
    for name, part in {"HotpotQA": slice(len(hotpot)), "2Wiki": slice(len(hotpot), None)}.items():
        alone = mean([float(case.is_reranker_right) for case in cases[part]])
        print(f"| {name} | {len(right[part])} | {alone} | {mean(right[part])} |")
    for name, weight in zip(Signs._fields, fit(cases), strict=True):
        print(f"{name}={weight:.2f}")


if __name__ == "__main__":
    main()
