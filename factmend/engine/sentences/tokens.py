"""A sentence as words and pieces of names."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from factmend.engine.sentences.grammar import (
    DETERMINERS,
    FINITE,
    IDLE_ADJECTIVES,
    NUMBERS,
    OWNED,
    SMALL,
)

LONGEST_NAME = 10

_PIECE = re.compile(r'(?<!\S)(?:"[^"]+"|“[^”]+”|`[^`]+`|[\'‘]\S.*?[\'’](?=[\s,.]|$))|\S+')
_QUOTES = re.compile(r'["“`\'‘](.+)["”`\'’]')
_ENDING = re.compile(r"(.*?)(['’]s|(?<=s)['’])?([,;:])?")
_WORD = re.compile(r"[a-z]+(?:[-'’][a-z]+)*|[,;:&]")
_ABBREVIATED = re.compile(r"(?:\S*\.[^\W\d]{1,2}|[A-Z]|Jr|Sr|Inc|Ltd|Co|Corp|Bros|St|etc)\.")
_CONTRACTIONS = (
    (re.compile(r"\bwon['’]t\b"), "will not"),
    (re.compile(r"\b(can['’]t|cannot)\b"), "can not"),
    (re.compile(r"\b([a-z]+)n['’]t\b"), r"\1 not"),
    (re.compile(r"\b([Ww]e|[Tt]hey|I)['’]ve\b"), r"\1 have"),
    (re.compile(r"\b([Ww]e|[Yy]ou)['’]ll\b"), r"\1 can"),
    (re.compile(r"(?<= is) that of "), " "),
    (re.compile(r"^Among (?=.* is )"), "One of "),
    (re.compile(r"^One (?!of )(?=[a-z]+ .*[A-Z].* is )"), "Another "),
    (re.compile(r"\b([Ww]e|[Tt]hey)['’]re\b"), r"\1 are"),
    (re.compile(r"['’]s (?=(now|the|an?|no|not|also|in|at) )|(?<=^[Ii]t)['’]s "), " is "),
)
_MADE_OF_A_NAME = re.compile(r"([A-Z].*)-([a-z]{3,}ed|born|made|built)")
_INITIALS = re.compile(r"[A-Z]{2,4}")


class Token(NamedTuple):
    """`word` is empty for what can only be part of a name or a value, such as "Rail" or "3.0".

    A whole token is a name that was quoted or that the graph knows, and is never taken apart.
    """

    text: str
    word: str = ""
    is_glued: bool = False
    is_whole: bool = False

    @property
    def is_content(self) -> bool:
        return bool(self.word) and self.word not in SMALL


Tokens = list[Token]


class Unreadable(Exception):
    """Why a sentence states no one fact, and how to put it."""


def word(text: str) -> Token:
    return Token(text, text)


def text_of(tokens: Sequence[Token]) -> str:
    return "".join(token.text if token.is_glued else f" {token.text}" for token in tokens).strip()


def word_at(tokens: Sequence[Token], at: int) -> str:
    return tokens[at].word if 0 <= at < len(tokens) else ""


def find(tokens: Sequence[Token], fits: Callable[[Token], object], start: int = 0) -> int | None:
    return next((at for at in range(start, len(tokens)) if fits(tokens[at])), None)


def has_name(tokens: Sequence[Token]) -> bool:
    return any(not token.word for token in tokens)


def tokenise(sentence: str) -> Tokens:
    for pattern, spelled in _CONTRACTIONS:
        sentence = pattern.sub(spelled, sentence)
    tokens = list(_tokens(_unstopped(sentence)))
    if tokens and not tokens[0].is_whole and tokens[0].text.lower() in DETERMINERS:
        tokens[0] = tokens[0]._replace(word=tokens[0].text.lower())
    for at, token in enumerate(tokens):
        if _is_title(tokens, at):
            tokens[at] = token._replace(word=token.text.lower())
        elif token.word == "do" and at and not (word_at(tokens, at - 1) or word_at(tokens, at + 1)):
            tokens[at] = Token(token.text)
    return tokens


def runs(tokens: Tokens) -> Iterator[tuple[int, int]]:
    """The runs of several tokens that may be one name, longest first."""
    for length in range(min(LONGEST_NAME, len(tokens) - 2), 1, -1):
        for start in range(len(tokens) - length + 1):
            first, last = tokens[start], tokens[start + length - 1]
            if first.word not in SMALL and last.word not in SMALL:
                yield start, start + length


def with_whole_names(tokens: Tokens, is_name: Callable[[str], bool]) -> Tokens:
    """Each run that is a known name, as one token."""
    ends: dict[int, int] = {}
    taken: set[int] = set()
    for start, end in runs(tokens):
        if taken.isdisjoint(range(start, end)) and is_name(text_of(tokens[start:end])):
            ends[start] = end
            taken.update(range(start, end))
    return [
        Token(text_of(tokens[at : ends[at]]), is_whole=True) if at in ends else token
        for at, token in enumerate(tokens)
        if at in ends or at not in taken
    ]


def _unstopped(sentence: str) -> str:
    """An abbreviation keeps its full stop, and a title its exclamation mark."""
    last = sentence.rpartition(" ")[2]
    if _ABBREVIATED.fullmatch(last) and not last.islower():
        return sentence
    if last.endswith("!") and not last.islower():
        return sentence.rstrip("!")
    return sentence[:-1].rstrip() if sentence.endswith((".", "!", ";", ",", "。")) else sentence


def _tokens(sentence: str) -> Iterator[Token]:
    for found in _PIECE.finditer(sentence):
        is_glued = found.start() > 0 and not sentence[found.start() - 1].isspace()
        if quoted := _QUOTES.fullmatch(found[0]):
            yield Token(quoted[1].strip(), is_whole=True)
            continue
        parts = _ENDING.fullmatch(found[0])
        assert parts
        text, owning, mark = parts.groups()
        if made := _MADE_OF_A_NAME.fullmatch(text):
            yield from (Token(made[1], "", is_glued), word(made[2]))
        elif text:
            is_word = _WORD.fullmatch(text) and text.partition("-")[0] not in NUMBERS - {"one"}
            yield Token(text, text if is_word else "", is_glued)
        if owning:
            yield Token(owning, "'s", True)
        if mark:
            yield Token(mark, mark, True)


def _is_title(tokens: Tokens, at: int) -> bool:
    """Whether initials stand where a common noun does, as in "the VP of" and "its VP"."""
    if tokens[at].is_whole or not _INITIALS.fullmatch(tokens[at].text):
        return False
    before = word_at(tokens, at - 1)
    if before in IDLE_ADJECTIVES:
        before = word_at(tokens, at - 2)
    after = word_at(tokens, at + 1)
    if before in OWNED or before == "'s":
        return bool(after) or at == len(tokens) - 1
    is_led = at == 0 or before in FINITE or before in ("the", "as", "of", "now", "longer", "also")
    return is_led and after in ("of", "at", "for")
