"""The last turn as questions that stand alone, for the planner: names in place of pronouns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from factmend.engine.briefing.anchors import Anchor, Exchange
from factmend.engine.briefing.mentions import COMMON, Mention
from factmend.engine.briefing.reading import Reading
from factmend.engine.briefing.text import ASKERS, OPENERS, OURS, POINTERS, POSSESSIVES

MOST_QUESTIONS = 6
MOST_WORDS = 40
# So many things are tried in the place of one pronoun.
MOST_TRIED = 3


class Question(NamedTuple):
    """`is_plain` if the user asked it as a question, and it is not cut out of a task.

    `is_pointing` if it leans on the turns before, which shows that it goes on with them.
    """

    text: str
    is_plain: bool
    is_pointing: bool


def questions_of(last: Reading, anchors: list[Anchor], before: Exchange | None) -> list[Question]:
    found: list[Question] = []
    if before and last.is_elliptical:
        found += _asked_again(last, before.asked)
    starts = [at for at, word in enumerate(last.text.words) if word.is_first]
    # What is asked comes last more often than not.
    for start in dict.fromkeys([*starts[: -MOST_QUESTIONS - 1 : -1], *starts[:1]]):
        places = list(last.text.sentence_of(start))
        while len(places) > 1 and last.text.at(places[0]) in OPENERS:
            places = places[1:]
        is_plain = last.is_question(start)
        if not is_plain:
            asker = next((at for at in places if last.text.at(at) in ASKERS), places[0])
            is_named = any(at in last.named for at in places if at < asker)
            places = places if is_named else [at for at in places if at >= asker]
        if len(places) <= MOST_WORDS and last.material.isdisjoint(places):
            texts = _written_out(last, places, anchors, is_plain and len(starts) == 1)
            pronouns = {last.text.at(at) for at in last.pronouns if at in places}
            is_pointing = bool(pronouns - POINTERS) and last.named.isdisjoint(places)
            found += [Question(text, is_plain, is_pointing) for text in texts]
    return list(dict.fromkeys(found))[:MOST_QUESTIONS]


def _asked_again(last: Reading, before: Reading) -> Iterator[Question]:
    places = list(range(len(before.text.words)))
    if not 0 < len(places) <= MOST_WORDS:
        return
    spans = [m.places for m in before.mentions] or [range(at, at + 1) for at in before.pronouns]
    for mention in _best(last.mentions):
        for span in list(dict.fromkeys(spans))[:2]:
            name = mention.entity.label + "'s" * (before.text.at(span.start) in POSSESSIVES)
            yield Question(_replaced(before, places, {span: name}), True, True)
    if not last.mentions:
        yield Question(_replaced(before, places, {}), True, True)


def _written_out(
    last: Reading, places: list[int], anchors: list[Anchor], is_whole: bool
) -> Iterator[str]:
    text, inside = last.text, [m for m in _best(last.mentions) if m.places.start in places]
    spans = [mention.places for mention in inside]
    # A part that several names share is left for the planner to find ambiguous.
    names = {m.places: m.entity.label for m in inside if spans.count(m.places) == 1}
    pronouns = [at for at in last.pronouns if at in places]
    pronouns.sort(key=lambda at: text.at(at) in POINTERS)
    ours = [at for at in places if text.at(at) in OURS]
    if inside or (is_whole and not (pronouns and anchors)):
        yield _replaced(last, places, names)
    if inside or last.strangers.intersection(places):
        return
    for at in pronouns[:1] or ours[:1]:
        word = text.at(at)
        meant = [a for a in anchors if not (a.places and a.places.start in places)]
        meant = [a for a in meant if a.is_standing == (word in OURS)] or meant * (word not in OURS)
        is_owner = word in ("our", "your") or (word in POSSESSIVES and text.is_joined(at))
        # "That product" is one thing.
        has_noun = word in POINTERS and at + 1 == places[-1] and text.is_joined(at)
        span = range(at - (text.at(at - 1) == "the"), at + 1 + has_noun)
        for anchor in meant[:MOST_TRIED]:
            name = "at " * (word == "there") + anchor.entity.label + "'s" * is_owner
            yield _replaced(last, places, {span: name})


def _best(mentions: Sequence[Mention]) -> list[Mention]:
    """At each place, the surest."""
    surest = {m.places.start: m.strength for m in sorted(mentions, key=lambda m: m.strength)}
    return [
        mention
        for mention in mentions
        if mention.strength >= max(COMMON, *(surest.get(at, 0) for at in mention.places))
    ]


def _replaced(reading: Reading, places: list[int], names: dict[range, str]) -> str:
    text, words = reading.text.text, reading.text.words
    parts, done = [], words[places[0]].start
    for span in sorted(names, key=lambda span: span.start):
        parts += [text[done : words[span.start].start], names[span]]
        done = words[span.stop - 1].end
    end = words[places[-1]].end
    # A name may end in a sign, as C++ does.
    rest = text[end:].split(maxsplit=1)[0] if text[end : end + 1].strip() and done < end else ""
    return "".join([*parts, text[done:end], rest]).rstrip("?.!,;:") + "?"
