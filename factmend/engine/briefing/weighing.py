"""Whether a turn wants facts of the graph. No sign settles that, so each has a fitted weight."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from factmend.engine.briefing.anchors import Anchor
from factmend.engine.briefing.focus import Near
from factmend.engine.briefing.judging import Planned
from factmend.engine.briefing.mentions import PART
from factmend.engine.briefing.paths import Path
from factmend.engine.briefing.reading import ARTICLES, Reading
from factmend.engine.briefing.text import GRAMMAR, MINE, POINTERS
from factmend.engine.briefing.wording import Wording

# The log of the odds from which facts are given. A missed edit costs more than a needless fact.
LEAST_ODDS = -0.25
MOST_WORDS = 6


class Evidence(NamedTuple):
    signs: dict[str, float]
    wording: Wording

    @property
    def is_outright(self) -> bool:
        """Whether a thing is named, and both its words and the planner find what is asked of it."""
        return all(self.signs[name] for name in ("names a thing", "clear path", "sure plan"))


class Weights(NamedTuple):
    """`vector` and `shapes` score a wording, and that score is one more of the `signs`."""

    vector: list[float]
    shapes: dict[str, float]
    signs: dict[str, float]

    def score(self, wording: Wording) -> float:
        meant = sum(a * b for a, b in zip(self.vector, wording.vector, strict=True))
        return meant + sum(self.shapes.get(shape, 0) for shape in sorted(wording.shapes))

    def bears(self, evidence: Evidence) -> bool:
        signs = evidence.signs | {"wording": self.score(evidence.wording)}
        odds = sum(self.signs[name] * value for name, value in signs.items())
        return evidence.is_outright or odds > LEAST_ODDS


def bears(evidence: Evidence) -> bool:
    return _fitted().bears(evidence)


def signs_of(
    last: Reading,
    anchors: Sequence[Anchor],
    focus: Sequence[Near],
    paths: Sequence[Path],
    planned: Sequence[Planned],
    is_sure: bool,
) -> dict[str, float]:
    said = [word.lower for word in last.text.words]
    pronouns = {said[at] for at in last.pronouns} - POINTERS - {"it"}
    named = (mention for mention in last.mentions if mention.places.start not in last.material)
    is_named = any(mention.strength >= PART for mention in named)
    is_recent = any(not (anchor.places or anchor.is_standing) for anchor in anchors)
    words = min(sum(word not in GRAMMAR for word in said), MOST_WORDS)
    signs = {
        "always": True,
        # What it is about.
        "names a thing": is_named,
        "he, she or they": is_recent and bool(pronouns),
        "short": last.is_short,
        # Whether the graph has what it asks for.
        "best path": min(paths[0].score, 1) if paths else 0,
        "clear path": any(path.shows(last) for path in paths),
        "best plan": max((one.chance for one in planned if one.reaches_graph), default=0),
        "sure plan": is_sure,
        "like a relation": max((near.likeness for near in focus if near.is_own), default=0),
        # Whether it has a subject of its own.
        "words": 0 if is_named else words / MOST_WORDS,
        "unknown name": bool(last.strangers),
        "of something else": any(map(last.is_anothers, last.cues)),
        "a something": not (is_named or ARTICLES.isdisjoint(said)),
        "my something": not (is_named or MINE.isdisjoint(said)),
        "how or why": last.is_how_to,
    }
    return {name: float(value) for name, value in signs.items()}


@cache
def _fitted() -> Weights:
    """`python -m benchmarks.chats.fit` writes them."""
    return Weights(**json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))
