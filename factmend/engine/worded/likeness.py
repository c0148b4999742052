"""The chance that a question asks what a slot's wording asks.

It rests on the two texts and on the kind of value that the slot holds. Other relations count only
where they are known to differ, since any of the rest may be the same one in other words.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from factmend.engine.encoder.matcher import Matcher, Probe
from factmend.engine.worded.senses import Sense
from factmend.retrieval.words import CHANGING, KINDS, stems, stems_in_order

_TIME = re.compile(
    r"^(\w+ )?when\b(?! and)|\bwhen\?|\b(year|date|day|birthday|since)\b", re.IGNORECASE
)
_AMOUNT = re.compile(r"\bhow (many|much|long|old|tall|high|big|far)\b", re.IGNORECASE)
_PERSON = re.compile(r"(^|^\w+ )whom?\b|\bwhom?\?| by$|\b(which|what) person\b", re.IGNORECASE)
_PLACE = re.compile(r"^where\b|\b(city|town|place|country)\b| (in|at|from)$", re.IGNORECASE)
_DATE = re.compile(r"(\d+ )?([^\W\d]+ (\d+,? )?)?(1\d|20)\d\d(s|-\d\d.*)?")
_OTHERWISE = re.compile(r"\b(why|not|never)\b|n['’]t\b", re.IGNORECASE)
# The subject's side of a phrase: "the father of {}" and "{}'s father", or "{} is the father of".
_OWNER = re.compile(r"(\w+) (of|by|for) \{\}|\{\}['’]s? (?:\w+ )*?(\w+)(?: is| was|\?|$)")
_OWNED = re.compile(r"\{\}.*?(\w+) (of|by|for)\??$|^[Ww]hose (?:\w+ )*?(\w+) (?:is|was) \{\}")
_MUTUAL = stems("spouse husband wife partner sibling brother sister twin neighbour neighbor")
# "Associated with" and "acted in" change nothing.
_CHANGING = CHANGING - stems("associate acting")


class Signs(NamedTuple):
    """Of a question and a slot. A fit is the matcher's logit for one text, read as a step."""

    # The question's fit to the wording, and the wording's to the question, whole and by their steps.
    fit: float
    fit_back: float
    steps_fit: float
    steps_fit_back: float
    least_fit: float
    # The cosine of their cores, and that these have the same words, or none in common.
    core: float
    same_words: float
    no_words: float
    # How much better a relation fits that is known to be another, and that it is worded just so.
    outdone: float
    taken: float
    # That it asks for several hops: the network's view, a step that fits less, a word said twice.
    longer: float
    stray_step: float
    repeats: float
    # That it runs the other way: by the matcher, and by the grammar.
    turned: float
    mirrored: float
    # Whether the value is the kind of thing asked for, and is nearer the question than the wording.
    kind: float
    nearer: float
    time_clash: float
    place_clash: float
    always: float = 1.0


# From `python -m scripts.likeness`, on the development files.
WEIGHTS = Signs(
    0.359,
    0.012,
    0.087,
    0.182,
    0,
    0,
    1,
    0,
    -0.04,
    -4,
    -1.6,
    -0.32,
    -5,
    -0.1,
    -7,
    5.1,
    5.4,
    -3,
    -3,
    0.8,
)


class Fits(NamedTuple):
    """Of a question to some wordings. `each` has the first four signs."""

    question: Sense
    wordings: Sequence[Sense]
    each: list[list[float]]
    turned: list[float]

    def total(self, at: int) -> float:
        return sum(self.each[at]) / 4


class Held(NamedTuple):
    """A slot's value, and its sentence vector. A slot that edits have emptied has zeros."""

    label: str
    vector: Tensor


def fits(matcher: Matcher, question: Sense, wordings: Sequence[Sense]) -> Fits:
    theirs = Probe(*map(torch.stack, zip(*(sense.whole for sense in wordings), strict=True)))
    ours = Probe(*(part.expand(len(wordings), *part.shape) for part in question.whole))
    texts = torch.stack([sense.texts for sense in wordings])
    there, turned = _fit(matcher, ours, texts)
    back, _ = _fit(matcher, theirs, question.texts.expand_as(texts))
    # A wording such as "{} works for" may itself be read as running against its own text.
    turned = turned - _fit(matcher, theirs, texts)[1]
    each = torch.stack([there, back], -1).flatten(1)
    return Fits(question, wordings, each.tolist(), turned[:, 0].abs().tolist())


