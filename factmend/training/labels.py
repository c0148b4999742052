"""Phrases for a relation of which only its labels and templates are known."""

import re
from collections.abc import Iterable

from factmend.graph.names import relation_words

_PREPOSITION = re.compile(r".* (by|in|at|to|of|on|for|from|with|into|as|after|under|via)")
_PLURAL_OR_VERB = re.compile(r"[a-z]+[^su]s( .*)?")

_NOUN = {
    "it": ["the [@] of {}", "{}'s [@]", "the [@] for {}", "the [@] of {}"],
    "ask": ["What is the [@] of {}?", "Which [@] does {} have?", "What's {}'s [@]?"],
    "test": ["Is the [@] of {} {value}?", "Does {} have the [@] {value}?"],
    "back it": ["the # whose [@] is {}", "the # with {} as its [@]", "the # with the [@] {}"],
    "back ask": ["Which # has {} as its [@]?", "Whose [@] is {}?", "What is {} the [@] of?"],
    "back count": ["How many #s have {} as their [@]?"],
}
_STATE = {
    "it": ["the # that {} is [@]", "the # {} was [@]", "what {} is [@]"],
    "ask": ["What is {} [@]?", "Which # was {} [@]?"],
    "test": ["Is {} [@] {value}?"],
    "back it": ["the # [@] {}", "the #s that are [@] {}"],
    "back ask": ["What is [@] {}?", "Which #s are [@] {}?"],
    "back count": ["How many #s are [@] {}?"],
}
_VERB = {
    "it": ["the # that {} [@]", "the # {} [@]"],
    "ask": ["What does {} [%]?", "Which # does {} [%]?"],
    "test": ["Does {} [%] {value}?"],
    "back it": ["the # that [@] {}"],
    "back ask": ["What [@] {}?", "Which #s [%] {}?", "Who [@] {}?"],
    "back count": ["How many #s [%] {}?"],
}
_ORDER = {
    "less": ["has the [lower @]", "has the [earlier @]", "has the [smaller @]"],
    "more": ["has the [higher @]", "has the [later @]", "has the [greater @]"],
}
_KIND = {
    "it": [
        *("{}'s [#]", "{}'s [#]", "{}'s [#s]", "the [#] of {}", "the [#s] of {}", "the [#] for {}"),
        *("the [#s at] {}", "the [#s in] {}", "the [#s on] {}", "the [# with] {}", "{}'s [#s]"),
        *("the [#] {} [is in]", "the [#] that {} [has]", "the [#] {} [belongs to]"),
    ],
    "ask": [
        *("Which [#] is {} [in]?", "Which [#s] does {} [have]?", "What [#] is {} [with]?"),
        *("Which [#s] are [at] {}?", "What [#] does {} [belong to]?", "Which [#] is {} [on]?"),
        *("Which [# has] {}?", "What [#s] are [under] {}?", "Which [#] does {} [use]?"),
    ],
    "count": ["How many [#s] does {} [have]?", "How many [#s] are there [in] {}?"],
}


def kind_phrases(nouns: tuple[str, ...], opening: str) -> dict[str, list[str]]:
    """For a step that only names what it leads to. `opening` is "back " or nothing."""
    return {
        opening + way: [
            text.replace("#s", _plural(noun)).replace("#", noun) for noun in nouns for text in texts
        ]
        for way, texts in _KIND.items()
    }


def _plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"


def as_words(text: str) -> str:
    """Without the characters that mark up a phrase."""
    return " ".join(re.sub(r"[\[\]<>{}@#%]", " ", text.replace("&", " and ")).split())


def is_noun(words: str) -> bool:
    return not (_PREPOSITION.fullmatch(words) or _PLURAL_OR_VERB.fullmatch(words))


def phrases(labels: Iterable[str], noun: str, *, is_ordered: bool = False) -> dict[str, list[str]]:
    """`noun` stands for a thing of any kind. A label is a noun, a state or a verb by its look."""
    lines: dict[str, list[str]] = {}
    for label in labels:
        words = re.sub(r"^(has|is) (?=\w)", "", as_words(relation_words(label)))
        first, space, rest = words.partition(" ")
        is_verb = bool(_PLURAL_OR_VERB.fullmatch(words)) and not rest.startswith("of")
        if _PREPOSITION.fullmatch(words):
            frames = [_VERB if is_verb else _STATE]
        else:
            # "owns" and "parts" look alike.
            frames = [_NOUN, *[_VERB] * is_verb, *[_ORDER] * is_ordered]
        bare = re.sub(r"(?<=ch|sh|ss)es$|s$", "", re.sub("ies$", "y", first)) + space + rest
        table = str.maketrans({"@": words, "%": bare, "#": noun})
        for frame in frames if words else ():
            for opening, texts in frame.items():
                lines.setdefault(opening, []).extend(text.translate(table) for text in texts)
    return lines
