"""`add` and `retract` change one value, so what else passages say of their slot still stands."""

from factmend.engine.passages.agreement import agree
from factmend.graph.records import ENTITY, Entity, Relation, Slot, literal_of, slot_key
from factmend.graph.rows import Op
from factmend.graph.view import View


def withdrawn(view: View, subject: Entity, relation: Relation) -> tuple[str, ...] | None:
    """The names that edits retract from a slot. None unless they leave the rest to passages."""
    key = slot_key(subject.id, relation.id)
    slot = view.read([key]).get(key)
    if not isinstance(slot, Slot) or slot.base or any(edit.op is Op.SET for edit in slot.edits):
        return None
    if slot.current() and not relation.many:
        return None
    values = [edit.value for edit in slot.edits if edit.op is Op.RETRACT]
    named = view.read([value for value in values if value[0] == ENTITY]).values()
    literals = (literal_of(value).label for value in values if value[0] != ENTITY)
    return (*(name for one in named if isinstance(one, Entity) for name in one.names), *literals)


def is_among(name: str, names: tuple[str, ...], view: View) -> bool:
    return any(agree(name, other, view) for other in names)
