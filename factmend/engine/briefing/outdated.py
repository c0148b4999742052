"""Edits whose old values a turn states, or asks about."""

from collections.abc import Iterator

from factmend.engine.briefing.anchors import Anchor, bond
from factmend.engine.briefing.cues import SAID, Cue
from factmend.engine.briefing.mentions import COMMON, PART
from factmend.engine.briefing.paths import WIDEST
from factmend.engine.briefing.reading import Reading
from factmend.graph.records import ENTITY, Entity, Slot, holder_term, literal_of, slot_parts
from factmend.graph.view import View

# A shorter value, such as 12 or "yes", is often there by chance.
SHORTEST_TELLING = 3


def outdated_slots(view: View, last: Reading, anchors: list[Anchor]) -> list[str]:
    """The keys of edited slots. An old value counts beside its subject or its relation."""
    return list(
        dict.fromkeys([*_of_subjects(view, last, anchors), *_of_relations(view, last, anchors)])
    )


def _of_subjects(view: View, last: Reading, anchors: list[Anchor]) -> Iterator[str]:
    keys = view.snapshot.slots_of({anchor.entity.id for anchor in anchors})
    slots = view.read_slots([key for some in keys.values() for key in some])
    hidden = {key: _hidden(slot) for key, slot in slots.items() if slot.edits}
    named = view.read({value for some in hidden.values() for value in some if value[0] == ENTITY})
    mentioned = {mention.entity for mention in last.mentions if mention.strength >= PART}
    for anchor in anchors:
        for key in keys[anchor.entity.id]:
            cues = [cue for cue in last.cues if slot_parts(key)[1][1:] == cue.relation.id]
            is_spoken = any(bond(last, anchor, cue) for cue in cues)
            is_named = anchor.places is not None and anchor.strength >= COMMON
            for value in hidden.get(key, ()):
                old = named.get(value)
                label = old.label if isinstance(old, Entity) else literal_of(value).label
                is_stated = old in mentioned or last.text.states(label, anchor.places or ())
                is_telling = len(label) >= SHORTEST_TELLING and not last.is_word_work
                if is_stated and (is_spoken or (is_named and is_telling)):
                    yield key


def _of_relations(view: View, last: Reading, anchors: list[Anchor]) -> Iterator[str]:
    """To ask who reports to Tom is also to ask about those who no longer do."""
    wanted = {
        holder_term(cue.relation.id, value): value
        for anchor in anchors
        for cue in last.cues
        if anchor.places and _is_about(last, anchor, cue)
        for value in [ENTITY + anchor.entity.id]
    }
    for term, keys in view.snapshot.fetch((), wanted, WIDEST).items():
        slots = view.read_slots(keys)
        yield from (key for key, slot in slots.items() if wanted[term] in _hidden(slot))


def _is_about(last: Reading, anchor: Anchor, cue: Cue) -> bool:
    least = SAID if last.clutter(min(cue.places)) > 1 else SAID * PART
    return cue.strength * bond(last, anchor, cue) >= least


def _hidden(slot: Slot) -> set[str]:
    return {claim.value for claim in slot.base + slot.edits} - slot.current().keys()
