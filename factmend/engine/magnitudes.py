"""Dates and numbers as things to compare, however a graph or a passage spells them."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from factmend.engine.number_words import SCALES, in_digits
from factmend.graph.names import relation_words
from factmend.graph.values import as_date


class Holds(IntEnum):
    """What a relation's values are."""

    UNKNOWN = 0
    NAMES = 1
    DATES = 2
    NUMBERS = 3


class Magnitude(NamedTuple):
    """`parts` go from the coarsest: a date has as many as it was given. Only like units compare."""

    holds: Holds
    parts: tuple[Decimal | int, ...]
    unit: str = ""


_MONTHS = "january february march april may june july august september october november december"
MONTH = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r",? (?P<year>\d{1,4})(?: (?P<era>bce?|ad|ce))?"
_SPELLED_DATES = (
    re.compile(rf"(?:{_DAY}[ -](?:of )?)?(?P<month>[a-z]{{3,9}})\.?{_YEAR}"),
    re.compile(rf"(?P<month>[a-z]{{3,9}})\.? {_DAY}{_YEAR}"),
)
_ERA_YEAR = re.compile(r"(?P<year>\d{1,4}) (?P<era>bce?|ad|ce)")
_TIME = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?")
_AMOUNT = re.compile(
    r"(?P<currency>[$€£¥]?) ?"
    r"(?P<number>-?(?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d{1,3})?)"
    r"(?: ?(?P<scale>(?a:thousand|million|billion)))?(?: ?(?P<unit>[^\d\s]{1,12}))?",
    re.IGNORECASE,
)
_OF_TIME = re.compile(
    r"\b(year|date|time|since|until|from|when|born|birth|death|built|made|start|end|inception)\b"
    r"|(?<!e)ed( in| on| at)?$|^(launch|release|vintage|season|edition|expiry|opening)$"
)
ROUGHLY = (
    r"(?:about|around|approximately|roughly|circa|nearly|almost|some|(?:an )?estimated|close to) "
    r"|(?:approx|ca|c)(?:\. ?| )|[~≈] ?"
)
_BEFORE = re.compile(rf"(?:(?:in|on|at|the|year|aged?|of) |{ROUGHLY})*", re.IGNORECASE)
# A conversion, a remark or the sentence's own full stop.
_AFTER = re.compile(r"(?: ?\([^()]*\))?[.,;]?$")
_ERA = re.compile(r"\b(?:b\. ?c\.?(?: ?e\.?)?|a\. ?d\.?|c\. ?e\.?)(?!\w)", re.IGNORECASE)
_MENDED = (
    (re.compile(r"^(ad|ce) (\d+)$", re.IGNORECASE), r"\2 \1"),
    (re.compile(r"(?<=[a-z]{3}) of (?=\d)|(?<=[a-z]{3}) the (?=\d)|,(?=\d{4})| ,(?= )"), " "),
    (re.compile(r"^(\d+)(?:st|nd|rd|th)$"), r"\1"),
    (re.compile(r" ?per ?cent$"), "%"),
    (re.compile(r"^US\$"), "$"),
    (re.compile("^−"), "-"),
    (re.compile("  "), " "),
)


@lru_cache(maxsize=10_000)
def magnitude(label: str) -> Magnitude | None:
    """None for a name, and for a date such as 03/04/2020 that can be read in two ways."""
    text = label.casefold()
    if re.fullmatch(r"1\d{3}|20\d\d", text):
        return Magnitude(Holds.DATES, (int(text),))
    if "-" in label[1:] and as_date(label):
        return Magnitude(Holds.DATES, _iso_parts(label))
    if time := _TIME.fullmatch(text):
        return Magnitude(Holds.DATES, tuple(int(part) for part in time.groups() if part), "time")
    if spelled := _spelled_date(text):
        return Magnitude(Holds.DATES, spelled)
    if amount := _AMOUNT.fullmatch(label):
        scale = SCALES[amount["scale"].lower()] if amount["scale"] else 1
        number = Decimal(amount["number"].replace(",", "")) * scale
        # "days" are a "day", but "ms" is not "m", nor "mW" "MW".
        unit = re.sub(r"(?<=[a-z]{3})s$", "", amount["unit"] or "")
        return Magnitude(Holds.NUMBERS, (number,), amount["currency"] + unit)
    return None


@lru_cache(maxsize=10_000)
def magnitude_in_text(text: str) -> Magnitude | None:
    """Also as running text has it: "three", "c. 1520" or "on the 2nd of April, 1958".

    It serves to put values in order. A check must not take "about 500" for 500.
    """
    text = plain_eras(" ".join(text.split()))
    if not re.fullmatch(r"\d+(0'?s|st|nd|rd|th|[.,;])", text) and (found := magnitude(text)):
        return found
    before = _BEFORE.match(text)
    text = in_digits(_AFTER.sub("", text[before.end() if before else 0 :]))
    for pattern, mended in _MENDED:
        text = pattern.sub(mended, text)
    # The "s" of a decade is no unit.
    return None if re.fullmatch(r"\d+0'?s", text) else magnitude(text)


def plain_eras(text: str) -> str:
    """ "44 B.C." gives "44 bc"."""
    return _ERA.sub(lambda era: re.sub("[. ]", "", era[0]).lower(), text)


def compare(one: Magnitude, other: Magnitude) -> int | None:
    """-1, 0 or 1. None if their units differ, or one is too coarse to tell: 1952 and 1952-03."""
    if one.unit != other.unit:
        return None
    for a, b in zip(one.parts, other.parts, strict=False):
        if a != b:
            return -1 if a < b else 1
    return 0 if len(one.parts) == len(other.parts) else None


def holds(values: list[str], relation: str) -> Holds:
    """What most of a relation's values are. Only its name tells the year 1500 from a price."""
    kinds = [found.holds if (found := magnitude(value)) else Holds.NAMES for value in values]
    if not kinds:
        return Holds.UNKNOWN
    if 2 * kinds.count(Holds.NAMES) >= len(kinds):
        return Holds.NAMES
    dates = [value for value, kind in zip(values, kinds, strict=True) if kind is Holds.DATES]
    are_years = 2 * len(dates) >= len(values) and _OF_TIME.search(relation_words(relation))
    return Holds.DATES if are_years or not all(map(str.isdigit, dates)) else Holds.NUMBERS


def _iso_parts(label: str) -> tuple[Decimal | int, ...]:
    if re.search(r"T.*(Z|[+-]\d\d:\d\d)$", label) and re.match(r"[1-8]\d{3}-", label):
        label = datetime.fromisoformat(label).astimezone(UTC).replace(tzinfo=None).isoformat()
    year, *rest = re.findall(r"^-?\d+|\d+(?:\.\d+)?", label)
    return (int(year), *map(Decimal, rest))


def _spelled_date(text: str) -> tuple[int, ...] | None:
    for pattern in (*_SPELLED_DATES, _ERA_YEAR):
        if not (match := pattern.fullmatch(text)):
            continue
        found = match.groupdict()
        year = -int(found["year"]) if (found["era"] or "").startswith("b") else int(found["year"])
        if "month" not in found:
            return (year,)
        # "March 11" has no year.
        if found["month"] in MONTH and (len(found["year"]) > 2 or found["era"]):
            return (year, MONTH[found["month"]], *([int(found["day"])] if found["day"] else []))
    return None
