"""What the last turn is about: what it names, and what it points to in earlier turns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from factmend.engine.briefing.cues import NAMED, SAID, Cue
from factmend.engine.briefing.mentions import COMMON, PART, Mention
from factmend.engine.briefing.reading import FEW_WORDS, Reading
from factmend.engine.briefing.text import GRAMMAR, HERE, MINE, OURS, Text
from factmend.graph.records import Entity

# How sure it is that a relation is asked of a thing: which a pronoun stands for; which is "ours";
# and which goes unsaid, as in "who is the CEO?".
POINTED, OWN, UNSAID = 0.9, 0.9, 0.7
# What is left of that for each exchange further back, and for a word that stands far off.
FADING, FAR = 0.92, 0.88
IN_PASSING = 0.6
NEAR_WORDS = 7
MOST_A_TURN, MOST_NAMED = 8, 24


class Exchange(NamedTuple):
    """A user's turn, and what the assistant named in reply."""

    asked: Reading
    reply: Text
    replied: list[Mention]


class Anchor(NamedTuple):
    """`places` are those of its name in the last turn, if it is there.

    It `is_standing` if it is the speaker's own side, as what the system prompt names is.
    """

    entity: Entity
    strength: float
    places: range | None = None
    is_standing: bool = False

    @property
    def is_fresh(self) -> bool:
        """Whether the exchange just before named it."""
        return self.strength == 1 and not (self.places or self.is_standing)


def anchors_of(last: Reading, earlier: Sequence[Exchange], system: list[Mention]) -> list[Anchor]:
    """`earlier` has the newest first."""
    anchors = [Anchor(m.entity, m.strength, m.places) for m in last.mentions[-MOST_NAMED:]]
    seen: set[Entity] = set()
    for age, mention in _recent(() if last.moves_on and not last.pronouns else earlier):
        if mention.entity not in seen:
            seen.add(mention.entity)
            anchors.append(Anchor(mention.entity, FADING**age))
    standing = dict.fromkeys(mention.entity for mention in system if mention.strength >= PART)
    return anchors + [Anchor(entity, 1.0, is_standing=True) for entity in standing][:MOST_A_TURN]


def _recent(earlier: Sequence[Exchange]) -> Iterator[tuple[int, Mention]]:
    """Back to where the chat was on something else."""
    for age, (asked, reply, replied) in enumerate(earlier):
        found = [m for m in (*replied[:MOST_A_TURN], *asked.mentions) if m.strength >= COMMON]
        is_own = len(asked.unexplained) > 1 and not asked.pronouns
        if not found and (asked.strangers or (is_own and not _is_small_talk(asked, reply))):
            return
        yield from ((age, mention) for mention in found[: 2 * MOST_A_TURN])


def _is_small_talk(asked: Reading, reply: Text) -> bool:
    """Nothing was asked, and little was said in reply."""
    is_slight = sum(word.lower not in GRAMMAR for word in reply.words) <= FEW_WORDS
    is_naming = any(map(reply.is_name, range(len(reply.words))))
    is_asking = any(map(asked.is_question, asked.unexplained))
    return is_slight and not (is_naming or is_asking)


def bond(last: Reading, anchor: Anchor, cue: Cue) -> float:
    """How sure it is that a cue is said of an anchor, or of what that leads to."""
    if not cue.places:
        # It was carried over from the turn before.
        is_meant = anchor.places or not (last.mentions or anchor.is_standing)
        return anchor.strength if is_meant else 0.0
    if last.is_anothers(cue):
        return 0.0
    if anchor.places:
        again = [range(at, at + 1) for at in last.pronouns if at >= anchor.places.stop]
        nearness = max(_nearness(last, places, cue) for places in (anchor.places, *again))
        is_passing = last.is_in_passing(cue) or (
            anchor.places.start in last.material and min(cue.places) not in last.material
        )
        return anchor.strength * nearness * (IN_PASSING if is_passing else 1)
    sentence = last.text.sentence_of(min(cue.places))
    strangers = last.strangers.intersection(sentence)
    pointed = [
        POINTED * _nearness(last, range(at, at + 1), cue) * (FAR if anchor.is_standing else 1)
        for at in last.pronouns
        if at in sentence and not any(other < at for other in strangers)
    ]
    ways = [*pointed, ownership(last, cue) * (1 if anchor.is_standing else FAR)]
    is_taken = any(m.strength >= PART and m.places.start in sentence for m in last.mentions)
    is_general = last.is_general(cue) or last.is_how_to or last.is_qualifier(cue)
    if not (strangers or is_taken or is_general or _is_mine(last, cue)):
        # With nothing to point to it, any word that it does not explain may be what is meant.
        ways.append(UNSAID * (FAR if anchor.is_standing and last.clutter(min(cue.places)) else 1))
    return anchor.strength * max(ways)


def is_asked_about(last: Reading, anchor: Anchor) -> bool:
    """Whether the turn wants all that is known of it."""
    if anchor.places:
        return anchor.strength >= PART and last.wants_overview(anchor.places)
    return anchor.is_fresh and any(last.wants_overview(range(at, at + 1)) for at in last.pronouns)


def ownership(last: Reading, cue: Cue) -> float:
    """How sure it is that a cue is said of the speaker's own side: "our CEO", "when do we open"."""
    if not cue.places or last.is_anothers(cue):
        return 0.0
    text, first, after = last.text, min(cue.places), max(cue.places) + 1
    sentence = text.sentence_of(first)
    before = [at for at in range(first - 3, first) if at in sentence]
    if text.at(first - 1) in OURS or OURS.intersection(map(text.at, before)) - {"us"}:
        # Not in "our next meeting".
        is_apart = last.unexplained.intersection(before[-1:]) or (
            last.is_qualifier(cue) and cue.strength < SAID
        )
        is_direct = not is_apart or cue.strength == NAMED
        return OWN if is_direct else UNSAID * FAR
    if text.at(first - 2) == "to" and text.at(first - 1) == "the" and cue.strength == NAMED:
        return OWN * FAR if after not in last.strangers else 0.0
    near = {text.at(at) for at in range(first - 4, after + 4) if at in sentence}
    is_ours = near & (OURS | HERE - {"i", "me", "you"})
    return OWN * FAR if is_ours and not last.strangers.intersection(sentence) else 0.0


def _is_mine(last: Reading, cue: Cue) -> bool:
    first = min(cue.places)
    return last.text.at(first - 1) in MINE and last.clutter(first) > 0


def _nearness(last: Reading, places: range, cue: Cue) -> float:
    apart = min(abs(one - other) for one in places for other in cue.places)
    return 1.0 if apart <= NEAR_WORDS else FAR if apart <= 4 * NEAR_WORDS else FAR**4
