"""Edits that seem to be the wrong way round, such as "Lyon, capital, France".

Every name in one may be right, and yet it fills a slot that no question reads.
"""

from collections.abc import Sequence
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.commits import Report
from factmend.graph.mentions import Mention
from factmend.graph.records import ENTITY, holder_term, slot_key
from factmend.graph.view import View

EXAMINED_LINKS = 500
# So many of a relation's slots are asked whether it leads on from its own values.
_WITNESSES = 16


class Link(NamedTuple):
    """An edit whose value is an entity."""

    subject: Mention
    relation: Mention
    object: Mention
    file: str
    line: int

    def slot_of(self, entity: Mention) -> str:
        return slot_key(entity.ids[0], self.relation.ids[0])

    def holders(self) -> str:
        return holder_term(self.relation.ids[0], ENTITY + self.object.ids[0])


def warn_of_reversals(edits: Sequence[Link], view: View, report: Report) -> None:
    """Of matched edits, those that open a slot for a value which has only been a subject."""
    slots = view.read_slots([e.slot_of(end) for e in edits for end in (e.subject, e.object)])
    doubted = [
        e for e in edits if e.slot_of(e.object) in slots and e.slot_of(e.subject) not in slots
    ]
    if not doubted:
        return
    held = view.snapshot.fetch((), {edit.holders() for edit in doubted}, 1)
    chains = {id: _is_chain(view, id) for id in {edit.relation.ids[0] for edit in doubted}}
    for edit in doubted:
        if not (any(held[edit.holders()]) or chains[edit.relation.ids[0]]):
            subject, relation, value = (m.label or m.id for m in edit[:3])
            cause = (
                f"({subject}, {relation}) is a new slot, and ({value}, {relation}) stays as it "
                "was; if that one is meant, swap the subject and the object"
            )
            report.warn(str(InputError(edit.file, edit.line, cause)))


def _is_chain(view: View, relation_id: str) -> bool:
    """As with "reports to", where one thing is rightly a subject and a value."""
    (keys,) = view.snapshot.fetch((), [holder_term(relation_id) + ENTITY], _WITNESSES).values()
    slots = view.read_slots(list(filter(None, keys))).values()
    values = (value for slot in slots for value in slot.entities())
    return bool(view.read([slot_key(value[1:], relation_id) for value in values]))
