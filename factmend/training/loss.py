"""From a batch of examples to what the network gets wrong about them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from factmend.engine.encoder.bert import Tokens
from factmend.engine.encoder.network import NEVER, Encoded, Form, Network, Steps
from factmend.engine.plan import MAX_STEPS
from factmend.training.domain import Move
from factmend.training.examples import Example
from factmend.training.rivals import RIGHT, Rivals

# How much a graph that lacks a step's relation counts, beside one that has it.
ABSENT_WEIGHT = 0.35
# A symmetric relation may be stored either way round, so it is taught only to lean forwards.
SYMMETRIC_BACKWARD = 0.25

_binary = functional.binary_cross_entropy_with_logits


class Aligned(NamedTuple):
    """An example by tokens: each path's name, and each (path, step, token) that is marked."""

    example: Example
    tokens: Tokens
    names: list[tuple[int, int]]
    marks: list[tuple[int, int, int]]


def align(example: Example, tokens: Tokens) -> Aligned | None:
    """None if it is too long, or a name has no tokens of its own."""
    owners = [piece for piece in example.pieces for _ in piece.text]
    named: list[list[int]] = [[] for _ in example.paths]
    marks = []
    for at, (start, end) in enumerate(tokens.offsets):
        if start < end:
            piece = owners[start]
            if piece.name is not None:
                named[piece.name].append(at)
            marks += [(path, step, at) for path, step in piece.steps]
    if tokens.is_cut or not all(named):
        return None
    return Aligned(example, tokens, [(found[0], found[-1]) for found in named], marks)


def losses(network: Network, batch: Sequence[Aligned], rivals: Rivals) -> dict[str, Tensor]:
    """Each is a sum over the batch."""
    pad = network.bert.pad
    encoded = network.encode(
        pad([entry.tokens.ids for entry in batch]), pad([entry.tokens.capitals for entry in batch])
    )
    found = {"names": _names(encoded, batch), "form": _form(encoded, batch)}
    paths = [(row, at) for row, entry in enumerate(batch) for at in range(len(entry.names))]
    if not paths:
        return found
    spans = [
        [row, *batch[row].names[at], *[*batch[row].names, (-1, -1)][1 - at]] for row, at in paths
    ]
    steps = network.steps(encoded, pad(spans))
    moves = [batch[row].example.paths[at] for row, at in paths]
    lengths = pad([[len(path)] for path in moves])
    places = torch.arange(MAX_STEPS, device=lengths.device)
    is_step = places < lengths
    found["length"] = _binary(
        steps.goes_on, is_step.float(), (places <= lengths).float(), reduction="sum"
    )
    found["words"] = _words(steps, batch, paths)
    return found | _relations(network, steps, is_step, [m for path in moves for m in path], rivals)


def _names(encoded: Encoded, batch: Sequence[Aligned]) -> Tensor:
    wanted = torch.zeros(encoded.names.shape)
    for row, entry in enumerate(batch):
        for first, last in entry.names:
            wanted[row, first, 0] = wanted[row, last, 1] = wanted[row, first : last + 1, 2] = 1
    has_names = torch.tensor([bool(entry.names) for entry in batch]).to(encoded.ids)
    counted = ((encoded.ids > 0) * has_names[:, None])[..., None] / 3
    return _binary(encoded.names, wanted.to(encoded.names), counted, reduction="sum")


def _form(encoded: Encoded, batch: Sequence[Aligned]) -> Tensor:
    wanted, counted = torch.zeros(2, len(batch), 2)
    for row, (example, _, names, _) in enumerate(batch):
        if example.form >= Form.START:
            # A yes/no comparison is of the path that is named first.
            is_turned = example.form is Form.TEST and names[1] < names[0]
            wanted[row] = float(example.lower_wins != is_turned)
            counted[row, int(max(example.paths, key=len)[-1][0].object != "date")] = 1
    forms = torch.tensor([entry.example.form for entry in batch]).to(encoded.ids)
    order = _binary(
        encoded.lower, wanted.to(encoded.lower), counted.to(encoded.lower), reduction="sum"
    )
    return functional.cross_entropy(encoded.form, forms, reduction="sum") + 2 * order


def _words(steps: Steps, batch: Sequence[Aligned], paths: list[tuple[int, int]]) -> Tensor:
    wanted = torch.zeros(steps.words.shape)
    for number, (row, at) in enumerate(paths):
        for path, step, token in batch[row].marks:
            if path == at:
                wanted[number, step, token] = 1
    wanted = wanted.to(steps.words)
    counted = wanted.amax(-1, keepdim=True) * (steps.words > NEVER)
    return _binary(steps.words, wanted, counted, reduction="sum") / 4


def _relations(
    network: Network, steps: Steps, is_step: Tensor, moves: list[Move], rivals: Rivals
) -> dict[str, Tensor]:
    """Each right text against the wrong ones, and "absent" against the wrong ones alone."""
    candidates = torch.tensor([rivals.sample(relation) for relation, _ in moves]).to(is_step.device)
    rows, holds, is_inverse = candidates[..., :3].unbind(-1)
    ends, end_index = candidates[..., 3:].unique(return_inverse=True)
    distinct, index = rows.unique(return_inverse=True)
    matcher = network.matcher
    probe = matcher.probe(steps.vectors.take(is_step))
    leads = matcher.leads_to(probe, rivals.ends[ends]).gather(1, end_index.flatten(1))
    texts = matcher.texts(rivals.features[distinct]).take(index)
    fit, backward = matcher.fit(probe, texts, holds, leads.view_as(end_index))
    wrong = torch.cat([fit[:, RIGHT:], probe.absent[:, None]], 1).logsumexp(1)
    turned = torch.tensor([[float(is_backward)] for _, is_backward in moves]).to(fit)
    turned = (turned - is_inverse[:, :RIGHT]).abs()
    turned[[relation.is_symmetric for relation, _ in moves]] = SYMMETRIC_BACKWARD
    return {
        "relation": functional.softplus(wrong[:, None] - fit[:, :RIGHT]).sum() / RIGHT,
        "absent": ABSENT_WEIGHT * (wrong - probe.absent).sum(),
        "direction": _binary(backward[:, :RIGHT], turned, reduction="sum") / RIGHT,
    }
