"""What worded relations hold of a question's subject: its own slots, and those that name it."""

from typing import NamedTuple

import torch

from factmend.engine.encoder.matcher import plain_text
from factmend.engine.encoder.options import Features
from factmend.engine.plan import Item
from factmend.engine.worded.likeness import Held
from factmend.engine.worded.members import Members
from factmend.engine.worded.subjects import Subject
from factmend.engine.worded.turned import turned
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.records import Relation

# Enough to tell one holder from several.
HOLDERS_READ = 4


class Slot(NamedTuple):
    """Each of `wordings` has `{}` where the question's subject stands."""

    relation: Relation
    wordings: tuple[str, ...]
    held: Held


def find_slots(
    items: list[Item], subjects: dict[int, Subject], members: Members, features: Features
) -> dict[int, list[Slot]]:
    """By the question's place. One whose subject has none is left out."""
    wordings = members.wordings
    turnable = members.turnable([subject.wording for subject in subjects.values()])
    asked = []
    for (at, subject), ids in zip(subjects.items(), turnable, strict=True):
        ways = [(entity, id, False) for id, entity in subject.held.items()]
        ways += [(entity, id, True) for entity in subject.entities for id in ids]
        asked += [(at, Lookup(items[at].view, e, wordings.relations[id], b)) for e, id, b in ways]
    found = []
    for (at, lookup), hop in zip(asked, look_up([a for _, a in asked], HOLDERS_READ), strict=True):
        labels = [(f.subject if lookup.backward else f.object).label for f in hop.facts or ()]
        if labels or not lookup.backward:
            found.append((at, lookup, min(labels, default=""), len(labels) > 1))
    known = features.of(["", *(plain_text(label) for _, _, label, _ in found)])
    slots: dict[int, list[Slot]] = {}
    for at, (_, _, relation, is_backward), label, is_several in found:
        vector = known[plain_text(label)][0]
        vector = vector if label else torch.zeros_like(vector)
        held = Held(label, vector, is_backward, is_backward and is_several)
        texts = (turned(relation),) if is_backward else wordings.texts[relation.id]
        slots.setdefault(at, []).append(Slot(relation, texts, held))
    return slots
