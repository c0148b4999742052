"""English number words, put into digits."""

import re
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_SMALL_PLACES = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_COUNTS = {word: n for n, word in enumerate(_SMALL.split())}
_COUNTS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_PLACES = {word: n for n, word in enumerate(_SMALL_PLACES.split())}
_PLACES |= {word[:-1] + "ieth": 10 * n for n, word in enumerate(_TENS.split(), 2)}
_TIMES = {"dozen": 12, "hundred": 100} | SCALES
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}

_TEN, _TIME = "|".join(_TENS.split()), "|".join(_TIMES)
_DIGIT = "|".join(_SMALL.split()[1:10])
_UNDER_100 = rf"(?:(?:{_TEN})[ -](?:{_DIGIT})\b|(?:{'|'.join(_COUNTS)})\b)"
_COUNT = re.compile(
    rf"\b(?:{_UNDER_100}|(?:half )?a(?= (?:{_TIME})\b))"
    rf"(?:[ -](?:{_TIME})\b(?:(?: and)? {_UNDER_100})?)*"
    rf"(?: and a half\b(?: (?:{_TIME})\b)?)?",
    re.IGNORECASE | re.ASCII,
)
# "Twenty second" may be a length of time.
_PLACE = re.compile(
    rf"\b(?:(?P<tens>{_TEN})(?:-| (?!second)))?(?P<place>{'|'.join(_PLACES)})\b",
    re.IGNORECASE | re.ASCII,
)
_OF_TIME = re.compile(rf"(?:\d|\b(?:per|{'|'.join(_COUNTS)}))[ -]$", re.IGNORECASE)
_FRACTION = re.compile(rf"\b({_DIGIT})[ -]({'|'.join(_PARTS)})s?\b", re.IGNORECASE | re.ASCII)
_OFTEN = {"once": "1 time", "twice": "2 times", "thrice": "3 times"}


def in_digits(text: str) -> str:
    """ "Twenty-one ships" gives "21 ships", "third" gives "3th", and "two thirds" gives "2/3"."""
    text = _OFTEN.get(text.lower(), text)
    text = _FRACTION.sub(lambda m: f"{_COUNTS[m[1].lower()]}/{_PARTS[m[2].lower()]}", text)
    return _COUNT.sub(_count, _PLACE.sub(_place, text))


def _place(match: re.Match[str]) -> str:
    tens, place = (match["tens"] or "zero").lower(), match["place"].lower()
    if place == "second" and _OF_TIME.search(match.string, 0, match.start()):
        return match[0]
    return f"{_COUNTS[tens] + _PLACES[place]}th"


def _count(match: re.Match[str]) -> str:
    said = match[0].lower().replace("and a half", "half").replace("half a", "half")
    total = group = Decimal(0)
    for word in re.split("[ -]", said):
        if word in SCALES:
            total, group = total + group * SCALES[word], Decimal(0)
        elif word in _TIMES:
            group *= _TIMES[word]
        elif word == "half":
            group += Decimal("0.5")
        elif word != "and":
            group += 1 if word == "a" else _COUNTS[word]
    return format((total + group).normalize(), "f")
