"""Answers as words that can be compared: "Three" is "3", and "1,200 cars" is "1200 car"."""

import re
import unicodedata

_COUNTS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "january february march april may june july august september october november december"
MONTHS = frozenset(_MONTHS.split())
_SAME = {
    **{word: str(n) for n, word in enumerate(_COUNTS.split())},
    **{word: str(10 * n) for n, word in enumerate(_TENS.split(), 2)},
    **{month[:3]: month for month in MONTHS},
    **dict.fromkeys(("kilometre", "kilometres", "kilometer", "kilometers"), "km"),
    **dict.fromkeys(("mile", "miles"), "mi"),
    "sept": "september",
    "%": "percent",
    "never": "not",
    "no": "not",
}
_EMPTY = """a an the of in on at to for from by with as and or is are was were be been being it its
    this that these those he she they his her their has have had do does did s which who whom what
    when where how why there about around approximately roughly some also can will would"""
EMPTY = frozenset(_EMPTY.split())

_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|%")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_COMPOUND = re.compile(rf"\b({'|'.join(_TENS.split())})[- ]({'|'.join(_COUNTS.split()[1:10])})\b")
# "No evidence" and "No. 5" do not answer a yes/no question.
_YES_NO = re.compile(r"\W*(yes|no)\s*($|[,;:!(\u2013\u2014-]|\.(?!\s*\d))", re.IGNORECASE)


def words(text: str) -> list[str]:
    """Without case, accents or punctuation, and with numbers as digits."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    plain = re.sub(r"n['\u2019]t\b|(?<=\bcan)not\b", " not", plain.casefold())
    plain = _ORDINAL.sub("", _THOUSANDS.sub("", plain))
    plain = _COMPOUND.sub(lambda found: str(int(_SAME[found[1]]) + int(_SAME[found[2]])), plain)
    return [_SAME.get(word, word) for word in _WORD.findall(plain)]


def terms(text: str) -> list[str]:
    """The words that say something, without their endings."""
    return [_stem(word) for word in words(text) if word not in EMPTY]


def _stem(word: str) -> str:
    if is_number(word):
        return word.rstrip("0").rstrip(".") if "." in word else word.lstrip("0") or "0"
    return (
        word if word in MONTHS else re.sub(r"(?<=\w{3})(ies|ied|ing|ed|es|(?<!s)s|e|y)$", "", word)
    )


def is_number(term: str) -> bool:
    return term[0].isdigit()


def is_year(term: str) -> bool:
    return len(term) == 4 and term.isdigit() and term[0] in "12"


def yes_or_no(text: str) -> bool | None:
    """Which of the two it starts with, if either."""
    found = _YES_NO.match(text)
    return found[1].lower() == "yes" if found else None
