"""The facts within two hops of what a turn is about, the likeliest to be wanted first."""

from typing import NamedTuple

from factmend.engine.briefing.anchors import Anchor
from factmend.engine.briefing.cues import Cues
from factmend.engine.briefing.mentions import PART
from factmend.engine.briefing.paths import BEAM
from factmend.engine.briefing.reading import Reading
from factmend.graph.facts import Fact
from factmend.graph.records import Entity
from factmend.graph.view import View

# What is left of a thing's weight if the turn names another or it is only the speaker's side, and
# for being a hop away.
ASIDE, A_HOP = 0.75, 0.65


class Near(NamedTuple):
    """A slot's facts. `likeness` is that of its relation to the turn's words."""

    facts: tuple[Fact, ...]
    weight: float
    likeness: float
    is_own: bool


def in_focus(view: View, last: Reading, anchors: list[Anchor], cues: Cues) -> list[Near]:
    is_named = any(anchor.places and anchor.strength >= PART for anchor in anchors)
    weights: dict[Entity, float] = {}
    for anchor in anchors:
        is_aside = anchor.is_standing or (is_named and not anchor.places)
        weight = anchor.strength * (ASIDE if is_aside else 1)
        weights[anchor.entity] = max(weight, weights.get(anchor.entity, 0))
    own = _slots(view, weights)
    beyond: dict[Entity, float] = {}
    for first, *_ in own:
        if isinstance(first.object, Entity) and first.object not in weights:
            beyond.setdefault(first.object, weights[first.subject] * A_HOP)
    slots, every = own + _slots(view, beyond), weights | beyond
    relations = dict.fromkeys(facts[0].relation for facts in slots)
    like = {relation: cues.likeness(last.text, last.names, relation) for relation in relations}
    found = [
        Near(facts, every[facts[0].subject], like[facts[0].relation], facts[0].subject in weights)
        for facts in slots
    ]
    return sorted(found, key=lambda near: -near.weight - near.likeness)


def _slots(view: View, weights: dict[Entity, float]) -> list[tuple[Fact, ...]]:
    """Those of the weightiest first."""
    ids = [entity.id for entity in sorted(weights, key=lambda entity: -weights[entity])[:BEAM]]
    stored = view.snapshot.slots_of(ids)
    keys = [key for id in ids for key in sorted(stored[id])]
    held = view.slots(keys)
    return [tuple(held[key]) for key in keys if held[key]]
