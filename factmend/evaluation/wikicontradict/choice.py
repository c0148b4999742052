"""Which questions a run asks, and the controls that are made of them."""

import hashlib
from collections.abc import Sequence
from enum import StrEnum

from factmend.errors import FactmendError
from factmend.evaluation.wikicontradict.words import terms, words
from factmend.loaders.wikicontradict import Row

# The keys of the lines `random.Random(0).sample(range(253), 50)` of questions.jsonl, from 0.
_TUNING_KEYS = """
    00184f34b837 08a4ab34b7d9 0988b095a673 0c514ba6814a 0c711ca53686 13913af7faf9 282f7d37a718
    2cd62c3eccee 2d8c1e6f1e0a 366012e58c60 3d31ed2b7335 4171c674a8bd 474464d7d38c 49cbfdaca852
    4d7964577418 50ad3a829124 5317109c614e 5341c2d775de 541d645a7d27 5709e16ca07a 59865c7b6d13
    6572f2aa365e 6892afd4ff6a 74687854195f 7db8c6f675ec 857b71aa96a8 876a98d2cd2a 8b786a8952dc
    8ff755c9003d 9560c2a8ef5b 993f29f98772 9b793c261940 9c34d5fcf918 a33019828aa3 a4584c001ca5
    a4d820051811 b2396a7cd99e b262395eec22 b55937bb8962 c3cbdb0e4113 c965703ebad2 ccb8b48b76c0
    d5c97cdcbe7b d87a9ebbb577 d9cc4a3d0e4a dbbe6456918b dbc277653a8d dc78b1914e1f eea8840590f3
    f546bfc2b170
"""
TUNING = frozenset(_TUNING_KEYS.split())

REWRITE, UNRELATED = "rewrite", "unrelated"
CONTROLS = {REWRITE: "a passage with its rewrite", UNRELATED: "a passage with an unrelated one"}


class Part(StrEnum):
    TUNING = "tuning"
    TEST = "test"
    ALL = "all"


def choose(rows: Sequence[Row], part: Part, limit: int | None = None, seed: int = 0) -> list[Row]:
    """In a seeded order, whatever the file's. So a run's start, too, is a fair sample."""
    pool = [row for row in rows if part is Part.ALL or (row.key in TUNING) == (part is Part.TUNING)]
    if not pool:
        raise FactmendError(f"No question of this file is in the part {part}: pass --part all.")
    return sorted(pool, key=lambda row: _draw(seed, row.key))[:limit]


def doubt_about(rows: Sequence[Row]) -> str:
    """Why the parts may not be those of questions.jsonl, if there is a reason."""
    missing = len(TUNING - {row.key for row in rows})
    doubt = f"{missing} of the {len(TUNING)} tuning questions are not in this file, as worded."
    return doubt if missing else ""


def controls(row: Row, rows: Sequence[Row]) -> dict[str, tuple[str, str]]:
    """Pairs of passages that do not conflict on the row's question, by kind.

    The draws follow from the questions alone, so that every run has the same controls.
    """
    if row.is_one_passage:
        return {}
    side = _draw("side", row.key) % 2
    own = row.passages[side]
    others = {}
    # A rewrite that changes no word could raise no alarm.
    if rewritten := [n for n in (side, 1 - side) if _differs(row.rewrites[n], row.passages[n])]:
        others[REWRITE] = (row.passages[rewritten[0]], row.rewrites[rewritten[0]])
    # Several rows come from one article, and another's passage may be this row's other claim.
    asked = _names(row.question)
    for other in sorted(rows, key=lambda other: _draw(row.key, other.key)):
        texts = (other.question, *other.passages)
        if {*other.passages}.isdisjoint(row.passages) and asked.isdisjoint(_names(" ".join(texts))):
            others[UNRELATED] = (own, other.passages[_draw("other", row.key) % 2])
            break
    is_swapped = _draw("order", row.key) % 2
    return {kind: (b, a) if is_swapped else (a, b) for kind, (a, b) in others.items()}


def _differs(rewrite: str, passage: str) -> bool:
    return bool(rewrite) and words(rewrite) != words(passage)


def _names(text: str) -> set[str]:
    return set(terms(" ".join(word for word in text.split() if word[0].isupper())))


def _draw(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])
