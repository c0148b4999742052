"""The kind of thing that a question asks for, where the graph's ids tell kinds apart."""

import re
from typing import NamedTuple

from factmend.engine.encoder.network import Form
from factmend.engine.encoder.step_reader import Asked
from factmend.engine.schema import Schema
from factmend.retrieval.words import words

# The noun must end its phrase: "which city official" asks for no city.
_ASKS_FOR = re.compile(
    r"^(?:\w+ )?(?:which|what|how many) (\w+(?: \w+)??) (?:is|are|was|were|do|does|did|has|have) "
    r"|\b(?:which|what) (\w+)\W*$",
    re.IGNORECASE,
)


class Kind(NamedTuple):
    """The hops that lead to that kind, and those that lead to another, with the ways on to it."""

    roles: list[int]
    others: dict[int, list[tuple[int, ...]]]


def asked_kind(asked: Asked, schema: Schema) -> Kind:
    reading = asked[0]
    found = _ASKS_FOR.search(reading.question)
    if not found or reading.form not in (Form.PATH, Form.COUNT) or not any(schema.kinds):
        return Kind([], {})
    noun = " ".join(words(found[1] or found[2]))
    singulars = {noun, noun.removesuffix("s"), noun.removesuffix("es"), re.sub("ies$", "y", noun)}
    ends = {role ^ 1: kind for role, kind in enumerate(schema.kinds) if kind}
    roles = [role for role, kind in ends.items() if " ".join(words(kind)) in singulars]
    if not roles:
        return Kind([], {})
    # What is in a city is in its country, but what a person owns is not owned by their company.
    is_within = "in" in words(reading.question.replace(asked[1].text, ""))
    others = {role: kind for role, kind in ends.items() if role not in roles}
    ways = {kind: _ways(kind, roles, schema.kinds) * is_within for kind in set(others.values())}
    return Kind(roles, {role: ways[kind] for role, kind in others.items()})


def _ways(kind: str, roles: list[int], kinds: list[str]) -> list[tuple[int, ...]]:
    """From things of a kind: one of these hops, or else two forwards that end with one."""
    firsts = [role for role, own in enumerate(kinds) if own == kind]
    direct = [role for role in roles if role in firsts]
    forward = [role for role in direct if not role % 2]
    return [(role,) for role in forward or direct] or [
        (first, role)
        for first in firsts
        for role in roles
        if kinds[role] and kinds[role] == kinds[first ^ 1] and not first % 2 and not role % 2
    ]
