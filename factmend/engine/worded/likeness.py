"""The chance that a question asks what a slot's wording asks.

It rests on the two texts, and on the kinds of things that the slot's relation joins. Another
rules it out only if known to differ, since any of the rest may be the same one in other words.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from factmend.engine.encoder.matcher import Matcher, Probe
from factmend.engine.worded.members import Company
from factmend.engine.worded.senses import Sense
from factmend.engine.worded.turned import MUTUAL, swaps_doer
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
# In "{} plays the position of", that noun is the value and not the subject.
_OWNED = re.compile(
    r"\{\}(?:(?: is| was)? (?:the|an?)\b(?!.* (?:in|with) )|(?!.* of\??$)).*?(\w+) (of|by|for)\??$"
    r"|^[Ww]hose (?:\w+ )*?(\w+) (?:is|was) \{\}"
)
# "Associated with" and "acted in" change nothing.
_CHANGING = CHANGING - stems("associate acting")


class Signs(NamedTuple):
    """Of a question and a slot. A fit is the matcher's logit for one text, read as a step."""

    # The question's fit to the wording, the wording's to it, and the cosine of the two.
    fit: float
    fit_back: float
    cosine: float
    # How near a telling word is to one on the other side: the question's farthest, and the
    # wording's on average.
    least_covered: float
    covered_back: float
    # How much better a relation fits that is known to be another, and that it is worded just so.
    outdone: float
    taken: float
    # That it asks for several hops: the network's view, a step that fits less, a word said twice.
    longer: float
    stray_step: float
    repeats: float
    # That it runs the other way; that the fact is read backwards, and then gives several answers.
    mirrored: float
    backward: float
    crowded: float
    # Whether the relation's values are the kind of thing asked for, are nearer the question than
    # the wording, and are near some word of it. Few values show less.
    kind: float
    nearer: float
    named_kind: float
    few: float
    time_clash: float
    place_clash: float
    # Of the relations worded most like the question: how like it they are, how much more than
    # this one, and whether they join such things as this one does.
    kinship: float
    behind: float
    kin_subjects: float
    kin_values: float
    always: float = 1.0


# From `python -m scripts.likeness`, on the development files.
WEIGHTS = Signs(
    fit=0.318,
    fit_back=0.259,
    cosine=-2.263,
    least_covered=1.376,
    covered_back=-2.815,
    outdone=-0.06,
    taken=-4.851,
    longer=-0.309,
    stray_step=-0.408,
    repeats=-9.285,
    mirrored=-9.511,
    backward=-2.973,
    crowded=-4.472,
    kind=8.742,
    nearer=6.36,
    named_kind=2.059,
    few=1.809,
    time_clash=-4.549,
    place_clash=-0.635,
    kinship=-3.107,
    behind=-0.069,
    kin_subjects=-0.967,
    kin_values=5.376,
    always=1.244,
)


class Fits(NamedTuple):
    """Of a question to some wordings. `each` has the fits there and back, whole and by steps."""

    question: Sense
    wordings: Sequence[Sense]
    each: list[list[float]]

    def total(self, at: int) -> float:
        return sum(self.each[at]) / 4


class Held(NamedTuple):
    """A slot's value, and its sentence vector. A slot that edits have emptied has zeros.

    Read backwards, the value is the subject of a fact that names the one asked about.
    """

    label: str
    vector: Tensor
    is_backward: bool
    is_crowded: bool


def fits(matcher: Matcher, question: Sense, wordings: Sequence[Sense]) -> Fits:
    theirs = Probe(*map(torch.stack, zip(*(sense.whole for sense in wordings), strict=True)))
    ours = Probe(*(part.expand(len(wordings), *part.shape) for part in question.whole))
    texts = torch.stack([sense.texts for sense in wordings])
    there = _fit(matcher, ours, texts)
    back = _fit(matcher, theirs, question.texts.expand_as(texts))
    return Fits(question, wordings, torch.stack([there, back], -1).flatten(1).tolist())


