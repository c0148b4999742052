"""Where a text names the graph's entities: in full, or by a part such as a surname."""

from collections.abc import Sequence
from typing import NamedTuple

from factmend.engine.briefing.text import GRAMMAR, TIMES, Text
from factmend.graph.names import letters, unqualified
from factmend.graph.records import Entity
from factmend.graph.spelling import name_words
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker
from factmend.retrieval.vocabulary import common_words

LONGEST_NAME = 8
# A word that more names share picks out none of them.
MOST_SHARING = 6
MOST_MISTYPED = 8
# How sure it is that an entity is meant: by its name, by part of it, and by a common word.
WHOLE, PART, COMMON = 1.0, 0.9, 0.75


class Mention(NamedTuple):
    entity: Entity
    places: range
    strength: float


class WordLinker(NearLinker):
    def sharing(self, view: View, words: set[str]) -> dict[str, list[str]]:
        """For each word, a few of the names of any version that have it."""
        with self._lock:
            indexes = self._indexes(view.snapshot, {view})
            return {
                word: [name for index in indexes for name in index.using(word, MOST_SHARING + 1)]
                for word in words
            }


def find_mentions(view: View, linker: WordLinker, texts: Sequence[Text]) -> list[list[Mention]]:
    """Each text's, in its order, with one lookup for all."""
    spelled = [[letters(word.lower) for word in text.words] for text in texts]
    sharing = linker.sharing(view, {word for words in spelled for word in words} - GRAMMAR)
    runs = [
        _runs(text, [bool(sharing.get(word)) for word in words])
        for text, words in zip(texts, spelled, strict=True)
    ]
    names = {name for some in runs for name in some.values()}
    names.update(name for some in sharing.values() if len(some) <= MOST_SHARING for name in some)
    named = view.entities_named(names, qualified=True) if names else {}
    found = []
    for text, words, some in zip(texts, spelled, runs, strict=True):
        whole = _whole(text, some, named)
        parts = _parts(text, words, whole, sharing, named)
        found.append(sorted(whole + parts, key=lambda mention: mention.places.start))
    return found


def find_mistyped(
    view: View, linker: WordLinker, text: Text, known: list[Mention]
) -> list[Mention]:
    """`known`, with the names that are a slip away from a run of capitalised words."""
    taken = {at for mention in known if mention.strength == WHOLE for at in mention.places}
    runs: list[range] = []
    for at, word in enumerate(text.words):
        is_rare = word.is_capital and word.lower not in common_words() and word.lower not in GRAMMAR
        if at not in taken and (text.is_name(at) or is_rare):
            goes_on = runs and runs[-1].stop == at and text.is_joined(at - 1)
            runs.append(range(runs.pop().start if goes_on else at, at + 1))
    runs = [run for run in runs if all(run != mention.places for mention in known)][-MOST_MISTYPED:]
    linked = linker.link([(view, text.between(run.start, run.stop - 1)) for run in runs])
    near = [Mention(e, run, PART) for run, some in zip(runs, linked, strict=True) for e in some]
    return sorted(known + near, key=lambda mention: mention.places.start)


def _runs(text: Text, is_used: list[bool]) -> dict[range, str]:
    """The runs of words that may be a name, the longest first."""
    runs = {}
    for first, word in enumerate(text.words):
        for last in range(first, min(first + LONGEST_NAME, len(text.words))):
            places = range(first, last + 1)
            is_edged = all(
                text.at(at) not in GRAMMAR or text.words[at].is_capital for at in (first, last)
            )
            # The index keeps "Jean-Luc" and "X-200" whole or apart, so a capital is enough.
            is_likely = word.is_capital or any(is_used[at] for at in places)
            if is_edged and is_likely and any(text.at(at) not in GRAMMAR for at in places):
                runs[places] = text.between(first, last)
    return dict(sorted(runs.items(), key=lambda run: -len(run[0])))


def _whole(text: Text, runs: dict[range, str], named: dict[str, list[Entity]]) -> list[Mention]:
    taken: set[int] = set()
    found = []
    for places, name in runs.items():
        if named[name] and taken.isdisjoint(places) and any(map(str.isalpha, name)):
            taken.update(places)
            strength = WHOLE
            if len(places) == 1 and text.at(places.start) in common_words():
                is_own = text.is_name(places.start) and not _is_anothers(text, places)
                strength = WHOLE if is_own else COMMON
            elif name.islower() and common_words().issuperset(map(text.at, places)):
                # "The small hours" may be no more than they say.
                strength = WHOLE if any(e.label.islower() for e in named[name]) else COMMON
            found += [Mention(entity, places, strength) for entity in named[name]]
    return found


def _parts(
    text: Text,
    words: list[str],
    whole: list[Mention],
    sharing: dict[str, list[str]],
    named: dict[str, list[Entity]],
) -> list[Mention]:
    """A word that is a name itself may be part of others too: Porto, and the Porto depot."""
    taken = {at for mention in whole if len(mention.places) > 1 for at in mention.places}
    found: dict[tuple[str, int], Mention] = {}
    for at, word in enumerate(words):
        names = sharing.get(word, [])
        if at in taken or len(names) > MOST_SHARING or word in TIMES or not word.isalpha():
            continue
        for name in names:
            own = name_words(unqualified(name))
            forms = {*own, *(f"{one}s" for one in own)}
            if len(own) < 2 or word not in own or not any(map(str.isupper, name)):
                continue
            first = last = at
            while (
                words[first - 1 : first]
                and words[first - 1] in set(own) - GRAMMAR
                and first - 1 not in taken
            ):
                first -= 1
            while (
                last + 1 < len(words)
                and words[last + 1] in forms - GRAMMAR
                and last + 1 not in taken
            ):
                last += 1
            places = range(first, last + 1)
            is_telling = any(text.is_name(p) or words[p] not in common_words() for p in places)
            is_marked = text.at(first - 1) in ("the", "our", "your") or text.at(last + 1) == "s"
            is_definite = is_marked and len(names) == 1
            is_opening = word == own[0] or last > first or text.words[at].is_capital
            if is_telling or is_definite or (is_opening and len(names) == 1):
                is_capital = text.words[at].is_capital
                strength = PART if is_telling or is_definite else COMMON * (is_capital or PART)
                for entity in named[name]:
                    found[entity.id, first] = Mention(entity, places, strength)
    # Of "Porto office" and "Porto depot", "the Porto office in town" means only the first.
    spans = sorted((mention.places for mention in found.values()), key=len)
    longest = {at: len(span) for span in spans for at in span}
    return [
        mention
        for mention in found.values()
        if all(longest[at] == len(mention.places) for at in mention.places)
        and not _is_anothers(text, mention.places)
    ]


def _is_anothers(text: Text, places: range) -> bool:
    """Whether it is part of a longer name: Mara Quill is not Mara Voss."""
    before, after = places.start - 1, places.stop
    is_continued = text.is_joined(after - 1) and text.is_name(after)
    # Capitals throughout are more often a role: "Velmora CEO".
    is_continued = is_continued and not text.between(after, after).isupper()
    return is_continued or (text.is_joined(before) and text.is_name(before))
