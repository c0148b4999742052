"""The members of a list that is written out in words."""

import re
from functools import cache

from factmend.engine.magnitudes import MONTH
from factmend.engine.passages.places import countries, country_of_state, is_region, joined_names
from factmend.engine.passages.same_name import BODIES, bare

_BREAK = re.compile(r"(?:[,;] | )(?:and|as well as) |[,;] ")
_BODY = "|".join(sorted(word.title() for word in BODIES))
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WHOLE = (
    r"\([^()]*\)|\"[^\"]*\"|“[^“”]*”",
    rf"(?i:\b(?:{'|'.join(MONTH)})\.?(?: {_DAY}(?: and {_DAY})?)? ?, \d{{3,4}}\b)",
    r"(?i:\bbetween .+? and |\b(?:hundred|thousand|million) and (?=[a-z]+(?:-|$| [a-z]))"
    r"| and a half\b|\b(?:rock and roll|rhythm and blues|track and field|drum and bass)\b)",
    r", (?:Jr|Sr|Inc|Ltd|LLC|D\.?C)\b| and (?:Sons|Company|Co\b)",
    r"\b(?:feet|foot|hours?|minutes?|years?),? (?:and )?(?=\d+ (?:inch|minute|second|month))",
    # "Department of Health and Human Services", and "Food and Drug Administration".
    rf"\b(?:{_BODY}) (?:of|for) (?:[A-Z]\w+,? )+and (?!(?:{_BODY}) )(?=[A-Z])",
    rf"\b(?!(?:{_BODY})s? )[A-Z]\w+ and (?:[A-Z]\w+ )+(?:{_BODY})\b",
)
_REMARK = re.compile(r"(?:an?|who|which|where|whose|in|near|on|at|but) ")


def members(text: str) -> list[str]:
    """A list's members. What is no list, as "Paris, France" is none, is its own one member."""
    text = text.strip()
    if not _BREAK.search(text):
        return [text]
    hidden = text
    for pattern in _unbroken():
        hidden = pattern.sub(lambda match: "_" * len(match[0]), hidden)
    breaks = list(_BREAK.finditer(hidden))
    starts, ends = [0, *(b.end() for b in breaks)], [*(b.start() for b in breaks), len(text)]
    parts = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    marks = [found[0] for found in breaks]
    if not marks or not all(map(str.strip, parts)) or _is_one_thing(parts, marks):
        return [text]
    found = [parts[0]]
    # Where semicolons part the members, commas are inside them.
    has_semicolon = any(";" in mark for mark in marks)
    for before, mark, part in zip(parts, marks, parts[1:], strict=False):
        if mark == ", " and (has_semicolon or _locates(part, before)):
            found[-1] += mark + part
        else:
            found.append(part)
    return [re.sub("^[Bb]oth ", "", found[0]), *found[1:]]


@cache
def _unbroken() -> list[re.Pattern[str]]:
    names = "|".join(map(re.escape, joined_names()))
    return [re.compile(pattern) for pattern in (rf"(?i:\b(?:{names})\b)", *_WHOLE)]


def _is_one_thing(parts: list[str], marks: list[str]) -> bool:
    first, last = bare(parts[0]), parts[-1]
    if marks[0] == ", " and first[:1].isupper() and _REMARK.match(parts[1]):
        return True
    if set(marks) != {", "} or not first[:1].isupper():
        return False
    if is_region(last):
        return _locates(last, first)
    # "Ebb, Norland" is more often a place than a list. "Ada Quill, Bo Voss" is not.
    return len(parts) == 2 and not (" " in first and " " in last and last[:1].isupper())


def _locates(part: str, before: str) -> bool:
    """Whether it says where the part before it is."""
    before = bare(before)
    if these := countries(part):
        return not (those := countries(before)) or those < these
    return bool(country_of_state(part)) and (before == part or not is_region(before))
