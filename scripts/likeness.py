"""Fit the weights of `factmend.engine.worded.likeness` on the development edits and sentences.

Besides each file's own prompts there are questions of two hops, ones that run backwards, and ones
that ask for another kind of thing.
"""

import argparse
import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn import functional

import factmend
from benchmarks.edit_sets.__main__ import files
from benchmarks.sentences.__main__ import as_one_file
from benchmarks.sentences.cases import HERE, read_cases, reworded
from factmend.engine.encoder import weights
from factmend.engine.encoder.options import Features
from factmend.engine.plan import Item, Plan
from factmend.engine.plan import Path as Way
from factmend.engine.planner_files import planner_for
from factmend.engine.worded.likeness import Signs
from factmend.engine.worded.planner import WordedPlanner, as_worded
from factmend.engine.worded.wordings import Wordings
from factmend.evaluation.edits import OTHER, PARAPHRASE, prompts_of, read_file
from factmend.graph.batch import Options
from factmend.graph.history import History
from factmend.graph.names import fold
from factmend.graph.opening import open_store
from factmend.graph.view import View
from factmend.loaders.editing_sets import Case, rows_of
from factmend.loaders.wordings import is_question, label_of
from factmend.retrieval.linker import NearLinker, link_by_name
from factmend.retrieval.words import stems

# A wrong answer is worse than none, so a question that must not be answered counts for more.
WRONG_COUNTS = 1.7
# The edit sets have more relations than the sentences, and fewer questions.
EDIT_SETS_COUNT = 2.0
SHRINKAGE = 2e-4
# Most of the other questions are too easy to teach anything.
OTHERS_KEPT = 0.3
# As the right answer: whatever the subject's one slot holds.
ANY = "*"
# A small graph shows less of its relations, and the weights must hold there too.
SMALL = (1,) * 24 + (2,) * 8 + (4,) * 5 + (10,) * 3
GRAPH = "likeness"

# Whether the slot holds the right answer, and how much that counts.
Example = tuple[Signs, bool, float]


def traps(case: Case, cases: list[Case], rng: random.Random) -> Iterator[str]:
    """Questions that use the case's own words, and ask for something else."""
    nouns = [label_of(c.template) for c in cases if c.template.startswith(("The ", "What is the "))]
    nouns = [noun for noun in nouns if "{}" not in noun]
    own = label_of(case.template)
    is_dated = any(map(str.isdigit, case.new[0].label))
    for text in (case.prompt, *case.rewordings):
        opening, _, rest = text.partition(" ")
        if opening == ("When" if is_dated else "Where"):
            yield f"{rng.choice(['Where', 'With whom']) if is_dated else 'When'} {rest}"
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


class Asked(NamedTuple):
    """`value` is the right answer, and is empty where there must be none."""

    text: str
    subject: str
    value: str
    counts: float = 1.0


Graph = tuple[View, list[Asked]]


def of_edit_sets(data: Path, folder: Path, count: int) -> Iterator[Graph]:
    rng = random.Random(0)
    for file in files(data, "dev", count, folder, seed=1):
        every = read_file(file)
        for cases in [every, *(rng.sample(every, size) for size in SMALL)]:
            asked = [
                Asked(p.text, "", ANY if p.measure == PARAPHRASE else "", EDIT_SETS_COUNT)
                for p in prompts_of(cases, every, 0)
                if p.measure != OTHER or rng.random() < OTHERS_KEPT
            ]
            asked += [
                Asked(t, c.subject, "", EDIT_SETS_COUNT)
                for c in cases
                for t in traps(c, every, rng)
            ]
            with (
                tempfile.TemporaryDirectory(dir=folder) as scratch,
                closing(open_store(Path(scratch) / "facts.db", GRAPH)) as store,
            ):
                history = History(store)
                history.commit(rows_of(cases, file.name, True), Options(edits=True, name="edits"))
                yield history.head(), asked


def of_sentences(data: Path, folder: Path, sizes: Sequence[int]) -> Iterator[Graph]:
    rng = random.Random(0)
    every = read_cases(data, 0, seed=1)
    wordings = json.loads((HERE / "wordings-dev.json").read_text("utf-8"))
    held: defaultdict[str, set[str]] = defaultdict(set)
    forms: defaultdict[str, list[str]] = defaultdict(list)
    for case in every:
        held[case.subject].add(case.relation)
        forms[case.relation] += [text.replace(case.subject, "{}") for text in case.questions]
    beside = {id: sorted(set().union(*(s for s in held.values() if id in s))) for id in forms}
    for number, size in enumerate(sizes):
        cases = reworded(rng.sample(every, size), wordings, number)
        edited = {(case.subject, case.relation) for case in cases}
        asked = []
        for case in (case for case in cases if case.questions):
            own = rng.sample(case.questions, min(2, len(case.questions)))
            asked += [Asked(text, case.subject, case.value) for text in own]
            if others := [id for id in beside[case.relation] if (case.subject, id) not in edited]:
                text = rng.choice(forms[rng.choice(others)]).replace("{}", case.subject)
                asked.append(Asked(text, case.subject, ""))
            is_mutual = stems(" ".join(case.questions)) & stems("spouse married twin")
            if rng.random() < 0.4 and not is_mutual and (case.value, case.relation) not in edited:
                text = rng.choice(case.questions).replace(case.subject, case.value)
                asked.append(Asked(text, case.value, ""))
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            with factmend.connect(file := Path(scratch) / "facts.db", graph=GRAPH) as kb:
                as_one_file(kb, cases, Path(scratch) / "in.txt")
            with closing(open_store(file, GRAPH)) as store:
                yield History(store).head(), asked


def examples(graphs: Iterable[Graph]) -> Iterator[Example]:
    planner = None
    for view, asked in graphs:
        if planner is None:
            network = weights.load(planner_for(view))
            network.merge()
            planner = WordedPlanner(network, Features(network.bert), NearLinker())
        wordings = Wordings(view.relations())
        exact = as_worded([Item(each.text, view) for each in asked], wordings)
        asked = [each for at, each in enumerate(asked) if at not in exact]
        linked = link_by_name([(view, each.subject) for each in asked])
        items = [
            (Item(each.text, view), Plan((Way(each.subject, entities, ()),) if entities else ()))
            for each, entities in zip(asked, linked, strict=True)
        ]
        with torch.inference_mode():
            found = planner.candidates(items, wordings)
        for each, candidates in zip(asked, found, strict=True):
            for _, slot, signs in candidates:
                is_own = each.value == ANY and not slot.held.is_backward
                is_held = bool(each.value) and fold(each.value) in fold(slot.held.label)
                yield signs, is_own or is_held, each.counts


def fitted(found: list[Example]) -> Signs:
    """Logistic regression."""
    signs = torch.tensor([example[0] for example in found], dtype=torch.float64)
    same = torch.tensor([example[1] for example in found], dtype=torch.float64)
    counts = torch.tensor([example[2] for example in found], dtype=torch.float64)
    counts *= same + (1 - same) * WRONG_COUNTS
    scales = signs.square().mean(0).sqrt().clamp(min=1e-6)
    scaled = torch.zeros(len(Signs._fields), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([scaled], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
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
    args.folder.mkdir(parents=True, exist_ok=True)
    graphs = chain(
        of_sentences(args.data, args.folder, [*SMALL, *SMALL, 30, 30, 100, 300, 1000]),
        of_edit_sets(args.data, args.folder, args.cases),
    )
    print(fitted(list(examples(graphs))))


if __name__ == "__main__":
    main()