def signs(
    matcher: Matcher, found: Fits, at: int, rivals: list[int], held: Held, company: Company
) -> Signs:
    """`at` is the wording's place in `found`, and `rivals` are those of other relations."""
    question, wording = found.question, found.wordings[at]
    asked, said = question.wording, wording.wording
    stray = 0.0
    if (count := len(question.steps.absent)) > 1:
        each = _fit(matcher, question.steps, wording.texts.expand(count, -1, -1, -1)).mean(1)
        stray = float(each.max() - each.min())
    ours, theirs = (Counter(stems_in_order(text)) for text in (asked, said))
    is_date = bool(_DATE.fullmatch(held.label))
    has_digits = any(map(str.isdigit, held.label))
    wants = _wanted(asked)
    subjects, values = company.own
    # A relation that only a proposed edit has shows no members.
    values = values if values.any() else held.vector
    pairs = question.words @ wording.words.T
    to_values = question.words @ values
    covered = pairs.amax(1).maximum(question.words @ held.vector).maximum(to_values)
    return Signs(
        fit=found.each[at][0],
        fit_back=found.each[at][1],
        cosine=float(question.texts[0, 0] @ wording.texts[0, 0]),
        least_covered=float(covered.min()),
        covered_back=float(pairs.amax(0).mean()),
        outdone=min(max(map(found.total, [at, *rivals])) - found.total(at), 10.0),
        taken=any(found.wordings[rival].wording == asked for rival in rivals),
        longer=max(0.0, wording.chance_of_one_step - question.chance_of_one_step),
        stray_step=stray,
        repeats=count > 1 and any(n > max(1, theirs[s]) for s, n in ours.items() if s not in KINDS),
        mirrored=_is_mirrored(asked, said) or _is_mirrored(said, asked) or swaps_doer(asked, said),
        backward=held.is_backward,
        crowded=held.is_crowded,
        kind=float(question.whole.kind @ values),
        nearer=float((question.texts[0, 0] - wording.texts[0, 0]) @ values),
        named_kind=float(to_values.max()),
        few=company.size**-0.5,
        time_clash=(wants in (_TIME, _AMOUNT) and not has_digits and wants is not _wanted(said))
        or (is_date and wants in (_PERSON, _PLACE) and not asked.endswith(" in")),
        place_clash={wants, _wanted(said)} == {_PERSON, _PLACE},
        kinship=company.kinship,
        behind=company.behind,
        kin_subjects=company.kinship * float(company.kin[0] @ subjects),
        kin_values=company.kinship * float(company.kin[1] @ values),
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


def _fit(matcher: Matcher, steps: Probe, features: Tensor) -> Tensor:
    """Of each step to its own row of texts, with nothing known of their relations' ends."""
    rows = features.shape[:2]
    texts = matcher.texts(features.flatten(0, 1))
    texts = type(texts)(*(part.unflatten(0, rows) for part in texts))
    holds = torch.zeros(rows, dtype=torch.long, device=features.device)
    fit, _ = matcher.fit(steps, texts, holds, features.new_zeros(*rows, 2))
    return fit - steps.absent[:, None]


def _is_mirrored(one: str, other: str) -> bool:
    """Whether they have one phrase, with the subject on opposite sides of it."""
    owner, owned = _OWNER.search(one), _OWNED.search(other)
    if not owned or stems(one) & MUTUAL:
        return False
    word, link = owned[1] or owned[3], owned[2] or "of"
    # "{} is owned by" has its subject where "the owner of {}" has.
    if link == "of" and (passive := _OWNED.search(one)) and passive[2] == "by":
        # "{} is a creation of" has it there too.
        return stems(passive[1]) == stems(word) and not word.endswith(("ion", "ment"))
    return owner is not None and (owner[1] or owner[3], owner[2] or "of") == (word, link)
