"""Fit the weights of `factmend.engine.worded.likeness` on the development stand-ins.

Besides each file's own prompts there are questions of two hops, and ones that run backwards.
"""

import argparse
import random
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import torch
from torch.nn import functional

from benchmarks.edit_sets.__main__ import files
from factmend.engine.encoder import weights
from factmend.engine.encoder.options import Features
from factmend.engine.plan import Item, Plan
from factmend.engine.planner_files import planner_for
from factmend.engine.worded.likeness import Signs
from factmend.engine.worded.planner import WordedPlanner, as_worded
from factmend.engine.worded.wordings import Wordings
from factmend.evaluation.edits import OTHER, PARAPHRASE, prompts_of, read_file
from factmend.graph.batch import Options
from factmend.graph.history import History
from factmend.graph.opening import open_store
from factmend.loaders.editing_sets import Case, rows_of
from factmend.loaders.wordings import is_question, label_of
from factmend.retrieval.linker import NearLinker

# A wrong answer is worse than none, so a question that must not be answered counts for more.
WRONG_COUNTS = 1.2
SHRINKAGE = 2e-4
# Most of the other questions are too easy to teach anything.
OTHERS_KEPT = 0.3

Example = tuple[Signs, bool, str]


def traps(case: Case, cases: list[Case], rng: random.Random) -> Iterator[str]:
    """Questions that use the case's own words, and ask for something else."""
    nouns = [label_of(c.template) for c in cases if c.template.startswith(("The ", "What is the "))]
    nouns = [noun for noun in nouns if "{}" not in noun]
    own = label_of(case.template)
    if rng.random() < 0.25:
        yield case.template.format(f"the {rng.choice(nouns)} of {case.subject}")
    if own in nouns and rng.random() < 0.8:
        outer = rng.choice([case, *rng.sample(cases, 5)])
        yield outer.template.format(rng.choice([f"the {own} of {{}}", f"{{}}'s {own}"])).format(
            case.subject
        )
    if own in ("spouse", "twin city") or rng.random() < 0.6:
        return
    if own in nouns:
        yield rng.choice([f"Who is {{}} the {own} of?", f"Whose {own} is {{}}?"]).format(
            case.subject
        )
    elif not is_question(case.template) and case.template.endswith((" by", " for")):
        yield f"{case.template.format(rng.choice(['Who', 'What']))} {case.subject}?"


def examples(data: Path, folder: Path, count: int) -> Iterator[Example]:
    planner, rng = None, random.Random(0)
    for file in files(data, "dev", count, folder, seed=1):
        cases = read_file(file)
        with closing(open_store(str(folder / "likeness.db"), file.stem, None, None)) as store:
            history = History(store)
            history.commit(rows_of(cases, file.name, True), Options(edits=True, name="edits"))
            view = history.head()
            if planner is None:
                network = weights.load(planner_for(view))
                network.merge()
                planner = WordedPlanner(network, Features(network.bert), NearLinker())
            asked = [
                (prompt.text, prompt.measure == PARAPHRASE, prompt.measure)
                for prompt in prompts_of(cases, cases, 0)
                if prompt.measure != OTHER or rng.random() < OTHERS_KEPT
            ]
            asked += [(text, False, "trap") for case in cases for text in traps(case, cases, rng)]
            wordings = Wordings(view.relations())
            exact = as_worded([Item(text, view) for text, _, _ in asked], wordings)
            asked = [entry for at, entry in enumerate(asked) if at not in exact]
            items = [(Item(text, view), Plan(())) for text, _, _ in asked]
            with torch.inference_mode():
                found = planner.candidates(items, wordings)
        for (text, is_same, kind), candidates in zip(asked, found, strict=True):
            for subject, relation, signs in candidates:
                yield signs, is_same, f"{file.stem}|{kind}|{text}|{relation}|{subject.wording}"


def fitted(found: list[Example]) -> Signs:
    """Logistic regression."""
    signs = torch.tensor([example[0] for example in found], dtype=torch.float64)
    same = torch.tensor([example[1] for example in found], dtype=torch.float64)
    scales = signs.square().mean(0).sqrt().clamp(min=1e-6)
    scaled = torch.zeros(len(Signs._fields), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([scaled], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        counts = same + (1 - same) * WRONG_COUNTS
        total = functional.binary_cross_entropy_with_logits(signs / scales @ scaled, same, counts)
        total = total + SHRINKAGE * scaled[:-1].square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return Signs(*(round(weight, 3) for weight in (scaled / scales).tolist()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds MQuAKE's files")
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--folder", type=Path, default=Path("runs/edit-sets"))
    args = parser.parse_args()
    print(fitted(list(examples(args.data, args.folder, args.cases))))


if __name__ == "__main__":
    main()
