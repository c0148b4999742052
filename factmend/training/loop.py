"""The training loop."""

import random
from collections.abc import Callable, Iterator, Sequence

import torch

from factmend.engine.encoder.network import Network
from factmend.graph.spool import pages
from factmend.training.examples import Example
from factmend.training.loss import Aligned, align, losses
from factmend.training.noise import typed
from factmend.training.rivals import Rivals

BATCH = 32
# So many batches are drawn at once and sorted by length, which leaves little padding.
SORTED_TOGETHER = 24

# A source of examples, and its share of them.
Source = tuple[Callable[[], Example], float]
# It is told the step just made, and that step's losses for each example.
Watcher = Callable[[int, dict[str, float]], None]


def train(
    network: Network,
    sources: Sequence[Source],
    rivals: Rivals,
    rng: random.Random,
    *,
    steps: int,
    rate: float,
    watch: Watcher,
) -> None:
    weights = list(network.own_weights().values())
    optimiser = torch.optim.AdamW(weights, rate, (0.9, 0.98), weight_decay=0.02, fused=True)
    warm_up = max(1, min(100, steps // 10))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1, (1 - step / steps) / 0.7)
    )
    network.train()
    for step, batch in zip(range(steps), _batches(network, sources, rng), strict=False):
        parts = losses(network, batch, rivals)
        (torch.stack(list(parts.values())).sum() / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 2.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        watch(step + 1, {name: part.item() / len(batch) for name, part in parts.items()})
    network.eval()


def _batches(
    network: Network, sources: Sequence[Source], rng: random.Random
) -> Iterator[list[Aligned]]:
    makers, shares = zip(*sources, strict=True)
    while True:
        drawn = rng.choices(makers, shares, k=BATCH * SORTED_TOGETHER)
        examples = [typed(make(), rng) for make in drawn]
        tokens = network.bert.tokens([example.text for example in examples])
        aligned = filter(None, map(align, examples, tokens))
        batches = list(pages(sorted(aligned, key=lambda entry: len(entry.tokens.ids)), BATCH))
        rng.shuffle(batches)
        yield from batches
