"""Questions on two things, each with its own passage, that are better put to each side apart.

A small reader finds a date or a number well, and compares two of them badly.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from factmend.engine.magnitudes import compare, magnitude
from factmend.engine.number_words import in_digits
from factmend.engine.passages.agreement import agree
from factmend.engine.passages.company import Pair
from factmend.engine.passages.dating import ORDER, first_in_order
from factmend.engine.passages.reading import Asked, Finding
from factmend.engine.passages.topics import mention, terms, topics
from factmend.retrieval.passages.naming import words_of

_WORD = re.compile(r"[^\W_]+")
_QUALIFIER = re.compile(r"[.!]? \([^()]*\)")
_SINGULAR = {"are": "Is", "were": "Was", "do": "Does", "have": "Has"}
_AUXILIARY = r"(?P<verb>are|is|were|was|do|does|did|have|has|can)"
# A name's place in a question.
_NAME = "\0"
_TWO = rf"\"?{_NAME}\"?,? (?P<joint>and|or) (?:the )?\"?{_NAME}\"?"
_YES_OR_NO = re.compile(rf"{_AUXILIARY} (?P<before>[^\0]*?){_TWO}(?P<after>[^\0]*?)\W*", re.I)
_SAME = re.compile(r"(?P<how>.*?) ?\b(?:the )?(?P<test>same|different) (?P<what>[\w ]+)", re.I)
_SAME_AS = re.compile(rf"{_NAME}(?P<how>[^\0]* the same [\w ]+) as (?:the )?{_NAME}")
_EACH = re.compile(r"\b(?:both(?: of)?|either)\b,? ?", re.I)
_LINKS = "a|an|the|of|in|on|from|for|by|at|to|with|as|who|that|which|and|or"
_PLURAL = re.compile(
    rf" (?P<before>(?:(?!(?:{_LINKS}) )[\w-]+ )*?)(?P<noun>[a-z]{{2,}}[^\Wsui]s)"
    rf"(?= (?:{_LINKS}|\w+ed)\b|$)"
)
_CHOICE = re.compile(rf"{_NAME}[^\0]*\bor\b[^\0]*{_NAME}|^(?:between|of|out of|among)\b", re.I)
_AMOUNT = re.compile(
    r"\b(?P<verb>has|had|have|contains?) (?:the )?(?P<test>more|most|fewer|fewest|less) "
    r"(?P<what>[a-z]+(?: [a-z]+)?) ?(?:[,:?]|$)",
    re.I,
)
_NUMBERS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_NUMBER = re.compile(rf"\d[\d,]*(?:\.\d+)?(?: [mb]illion)?|\b(?:{_NUMBERS})\b")


class Sides(NamedTuple):
    """A question with `_NAME` for each of its two `names`, and their passages in that order."""

    masked: str
    names: tuple[str, str]
    passages: Pair


class Split(NamedTuple):
    """`join` makes one answer of those that the sides give, or None if they do not settle it."""

    asked: tuple[Asked, ...]
    join: Callable[[str, str], str | None]


def sides_of(question: str, pair: Pair) -> Sides | None:
    words = list(_WORD.finditer(question))
    places = {passage: mention(topics(passage), question) for passage in pair}
    if len(words) != len(words_of(question).plain) or not all(places.values()):
        return None
    first, second = sorted(pair, key=lambda passage: places[passage].start)
    if places[first].stop > places[second].start:
        return None
    (a, b), (c, d) = (
        (words[places[one][0]].start(), words[places[one][-1]].end()) for one in (first, second)
    )
    a, c = (at - 4 * question[:at].endswith("The ") for at in (a, c))
    b, d = (
        more.end() if (more := _QUALIFIER.match(question, at, end)) else at
        for at, end in ((b, c), (d, len(question)))
    )
    masked = _NAME.join([question[:a], question[b:c], question[d:]])
    return Sides(masked, (question[a:b], question[c:d]), (first, second))


def by_dates(sides: Sides) -> Finding | None:
    """Which came first, is younger or lived longer, from the dates as they are written."""
    if not (_CHOICE.search(sides.masked) and ORDER.search(sides.masked)):
        return None
    if not (found := first_in_order(sides.masked, sides.passages)):
        return None
    side, citations = found
    return Finding(sides.names[side], (citations[side], citations[1 - side]), 1.0)


def chosen(sides: Sides, answer: str) -> str | None:
    """The one name that the answer is a form of, if the question offers a choice."""
    given = terms(answer)
    names = [name for name in sides.names if given and given <= terms(name)]
    return names[0] if len(names) == 1 and _CHOICE.search(sides.masked) else None


def split(sides: Sides) -> Split | None:
    if _CHOICE.search(sides.masked) and (amount := _AMOUNT.search(sides.masked)):
        asking = f"How many {amount['what']} does {_NAME} have?"
        sign = 1 if amount["test"].lower() in ("more", "most") else -1
        return _each(sides, asking, lambda one, other: _larger(sides, one, other, sign))
    joined = _SAME_AS.sub(lambda found: f"{_NAME} and {_NAME}{found['how']}", sides.masked)
    if not (parts := _YES_OR_NO.fullmatch(joined)):
        return None
    verb = _SINGULAR.get(parts["verb"].lower(), parts["verb"].capitalize())
    before, after = (_EACH.sub("", parts[name]) for name in ("before", "after"))
    if same := _SAME.fullmatch(after):
        # "The directors of A and B" are not what the passages are about.
        if re.search(r"\bof\b", before):
            return None
        asking = f"What {same['what']} {verb.lower()} {_NAME}{same['how'].lstrip(',').rstrip()}?"
        is_same = same["test"].lower() == "same"
        return _each(sides, asking, lambda a, b: _word(_overlap(a, b, same["what"]) == is_same))
    if not _EACH.search(sides.masked) or re.search(r"\b(?:same|each other|together)\b", after):
        return None
    settles = "no" if parts["joint"].lower() == "and" else "yes"
    if verb in ("Is", "Was") and not after.startswith(","):
        after = _singular(after)
    return _each(sides, f"{verb} {before}{_NAME}{after}?", lambda a, b: _both(a, b, settles))


def _each(sides: Sides, asking: str, join: Callable[[str, str], str | None]) -> Split:
    pairs = zip(sides.names, sides.passages, strict=True)
    return Split(tuple(Asked(asking.replace(_NAME, name), (p,)) for name, p in pairs), join)


def _singular(words: str) -> str:
    """Each of two "animated films from Japan" is "an animated film from Japan"."""
    if not (found := _PLURAL.match(words)):
        return words
    noun = re.sub(r"(?<=..[^aeiou])(?<!mov)(?<!ser)(?<!spec)ies$", "y", found["noun"])
    noun = re.sub(r"(?<=ss|ch|sh)es$|(?<!serie)(?<!specie)s$", "", noun)
    phrase = found["before"] + noun
    return f" {'an' if phrase[0].lower() in 'aeio' else 'a'} {phrase}{words[found.end() :]}"


def _both(one: str, other: str, settles: str) -> str | None:
    if settles in (one, other):
        return settles
    return one if one == other and one in ("yes", "no") else None


def _overlap(one: str, other: str, what: str) -> bool:
    """A "singer" and a "singer and actor" have a trade in common."""
    ones, others = terms(one) - terms(what), terms(other) - terms(what)
    return agree(one, other) or bool(ones and others and (ones <= others or others <= ones))


def _larger(sides: Sides, one: str, other: str, sign: int) -> str | None:
    numbers = filter(None, map(_NUMBER.search, (one, other)))
    sizes = [magnitude(in_digits(found[0].rstrip(","))) for found in numbers]
    match sizes:
        case [first, second] if first and second and (order := compare(first, second)):
            return sides.names[order != sign]
    return None


def _word(is_so: bool) -> str:
    return "yes" if is_so else "no"
