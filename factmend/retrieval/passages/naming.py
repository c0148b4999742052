"""A text's words, and where they name something: whatever the case, accents or middle names."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from factmend.graph.names import normalise, unqualified
from factmend.graph.passages import Passage
from factmend.retrieval.words import is_telling, stem

LONGEST_TITLE = 12
MOST_MIDDLE_NAMES = 3

# Scripts without spaces go by the character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_UNSAID = re.compile("[\u0300-\u036f\u00ad\u200b\u2060\ufeff]")
# These have no accent that Unicode takes off.
_STROKED = str.maketrans("łŁøØđĐı", "lLoOdDi")
# What may stand between two words of a person's name: 'Ada "Addie" B. Quill'.
_WITHIN_NAME = re.compile(r"[\s\-‐‑'’\"“”]*")
_PRONOUNS = frozenset(("i", "you", "he", "she", "it", "we", "they", "there", "these", "our"))

Name = tuple[str, ...]


class Words(NamedTuple):
    """Each word in lower case, whether it may be part of a name, and if that may begin earlier."""

    plain: Name
    capital: tuple[bool, ...]
    joined: tuple[bool, ...]


class Naming(IntEnum):
    """How a passage names a thing, the surest first."""

    TITLE = 0
    TITLE_LOOSELY = 1
    TEXT = 2
    NOT = 3


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    if not text.isascii():
        text = _UNSAID.sub("", unicodedata.normalize("NFKD", text)).translate(_STROKED)
    found, gaps = _WORD.findall(text), _WORD.split(text)
    # A question may be typed without capitals, and then their lack says nothing.
    is_uncased = text[1:].islower() and not text.rstrip().endswith(".")
    return Words(
        tuple(word.casefold() for word in found),
        tuple(not word.islower() or (is_uncased and is_telling(word)) for word in found),
        tuple(
            gap == " " or bool(_WITHIN_NAME.fullmatch(gap.lstrip(".") if len(last) == 1 else gap))
            for last, gap in zip(["", *found], gaps[:-1], strict=False)
        ),
    )


def term(word: str) -> str:
    return stem(word) or word


def telling_terms(text: str) -> list[str]:
    return [stemmed for word in words_of(text).plain if (stemmed := stem(word))]


def name_of(title: str) -> Name:
    """Without a bracketed qualifier, nor a "the" before words that stand on their own."""
    words = words_of(unqualified(html.unescape(title).strip())).plain
    return words[1:] if words[:1] == ("the",) and any(map(is_telling, words[1:])) else words


def title_names(title: str) -> list[Name]:
    """What a text calls the thing with a title: "Paris, Texas" is mostly just "Paris"."""
    names = (name_of(title), name_of(unqualified(title).partition(", ")[0]))
    return [name for name in dict.fromkeys(names) if name]


def subject_names(passage: Passage) -> list[Name]:
    """Its title's names, after the one that it opens with if the title is none or a file's."""
    names, words = title_names(passage.title), words_of(passage.text)
    start = int(words.plain[:1] == ("the",))
    opening = words.plain[start : max(_name_ends(words, start), default=start + 1)]
    is_name = opening and words.capital[start] and is_telling(opening[0])
    is_in_text = set(telling_terms(unqualified(passage.title))) & set(telling_terms(passage.text))
    return (
        [opening, *names] if is_name and opening[0] not in _PRONOUNS and not is_in_text else names
    )


def name_terms(passage: Passage) -> set[str]:
    """The terms of its subject's name, and of the words that have a capital inside a sentence."""
    inside = (
        word
        for words in map(words_of, passage.sentences)
        for word, capital in zip(words.plain[1:], words.capital[1:], strict=True)
        if capital and not word.isdigit()
    )
    return set(map(term, filter(is_telling, chain(*subject_names(passage), inside))))


def possible_titles(text: str) -> set[Name]:
    """The runs of words that begin with a capital, and the same without middle names."""
    words = words_of(text)
    found: set[Name] = set()
    for start in (place for place, capital in enumerate(words.capital) if capital):
        run = words.plain[start : start + LONGEST_TITLE]
        found.update(run[:length] for length in range(1, len(run) + 1))
        found.update((run[0], words.plain[end - 1]) for end in _name_ends(words, start))
    return found


def places_of(name: Name, words: Words) -> Iterator[tuple[int, int]]:
    """Where each mention of the name starts and ends."""
    if not name or name[0] not in words.plain:
        return
    for start in (place for place, word in enumerate(words.plain) if word == name[0]):
        if words.plain[start : start + len(name)] == name:
            yield start, start + len(name)
        elif words.capital[start]:
            ends = _name_ends(words, start)
            yield from ((start, end) for end in ends if _alike(name, words.plain[start:end]))


def naming(passage: Passage, names: Sequence[str]) -> Naming:
    title, wanted = name_of(passage.title), [name_of(name) for name in names]
    if any(normalise(name) == normalise(passage.title) for name in names if name):
        return Naming.TITLE
    if any(_is_namesake(passage, name) for name in names):
        return Naming.NOT
    if title and any(title == name_of(name) for name in names if unqualified(name) == name):
        return Naming.TITLE
    if title and any(title == name or _alike(name, title) for name in wanted):
        return Naming.TITLE_LOOSELY
    for words_in in map(words_of, (passage.title, *passage.sentences)):
        for name in wanted:
            # "The Who" is not named by every "the who".
            is_plain = any(map(is_telling, name))
            if any(is_plain or words_in.capital[end - 1] for _, end in places_of(name, words_in)):
                return Naming.TEXT
    return Naming.NOT


def _is_namesake(passage: Passage, name: str) -> bool:
    """ "Mercury (element)" is not about "Mercury (planet)", if it says nothing of a planet."""
    if unqualified(passage.title) == passage.title or name_of(name) != name_of(passage.title):
        return False
    qualifier = set(telling_terms(name.removeprefix(unqualified(name))))
    return bool(qualifier) and qualifier.isdisjoint(telling_terms(f"{passage.title} {passage}"))


def _name_ends(words: Words, start: int) -> Iterator[int]:
    for place in range(start + 1, min(start + MOST_MIDDLE_NAMES + 2, len(words.plain))):
        if not (words.capital[place] and words.joined[place]):
            return
        yield place + 1


def _alike(one: Name, other: Name) -> bool:
    """Whether two names differ only in that one leaves out, or shortens, middle names."""
    short, long = sorted((one, other), key=len)
    if len(short) < 2 or len(long) > MOST_MIDDLE_NAMES + 2:
        return False
    if (short[0], short[-1]) != (long[0], long[-1]):
        return False
    # "Bank of North America" is no person, and another bank than "Bank of America".
    if not all(word.isalpha() and (len(word) == 1 or is_telling(word)) for word in long):
        return False
    rest = iter(long[1:-1])
    return all(any(a in (b, b[0]) or b == a[0] for b in rest) for a in short[1:-1])
