"""Words that nearly spell a relation's name, and so mean another relation.

To an encoder "deputy mayor" is close to "mayor", and "chief technology officer" to "chief executive
officer". Someone who uses a name's own words but for one has nearly always changed it on purpose.
"""

from functools import lru_cache

from factmend.engine.encoder.options import ABSENT, Option
from factmend.engine.schema import Schema
from factmend.graph.records import Relation
from factmend.retrieval.relations import names_of
from factmend.retrieval.words import KINDS, stem, stems, words

# What is left of such a relation's chance. Synonyms of a word do occur, so it is not nothing.
CONTRASTED = 0.03

# Put before any relation's name, each makes another relation.
_CHANGING = stems("deputy vice former previous ex assistant associate acting backup future next")


def without_contrasts(said: str, options: list[Option], schema: Schema) -> list[Option]:
    """`said` is the question's text from a step's first word to its last."""
    if " " not in said and "-" not in said:
        return options
    return [
        Option(role, chance * CONTRASTED)
        if role != ABSENT and _contrasts(said.lower(), schema.relations[role // 2])
        else Option(role, chance)
        for role, chance in options
    ]


@lru_cache(maxsize=10_000)
def _contrasts(said: str, relation: Relation) -> bool:
    asked = _telling(said)
    names = [_telling(name) for name in names_of(relation)]
    return asked not in names and any(_differs(asked, name) for name in names)


def _differs(asked: list[str], name: list[str]) -> bool:
    if asked[1:] == name:
        return asked[0] in _CHANGING
    if len(asked) != len(name):
        return False
    pairs = [
        (a, b) for a, b in zip(asked, name, strict=True) if not (a.startswith(b) or b.startswith(a))
    ]
    shared = set(asked) & set(name)
    return len(pairs) == 1 and bool(shared - KINDS) and KINDS.isdisjoint(pairs[0])


def _telling(text: str) -> list[str]:
    return list(filter(None, map(stem, words(text))))
