"""One turn, read: what it names, which relations it speaks of, and what kind of turn it is."""

import re
from dataclasses import dataclass
from functools import cached_property

from factmend.engine.briefing.cues import NAMED, SAID, Cue
from factmend.engine.briefing.mentions import PART, Mention
from factmend.engine.briefing.text import (
    ASKERS,
    ASKING,
    GRAMMAR,
    OPENERS,
    OURS,
    POINTERS,
    POSSESSIVES,
    PRONOUNS,
    Text,
    listed,
)

FEW_WORDS = 3

# The turn is about words as words, whatever they name.
_WORD_WORK = re.compile(
    r"\b(translat\w+|grammar|grammatical\w*|proofread|typos?|spell\w*|pronounc\w+|pronunciation"
    r"|rhym\w+|anagrams?|acrostic|syllables?|vowels?|palindrome|backwards|alphabet\w*|punctuat\w+"
    r"|commas?|apostrophes?|(upper|lower|camel|snake|title)[ _-]?case|in (all )?caps|capitali[sz]e"
    r"|rephrase|reword|rewrite|paraphrase|shorten|emojis?|(many|count the) (letters|characters"
    r"|words)|word count|regex|slug|sentiment|make (this|it) (more|less|sound|passive)"
    r"|how (do|would) (you|i) say|etymology|puns?|tongue twister|initials|sounds? like|the word"
    r"|plural|abbreviat\w+|acronym|mnemonic|hyphen\w*|synonyms?|(past|present|future) tense"
    r"|nickname|italics?|font|ascii|base64|cipher|scrabble|crossword|haiku|limerick|riddle|sarcastic"
    r"|this sentence|an? \w+ (sur)?name(?=\W*$)"
    r"|(in|into) (french|german|spanish|italian|portuguese|dutch|polish|japanese"
    r"|chinese|latin|morse|binary)(?= ?(please)?[:?]|$))\b",
    re.IGNORECASE,
)
_OVERVIEW = re.compile(
    r"\b((tell me|know|facts|details|information|info|anything|new) (all |more )?"
    r"(about|on|with)|(?P<asker>who|what)( is|'s|’s|s| are)"
    r"|describe|introduce|summari[sz]e|brief me on"
    r"|(overview|summary|profile|bio|biography|rundown|description|fact ?sheet|updates?|changed)"
    r" (of|for|on|about|at|with))( the| our| your)? $",
    re.IGNORECASE,
)
# Writing that sets out what a thing is.
_GENRES = listed(
    """blurb listing advert ad flyer leaflet brochure bio biography profile intro introduction
    announcement pitch faq datasheet overview briefing comparison compare description"""
)
_GOING_ON = re.compile(
    r"\W*((ok|okay|thanks|great|cool)\W+)*(and|(what|how) about|same)\b", re.IGNORECASE
)
_MOVING_ON = re.compile(
    r"\b(unrelated|anyway|separately|forget|off.topic|(new|different|another|separate|other"
    r"|change of|changing( the)?|switching) (topic|subject|question|note|thing|matter)s?)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\b(you sure|really\?|(that|it) (still )?(right|correct|true))", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“][^\"“”]+[\"”]|(?<!\w)['‘][^'‘’]+['’](?!\w)|:\s.+", re.DOTALL)
