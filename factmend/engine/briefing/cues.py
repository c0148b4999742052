"""Where a turn's words speak of the graph's relations: by name, by a saying, or by meaning."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import torch

from factmend.engine.briefing.text import GRAMMAR, Text, listed
from factmend.engine.encoder.options import Features
from factmend.graph.records import Relation
from factmend.graph.wordings import synonym_groups
from factmend.retrieval.relations import names_of
from factmend.retrieval.vocabulary import common_words
from factmend.retrieval.words import CHANGING, KINDS, stem, stems, stems_in_order, words

# How sure it is that a relation is meant: by a name; by its last word or a saying; by another
# of its words; and by "where".
NAMED, SAID, TOUCHED, HINTED = 1.0, 0.8, 0.72, 0.65
# Below this cosine a word says nothing of a relation.
LEAST_COSINE = 0.5
# It may still bear out another word. Likeness to one word of a longer name counts for less.
LEAST_SUPPORTING, OF_A_PART = 0.4, 0.08
# What turns a cosine into a strength, and what a second word on the same relation adds.
LIFT, AGREEING = 0.17, 0.12
WORDS_EMBEDDED = 40
SHORTEST_CUT = 4

# After these, "when" or "where" asks for something to be put in.
_TELLING = listed("say saying says state stating mention mentioning include including showing")


class Cue(NamedTuple):
    relation: Relation
    places: frozenset[int]
    strength: float


class _Name(NamedTuple):
    """One word of a relation's name, with the stems of all."""

    relation: Relation
    needed: frozenset[str]
    is_own: bool
    is_head: bool


class Cues:
    """For one list of relations."""

    def __init__(self, relations: Sequence[Relation], features: Features) -> None:
        self.relations = list(relations)
        self._features = features
        self._names: defaultdict[str, list[_Name]] = defaultdict(list)
        self._sayings: defaultdict[str, list[tuple[Relation, tuple[str, ...]]]] = defaultdict(list)
        for relation in relations:
            own = names_of(relation)
            for name in dict.fromkeys([*own, *_synonyms(own)]):
                needed = stems(name) - KINDS or stems(name)
                for one in needed:
                    is_head = one == stems_in_order(name)[-1]
                    self._names[one].append(_Name(relation, needed, name in own, is_head))
            held = [stems(name) for name in own]
            for meant, said in _sayings():
                if any(one <= name for one in meant for name in held):
                    for saying in said:
                        self._sayings[saying[0]].append((relation, saying))
        self._texts = [
            (text, relation, text == name)
            for relation in relations
            for name in names_of(relation)
            for text in dict.fromkeys([name, *words(name)])
            if text == name or stems(text) - KINDS - CHANGING
        ]
        self._vectors = self._embed([text for text, *_ in self._texts]) if self._texts else None

    def find(self, text: Text, named: set[int]) -> list[Cue]:
        """By their words alone. `named` are the places of names, which speak of no relation."""
        free = {at: word.lower for at, word in enumerate(text.words) if at not in named}
        stemmed = {at: self._stem(word) for at, word in free.items()}
        found = []
        for at, word in free.items():
            for relation, needed, is_own, is_head in self._names.get(stemmed[at], ()):
                near = {p for p in range(at - 3, at + 4) if stemmed.get(p) in needed}
                if {stemmed[place] for place in near} == needed:
                    if is_own or word not in GRAMMAR:
                        found.append(Cue(relation, frozenset(near), NAMED if is_own else SAID))
                elif is_own and word not in GRAMMAR and stemmed[at] not in CHANGING:
                    found.append(Cue(relation, frozenset(near), SAID if is_head else TOUCHED))
            for relation, saying in self._sayings.get(word, ()):
                places = range(at, at + len(saying))
                if tuple(map(free.get, places)) == saying:
                    is_hint = GRAMMAR.issuperset(saying) and text.at(at - 1) not in _TELLING
                    strength = HINTED if is_hint else SAID
                    found.append(Cue(relation, frozenset(places), strength))
        return _best(found)

    def widen(self, text: Text, named: set[int], found: list[Cue]) -> list[Cue]:
        """With those that only the encoder sees, which takes longer."""
        places = _telling(text, named)
        if self._vectors is None or not places:
            return found
        cosines = self._embed([text.at(at) for at in places]) @ self._vectors.T
        spoken = {cue.relation for cue in found}
        near = []
        for at, name in (cosines >= LEAST_SUPPORTING).nonzero().tolist():
            relation, is_whole = self._texts[name][1:]
            cosine = float(cosines[at, name]) - (0 if is_whole else OF_A_PART)
            if cosine >= (LEAST_SUPPORTING if relation in spoken else LEAST_COSINE):
                near.append(Cue(relation, frozenset([places[at]]), min(SAID, cosine + LIFT)))
        return _agreeing(text, _best(found + near))

    def likeness(self, text: Text, named: set[int], relation: Relation) -> float:
        """The cosine between a relation and the nearest of a turn's words, or all of them."""
        said = [text.at(at) for at in _telling(text, named)]
        if not (said and (names := names_of(relation))):
            return 0.0
        rest = " ".join(word.lower for at, word in enumerate(text.words) if at not in named)
        return float((self._embed([*said, rest]) @ self._embed(names).T).max())

    def _stem(self, word: str) -> str:
        """A name may hold a word cut short, as "phone ext" does, and so may a turn: "admin"."""
        own = stem(word)
        if own in self._names or len(own) < SHORTEST_CUT or word in GRAMMAR:
            return own
        cut = (own[:end] for end in range(3, len(own) - 2) if own[:end] not in common_words())
        longer = (one for one in self._names if one.startswith(word) and len(one) > len(word) + 2)
        return next((one for one in (*cut, *longer) if one in self._names), own)

    def _embed(self, texts: list[str]) -> torch.Tensor:
        known = self._features.of(texts)
        return torch.stack([known[text][0] for text in texts])


