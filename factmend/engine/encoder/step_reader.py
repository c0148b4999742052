"""Run the step head from each name of a batch, and give its findings as plain values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from factmend.engine.encoder.matcher import Probe, StepVectors
from factmend.engine.encoder.network import Form, Network
from factmend.engine.encoder.reader import Reading
from factmend.engine.start import Span
from factmend.graph.spool import pages

PATHS_A_PASS = 128
# A word that is less likely than this to say any step is not matched alone.
LEAST_SAID = 0.03

# A question, the name that a path starts from, and the question's other name.
Asked = tuple[Reading, Span, Span | None]


class ReadPath(NamedTuple):
    """The tokens that say each step, and by its first token the chance that a word says any.

    `chance` is that of this many steps, and `shorter` and `longer` the odds of one fewer and one
    more. From `row` on, a probe has a row for each step and then for each word.
    """

    steps: list[list[int]]
    words: dict[int, float]
    chance: float
    shorter: float
    longer: float
    row: int


def read_paths(network: Network, asked: Sequence[Asked]) -> tuple[list[ReadPath], Probe]:
    passes: dict[int, list[int]] = {}
    for at, (reading, _, _) in enumerate(asked):
        passes.setdefault(id(reading.encoded), []).append(at)
    paths: dict[int, ReadPath] = {}
    probes: list[Probe] = []
    rows = 0
    for batch in (page for places in passes.values() for page in pages(places, PATHS_A_PASS)):
        found, probe = _read(network, [asked[at] for at in batch], rows)
        paths.update(zip(batch, found, strict=True))
        probes.append(probe)
        rows += len(probe.absent)
    return [paths[at] for at in range(len(asked))], Probe(
        *map(torch.cat, zip(*probes, strict=True))
    )


def _read(network: Network, asked: list[Asked], row: int) -> tuple[list[ReadPath], Probe]:
    """For questions that were encoded in one pass."""
    encoded = asked[0][0].encoded
    spans = network.bert.pad(
        [[r.row, *r.tokens_of(name), *(r.tokens_of(o) if o else (-1, -1))] for r, name, o in asked]
    )
    steps = network.steps(encoded, spans)
    chances = steps.words.sigmoid().cpu().numpy()
    is_said = (chances > 0.5) | (chances == chances.max(-1, keepdims=True))
    paths: list[ReadPath] = []
    picks: list[tuple[int, int]] = []
    alone: list[tuple[int, int, int]] = []
    for at, goes_on in enumerate(steps.goes_on.sigmoid().tolist()):
        reading = asked[at][0]
        length, chance, shorter, longer = _length(goes_on, reading.form)
        said = [is_said[at, step].nonzero()[0].tolist() for step in range(length)]
        paths.append(ReadPath(said, {}, chance, shorter, longer, row + len(picks)))
        picks += [(at, step) for step in range(length)]
        if length:
            own = chances[at, :length]
            likeliest, best = own.max(0).tolist(), own.argmax(0).tolist()
            for first, end in reading.words:
                if likeliest[first] >= LEAST_SAID:
                    paths[-1].words[first] = likeliest[first]
                    alone.append((len(picks), first, end))
                    picks.append((at, best[first]))
    index = spans.new_tensor(picks).view(-1, 2)
    vectors = StepVectors(*(part[index[:, 0], index[:, 1]] for part in steps.vectors))
    if alone:
        places, firsts, ends = spans.new_tensor(alone).T
        pieces = firsts[:, None] + torch.arange(int((ends - firsts).max()), device=spans.device)
        weights = ((pieces < ends[:, None]) / (ends - firsts)[:, None])[..., None]
        where = spans[index[places, 0], :1], pieces.minimum(ends[:, None] - 1)
        vectors.meaning[places] = (encoded.states[where] * weights).sum(1)
        vectors.pieces[places] = (network.bert.words[encoded.ids[where]] * weights).sum(1)
    return paths, network.matcher.probe(vectors)


def _length(goes_on: list[float], form: Form) -> tuple[int, float, float, float]:
    """Only in a test of sameness can a name stand for itself."""
    if form is not Form.SAME:
        goes_on = [1.0, *goes_on[1:]]
    chances = [math.prod(goes_on[:n]) * (1 - stop) for n, stop in enumerate([*goes_on, 0.0])]
    best = int(np.argmax(chances))
    shorter, own, longer = [0.0, *chances, 0.0][best : best + 3]
    return best, own, shorter / own, longer / own
