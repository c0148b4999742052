"""One turn, read: what it names, which relations it speaks of, and what kind of turn it is."""

import re
from dataclasses import dataclass
from functools import cached_property

from factmend.engine.briefing.cues import SAID, Cue
from factmend.engine.briefing.mentions import PART, Mention
from factmend.engine.briefing.text import ASKING, GRAMMAR, POINTERS, PRONOUNS, Text, listed

# The turn is about words as words, whatever they name.
_WORD_WORK = re.compile(
    r"\b(translat\w+|grammar|grammatical\w*|proofread|typos?|spell\w*|pronounc\w+|pronunciation"
    r"|rhym\w+|anagrams?|acrostic|syllables?|vowels?|palindrome|backwards|alphabet\w*|punctuat\w+"
    r"|commas?|apostrophes?|(upper|lower|camel|snake|title)[ _-]?case|in (all )?caps|capitali[sz]e"
    r"|rephrase|reword|rewrite|paraphrase|shorten|emojis?|(many|count the) (letters|characters"
    r"|words)|word count|regex|slug|sentiment|make (this|it) (more|less|sound|passive)"
    r"|how (do|would) (you|i) say|etymology|puns?|tongue twister)\b",
    re.IGNORECASE,
)
_OVERVIEW = re.compile(
    r"\b((tell me|know|have|facts|details|information|info|anything|more|new) (all |more )?"
    r"(about|on|with)|(who|what)( is|'s|’s|s| are)|describe|introduce|summari[sz]e|brief me on"
    r"|(overview|summary|profile|bio|biography|rundown|description|fact ?sheet|updates?|changed)"
    r" (of|for|on|about|at|with))( the| our| your)? $",
    re.IGNORECASE,
)
_GOING_ON = re.compile(
    r"\W*((ok|okay|thanks|great|cool)\W+)*(and|(what|how) about|same)\b", re.IGNORECASE
)
_DOUBT = re.compile(r"\b(you sure|really\?|(that|it) (still )?(right|correct|true))", re.IGNORECASE)
_LINKS = listed("of for in at")
_ARTICLES = listed("a an")
_ORDINALS = listed("first second third last other")


@dataclass(frozen=True)
class Reading:
    text: Text
    mentions: list[Mention]
    cues: list[Cue]

    @cached_property
    def named(self) -> set[int]:
        return {at for mention in self.mentions for at in mention.places}

    @cached_property
    def unexplained(self) -> set[int]:
        """The words that say something of which the graph knows nothing."""
        known = self.named.union(*(cue.places for cue in self.cues))
        return {
            at
            for at, word in enumerate(self.text.words)
            if at not in known and word.lower not in GRAMMAR and word.lower not in _ORDINALS
        }

    @cached_property
    def strangers(self) -> set[int]:
        """The places of names that the graph lacks."""
        return set(filter(self.text.is_name, self.unexplained))

    @cached_property
    def pronouns(self) -> list[int]:
        return [at for at in range(len(self.text.words)) if self._refers(at)]

    @cached_property
    def is_word_work(self) -> bool:
        return bool(_WORD_WORK.search(self.text.text))

    @cached_property
    def is_elliptical(self) -> bool:
        """Whether it asks again what was asked before: "and Ebb?", "are you sure?"."""
        if self.strangers:
            return False
        if _GOING_ON.match(self.text.text) or _DOUBT.search(self.text.text):
            is_pointing = any(word.lower in _ORDINALS for word in self.text.words)
            is_new = any(cue.strength >= SAID for cue in self.cues) and not is_pointing
            is_anchored = bool(self.mentions or is_pointing or _DOUBT.search(self.text.text))
            return len(self.unexplained) <= 1 and is_anchored and not is_new
        return bool(self.mentions) and not (self.unexplained or self.cues)

    def is_question(self, place: int) -> bool:
        """Of the sentence that has this place."""
        places = self.text.sentence_of(place)
        rest = self.text.text[self.text.words[places[-1]].end :]
        has_mark = rest.lstrip(" \"'”’)")[:1] == "?"
        return has_mark or any(self.text.at(at) in ASKING for at in places[:3])

    def clutter(self, place: int) -> int:
        """How many words of this place's sentence are unexplained."""
        return len(self.unexplained.intersection(self.text.sentence_of(place)))

    def wants_overview(self, places: range) -> bool:
        """Whether all that is known is asked for, of what stands at these places."""
        before = self.text.text[: self.text.words[places.start].start]
        if not (found := _OVERVIEW.search(before[-60:])):
            return False
        # "What is Ebb?" asks that, and "what is Ebb in Morse code?" does not.
        is_last = places.stop - 1 == self.text.sentence_of(places.start)[-1]
        return is_last or not (found[4] or self.text.at(places.stop) == "s")

    def is_general(self, cue: Cue) -> bool:
        """Whether it speaks of such things at large: "a CEO", "a good team lead"."""
        text, first = self.text, min(cue.places)
        is_qualified = first - 1 in self.unexplained and text.at(first - 2) in _ARTICLES
        return is_qualified or text.at(first - 1) in _ARTICLES

    def is_anothers(self, cue: Cue) -> bool:
        """Whether it is said of something that the graph lacks: "the price of gold"."""
        text, first, after = self.text, min(cue.places), max(cue.places) + 1
        if first - 1 in self.strangers or (
            text.at(first - 1) == "s" and first - 2 in self.strangers
        ):
            return True
        if text.at(after) not in _LINKS:
            return False
        owner = after + 1 + (text.at(after + 1) in _ARTICLES)
        if any(m.places.start in (owner, owner + 1) and m.strength >= PART for m in self.mentions):
            return False
        return owner in (self.unexplained if text.at(after) == "of" else self.strangers)

    def _refers(self, at: int) -> bool:
        text = self.text
        word, after = text.at(at), [text.at(at + step) for step in (1, 2, 3)]
        if word == "it":
            # Not in "is it safe to swim" or "what does it cost to fly".
            return not any(
                one == "to" and at + step + 2 in self.unexplained for step, one in enumerate(after)
            )
        if word == "there":
            return not {text.at(at - 1), after[0]} & {"is", "are", "s", "was", "were"}
        if word == "that" and at - 1 in self.unexplained:
            # Not in "the firm that makes it".
            return False
        return word in PRONOUNS or word in POINTERS
