"""Whether two short answers say the same. No model is asked.

One may say more than the other, so agreeing is not transitive: 1952 agrees with each of its days.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from factmend.engine.passages.lists import members
from factmend.engine.passages.places import countries, country_of_state, is_region
from factmend.engine.passages.quantities import Amount, Date, Quantity, can_be_same, quantities
from factmend.engine.passages.same_name import bare, same_name
from factmend.graph.names import fold, normalise
from factmend.graph.view import View
from factmend.retrieval.words import is_telling, stems, words

# A longer text is no short answer, and agrees only with itself.
LONGEST = 400

_TRUTH = re.compile(r"(?:(yes|true)|no|false)(?:$|[,;!]|\.(?! ?\d))", re.IGNORECASE)
_NEGATION = re.compile(
    r"\b(?:not|never|no|neither|without|cannot|non)\b[ -]?|n['’]t\b|^N(?:ot|ever) "
)
_NONE = re.compile(r"^(?:none$|no (?!more |less |longer )(?=[a-z]+$))", re.IGNORECASE)
_BRACKETS = re.compile(r" ?\(([^()]*)\)")
_REMARK = re.compile(r", (?!\d)| (?:in|on|at|near) ")
_TWO_CAPITALS = re.compile(r"([A-Z])\.?([A-Z])\.?")
# Each is a city too, so it does not merely hold another.
_CITIES = ("newyork", "washington", "quebec", "victoria")
_FILLERS = stems("age aged old year total between until through")
_PERIOD = re.compile(
    r"(?:\b(?:per|an?|each|every) |/ ?)(hour|day|week|month|quarter|year|annum)\b"
    r"|\b(hour|dai|week|month|quarter|year|annual)ly\b",
    re.IGNORECASE,
)
_PERIODS = {"dai": "day", "annum": "year", "annual": "year"}
# Python 3.1 is not Python 3.10.
_VERSION = re.compile(r"(?:\b[A-Z]\w*[a-z] |\biOS |\b(?i:version |release |v))\d+\.\d+$")
_DOTTED = re.compile(r"\d+(?:\.\d+)+$")

_Known = Callable[[str], frozenset[str]]


class _Answer(NamedTuple):
    text: str
    truth: bool | None
    is_negated: bool
    quantities: tuple[Quantity, ...]
    # The words beside the quantities.
    rest: str
    # Of a rate: "month" for "$10 a month".
    period: str = ""


def agree(one: str, other: str, view: View | None = None) -> bool:
    """Whether both can be true of one slot. With a `view`, its aliases count too."""
    if normalise(one).replace("non-", "non") == normalise(other).replace("non-", "non"):
        return True
    if max(len(one), len(other)) > LONGEST:
        return False

    @cache
    def known(name: str) -> frozenset[str]:
        return frozenset(e.id for e in view.entities_named([name])[name]) if view else frozenset()

    return _agree(one, other, known)


def most_precise(texts: Iterable[str]) -> str:
    """Of answers that agree, the one that says most. Of equals, the first."""
    return max(texts, key=_precision)


@lru_cache(maxsize=10_000)
def _read(text: str) -> _Answer:
    text = " ".join(text.split()).strip('"“”‘’,;: ')
    if said := _TRUTH.match(text):
        return _Answer(text, bool(said[1]), False, (), "")
    if not text.istitle() or text == "None":
        text = _NONE.sub("0 ", text).strip()
    found, rest = quantities(text)
    period = ""
    if found and (rate := _PERIOD.search(rest)):
        period, rest = (rate[1] or rate[2]).lower(), _PERIOD.sub("", rest).strip()
    is_negated = bool(_NEGATION.search(text))
    return _Answer(text, None, is_negated, found, rest, _PERIODS.get(period, period))


def _agree(one: str, other: str, known: _Known) -> bool:
    a, b = _read(one), _read(other)
    if a.truth is not None or b.truth is not None:
        return a.truth == b.truth
    if a.is_negated != b.is_negated or not (a.text and b.text):
        return False
    if a.is_negated:
        # "Not lung cancer" does not say "not cancer", so neither may say more.
        a, b = (_read(_NEGATION.sub("", answer.text)) for answer in (a, b))
        return a.quantities == b.quantities and stems(a.rest) == stems(b.rest)
    if _same(a, b, known):
        return True
    these, those = members(a.text), members(b.text)
    if len(these) > 1 or len(those) > 1:
        fits = [[_agree(this, that, known) for that in those] for this in these]
        return all(map(any, fits)) or all(map(any, zip(*fits, strict=True)))
    if _BRACKETS.search(a.text) or _BRACKETS.search(b.text):
        return _same_with_brackets(a.text, b.text, known)
    return _same_with_remarks(a.text, b.text, known)


def _same(a: _Answer, b: _Answer, known: _Known) -> bool:
    """As wholes."""
    if a.quantities and b.quantities:
        if len(a.quantities) != len(b.quantities) or _are_other_versions(a.text, b.text):
            return False
        if a.period and b.period and a.period != b.period:
            return False
        these, those = stems(a.rest) - _FILLERS, stems(b.rest) - _FILLERS
        return all(map(can_be_same, a.quantities, b.quantities)) and (
            not (these and those) or these == those or same_name(a.rest, b.rest)
        )
    # A figure is no name, though "May" is both a month and Ada May.
    if any(not answer.rest and re.search(r"\d", answer.text) for answer in (a, b)):
        return False
    is_plain = not any(_REMARK.search(bare(text)) or "(" in text for text in (a.text, b.text))
    if fold(a.text) == fold(b.text) or (is_plain and same_name(a.text, b.text)):
        return True
    return any(known(x) & known(y) for x in {a.text, bare(a.text)} for y in {b.text, bare(b.text)})


def _are_other_versions(one: str, other: str) -> bool:
    numbers = {found[0] for text in (one, other) if (found := _DOTTED.search(text))}
    return len(numbers) > 1 and any(map(_VERSION.search, (one, other)))


def _same_with_brackets(one: str, other: str, known: _Known) -> bool:
    """Brackets hold the same in other units or as initials, or they tell namesakes apart."""
    a, b = (_BRACKETS.sub("", text) for text in (one, other))
    in_a, in_b = (" ".join(_BRACKETS.findall(text)) for text in (one, other))
    restates = [
        bool(inner) and _agree(outer, inner, known) for outer, inner in ((a, in_a), (b, in_b))
    ]
    if _agree(a, b, known):
        return not (in_a and in_b) or any(restates) or _agree(in_a, in_b, known)
    return (restates[0] and not in_b and _agree(in_a, b, known)) or (
        restates[1] and not in_a and _agree(in_b, a, known)
    )


def _same_with_remarks(one: str, other: str, known: _Known) -> bool:
    """What follows a comma or "in" says more of what comes before it."""
    (a, *after_a), (b, *after_b) = (_REMARK.split(bare(text)) for text in (one, other))
    if not (after_a or after_b):
        return False
    if _agree(a, b, known):
        if _are_nested(after_a, after_b) or not (after_a and after_b):
            return True
        fits = [[_same_remark(x, y, known) for y in after_b] for x in after_a]
        return all(map(any, fits)) or all(map(any, zip(*fits, strict=True)))
    if after_a and after_b:
        return sorted(map(fold, [a, *after_a])) == sorted(map(fold, [b, *after_b]))
    head, remarks, alone = (a, after_a, b) if after_a else (b, after_b, a)
    if fold(" ".join([*remarks, head])) == fold(alone):
        return True
    is_wider = (is_region(alone) and fold(alone) not in _CITIES) or not _read(alone).rest
    return is_wider and any(_agree(remark, alone, known) for remark in remarks)


def _are_nested(one: list[str], other: list[str]) -> bool:
    """Whether one gives a state, and the other its country."""
    return any(
        country in countries(wide[-1])
        for narrow, wide in ((one, other), (other, one))
        if len(wide) == len(narrow) == 1 and (country := country_of_state(narrow[0]))
    )


def _same_remark(one: str, other: str, known: _Known) -> bool:
    """After a town, "TX" is Texas."""
    for short, long in ((one, other), (other, one)):
        code = _TWO_CAPITALS.fullmatch(short)
        if code and country_of_state(long) and re.match(f"{code[1]}.*{code[2]}", long.upper()):
            return True
    return _agree(one, other, known)


def _precision(text: str) -> tuple[float, ...]:
    answer = _read(text[:LONGEST])
    dates = [q for q in answer.quantities if isinstance(q, Date)]
    amounts = [q for q in answer.quantities if isinstance(q, Amount)]
    return (
        len(members(answer.text)),
        -sum(bool(quantity.hedge) for quantity in answer.quantities),
        sum(bool(date.month) + bool(date.day) - (not date.years) for date in dates),
        -sum(date.years[1] - date.years[0] for date in dates if date.years),
        -sum(amount.step > 1 for amount in amounts),
        sum(map(is_telling, words(answer.rest.replace(".", ""))))
        + any(a.unit for a in amounts)
        + bool(answer.period),
        len(answer.rest.replace(".", "")) if not answer.quantities and bare(text) == text else 0,
    )
