"""Relations that an encoder puts near some words, though those mean another.

To an encoder "deputy mayor" is close to "mayor", and "chief technology officer" to "chief executive
officer". Someone who uses a name's own words but for one has nearly always changed it on purpose.
And the label of an identifier, such as "ELNET ID", is vaguely close to anything.
"""

import re
from functools import lru_cache

from factmend.engine.encoder.options import ABSENT, Option
from factmend.engine.encoder.reader import Reading
from factmend.engine.encoder.step_reader import ReadPath
from factmend.engine.schema import Schema
from factmend.graph.names import unqualified
from factmend.graph.records import Relation
from factmend.graph.remarks import remark
from factmend.retrieval.relations import names_of
from factmend.retrieval.words import CHANGING, KINDS, stems, stems_in_order

# What is left of such a relation's chance. Synonyms of a word do occur, so it is not nothing.
CONTRASTED = 0.03
# So much of an identifier's chance goes to there being no relation, or the next vague one wins.
TO_ABSENT = 0.5

_IDENTIFIERS = stems("id identifier")
_ASKS_FOR_ONE = _IDENTIFIERS | stems("ids identify identified number code key handle reference")
_LEADS_ON = re.compile(r" (of|for|at)\b")


def weaken_contrasts(
    reading: Reading, path: ReadPath, options: list[list[Option]], schema: Schema
) -> set[tuple[int, int]]:
    """Lower the chances of such relations among a path's options, and give each token and role."""
    weakened: set[tuple[int, int]] = set()
    for row, tokens in enumerate(path.steps, path.row):
        span = reading.span(tokens[0], tokens[-1])
        # Only a noun can be a name: "the ... of X", or "X's ...".
        is_owned = reading.question[: span.start].endswith(("'s ", "’s "))
        leads_on = _LEADS_ON.search(reading.question, span.end - 4, span.end + 5)
        for at, (role, chance) in enumerate(options[row] if is_owned or leads_on else ()):
            if role != ABSENT and _contrasts(span.text.lower(), schema.relations[role // 2]):
                options[row][at] = Option(role, chance * CONTRASTED)
                weakened.update((token, role) for token in tokens)
    return weakened


def weaken_identifiers(reading: Reading, options: list[list[Option]], schema: Schema) -> None:
    """Unless the question asks for one, or has the other words of its label."""
    if not _ASKS_FOR_ONE.isdisjoint(said := stems(reading.question)):
        return
    for row in options:
        for at, (role, chance) in enumerate(row[1:], 1):
            if (issuers := _issuers(schema.relations[role // 2])) and not any(
                issuer <= said for issuer in issuers
            ):
                row[at] = Option(role, chance * CONTRASTED)
                row[0] = Option(ABSENT, row[0].chance + chance * TO_ABSENT)
        row[1:] = sorted(row[1:], key=lambda option: -option.chance)


@lru_cache(maxsize=10_000)
def _issuers(relation: Relation) -> list[frozenset[str]]:
    """The other words of each of its names, if its label ends in "ID"."""
    if _IDENTIFIERS.isdisjoint(stems_in_order(unqualified(relation.label))[-1:]):
        return []
    return [stems(unqualified(name)) - _IDENTIFIERS for name in relation.names]


@lru_cache(maxsize=10_000)
def _contrasts(said: str, relation: Relation) -> bool:
    asked = stems_in_order(said)
    names = {name: stems_in_order(name) for name in names_of(relation) if " or " not in name}
    # A unit has many spellings, and `Remarks` judges those.
    plain = (stemmed for name, stemmed in names.items() if not remark(name))
    return asked not in names.values() and any(_differs(asked, name) for name in plain)


def _differs(asked: tuple[str, ...], name: tuple[str, ...]) -> bool:
    if asked[1:] == name:
        return asked[0] in CHANGING
    if len(asked) != len(name):
        return False
    pairs = [
        (a, b) for a, b in zip(asked, name, strict=True) if not (a.startswith(b) or b.startswith(a))
    ]
    shared = set(asked) & set(name)
    return len(pairs) == 1 and bool(shared - KINDS) and KINDS.isdisjoint(pairs[0])
