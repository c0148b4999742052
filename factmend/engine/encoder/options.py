"""For each step, the graph's relations that its words may mean."""

import math
from collections import Counter
from collections.abc import Container, Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from factmend.engine.encoder.bert import WIDTH, Bert
from factmend.engine.encoder.matcher import Probe, plain_text, signs, text_features
from factmend.engine.encoder.network import Network
from factmend.engine.magnitudes import Holds
from factmend.engine.remarks import Remarks
from factmend.engine.schema import Schema
from factmend.graph.records import Entity, Relation
from factmend.retrieval.relations import own_names, spoken_names

# The role of a step for which the graph has no relation.
ABSENT = -1

TEXTS_COMPARED = 20
# So many steps with their texts fit the processor's cache.
ROWS_A_PASS = 96
OPTIONS_KEPT = 16
# Of the likeliest relation's chance.
LEAST_CHANCE = 2e-3
# Names are embedded as signs of their kind: so many for each role, and at most so many in all.
NAMES_A_ROLE = 5
NAMES_IN_ALL = 600
FEATURES_KEPT = 20_000
# The network is surer than it is right. This was set on the development questions.
TEMPERATURE = 2.0


class Option(NamedTuple):
    role: int
    chance: float


class Features:
    """The frozen encoder's work on each text, which every version of a graph can use."""

    def __init__(self, bert: Bert) -> None:
        self._bert = bert
        self._known: dict[str, Tensor] = {}

    def of(self, texts: Iterable[str]) -> dict[str, Tensor]:
        wanted = dict.fromkeys(texts)
        if len(self._known) > FEATURES_KEPT:
            self._known = {text: self._known[text] for text in wanted if text in self._known}
        if new := [text for text in wanted if text not in self._known]:
            self._known.update(zip(new, text_features(self._bert, new), strict=True))
        return self._known


class RelationTable:
    """A schema's relations as the matcher reads them: their texts, and signs of their ends."""

    def __init__(self, network: Network, schema: Schema, features: Features) -> None:
        self._matcher = network.matcher
        taken = own_names(schema.relations)
        pairs = [(at, text) for at, r in enumerate(schema.relations) for text in texts_of(r, taken)]
        self._owners = network.bert.pad([[at for at, _ in pairs]])[0]
        if not pairs:
            return
        ends = [_signs_of(schema, role) for role in range(len(schema.things))]
        names = (text for end in ends for texts in end for text in texts)
        known = features.of([*(text for _, text in pairs), *names])
        self._texts = self._matcher.texts(torch.stack([known[text] for _, text in pairs]))
        self._holds = network.bert.pad([[int(holds) for holds in schema.holds]])[0]
        # "Price (EUR)" and "Price (USD)" together are as likely as one "Price" would be.
        alike = Remarks(schema.relations).alike
        sizes = Counter(alike.values())
        shares = [sizes[alike[at]] if at in alike else 1 for at in range(len(schema.relations))]
        self._shares = network.bert.words.new_tensor([TEMPERATURE * math.log(n) for n in shares])
        nothing = network.bert.words.new_zeros(WIDTH)
        self._ends = torch.stack(
            [
                signs([torch.stack([nothing, *(known[t][0] for t in texts)]) for texts in end])
                for end in ends
            ]
        )

    def options(self, probe: Probe) -> list[list[Option]]:
        if not len(self._owners) or not len(probe.absent):
            return [[Option(ABSENT, 1.0)] for _ in probe.absent]
        pieces = zip(*(part.split(ROWS_A_PASS) for part in probe), strict=True)
        return [options for piece in pieces for options in self._options(Probe(*piece))]

    def _options(self, probe: Probe) -> list[list[Option]]:
        leads = self._matcher.leads_to(probe, self._ends).unflatten(1, (-1, 2))
        nearness = self._matcher.nearness(probe, self._texts) + leads.amax(-1)[:, self._owners]
        index = nearness.topk(min(TEXTS_COMPARED, len(self._owners))).indices
        owners = self._owners[index]
        ends = leads.gather(1, owners[..., None].expand(-1, -1, 2))
        fit, backward = self._matcher.fit(probe, self._texts.take(index), self._holds[owners], ends)
        fit = fit - self._shares[owners]
        # A relation counts once, by its best text, however many it has.
        is_beaten = (owners[:, :, None] == owners[:, None]) & (fit[:, :, None] < fit[:, None])
        logits = torch.cat(
            [fit.masked_fill(is_beaten.any(-1), -torch.inf), probe.absent[:, None]], 1
        )
        chances = (logits / TEMPERATURE).softmax(-1)
        turned = (backward / TEMPERATURE).sigmoid()
        ways = torch.cat([chances[:, :-1] * (1 - turned), chances[:, :-1] * turned], 1)
        best = ways.topk(min(OPTIONS_KEPT, ways.shape[1]))
        roles = torch.cat([2 * owners, 2 * owners + 1], 1).gather(1, best.indices)
        rows = zip(roles.tolist(), best.values.tolist(), chances[:, -1].tolist(), strict=True)
        return [
            [
                Option(ABSENT, absent),
                *(
                    Option(*o)
                    for o in zip(found, sure, strict=True)
                    if o[1] > sure[0] * LEAST_CHANCE
                ),
            ]
            for found, sure, absent in rows
        ]


def texts_of(relation: Relation, taken: Container[str]) -> list[str]:
    texts = (*relation.names, *spoken_names(relation, taken), relation.question, relation.statement)
    return list(dict.fromkeys(plain_text(text) for text in texts if text))


def _signs_of(schema: Schema, role: int) -> list[list[str]]:
    """Some names of the things in a role, and the other relations that lead to and from them."""
    if role % 2 and schema.holds[role // 2] >= Holds.DATES:
        return [[], [], []]
    count = min(NAMES_A_ROLE, NAMES_IN_ALL // len(schema.things))
    names = [thing.label for thing in schema.things[role] if isinstance(thing, Entity)][:count]
    others = [other for other in sorted(schema.met[role]) if other // 2 != role // 2]
    to, away = ([schema.relations[o // 2].label for o in others if o % 2 == end] for end in (1, 0))
    return [[plain_text(text) for text in texts] for texts in (names, to, away)]
