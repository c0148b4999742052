"""For each step of an example: its relation's texts, and some that it must not be taken for."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch

from factmend.engine.encoder.bert import Bert
from factmend.engine.encoder.matcher import plain_text, signs, text_features
from factmend.engine.magnitudes import Holds
from factmend.training.domain import Domain, Wordings

RIGHT = 3
WRONG = 17
NEIGHBOURS = 24
GRAPHS = 3
# A label this near to one of a relation's own, on another kind or in another domain, may mean it.
MAY_MEAN_THE_SAME = 0.72
_HOLDS = {"date": Holds.DATES, "number": Holds.NUMBERS, "any": Holds.UNKNOWN}


class Candidate(NamedTuple):
    text: int
    holds: Holds
    is_inverse: bool = False
    # Rows of `ends`, of which 0 shows nothing.
    subjects: int = 0
    objects: int = 0


class Rivals:
    """`features` has a row for each text of the domains, and `ends` for each end of a relation."""

    def __init__(self, domains: Sequence[Domain], bert: Bert, rng: random.Random) -> None:
        self._rng = rng
        self._rows: dict[str, int] = {}
        self._domain = {relation: d for d in domains for relation in d.relations.values()}
        self._signs: list[list[list[int]]] = [[[], [], []]]
        self._ends = {r: self._ends_of(r, domain) for r, domain in self._domain.items()}
        self._own = {relation: self._texts(relation) for relation in self._domain}
        self._not = {r: self._candidates(r, r.lines.get("not", [])) for r in self._domain}
        self._anywhere = [text for texts in self._own.values() for text in texts[:3]]
        self.features = text_features(bert, list(self._rows))
        meanings = self.features[:, 0]
        self.ends = torch.stack([signs([meanings[rows] for rows in end]) for end in self._signs])
        self._near: dict[Wordings, tuple[list[Candidate], list[float]]] = {}
        self._far: dict[Wordings, list[Candidate]] = {}

    def sample(self, relation: Wordings) -> list[Candidate]:
        """RIGHT texts of the relation, and then WRONG ones."""
        if relation not in self._near:
            self._find_rivals(relation)
        rng, (near, weights) = self._rng, self._near[relation]
        own, close = self._own[relation], self._not[relation]
        chosen = rng.sample(own, RIGHT) if len(own) >= RIGHT else rng.choices(own, k=RIGHT)
        chosen += rng.sample(close, min(len(close), 3))
        chosen += rng.choices(near, weights, k=11) if near else []
        chosen += rng.choices(self._far[relation], k=RIGHT + WRONG - len(chosen))
        if rng.random() < 0.2:
            return [Candidate(text.text, Holds.UNKNOWN, text.is_inverse) for text in chosen]
        if rng.random() < 0.1:
            # Dates and amounts are often stored as words.
            return [text._replace(holds=min(text.holds, Holds.NAMES)) for text in chosen]
        return chosen

    def _texts(self, relation: Wordings) -> list[Candidate]:
        lines = relation.lines
        asked = [text.replace("[", "").replace("]", "") for text in lines.get("ask", [])[:1]]
        own = self._candidates(relation, lines["label"] + lines.get("template", asked))
        inverse = self._candidates(relation, lines.get("inverse", []))
        rows = {text.text for text in own}
        return own + [
            Candidate(text.text, text.holds, True, text.objects, text.subjects)
            for text in inverse
            if text.text not in rows
        ]

    def _candidates(self, relation: Wordings, texts: list[str]) -> list[Candidate]:
        holds = _HOLDS.get(relation.object, Holds.NAMES)
        return [
            Candidate(row, holds, False, *self._rng.choice(self._ends[relation]))
            for row in dict.fromkeys(self._rows_of(texts))
        ]

    def _rows_of(self, texts: list[str]) -> list[int]:
        return [self._rows.setdefault(plain_text(text), len(self._rows)) for text in texts]

    def _ends_of(self, relation: Wordings, domain: Domain) -> list[tuple[int, int]]:
        """As a few different graphs of the domain would show them."""
        return [
            (
                self._end(relation, relation.subject, domain),
                self._end(relation, relation.object, domain),
            )
            for _ in range(GRAPHS)
        ]

    def _end(self, relation: Wordings, kind: str, domain: Domain) -> int:
        rng = self._rng
        if kind not in domain.kinds or not (names := domain.kinds[kind].names):
            return 0
        to: list[str] = []
        away: list[str] = []
        for other in domain.relations.values():
            if other.key != relation.key and not other.is_vague and rng.random() < 0.7:
                is_turned = bool(other.lines.get("inverse")) and rng.random() < 0.25
                label = rng.choice(other.lines["inverse" if is_turned else "label"])
                ends = (other.subject, other.object) if is_turned else (other.object, other.subject)
                to += [label] * (ends[0] == kind)
                away += [label] * (ends[1] == kind)
        shown = rng.sample(names, min(len(names), rng.randint(3, 8)))
        self._signs.append([self._rows_of(texts) for texts in (shown, to, away)])
        return len(self._signs) - 1

    def _find_rivals(self, relation: Wordings) -> None:
        """The nearer a rival's text, the more often it is drawn."""
        own = {text.text for text in self._own[relation]}
        others = [
            (text, other.subject == relation.subject)
            for other in self._domain[relation].relations.values()
            if other.key != relation.key
            and not other.is_vague
            and not _share_a_name(self._own[other], own, other)
            for text in self._own[other]
            if text.text not in own
        ]
        nearness = self._nearness([text for text, _ in others], own)
        kept = [
            (near, text)
            for near, (text, is_sibling) in zip(nearness, others, strict=True)
            if near < (0.95 if is_sibling else MAY_MEAN_THE_SAME)
        ]
        kept = sorted(kept, reverse=True)[: 8 * NEIGHBOURS]
        self._near[relation] = [t for _, t in kept], [40 ** float(near) for near, _ in kept]
        far = self._rng.choices(self._anywhere, k=8 * NEIGHBOURS)
        apart = [t for t, near in zip(far, self._nearness(far, own), strict=True) if near < 0.5]
        self._far[relation] = apart or far

    def _nearness(self, texts: list[Candidate], own: set[int]) -> list[float]:
        rows = torch.tensor([text.text for text in texts], dtype=torch.long)
        meanings = self.features[:, 0]
        nearness: list[float] = (meanings[rows] @ meanings[sorted(own)].T).amax(1).tolist()
        return nearness


def _share_a_name(texts: list[Candidate], own: set[int], other: Wordings) -> bool:
    """Where no kinds keep relations apart, two that share a name are too alike to be rivals."""
    return other.object == "any" and any(text.text in own for text in texts)
