"""The strict measure of our method: a conflict of two short answers, each right for its passage.

No model judges, and a doubt counts against the answer.
"""

import re
from dataclasses import dataclass
from typing import Self

from factmend.engine.answer import Answer, Status
from factmend.evaluation.wikicontradict.words import (
    MONTHS,
    is_number,
    is_year,
    terms,
    words,
    yes_or_no,
)
from factmend.graph.passages import Citation
from factmend.loaders.wikicontradict import Row

# An answer is short if it has at most so many words, or no more than the gold answer.
SHORT = 10

_BOUNDS = frozenset(terms("before after since until over under above below more less least most"))
_ASIDE = re.compile(r"\(([^()]*)\)")


@dataclass(frozen=True, slots=True)
class Given:
    """What is saved of an answer. Each value `cites` passages by their number, from 1."""

    status: str
    text: str
    values: tuple[str, ...]
    cites: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, answer: Answer, passages: tuple[str, str]) -> Self:
        cites = []
        for value in answer.values:
            hops = [hop for hop in answer.hops if hop.citations and str(hop.object) == value]
            cites.append(tuple(sorted({n for h in hops for n in _homes(h.citations[0], passages)})))
        return cls(str(answer.status), answer.text, tuple(answer.values), tuple(cites))


def _homes(citation: Citation, passages: tuple[str, str]) -> list[int]:
    # Loading a passage changes its spacing, and drops characters that do not show.
    cited, *given = (re.sub(r"\W", "", text) for text in (citation.passage.text, *passages))
    texts = dict(enumerate(given, 1))
    # One passage may be a part of the other.
    whole = [n for n, text in texts.items() if cited == text]
    return whole or [n for n, text in texts.items() if cited in text]


def is_strictly_right(row: Row, given: Given) -> bool:
    """Of one passage given twice, either copy may be cited."""
    if given.status != Status.CONFLICT or len(given.values) != 2:
        return False
    found = list(zip(given.values, given.cites, strict=True))
    return any(
        all(
            is_right(value, row, side) and (side + 1 in cites or (row.is_one_passage and cites))
            for side, (value, cites) in enumerate(pair)
        )
        for pair in (found, found[::-1])
    )


def is_right(value: str, row: Row, side: int) -> bool:
    """Whether it is a short form of the answer of passage `side`, 0 or 1, and not the other's."""
    gold, rival = row.answers[side], row.answers[1 - side]
    if len(value.split()) > max(SHORT, len(gold.split())):
        return False
    if (wanted := yes_or_no(gold)) is not None and wanted != yes_or_no(rival):
        return yes_or_no(value) == wanted
    said, own, other = set(terms(value)), set(terms(gold)), set(terms(rival))
    asked = set(terms(row.question))
    # The question's own words tell nothing, unless it offers the answers to choose from.
    if said & ((other - own - asked) or (other - own)) or ("not" in said) != ("not" in own):
        return False
    is_quoted = " ".join(words(value)) in " ".join(words(row.passages[side]))
    return any(
        _gives(said, form, own, other, asked)
        and (is_quoted or not _shifts(said - asked, form, own))
        for form in forms(gold)
    )


def forms(gold: str) -> list[set[str]]:
    """The terms of each way to give it, as in "607 km (377 mi)" and "1892 or before"."""
    main = _ASIDE.sub(" ", gold)
    texts = [main, *main.split(" or "), *_ASIDE.findall(gold)]
    return [
        set(found)
        for n, text in enumerate(texts)
        if (found := terms(text))
        if n == 0 or any(map(is_number, found))
    ]


def _shifts(said: set[str], form: set[str], own: set[str]) -> bool:
    """Whether it gives the number with a bound or a unit that the gold answer does not have."""
    units = {term for term in form - _BOUNDS - MONTHS if not is_number(term)}
    is_in_other_units = units and units.isdisjoint(said) and said - form
    return any(map(is_number, form)) and bool(said & (_BOUNDS - own) or is_in_other_units)


def _gives(said: set[str], form: set[str], own: set[str], other: set[str], asked: set[str]) -> bool:
    telling = (form - other - asked) or (form - other) or (form if own <= other else set())
    numbers = set(filter(is_number, telling))
    added = said - own - asked
    if not said & telling:
        return False
    if any(map(is_year, form)):
        # A date may be more or less precise, as long as what it gives is not another date.
        if not form & MONTHS and said & MONTHS:
            added = {term for term in added if term not in MONTHS and len(term) > 2}
        if form & MONTHS and not added and any(map(is_year, said & telling)):
            return True
    if any(map(is_number, added)) or not numbers <= said:
        return False
    if numbers:
        return not (added & MONTHS and form & MONTHS)
    return telling <= said or (2 * len(said & telling) >= len(telling) and not added)
