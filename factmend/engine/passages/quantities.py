"""The dates and amounts in a short answer, and whether two of them can be the same."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from factmend.engine.magnitudes import MONTH, ROUGHLY, plain_eras
from factmend.engine.number_words import SCALES, in_digits
from factmend.engine.passages.units import CURRENCY_SIGNS, UNITS, Unit

# A rounded figure stands for those that round to it, but none further off than these shares.
ROUGH, ROUNDED, BEYOND = Fraction(5, 100), Fraction(3, 100), Fraction(20, 100)
ROUGH_YEARS = 2


class Date(NamedTuple):
    """`hedge` is "~" for about, "<" for before or ">" for after. What was not said is None."""

    years: tuple[int, int] | None
    month: int | None = None
    day: int | None = None
    hedge: str = ""


class Amount(NamedTuple):
    """`step` is the worth of its last digit: a tenth for 1.2, and 100,000 for 1.2 million."""

    number: Fraction
    step: Fraction
    unit: Unit | None = None
    hedge: str = ""
    may_be_year: bool = False


Quantity = Date | Amount

_SCALES = SCALES | {"bn": 10**9, "mn": 10**6, "k": 10**3, "hundred": 100, "dozen": 12}
_HEDGE = (
    rf"(?<![\w.+#])(?<![a-z]-)(?:(?:(?P<about>{ROUGHLY})"
    r"|(?P<over>(?:(?:just )?over|more than|at least|above|after|upwards of) |> ?)"
    r"|(?P<under>(?:(?:just )?under|(?:less|fewer) than|at most|up to|below|before|prior to) |< ?))"
    r"(?:the )?)?"
)
_MONTH = rf"(?P<month>{'|'.join(sorted(MONTH, key=len, reverse=True))})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_ERA = r"(?: ?(?P<era>bce?|ad|ce)\b)"
_YEAR = rf"(?: ?, ?| of | |-)(?P<year>\d{{3,4}}|\d\d?(?= ?(?:bce?|ad|ce)\b))(?!\d){_ERA}?"
_PART = r"(?:(?P<part>early|mid|late)[ -])?"
_DATES = [
    re.compile(_HEDGE + pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:T00:00(?::00)?Z?)?(?!\d)",
        r"(?P<year>\d{4})-(?P<month>0\d|1[012])(?![\d-])",
        r"(?P<day>\d\d?)[/.](?P<either>\d\d?)[/.](?P<year>\d{4})\b",
        rf"{_DAY}[ -](?:of )?{_MONTH}(?:{_YEAR})?",
        rf"{_MONTH} (?:the )?{_DAY}(?! ?(?:bce?|ad|ce)\b)(?:{_YEAR})?",
        rf"{_MONTH}{_YEAR}",
        rf"(?:^|(?<=^in )){_MONTH}$",
        rf"{_PART}(?P<decade>\d{{3}}0)'?s\b",
        rf"{_PART}(?P<century>\d\d?)(?:st|nd|rd|th)[ -]century{_ERA}?",
        rf"(?P<year>\d{{1,4}}){_ERA}",
        r"(?P<era>ad) (?P<year>\d{1,4})\b",
    )
]
_UNIT = "|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))
_CURRENCY = "|".join(map(re.escape, CURRENCY_SIGNS))
_AMOUNT = re.compile(
    rf"{_HEDGE}(?P<minus>-|minus )?(?:(?P<currency>{_CURRENCY}) ?)?"
    r"(?P<number>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+/[1-9]\d?(?!\d)|\d*\.\d+|\d+)"
    rf"(?:st|nd|rd|th)?(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?P<plus>\+)?"
    rf"(?:[ -]?(?P<unit>{_UNIT}))?(?!\w)",
    re.IGNORECASE | re.ASCII,
)
_ROMAN = re.compile(r"(?<=[a-z] )(?=[IVX])(X{0,3})(IX|IV|V?I{0,3})(?![\w'-]|\. ?\w)")
_ROMANS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_MENDED = (
    (re.compile(r"\b(\d\d)(\d\d)[–/-](1[3-9]|[2-9]\d)\b(?!-)"), r"\1\2–\1\3"),
    (re.compile(r"\b(\d\d)(\d\d)–(\d\d)\b"), r"\1\2–\1\3"),
    (re.compile(r"(?:(?<=\d{3})(?<!\d{4})|(?<=\b\d)|(?<=\b\d\d)) (?=\d{3}\b)"), ","),
    (re.compile(r"(?<=[$€£¥])([\d.]+) ?m\b", re.IGNORECASE), r"\1 million"),
    (re.compile(r"(?<=\d) ?in\.?$"), " inches"),
    (re.compile(r"\b(?:no\.|number) ?(?=\d)|#(?=\d)", re.IGNORECASE), ""),
    (re.compile("−"), "-"),
)
_HALVES = str.maketrans({"½": ".5", "¼": ".25", "¾": ".75", "’": "'"})
# The shares of a decade or a century. They overlap, as people's use of them does.
_PARTS = {"": (0, 10), "early": (0, 5), "mid": (3, 8), "late": (6, 10)}


def quantities(text: str) -> tuple[tuple[Quantity, ...], str]:
    """Those of a text in their order, and its other words."""
    text = unicodedata.normalize("NFKC", text.translate(_HALVES))
    text = _ROMAN.sub(lambda m: str(10 * len(m[1]) + _ROMANS.index(m[2])), plain_eras(text))
    for pattern, mended in _MENDED:
        text = pattern.sub(mended, text)
    text = in_digits(text)
    found: dict[int, Quantity] = {}
    for pattern in (*_DATES, _AMOUNT):
        for match in pattern.finditer(text):
            found[match.start()] = _amount(match) if pattern is _AMOUNT else _date(match)
        text = pattern.sub(lambda match: " " * len(match[0]), text)
    return _joined([found[at] for at in sorted(found)]), " ".join(text.split())


def can_be_same(one: Quantity, other: Quantity) -> bool:
    if isinstance(one, Amount) and isinstance(other, Amount):
        are_years = one.may_be_year and other.may_be_year
        if not are_years:
            return _covers(one, other) or _covers(other, one)
    a, b = (q if isinstance(q, Date) else _as_year(q) for q in (one, other))
    return _same_date(a, b)


def _hedge(match: re.Match[str]) -> str:
    is_over = match["over"] or match.groupdict().get("plus")
    return "~" if match["about"] else ">" if is_over else "<" if match["under"] else ""


def _date(match: re.Match[str]) -> Date:
    said = {name: text.lower() for name, text in match.groupdict().items() if text}
    month = MONTH.get(said["month"]) or int(said["month"]) if "month" in said else None
    day = int(said["day"]) if "day" in said else None
    if day is not None and "either" in said:
        low, high = sorted((day, either := int(said["either"])))
        # 03/04/2020 can be read in two ways, so only its year and its own spelling fit it.
        month, day = (low, high) if high > 12 or low == high else (None, 100 * day + either)
    years = (int(said["year"]), int(said["year"])) if "year" in said else None
    is_bc = said.get("era", "").startswith("b")
    if years and is_bc:
        years = (-years[0], -years[0])
    if "decade" in said or "century" in said:
        first = int(said["decade"]) if "decade" in said else 100 * (int(said["century"]) - 1)
        tenth = 1 if first % 100 or ("decade" in said and first >= 2000) else 10
        first = -first - 100 if is_bc else first
        start, end = _PARTS[said.get("part", "")]
        years = (first + start * tenth, first + end * tenth - 1)
    return Date(years, month, day, _hedge(match))


def _amount(match: re.Match[str]) -> Amount:
    digits, scale = match["number"].replace(",", ""), _SCALES.get((match["scale"] or "").lower(), 1)
    unit = UNITS.get((match["currency"] or match["unit"] or "").lower())
    number = Fraction(digits) * scale * (-1 if match["minus"] else 1)
    step = Fraction(scale, 10 ** len(digits.partition(".")[2]))
    is_year = 1000 <= number <= 2100 and match["number"] == str(number) and not unit
    # Nobody says "over 1952" of a year.
    is_counted = not re.match(
        "after|before|prior|$", (match["over"] or match["under"] or "").lower()
    )
    return Amount(number, step, unit, _hedge(match), is_year and not is_counted)


def _joined(found: list[Quantity]) -> tuple[Quantity, ...]:
    """ "5 ft 11 in" and "1 hour 30 minutes" are one amount each."""
    if len(found) == 2 and isinstance(a := found[0], Amount) and isinstance(b := found[1], Amount):
        large, small = a.unit, b.unit
        if large and small and large[:2] == small[:2] and 1 <= b.number < large.size / small.size:
            number = a.number * large.size / small.size + b.number
            return (b._replace(number=number, hedge=a.hedge),)
    return tuple(found)


def _as_year(amount: Amount) -> Date:
    if amount.unit or amount.number.denominator > 1:
        return Date(None)
    return Date((int(amount.number), int(amount.number)), hedge=amount.hedge)


def _same_date(one: Date, other: Date) -> bool:
    if one.hedge and other.hedge:
        return one == other
    return {one.hedge, other.hedge} <= {"", "~"} and (_holds(one, other) or _holds(other, one))


def _holds(wide: Date, narrow: Date) -> bool:
    """Whether all that `wide` says is true of `narrow`."""
    if not (wide.years or wide.month):
        return False
    if wide.years:
        room = ROUGH_YEARS if wide.hedge and not wide.month else 0
        first, last = wide.years[0] - room, wide.years[1] + room
        if not (narrow.years and first <= narrow.years[0] and narrow.years[1] <= last):
            return False
    return wide.month in (None, narrow.month) and wide.day in (None, narrow.day)


def _covers(wide: Amount, narrow: Amount) -> bool:
    """Whether `wide` is a way to say `narrow`."""
    if wide.hedge and narrow.hedge and wide.hedge != narrow.hedge:
        return False
    number, step, is_converted = narrow.number, narrow.step, False
    if (to := wide.unit) and (unit := narrow.unit):
        if to.measures != unit.measures:
            return False
        number = (number - unit.zero) * unit.size / to.size + to.zero
        step, is_converted = step * unit.size / to.size, to.system != unit.system
    off, size, place = number - wide.number, abs(wide.number), _place(wide)
    if narrow.hedge and not wide.hedge:
        return False
    if wide.hedge in ("<", ">") and not narrow.hedge:
        # "Over 500" is 500 as a round figure, but "under 36" is not 36.
        off = off if wide.hedge == ">" else -off
        return (0 < off < min(place, size * BEYOND)) or (off == 0 and place > 1)
    if wide.hedge and not narrow.hedge:
        return abs(off) <= min(place / 2, size * ROUGH)
    if is_converted:
        return abs(off) <= max(min(wide.step / 2, size * ROUGH), min(place / 2, size / 100))
    is_rounded = wide.step > 1 and wide.step > step
    return abs(off) <= (min(wide.step / 2, size * ROUNDED) if is_rounded else 0)


def _place(amount: Amount) -> Fraction:
    """The worth of the last digit that is not a trailing zero."""
    place = amount.step
    while amount.number and place >= 1 and amount.number % (10 * place) == 0:
        place *= 10
    return place
