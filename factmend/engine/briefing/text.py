"""A turn as words, and the classes of English words that tell how it refers to things."""

import re
import unicodedata
from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

# Of a longer turn the two ends are read: what lies between is nearly always pasted material.
LONGEST = 3000

# Accents typed apart, and the vowel signs of scripts such as Devanagari, which `\w` leaves out.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c)[0] == "M")
# "C++" and "C#" are words of their own.
_WORD = re.compile(rf"[^\W_](?:[^\W_]|[{_MARKS}])*(?:(?<=[^\W\d])[+#]++(?!\w))?")
_BREAK = re.compile(r"[.?!:;][\"'”’)]*\s|\n")
_CODE = re.compile(r"```.*?(```|$)", re.DOTALL)


def listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


POSSESSIVES = listed("its his her their")
PRONOUNS = POSSESSIVES | listed("it he she him they them there theirs hers")
POINTERS = listed("that this those these same one former latter")
OURS = listed("our ours we us your")
MINE = listed("my")
HERE = listed("you i me here company firm business organisation organization")
ASKERS = listed("who whos whom whose whoever what whats which where wheres when whens how")
ASKING = ASKERS | listed("is are was were does do did has have can could should would will")
OPENERS = listed("and but so ok okay also thanks yeah yes no hm hmm nice great cool just then")
# They say nothing of what a turn is about.
GRAMMAR = (
    PRONOUNS | POINTERS | OURS | MINE | HERE | ASKING
    | listed(
        """a an the of in at by to for from on with as and or but so if s t d m ll re ve be been
        am had not no yes about into up out then than too also just still now again currently
        current right today days moment nowadays anymore actually exactly really please thanks
        thank ok okay great cool hi hey hello oh sorry well got get know tell remind say give
        show find check confirm need want like let quick quickly question name named called person
        people someone whichever wherever whatever anyone all any each both other much
        many isn doesn don aren didn btw way
        pls plz yeah yep hm hmm nice ah outside inside near before after over under between through
        around during"""
    )
)  # fmt: skip
# Written with a capital, and yet no thing that a turn is about.
TIMES = listed(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may
    june july august september october november december q1 q2 q3 q4 mr ms mrs dr prof"""
)


class Word(NamedTuple):
    lower: str
    start: int
    end: int
    sentence: int
    is_first: bool
    is_capital: bool


class Text:
    def __init__(self, text: str) -> None:
        # Code goes first: the cut could take one of its fences, and the other would end the turn.
        text = _CODE.sub("\n", text)
        if len(text) > LONGEST:
            text = f"{text[: LONGEST // 2]}\n{text[-LONGEST // 2 :]}"
        # A lone surrogate is valid JSON, and no store or tokenizer takes it.
        self.text = text = text.encode(errors="replace").decode()
        self.words: list[Word] = []
        sentence, end = -1, 0
        for found in _WORD.finditer(text):
            is_first = not self.words or bool(_BREAK.search(text, end, found.start()))
            sentence, end = sentence + is_first, found.end()
            word = found[0]
            self.words.append(
                Word(word.casefold(), found.start(), end, sentence, is_first, word[0].isupper())
            )
        starts = [at for at, word in enumerate(self.words) if word.is_first]
        self._sentences = [range(*ends) for ends in pairwise([*starts, len(self.words)])]

    def at(self, place: int) -> str:
        return self.words[place].lower if 0 <= place < len(self.words) else ""

    def between(self, first: int, last: int) -> str:
        return self.text[self.words[first].start : self.words[last].end]

    def sentence_of(self, place: int) -> range:
        return self._sentences[self.words[place].sentence]

    def is_joined(self, place: int) -> bool:
        """Whether only a space parts a word from the next."""
        if not 0 <= place < len(self.words) - 1:
            return False
        return self.text[self.words[place].end : self.words[place + 1].start] == " "

    def is_name(self, place: int) -> bool:
        """Whether a word has a capital that its place does not explain."""
        word = self.words[place]
        is_plain = word.lower in GRAMMAR or word.lower in TIMES
        return word.is_capital and not (word.is_first or is_plain)

    def states(self, label: str, but: Container[int] = ()) -> bool:
        """Whether a value is here, whatever the punctuation: 1850 states "£1,850"."""
        wanted = "".join(_WORD.findall(label.casefold()))
        for first in range(len(self.words) if wanted else 0):
            said, at = "", first
            while at < len(self.words) and len(said) < len(wanted) and wanted.startswith(said):
                said, at = said + self.at(at), at + 1
            if said == wanted and first not in but:
                return True
        return False
