"""The domains that come with factmend, as sources of examples."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from factmend.training.compose import Composer
from factmend.training.domain import Domain, read_domain
from factmend.training.labels import kind_phrases
from factmend.training.loop import Source
from factmend.training.names import Names

FOLDER = Path(__file__).with_name("domains")


def read_library(*, is_first_stage: bool = False) -> list[Domain]:
    files = sorted(FOLDER.glob("*.txt"))
    domains = (read_domain(path, is_first_stage=is_first_stage) for path in files)
    return [with_vague_phrases(domain) for domain in domains if domain.kinds or domain.questions]


def with_vague_phrases(domain: Domain) -> Domain:
    """Where one relation alone joins two kinds, naming the kind is enough to say it."""
    relations = list(domain.relations.values())
    joined = Counter(frozenset((r.subject, r.object)) for r in relations)
    for relation in relations:
        kinds = frozenset((relation.subject, relation.object))
        if joined[kinds] == 1 and len(kinds) == 2 and relation.object in domain.kinds:
            lines = {name: relation.lines.get(name, []) for name in ("label", "inverse")}
            for kind, opening in ((relation.object, ""), (relation.subject, "back ")):
                nouns = tuple(noun for noun in domain.kinds[kind].nouns if noun != "one")
                lines |= kind_phrases(nouns, opening)
            vague = replace(relation, lines=lines | {"template": []}, is_vague=True)
            domain.relations[f"vague {relation.key}"] = vague
    return domain


def names_of(domains: Sequence[Domain], rng: random.Random) -> Names:
    kinds = [kind for domain in domains for kind in domain.kinds.values()]
    labels = [label for d in domains for r in d.relations.values() for label in r.lines["label"]]
    words = {word for word in (*labels, *(n for k in kinds for n in k.nouns)) if word.isalpha()}
    known = {name for kind in kinds for name in kind.names}
    return Names(sorted(known), sorted(word for word in words if word.islower()), rng)


def composed(composers: Sequence[Composer], rng: random.Random, share: float) -> Source:
    usable = [composer for composer in composers if composer.domain.relations]
    return lambda: rng.choice(usable).composed(), share


def written(composers: Sequence[Composer], rng: random.Random, share: float) -> Source:
    pairs = [
        (composer, question) for composer in composers for question in composer.domain.questions
    ]
    return lambda: Composer.written(*rng.choice(pairs)), share if pairs else 0.0
