"""What a graph's worded relations show of their meaning by the things that they join."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from factmend.engine.encoder.bert import WIDTH
from factmend.engine.encoder.matcher import Matcher, Probe, plain_text
from factmend.engine.encoder.options import Features
from factmend.engine.samples import samples
from factmend.engine.worded.turned import turned
from factmend.engine.worded.wordings import Wordings
from factmend.graph.view import View

SLOTS_SAMPLED = 16
# Of all the graph's wordings, so many of the nearest to a question are looked at.
NEAREST = 24
# And of so many relations it is looked up whether they name its subject as a value.
TURNED = 64
# The logit at which a wording is as likely as not to tell what a question asks for.
AKIN = 7.0


class Company(NamedTuple):
    """The mean sentence vector of subjects, and that of values: a relation's own, and its kin's.

    Its kin are the other relations that are worded most like a question. `kinship` is how far
    they can be trusted, `behind` how much nearer than this one they are, and `size` how many names
    `own` rests on.
    """

    own: Tensor
    size: int
    kin: Tensor
    kinship: float = 0.0
    behind: float = 0.0


class Members:
    """Of one version. A relation's facts are sampled when a question first comes near it."""

    def __init__(
        self, matcher: Matcher, features: Features, view: View, wordings: Wordings
    ) -> None:
        self.wordings = wordings
        self._matcher = matcher
        self._features = features
        self._view = view
        pairs = [(id, plain_text(text)) for id, some in wordings.texts.items() for text in some]
        known = features.of(text for _, text in pairs)
        self._ids = [id for id, _ in pairs]
        self._texts = matcher.texts(torch.stack([known[text] for _, text in pairs]))
        self._turned = {
            id: known[text][0]
            for id, relation in wordings.relations.items()
            if turned(relation) and (text := plain_text(relation.statement)) in known
        }
        self._ends: dict[str, Company] = {}

    def nearest(self, questions: Sequence[Probe]) -> list[dict[str, float]]:
        """For each question the nearest relations, with a logit for each, the nearest first."""
        found: list[dict[str, float]] = [{} for _ in questions]
        for some, question in zip(found, questions, strict=True):
            near = self._matcher.nearness(question, self._texts).topk(min(NEAREST, len(self._ids)))
            for at, logit in zip(near.indices.tolist(), near.values.tolist(), strict=True):
                some.setdefault(self._ids[at], logit)
        return found

    def turnable(self, wordings: Sequence[str]) -> list[list[str]]:
        """For each question's wording, the nearest relations that can be read backwards."""
        ids = list(self._turned)
        if len(ids) <= TURNED:
            return [ids for _ in wordings]
        known = self._features.of(map(plain_text, wordings))
        asked = torch.stack([known[plain_text(wording)][0] for wording in wordings])
        nearest = (asked @ torch.stack(list(self._turned.values())).T).topk(TURNED).indices
        return [[ids[at] for at in row] for row in nearest.tolist()]

    def company(self, id: str, is_backward: bool, near: dict[str, float]) -> Company:
        """`near` is from `nearest`. Its relations, and this one, must have been sampled."""
        alone = self._ends[id]
        alone = alone._replace(own=alone.own.flip(0)) if is_backward else alone
        others = {other: logit for other, logit in near.items() if other != id}
        if not others:
            return alone
        shares = (alone.own.new_tensor(list(others.values())) / 2).softmax(0)
        theirs = torch.stack([self._ends[other].own for other in others])
        kin = functional.normalize((shares[:, None, None] * theirs).sum(0), dim=-1)
        behind = max(near.values()) - near.get(id, min(near.values()))
        kinship = (1 + math.tanh((max(others.values()) - AKIN) / 4)) / 2
        return alone._replace(kin=kin, kinship=kinship, behind=min(behind, 10.0))

    def sample(self, ids: Iterable[str]) -> None:
        new = [self.wordings.relations[id] for id in sorted(set(ids)) if id not in self._ends]
        names = [
            [{plain_text(getattr(f, end).label) for f in facts} for end in ("subject", "object")]
            for facts, _ in samples(self._view, new, SLOTS_SAMPLED)
        ]
        known = self._features.of(name for ends in names for end in ends for name in sorted(end))
        nothing = self._texts.meaning.new_zeros(WIDTH)
        for relation, ends in zip(new, names, strict=True):
            sums = [sum((known[name][0] for name in sorted(end)), nothing) for end in ends]
            means = functional.normalize(torch.stack(sums), dim=-1)
            self._ends[relation.id] = Company(means, max(1, *map(len, ends)), means)