_HOW_TO = re.compile(r"\b(how (do|does|can|to|should|would)|why|explain|tips|in general)\b", re.I)
_POLITE = OPENERS | listed("oh ah hi hey hello now please sorry cheers")
# A request sets a task though it has a question mark, unless it is to look something up.
_REQUEST = re.compile(r"(can|could|would|will) (you|u) (please )?", re.IGNORECASE)
_LOOKING_UP = re.compile(
    rf"({_REQUEST.pattern})?((tell|give|show|get|remind) (me|us)|list|name|count|find|check"
    r"|confirm|look up|let me know|i (need|want|would like) to know)\b(?! (an?|to)\b)",
    re.IGNORECASE,
)
_LINKS = listed("of for in at")
ARTICLES = listed("a an")
_OWNING = POSSESSIVES | OURS | {"s"}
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
    def names(self) -> set[int]:
        """The places of what is surely a name. A part of one may be a relation's word too."""
        return {at for mention in self.mentions if mention.strength > PART for at in mention.places}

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
        """Those that may point out of the turn. In "I have a cold, is it catching?" none does."""
        text, found, is_taken = self.text, [], False
        for at in range(len(text.words)):
            is_taken |= at in self.unexplained and text.at(at - 1) == "my"
            is_taken |= at in self.unexplained and self._is_introduced(at)
            if self._refers(at) and not (is_taken and not self.named.intersection(range(at))):
                found.append(at)
        return found

    @cached_property
    def material(self) -> set[int]:
        """The places of text that is handed over to be worked on, in quotes or after a colon."""
        text, found = self.text, set[int]()
        for quoted in _QUOTED.finditer(text.text):
            inside = [at for at, w in enumerate(text.words) if w.start in range(*quoted.span())]
            is_asked = quoted[0][0] == ":" and (
                "?" in quoted[0] or any(text.at(at) in ASKERS for at in inside[:2])
            )
            # A name alone may be in quotes only to mark its ends.
            is_more = self.named.intersection(inside) and not self.named.issuperset(inside)
            if self.is_word_work or (is_more and not is_asked):
                found.update(inside)
        return found

    @cached_property
    def is_how_to(self) -> bool:
        return bool(_HOW_TO.search(self.text.text))

    @cached_property
    def is_word_work(self) -> bool:
        return bool(_WORD_WORK.search(self.text.text))

    @cached_property
    def is_elliptical(self) -> bool:
        """Whether it asks again what was asked before: "and Ebb?", "are you sure?"."""
        if self.strangers:
            return False
        is_cued = any(cue.strength >= SAID for cue in self.cues)
        is_doubting = bool(_DOUBT.search(self.text.text))
        if is_doubting or _GOING_ON.match(self.text.text):
            is_pointing = any(word.lower in _ORDINALS for word in self.text.words)
            is_anchored = bool(self.mentions) or is_doubting
            is_bare = len(self.unexplained) <= (FEW_WORDS if self.mentions else 1)
            return is_bare and (is_pointing or (is_anchored and not is_cued))
        is_asking = any(word.lower in ASKERS for word in self.text.words)
        is_bare = self.is_short and len(self.unexplained) < FEW_WORDS
        return bool(self.mentions) and is_bare and not (is_cued or self.material or is_asking)

    @cached_property
    def moves_on(self) -> bool:
        """Whether it says that it leaves the turns before."""
        return bool(_MOVING_ON.search(self.text.text))

    @cached_property
    def is_short(self) -> bool:
        """Whether it brings too little of its own to be a new subject."""
        is_own = self.strangers or self.is_how_to or self.moves_on
        is_elsewhere = any(map(self.is_anothers, self.cues))
        return len(self.unexplained) <= FEW_WORDS and not (is_own or is_elsewhere)

    @cached_property
    def asks(self) -> bool:
        """Whether it ends by asking for a fact, and not by setting a task or telling something."""
        words = self.text.words
        if self.is_word_work or not words:
            return False
        said = [at for at, word in enumerate(words) if word.lower not in GRAMMAR] or [0]
        places = self.text.sentence_of(said[-1])
        first = next((at for at in places if self.text.at(at) not in _POLITE), places[0])
        sentence = self.text.between(first, places[-1])
        if _LOOKING_UP.match(sentence) or (self.is_elliptical and not self.unexplained):
            return True
        is_asking = self.text.at(first) in ASKING or self._has_mark(places)
        return is_asking and not _REQUEST.match(sentence)

    def is_question(self, place: int) -> bool:
        """Of the sentence that has this place."""
        places = self.text.sentence_of(place)
        return self._has_mark(places) or any(self.text.at(at) in ASKING for at in places[:3])

    def clutter(self, place: int) -> int:
        """How many words of this place's sentence are unexplained."""
        return len(self.unexplained.intersection(self.text.sentence_of(place)))

    def wants_overview(self, places: range) -> bool:
        """Whether all that is known is asked for, of what stands at these places."""
        before = self.text.text[: self.text.words[places.start].start]
        if places.start in self.material:
            return False
        if not (found := _OVERVIEW.search(before[-60:])):
            return not _GENRES.isdisjoint(map(self.text.at, self.text.sentence_of(places.start)))
        # "What is Ebb?" asks that, and "what is Ebb in Morse code?" does not.
        is_last = places.stop - 1 == self.text.sentence_of(places.start)[-1]
        return is_last or not (found["asker"] or self.text.at(places.stop) == "s")

    def is_asked_for(self, cue: Cue) -> bool:
        """In work on words: "translate our opening hours", but not the text to be translated."""
        is_owned = self.text.at(min(cue.places) - 1) in _OWNING
        is_clear = cue.strength == NAMED or (is_owned and cue.strength >= SAID)
        return is_clear and not cue.places & self.material

    def is_in_passing(self, cue: Cue) -> bool:
        """Whether it is only said, and not asked for: "Ada runs every morning"."""
        text, first = self.text, min(cue.places)
        sentence = text.sentence_of(first)
        before = {text.at(at) for at in range(max(first - 3, sentence[0]), first)}
        if before & (ASKERS | _OWNING):
            return False
        is_told = sentence[0] in self.named and not self.is_question(first)
        return first in self.material or (is_told and self.clutter(first) > 1)

    def is_qualifier(self, cue: Cue) -> bool:
        """Whether it only tells which kind of another thing is meant: "a range hood"."""
        after = max(cue.places) + 1
        is_verb = self.text.at(after).endswith(("ing", "ed"))
        return after in self.unexplained and self.text.is_joined(after - 1) and not is_verb

    def is_general(self, cue: Cue) -> bool:
        """Whether it speaks of such things at large: "a CEO", "a good team lead"."""
        text, first = self.text, min(cue.places)
        is_qualified = first - 1 in self.unexplained and text.at(first - 2) in ARTICLES
        return is_qualified or text.at(first - 1) in ARTICLES

    def is_anothers(self, cue: Cue) -> bool:
        """Whether it is said of something that the graph lacks: "the price of gold"."""
        text, first, after = self.text, min(cue.places), max(cue.places) + 1
        if first - 1 in self.strangers or (
            text.at(first - 1) == "s" and first - 2 in self.strangers
        ):
            return True
        if text.at(after) not in _LINKS:
            return False
        owner = after + 1 + (text.at(after + 1) in ARTICLES)
        if any(m.places.start in (owner, owner + 1) and m.strength >= PART for m in self.mentions):
            return False
        return owner in (self.unexplained if text.at(after) == "of" else self.strangers)

    def _has_mark(self, sentence: range) -> bool:
        rest = self.text.text[self.text.words[sentence[-1]].end :]
        return rest.lstrip(" \"'”’)").startswith(("?", "？", "؟"))

    def _is_introduced(self, at: int) -> bool:
        text = self.text
        is_own = text.at(at - 3) in ("i", "ve") and text.at(at - 2) in ("have", "got", "had")
        return is_own and text.at(at - 1) in ARTICLES

    def _refers(self, at: int) -> bool:
        text = self.text
        word, after = text.at(at), [text.at(at + step) for step in (1, 2, 3)]
        if word == "it":
            # Not in "is it safe to swim" or "what time is it in Oslo".
            is_empty = bool(self.strangers.intersection(range(at, text.sentence_of(at).stop)))
            return not is_empty and not any(
                one == "to" and at + step + 2 in self.unexplained for step, one in enumerate(after)
            )
        if word in ("they", "them", "their"):
            # Not in "why do cats purr when they sleep".
            before = self.unexplained.intersection(range(text.sentence_of(at).start, at))
            return not any(_is_plural(text, other) for other in before)
        if word == "there":
            return not {text.at(at - 1), after[0]} & {"is", "are", "s", "was", "were"}
        if word == "that" and at - 1 in self.unexplained:
            # Not in "the firm that makes it".
            return False
        return word in PRONOUNS or word in POINTERS


def _is_plural(text: Text, at: int) -> bool:
    """Not what "which" or "what" asks for, as in "what hours do they keep"."""
    is_asked = text.at(at - 1) in ASKERS or text.at(at - 1) == "many"
    return text.at(at).endswith("s") and not text.at(at).endswith("ss") and not is_asked
