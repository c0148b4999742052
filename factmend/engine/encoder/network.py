"""The planner's own weights: adapters on the encoder's upper layers, and three heads.

One pass over a question marks its names and gives its form. The step head then reads the same
states from one name outwards. No relation is a class: the matcher compares a step with texts.
"""

import copy
from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from factmend.engine.encoder.bert import WIDTH, Bert, Layer
from factmend.engine.encoder.matcher import Matcher, StepVectors
from factmend.engine.plan import MAX_STEPS

FROZEN_LAYERS = 2
RANK = 32
HEAD_WIDTH = 256
# Tokens further than this from the name are not told apart by their distance.
REACH = 32
NEVER = -1e4


class Form(IntEnum):
    """What is asked. A comparison gives a name, the thing that holds the value, or yes or no."""

    OTHER = 0
    PATH = 1
    COUNT = 2
    SAME = 3
    START = 4
    HOLDER = 5
    TEST = 6

    @property
    def names(self) -> int:
        return 0 if self is Form.OTHER else 1 if self <= Form.COUNT else 2


class Encoded(NamedTuple):
    """Logits that a token opens, closes or is in a name, and that the lower date or number wins."""

    ids: Tensor
    states: Tensor
    names: Tensor
    form: Tensor
    lower: Tensor


class Steps(NamedTuple):
    """For each path and step, logits that the path goes on to it and that each token says it."""

    goes_on: Tensor
    words: Tensor
    vectors: StepVectors


class _Adapted(nn.Module):
    """A frozen linear map, and a low-rank change to it."""

    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.narrow = nn.Parameter(torch.randn(RANK, frozen.in_features) / frozen.in_features**0.5)
        self.widen = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2)
        changed = torch.addmm(self.frozen(rows), rows @ self.narrow.T, self.widen.T)
        return changed.unflatten(0, states.shape[:-1])

    def merged(self) -> nn.Linear:
        self.frozen.weight = nn.Parameter(self.frozen.weight + self.widen @ self.narrow, False)
        return self.frozen


class Network(nn.Module):
    def __init__(self, bert: Bert) -> None:
        super().__init__()
        self.bert = bert
        self.upper = copy.deepcopy(bert.layers[FROZEN_LAYERS:])
        for layer in self.upper:
            for name in ("attend", "out", "up", "down"):
                setattr(layer, name, _Adapted(getattr(layer, name)))
        # The encoder is uncased, and capitals are the best sign of where a name ends.
        self.capital = nn.Parameter(torch.zeros(WIDTH))
        self.names = _perceptron(WIDTH, 3)
        self.form = _perceptron(2 * WIDTH, len(Form) + 2)
        self.narrow = nn.Linear(WIDTH, HEAD_WIDTH)
        self.distance = nn.Parameter(_waves(2 * REACH + 1))
        self.other_name = nn.Parameter(torch.randn(HEAD_WIDTH) / 2)
        self.queries = nn.Parameter(torch.randn(MAX_STEPS, HEAD_WIDTH) / 2)
        self.reader = nn.ModuleList(Layer(HEAD_WIDTH, 2 * HEAD_WIDTH, 8) for _ in range(2))
        self.point = nn.Linear(HEAD_WIDTH, HEAD_WIDTH)
        self.goes_on = nn.Linear(HEAD_WIDTH, 1)
        self.matcher = Matcher(HEAD_WIDTH)
        self.to(bert.words.device)

    def own_weights(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def merge(self) -> None:
        """Fold the adapters into their layers. It then runs faster, but cannot be trained."""
        for layer in self.upper:
            for name, part in list(layer.named_children()):
                if isinstance(part, _Adapted):
                    setattr(layer, name, part.merged())
        self.requires_grad_(False).eval()

    def encode(self, ids: Tensor, capitals: Tensor) -> Encoded:
        mask = ids > 0
        states = self.bert(ids, FROZEN_LAYERS) + capitals[..., None] * self.capital
        for layer in self.upper:
            states = layer(states, mask)
        mean = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        form, lower = self.form(torch.cat([states[:, 0], mean], -1)).split([len(Form), 2], -1)
        return Encoded(ids, states, self.names(states), form, lower)

    def steps(self, encoded: Encoded, paths: Tensor) -> Steps:
        """A path is its question's row, and the first and last token of its name and the other."""
        rows, first, last, other_first, other_last = paths.T
        ids, states = encoded.ids[rows], encoded.states[rows]
        places = torch.arange(ids.shape[1], device=ids.device)
        distance = (places - first[:, None]).clamp(max=0) + (places - last[:, None]).clamp(min=0)
        in_other = (places >= other_first[:, None]) & (places <= other_last[:, None])
        tokens = self.narrow(states) + self.distance[distance.clamp(-REACH, REACH) + REACH]
        tokens = tokens + in_other[..., None] * self.other_name
        read = torch.cat([self.queries.expand(len(ids), -1, -1), tokens], 1)
        mask = functional.pad(ids > 0, (MAX_STEPS, 0), value=True)
        for layer in self.reader:
            read = layer(read, mask)
        queries, tokens = read[:, :MAX_STEPS], read[:, MAX_STEPS:]
        words = self.point(queries) @ tokens.mT / HEAD_WIDTH**0.5 - 2
        words = words.masked_fill(((ids == 0) | in_other | (distance == 0))[:, None], NEVER)
        weights = functional.logsigmoid(words).softmax(-1)
        vectors = StepVectors(weights @ states, weights @ self.bert.words[ids], queries)
        return Steps(self.goes_on(queries)[..., 0], words, vectors)


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 128), nn.GELU(), nn.Linear(128, outputs))


def _waves(count: int) -> Tensor:
    """A start in which near distances are alike."""
    angles = torch.arange(count)[:, None] * torch.logspace(0, -2, HEAD_WIDTH // 2)
    return torch.cat([angles.sin(), angles.cos()], -1) / 2