def signs(matcher: Matcher, found: Fits, at: int, rivals: list[int], held: Held) -> Signs:
    """`at` is the wording's place in `found`, and `rivals` are those of other relations."""
    question, wording = found.question, found.wordings[at]
    asked, said = question.wording, wording.wording
    stray = 0.0
    if (count := len(question.steps.absent)) > 1:
        each = _fit(matcher, question.steps, wording.texts.expand(count, -1, -1, -1))[0].mean(1)
        stray = float(each.max() - each.min())
    ours, theirs = (Counter(stems_in_order(text)) for text in (asked, said))
    is_date = bool(_DATE.fullmatch(held.label))
    has_digits = any(map(str.isdigit, held.label))
    wants = _wanted(asked)
    return Signs(
        *found.each[at],
        least_fit=min(found.each[at]),
        core=float(question.core @ wording.core),
        same_words=ours.keys() - KINDS == theirs.keys() - KINDS,
        no_words=KINDS.issuperset(ours.keys() & theirs.keys()) and bool(ours.keys() - KINDS),
        outdone=min(max(map(found.total, [at, *rivals])) - found.total(at), 10.0),
        taken=any(found.wordings[rival].wording == asked for rival in rivals),
        longer=max(0.0, wording.chance_of_one_step - question.chance_of_one_step),
        stray_step=stray,
        repeats=count > 1 and any(n > max(1, theirs[s]) for s, n in ours.items() if s not in KINDS),
        turned=found.turned[at],
        mirrored=_is_mirrored(asked, said) or _is_mirrored(said, asked),
        kind=float(question.whole.kind @ held.vector),
        nearer=float((question.texts[0, 0] - wording.texts[0, 0]) @ held.vector),
        time_clash=(wants in (_TIME, _AMOUNT) and not has_digits and wants is not _wanted(said))
        or (is_date and wants in (_PERSON, _PLACE) and not asked.endswith(" in")),
        place_clash={wants, _wanted(said)} == {_PERSON, _PLACE},
    )


def chance(found: Signs) -> float:
    logit = sum(sign * weight for sign, weight in zip(found, WEIGHTS, strict=True))
    return (1 + math.tanh(logit / 2)) / 2


def says_otherwise(question: str, wording: str) -> bool:
    """A "not", a "why" or a "former" makes another question, which no encoder sees."""
    is_changed = not _CHANGING.isdisjoint(stems(question) ^ stems(wording))
    return is_changed or bool(_OTHERWISE.search(question)) != bool(_OTHERWISE.search(wording))


def _wanted(wording: str) -> re.Pattern[str] | None:
    return next((kind for kind in (_AMOUNT, _TIME, _PERSON, _PLACE) if kind.search(wording)), None)


def _fit(matcher: Matcher, steps: Probe, features: Tensor) -> tuple[Tensor, Tensor]:
    """Of each step to its own row of texts, with nothing known of their relations' ends."""
    rows = features.shape[:2]
    texts = matcher.texts(features.flatten(0, 1))
    texts = type(texts)(*(part.unflatten(0, rows) for part in texts))
    holds = torch.zeros(rows, dtype=torch.long, device=features.device)
    fit, backward = matcher.fit(steps, texts, holds, features.new_zeros(*rows, 2))
    return fit - steps.absent[:, None], backward


def _is_mirrored(one: str, other: str) -> bool:
    """Whether they have one phrase, with the subject on opposite sides of it."""
    owner, owned = _OWNER.search(one), _OWNED.search(other)
    if not owner or not owned or stems(one) & _MUTUAL:
        return False
    return (owner[1] or owner[3], owner[2] or "of") == (owned[1] or owned[3], owned[2] or "of")
