"""What a passage is about, and which of a question's words it has."""

import re
from functools import lru_cache
from itertools import takewhile

from factmend.graph.passages import Passage
from factmend.retrieval.passages.naming import (
    Name,
    places_of,
    telling_terms,
    term,
    title_names,
    words_of,
)
from factmend.retrieval.words import is_telling

# They may open a sentence or shape a question, but name nothing.
_GRAMMAR = frozenset(
    re.findall(
        r"\w+",
        """he she it they we i you there these those after before during since although though
        however but while if some many much most all both each one other according despite today
        later how why between name can could will would not no our my also then until under among
        known called""",
    )
)
_GRAMMAR_TERMS = frozenset(map(term, _GRAMMAR))
# A topic stands among so many first words: "The novel Tidewater", "In 1952, Ada Quill".
_OPENING_WORDS = 4


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    return frozenset(telling_terms(text)) - _GRAMMAR_TERMS


def terms_of(passage: Passage) -> frozenset[str]:
    return terms(passage.title) | terms(passage.text)


@lru_cache(maxsize=4096)
def name_terms(text: str) -> frozenset[str]:
    """The terms that it writes with a capital."""
    words = words_of(text)
    pairs = zip(words.plain, words.capital, strict=True)
    return frozenset(term(word) for word, capital in pairs if capital and _may_name(word))


def is_titled(passage: Passage) -> bool:
    """Whether its title says what it is about. Some say only where it is from."""
    return bool(terms(passage.title) & terms(passage.text))


def topics(passage: Passage, *, by_title: bool = True) -> list[Name]:
    """Its title, and unless that opens it too, the name that does."""
    titles = title_names(passage.title) if by_title else []
    opening = passage.sentences[0] if passage.sentences else ""
    if titles and terms(passage.title) & terms(opening):
        return titles
    words = words_of(opening)
    named = [big and _may_name(word) for word, big in zip(words.plain, words.capital, strict=True)]
    if True not in named[:_OPENING_WORDS]:
        return titles
    start = named.index(True)
    rest = takewhile(lambda at: named[at] and words.joined[at], range(start + 1, len(named)))
    name = words.plain[start : start + 1 + len(list(rest))]
    # People go by any of their given names.
    return [*titles, name, *((given, name[-1]) for given in name[1:-1] if len(given) > 1)]


def mention(names: list[Name], text: str) -> range:
    """The words of the text's longest mention of any of them. One word alone needs a capital."""
    words = words_of(text)
    places = (range(*place) for name in names for place in places_of(name, words))
    return max((p for p in places if len(p) > 1 or words.capital[p[0]]), key=len, default=range(0))


def share_named(names: list[Name], text: str) -> float:
    """How much of a name the text has, in any order."""
    wanted = filter(None, (terms(" ".join(name)) for name in names))
    return max((len(name & terms(text)) / len(name) for name in wanted), default=0.0)


def _may_name(word: str) -> bool:
    return is_telling(word) and not word[0].isdigit() and word not in _GRAMMAR
