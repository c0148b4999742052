"""Which of two things began, was born or died first, by the dates in their passages."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from factmend.engine.magnitudes import Magnitude, compare, magnitude
from factmend.engine.passages.company import Pair
from factmend.engine.passages.topics import terms
from factmend.graph.passages import Citation, Passage

ORDER = re.compile(
    r"\b(?:(?P<early>first|earlier|earliest|older|oldest|elder|eldest|before the other)"
    r"|(?P<late>later|latest|last|younger|youngest|newer|newest|(?:more|most) recent(?:ly)?)"
    r"|(?P<life>lived (?:the )?longe(?:r|st)))\b",
    re.I,
)
_BEGINS = (
    "founded|formed|established|released|published|opened|built|created|started|began|launched"
    "|premiered|debuted|aired|made|produced|written|completed|constructed|incorporated|introduced"
    "|developed|invented|came out|came|occurred|happened|took place|fought|held|since"
    "|forming|formation|founding|release"
)
_BEGINNING = re.compile(rf"\b(?:{_BEGINS})\b", re.I)
_BORN = re.compile(r"\b(?:born|birth)\b", re.I)
_DIED = re.compile(r"\b(?:died|death|passed away)\b", re.I)
# "Which American rock band", up to its verb.
_KIND = re.compile(
    rf"\b(?:which|what)\b(?:(?!\b(?:has|had|did|does|whose|that|who)\b|{ORDER.pattern})[\w -])*?"
    rf"(?=,|\b(?:is|was|were|are|born|died|lived|{_BEGINS})\b)",
    re.I,
)
_FILLER = terms("out between two originally")

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = re.compile(
    rf"\b(?:(?:\d{{1,2}} )?{_MONTH},? (?:\d{{1,2}}, )?\d{{3,4}}|1\d{{3}}|20\d\d)(?: BCE?)?\b"
)
_UNTIL = re.compile(r"[^()]{0,40}?[-–—][^()]{0,40}")


class _Dated(NamedTuple):
    date: Magnitude
    cited: Citation


def first_in_order(question: str, pair: Pair) -> tuple[int, list[Citation]] | None:
    """The side that is asked for, and each side's sentence. The question has no names in it."""
    rest = _KIND.sub(" ", question)
    for pattern in (ORDER, _BEGINNING, _BORN, _DIED):
        rest = pattern.sub(" ", rest)
    # "Which has the older director" and "Who won a prize first" ask for other dates.
    if terms(rest) - _FILLER or len(orders := list(ORDER.finditer(question))) != 1:
        return None
    if orders[0]["life"]:
        return _longer_life(pair)
    one, other = (_event(question, passage) for passage in pair)
    if not (one and other and (order := compare(one.date, other.date))):
        return None
    return int((order > 0) == bool(orders[0]["early"])), [one.cited, other.cited]


def _event(question: str, passage: Passage) -> _Dated | None:
    born, died = _life(passage)
    if _DIED.search(question):
        return died
    verb = _BEGINNING.search(question)
    if _BORN.search(question) or not verb or verb[0].lower() == "came":
        is_birth = _BORN.search(question) and not verb
        return born or (None if is_birth else _beginning(passage, _BEGINNING))
    # When a person started or published is not the date that their passage opens with.
    return None if born else _beginning(passage, re.compile(rf"\b{verb[0]}\b", re.I))


def _beginning(passage: Passage, verb: re.Pattern[str]) -> _Dated | None:
    """An opening's date is the thing's own: "a 1976 film". A later one needs a word to say so."""
    opening = next(_dates(passage, 0), None)
    if opening:
        return _after(verb, passage, 0) or opening[1]
    places = range(1, len(passage.sentences))
    found = (_after(cue, passage, at) for cue in (verb, _BEGINNING) for at in places)
    return next(filter(None, found), None)


def _life(passage: Passage) -> tuple[_Dated | None, _Dated | None]:
    """From a span of two dates in brackets, or else after the words "born" and "died"."""
    opening, dates = passage.sentences[0], list(_dates(passage, 0))
    if len(dates) > 1:
        (first, born), (second, died) = dates[:2]
        is_bracketed = opening.count("(", 0, first.start()) > opening.count(")", 0, first.start())
        if is_bracketed and _UNTIL.fullmatch(opening, first.end(), second.start()):
            return born, died
    places = range(len(passage.sentences))
    return (
        next(filter(None, (_after(_BORN, passage, at) for at in places[:2])), None),
        next(filter(None, (_after(_DIED, passage, at) for at in places)), None),
    )


def _longer_life(pair: Pair) -> tuple[int, list[Citation]] | None:
    lives = [(born, died) for born, died in map(_life, pair) if born and died]
    years = [int(died.date.parts[0]) - int(born.date.parts[0]) for born, died in lives]
    if len(years) < 2 or abs(years[0] - years[1]) < 2:
        return None
    return int(years[1] > years[0]), [died.cited for _, died in lives]


def _after(cue: re.Pattern[str], passage: Passage, at: int) -> _Dated | None:
    if not (word := cue.search(passage.sentences[at])):
        return None
    return next((one for found, one in _dates(passage, at) if found.start() > word.start()), None)


def _dates(passage: Passage, at: int) -> Iterator[tuple[re.Match[str], _Dated]]:
    """But not one that is part of the thing's name."""
    name = passage.title.partition(" (")[0]
    for found in _DATE.finditer(passage.sentences[at]):
        if found[0] not in name and (date := magnitude(found[0])):
            yield found, _Dated(date, Citation(passage, at))
