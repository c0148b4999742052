"""From the words for a step to the graph's relation that they mean, if any.

Only the texts decide. Whether a relation would lead to an answer is never looked at.
"""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from factmend.graph.names import relation_words
from factmend.graph.records import Relation
from factmend.graph.remarks import plain_name
from factmend.graph.view import best_named
from factmend.retrieval.encoder import Encoder, Vectors
from factmend.retrieval.words import (
    CHANGING,
    KINDS,
    runs_the_other_way,
    stems,
    stems_in_order,
    words,
)

# Opposites such as "mother" and "father" reach a cosine of 0.8, so below this it proves nothing.
SAME = 0.84
WORTH_CHECKING = 0.4
CANDIDATES = 3
VECTORS_KEPT = 50_000

_ALTERNATIVES = re.compile(r" or |/")
_SHORT_FORMS = {
    **dict.fromkeys(("no", "nr", "num", "#"), "number"),
    "qty": "quantity",
    "amt": "amount",
    "dept": "department",
    "mgr": "manager",
    "tel": "telephone",
    "addr": "address",
    "desc": "description",
    "dob": "date of birth",
}
# Before another word, "no" needs a full stop or an "of": "no claims bonus" holds no number.
_SHORT_FORM = re.compile(rf"(?<!\S)(?!no (?!of ))({'|'.join(_SHORT_FORMS)})\.?(?!\S)")


@dataclass(frozen=True, slots=True)
class Match:
    """Either the relation, or some that are near enough to put to a better judge.

    `kin` are relations, two or more, whose names all begin or end with the step's one word.
    """

    relation: Relation | None = None
    candidates: tuple[Relation, ...] = ()
    kin: tuple[Relation, ...] = ()


def own_names(relations: Iterable[Relation]) -> set[str]:
    return {relation_words(name) for relation in relations for name in relation.names}


def spoken_names(relation: Relation, taken: Container[str] = ()) -> list[str]:
    """How people say its headings: with no remark in brackets, and short forms written out.

    A name that is `taken` is another relation's own.
    """
    found = []
    for name in map(relation_words, relation.names):
        plain = plain_name(name)
        spelled = _SHORT_FORM.sub(lambda short: _SHORT_FORMS[short[0].rstrip(".")], plain)
        found += [each for each in (plain, spelled) if each != name and each not in taken]
    return list(dict.fromkeys(found))


def names_of(relation: Relation, taken: Container[str] = ()) -> list[str]:
    """Its label, aliases and spoken names as plain words, and each side of "owner or tenant"."""
    names = [*map(relation_words, relation.names), *spoken_names(relation, taken)]
    whole = (name for name in names if plain_name(name) == name)
    sides = [side.strip() for name in whole for side in _ALTERNATIVES.split(name)]
    # In "title or name" the second side only says what kind of thing a value is.
    return list(dict.fromkeys(filter(None, names + [s for s in sides if stems(s) - KINDS])))


class RelationMatcher:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._vectors: dict[str, Vectors] = {}

    def match(self, step: str, spare: frozenset[str], relations: Sequence[Relation]) -> Match:
        """`spare` holds the stems of the question that no step has used."""
        if named := best_named(step, relations, relation_words):
            return Match(named[0])
        said = stems_in_order(step)
        names = {relation: stems_in_order(relation.label) for relation in relations}
        kin = [r for r, name in names.items() if said in (name[:1], name[-1:])]
        kin = [relation for relation in kin if CHANGING.isdisjoint(names[relation])]
        match = self._by_meaning(step, spare, relations)
        return replace(match, kin=tuple(kin)) if len(kin) > 1 and not match.relation else match

    def _by_meaning(self, step: str, spare: frozenset[str], relations: Sequence[Relation]) -> Match:
        taken = own_names(relations)
        texts = [
            (text, relation)
            for relation in relations
            if not runs_the_other_way(step, relation.label)
            for text in _texts_of(relation, taken)
        ]
        if not texts:
            return Match()
        vectors = self._embed([step, *(text for text, _ in texts)])
        cosines = vectors[1:] @ vectors[0]
        order = np.argsort(-cosines, kind="stable")
        for at in order:
            if _says_the_same(step, texts[at][0], spare):
                return Match(texts[at][1])
        if cosines[order[0]] >= SAME:
            return Match(texts[order[0]][1])
        near = dict.fromkeys(texts[at][1] for at in order if cosines[at] >= WORTH_CHECKING)
        return Match(candidates=tuple(near)[:CANDIDATES])

    def _embed(self, texts: list[str]) -> Vectors:
        if len(self._vectors) > VECTORS_KEPT:
            self._vectors = {}
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new, self._encoder.encode(new), strict=True))
        return np.stack([self._vectors[text] for text in texts])


def _texts_of(relation: Relation, taken: Container[str]) -> list[str]:
    templates = (relation.question, relation.statement)
    return names_of(relation, taken) + [" ".join(words(text)) for text in templates if text]


def _says_the_same(step: str, text: str, spare: frozenset[str]) -> bool:
    """All that the step says is in the text, and all that the text adds is in the question."""
    if len(step) > 2 and step == "".join(word[0] for word in words(text)):
        return True
    said, named = stems(step), stems(text)
    if not said or (said <= KINDS and not said <= named):
        return False
    # "country" is not "country name", but may be "country of registration" if the question says so.
    adds_a_kind_only = said <= KINDS and named <= KINDS and said != named
    return said - KINDS <= named and named - KINDS <= said | spare and not adds_a_kind_only