def _telling(text: Text, named: set[int]) -> list[int]:
    """Not names, known or unknown: to the encoder, Tokyo is much like "city"."""
    return [
        at
        for at, word in enumerate(text.words)
        if at not in named and word.lower not in GRAMMAR and word.lower.isalpha()
        if stem(word.lower) not in CHANGING
        if not text.is_name(at) or text.between(at, at).isupper()
    ][-WORDS_EMBEDDED:]


def _best(cues: list[Cue]) -> list[Cue]:
    """Of a relation's cues that overlap, the strongest."""
    kept: list[Cue] = []
    taken: defaultdict[str, set[int]] = defaultdict(set)
    for cue in sorted(cues, key=lambda cue: (-cue.strength, -len(cue.places))):
        if taken[cue.relation.id].isdisjoint(cue.places):
            taken[cue.relation.id] |= cue.places
            kept.append(cue)
    return kept


def _agreeing(text: Text, cues: list[Cue]) -> list[Cue]:
    """Two words on one relation, as in "how much is a meal", are surer than either."""
    spoken = Counter((cue.relation, text.sentence_of(min(cue.places))) for cue in cues)
    return [
        cue._replace(strength=cue.strength + AGREEING)
        if cue.strength <= SAID and spoken[cue.relation, text.sentence_of(min(cue.places))] > 1
        else cue
        for cue in cues
    ]


def _synonyms(names: list[str]) -> Iterator[str]:
    own = {stems_in_order(name) for name in names}
    for group in synonym_groups():
        if any(stems_in_order(name) in own for name in group):
            yield from group
    for name in names:
        if len(parts := [word for word in words(name) if stem(word)]) > 2:
            yield "".join(word[0] for word in parts)


@cache
def _sayings() -> list[tuple[list[frozenset[str]], list[tuple[str, ...]]]]:
    """Words that relations' names may hold, and everyday ways to speak of such relations."""
    lines = files(__package__).joinpath("sayings.txt").read_text("utf-8").splitlines()
    sides = ([side.split(", ") for side in line.split(": ")] for line in lines)
    return [([*map(stems, meant)], [tuple(s.split()) for s in said]) for meant, said in sides]
