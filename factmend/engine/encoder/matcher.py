"""How well a step fits a relation's text, and which way it runs along the relation."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from factmend.engine.encoder.bert import WIDTH, Bert
from factmend.engine.magnitudes import Holds
from factmend.graph.names import relation_words
from factmend.graph.spool import pages

HIDDEN = 128
POLES = 32
# Cosines lie close together, and logits must not.
SHARPNESS = 20
# Signs of the kind of thing at one end of a relation: their names, and the labels of the other
# relations that lead to them and from them.
SIGNS = 3


class StepVectors(NamedTuple):
    """A step's words in context and as bare word pieces, and the step head's own state."""

    meaning: Tensor
    pieces: Tensor
    query: Tensor

    def take(self, index: Tensor) -> "StepVectors":
        return StepVectors(*(part[index] for part in self))


class Texts(NamedTuple):
    """Relations' texts as the matcher holds them."""

    meaning: Tensor
    pieces: Tensor
    hidden: Tensor
    poles: Tensor

    def take(self, index: Tensor) -> "Texts":
        return Texts(*(functional.embedding(index, part) for part in self))


class Probe(NamedTuple):
    """Steps as the matcher holds them. `absent` is the logit that the graph has no such relation.

    `kind` is the kind of thing that the step leads to, and `trust` how much each sign of it counts.
    """

    meaning: Tensor
    pieces: Tensor
    hidden: Tensor
    poles: Tensor
    absent: Tensor
    kind: Tensor
    trust: Tensor


def plain_text(text: str) -> str:
    """A label, alias or template as the words that the encoder reads."""
    return relation_words(text.replace("{}", " x ")).strip(" ?.:") or text


@torch.no_grad()
def text_features(bert: Bert, texts: list[str]) -> Tensor:
    """From the frozen encoder: each text's sentence vector, mean word piece and last word piece.

    The last piece is there for direction: "owned by", "owner of" and "owns" mean nearly the same.
    """
    rows = [tokens.ids for tokens in bert.tokens(texts)]
    features = torch.empty(len(rows), 3, WIDTH, device=bert.words.device)
    for page in pages(sorted(range(len(rows)), key=lambda at: len(rows[at])), 128):
        ids = bert.pad([rows[at] for at in page])
        inner = bert.pad([rows[at][1:-1] or rows[at] for at in page])
        features[page, 0] = (bert(ids) * (ids > 0)[..., None]).sum(1)
        features[page, 1] = (bert.words[inner] * (inner > 0)[..., None]).sum(1)
        features[page, 2] = bert.words[[rows[at][-2] for at in page]]
    return functional.normalize(features, dim=-1)


def signs(groups: list[Tensor]) -> Tensor:
    """From the sentence vectors of each sign's texts. A sign with none is zero."""
    return functional.normalize(torch.stack([group.sum(0) for group in groups]), dim=-1)


class Matcher(nn.Module):
    """Two cosines, and a small network over the pair, which tells opposites from synonyms."""

    def __init__(self, query_width: int) -> None:
        super().__init__()
        self.from_step = nn.Linear(WIDTH + query_width, WIDTH + HIDDEN + POLES + 1 + SIGNS)
        self.from_text = nn.Linear(3 * WIDTH, HIDDEN + POLES)
        self.shift = nn.Linear(HIDDEN, WIDTH, bias=False)
        self.kind = nn.Linear(HIDDEN, WIDTH, bias=False)
        self.usual = nn.Parameter(torch.full((SIGNS,), 0.15))
        self.from_pair = nn.Linear(WIDTH, HIDDEN)
        self.holds = nn.Parameter(torch.zeros(len(Holds), HIDDEN))
        self.verdict = nn.Linear(HIDDEN, 2)
        self.scales = nn.Parameter(torch.tensor([0.8, 0.2]))
        self.drop = nn.Dropout(0.15)
        # Training starts from the frozen encoder's own likeness, which holds for any words.
        for weight in (self.from_step.weight[:WIDTH], self.shift.weight, self.kind.weight):
            nn.init.zeros_(weight)
        nn.init.zeros_(self.verdict.weight)

    def texts(self, features: Tensor) -> Texts:
        hidden, poles = self.from_text(features.flatten(1) * 8).split([HIDDEN, POLES], -1)
        shift = self.shift(self.drop(functional.gelu(hidden))) / SHARPNESS
        meaning = functional.normalize(features[:, 0] + shift, dim=-1)
        return Texts(meaning, features[:, 1], hidden, poles)

    def probe(self, steps: StepVectors) -> Probe:
        mapped = self.from_step(torch.cat([steps.meaning, steps.query], -1))
        shift, hidden, poles, absent, trust = mapped.split([WIDTH, HIDDEN, POLES, 1, SIGNS], -1)
        meaning = functional.normalize(steps.meaning + shift / 8, dim=-1)
        pieces = functional.normalize(steps.pieces, dim=-1)
        kind = steps.meaning + self.kind(self.drop(functional.gelu(hidden))) / 8
        kind, trust = functional.normalize(kind, dim=-1), trust.sigmoid() * SHARPNESS / 2
        return Probe(meaning, pieces, hidden, poles, absent[..., 0] + SHARPNESS / 4, kind, trust)

    def leads_to(self, probe: Probe, ends: Tensor) -> Tensor:
        """For every step and the `signs` of every end, a logit that it leads to such a thing."""
        cosines = (probe.kind @ ends.flatten(0, 1).T).unflatten(1, ends.shape[:2])
        return ((cosines - self.usual * ends.any(-1)) * probe.trust[:, None]).sum(-1)

    def nearness(self, probe: Probe, texts: Texts) -> Tensor:
        """Of every step to every text: the cheap part of `fit`, to make a short list by."""
        meaning, pieces = probe.meaning @ texts.meaning.T, probe.pieces @ texts.pieces.T
        return SHARPNESS * (self.scales[0] * meaning + self.scales[1] * pieces)

    def fit(self, probe: Probe, texts: Texts, holds: Tensor, ends: Tensor) -> tuple[Tensor, Tensor]:
        """For each step and each of its own texts, logits that it fits and that it runs backwards.

        `ends` has the step's `leads_to` for the subjects and the objects of each text's relation.
        """
        product = probe.meaning[:, None] * texts.meaning
        pieces = (probe.pieces[:, None] * texts.pieces).sum(-1)
        hidden = self.from_pair(product * 64) + probe.hidden[:, None] + texts.hidden
        hidden = functional.gelu(hidden + functional.embedding(holds, self.holds))
        change, backward = self.verdict(self.drop(hidden)).unbind(-1)
        near = self.scales[0] * product.sum(-1) + self.scales[1] * pieces
        backward = backward + (probe.poles[:, None] * texts.poles).sum(-1)
        ways = functional.logsigmoid(torch.stack([backward, -backward], -1)) + ends
        return SHARPNESS * near + change + ways.logsumexp(-1), ways[..., 0] - ways[..., 1]
