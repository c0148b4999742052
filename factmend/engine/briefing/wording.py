"""How a turn is put, whatever it names: "who do I ask for?" is not "who wrote Hamlet?"."""

from itertools import pairwise
from typing import NamedTuple

from factmend.engine.briefing.mentions import PART, Mention
from factmend.engine.briefing.text import GRAMMAR, Text
from factmend.engine.encoder.options import Features

# In place of one of the graph's names, another name, and any other word that is not grammar.
THING, NAME, WORD = "X", "N", "W"
# The characters that are embedded from each end of a turn.
AN_END = 200


class Wording(NamedTuple):
    """`vector` is the encoder's. `shapes` are words and pairs of words, such as "who W"."""

    vector: list[float]
    shapes: frozenset[str]


def masked(text: Text, mentions: list[Mention]) -> str:
    named = {at for mention in mentions if mention.strength >= PART for at in mention.places}
    parts, done = [], 0
    for at in sorted(named):
        if at - 1 not in named:
            parts += [text.text[done : text.words[at].start], THING]
        done = text.words[at].end
    whole = "".join([*parts, text.text[done:]])
    return whole if len(whole) <= 2 * AN_END else f"{whole[:AN_END]} {whole[-AN_END:]}"


def wordings_of(turns: list[str], features: Features) -> list[Wording]:
    """Of turns that have been masked."""
    known = features.of(turns)
    return [Wording(known[turn][0].tolist(), _shapes(Text(turn))) for turn in turns]


def _shapes(text: Text) -> frozenset[str]:
    outline = ["^", *(_shape(text, at) for at in range(len(text.words))), "$"]
    return frozenset([*outline, *map(" ".join, pairwise(outline))])


def _shape(text: Text, at: int) -> str:
    if text.between(at, at) == THING:
        return THING
    return text.at(at) if text.at(at) in GRAMMAR else NAME if text.is_name(at) else WORD
