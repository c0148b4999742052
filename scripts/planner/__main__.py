"""Train the planner, in three stages. The same command goes on after the last finished stage.

The first two never see a quarter of MQuAKE's relations, and their result is kept to measure what
the planner does with relations that are new to it. The last has all the data, and is shipped.
"""

import argparse
import json
import random
import time
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import torch

from factmend.engine.encoder import weights
from factmend.engine.encoder.bert import BASE, shared_bert
from factmend.engine.encoder.header import Header, start_hash
from factmend.engine.encoder.network import Network
from factmend.retrieval.models import best_device
from factmend.training import library
from factmend.training.compose import Composer
from factmend.training.domain import Domain
from factmend.training.loop import train
from factmend.training.rivals import Rivals
from scripts.planner import public

SEED = 0
TOLD_EVERY = 100
TRAINED_ON = [
    f"Adapters and heads for {BASE}, from `python -m scripts.planner` with seed {SEED}",
    "The domains in factmend/training/domains, written by language models and model-labelled",
    "Questions generated from the English labels and aliases of Wikidata's properties (CC0)",
    "The complete questions of the train part of MQuAKE-CF-3k (Zhong, Wu, Manning, Potts and "
    "Chen, 2023, MIT). `starts` has the first 12 hex digits of the SHA-256 of each start's id",
]


class Stage(NamedTuple):
    """`shares` are those of composed, whole, Wikidata's and MQuAKE's questions."""

    name: str
    steps: int
    rate: float
    shares: tuple[float, float, float, float]


STAGES = (
    Stage("planner-first", 4000, 1.3e-3, (0.55, 0.17, 0.14, 0.14)),
    Stage("planner-held-out", 2600, 1e-3, (0.36, 0.38, 0.14, 0.12)),
    Stage("planner", 2800, 7e-4, (0.32, 0.3, 0.1, 0.28)),
)


def run(stage: Stage, network: Network, domains: list[Domain]) -> None:
    """The last two domains are Wikidata and MQuAKE."""
    rng = random.Random(f"{SEED} {stage.steps}")
    names = library.names_of(domains, rng)
    *own, properties, cases = (Composer(domain, names, rng) for domain in domains)
    sources = [
        library.composed(own, rng, stage.shares[0]),
        library.written(own, rng, stage.shares[1]),
        (lambda: properties.composed(longest=2), stage.shares[2]),
        library.written([cases], rng, stage.shares[3]),
    ]
    totals: Counter[str] = Counter()
    started = time.perf_counter()

    def watch(step: int, losses: dict[str, float]) -> None:
        totals.update(losses)
        if step % TOLD_EVERY == 0:
            means = "  ".join(f"{name} {total / TOLD_EVERY:.3f}" for name, total in totals.items())
            print(
                f"{stage.name} {step}  {time.perf_counter() - started:.0f} s  {means}", flush=True
            )
            totals.clear()

    rivals = Rivals(domains, network.bert, rng)
    train(network, sources, rivals, rng, steps=stage.steps, rate=stage.rate, watch=watch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mquake/ and wikidata/")
    parser.add_argument("--output", type=Path, default=Path("runs"), help="a folder")
    parser.add_argument("--stages", type=int, default=len(STAGES), help="stop after so many")
    args = parser.parse_args()
    args.output.mkdir(exist_ok=True)
    names, cases = public.property_names(args.data), public.train_cases(args.data)
    outside = [public.wikidata(names), public.mquake(args.data, cases)]
    relations = sorted(outside[-1].relations)
    left_out = sorted(random.Random(SEED).sample(relations, len(relations) // 4))
    note = "Without " + ", ".join(f"{names[id][0]} ({id})" for id in left_out)
    header = Header(TRAINED_ON, sorted({start_hash(case.path[0].subject.id) for case in cases}))

    before = None
    for stage in STAGES[: args.stages]:
        file, is_last = args.output / f"{stage.name}.safetensors", stage is STAGES[-1]
        if not file.exists():
            torch.manual_seed(SEED)
            network = weights.load(before) if before else Network(shared_bert(best_device()))
            seen = [*library.read_library(is_first_stage=not before), *outside]
            run(
                stage,
                network,
                seen if is_last else [public.without(d, left_out, names) for d in seen],
            )
            weights.write(
                file,
                network,
                header if is_last else replace(header, trained_on=[*TRAINED_ON, note]),
            )
        before = file
    (args.output / "card.json").write_text(json.dumps(asdict(header), indent=1) + "\n")


if __name__ == "__main__":
    main()
