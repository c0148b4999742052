"""A few facts of each relation: the same ones however a view came to hold what it holds.

The index lists slots by value, and only grows. It has the entries of other branches and of later
commits, and lacks an overlay's, and none of that should decide how a question is read.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from factmend.graph.facts import Fact
from factmend.graph.records import SEPARATOR, Relation, Slot, State, holder_term
from factmend.graph.view import View

WIDENING = 8
# No listing is widened to more entries than this, for all relations together.
MOST_LISTED = 20_000

# A term and a slot's key, which is the index's order.
_Entry = tuple[str, str]


def samples(view: View, relations: Sequence[Relation], limit: int) -> list[tuple[list[Fact], bool]]:
    """For each relation, the facts of its first slots, and whether there may be more."""
    entries: defaultdict[str, list[_Entry]] = defaultdict(list)
    for entry in _entries(view.overlay):
        entries[entry[1].partition(SEPARATOR)[2]].append(entry)
    stored, short = _stored(view, [relation.id for relation in relations], limit)
    first = {id: sorted(entries[id] + stored[id])[:limit] for id in stored}
    slots = view.slots({key for some in first.values() for _, key in some})
    return [
        (
            [fact for key in dict.fromkeys(k for _, k in some) for fact in slots[key][:limit]],
            len(some) == limit or id in short,
        )
        for id, some in first.items()
    ]


def _stored(view: View, ids: list[str], limit: int) -> tuple[dict[str, list[_Entry]], list[str]]:
    """Each relation's first entries that hold in the view, and those for which it gave up."""
    found: dict[str, list[_Entry]] = {}
    snapshot, count = view.snapshot, limit
    while ids and (count == limit or count * len(ids) <= MOST_LISTED):
        listed = snapshot.fetch((), list(map(holder_term, ids)), count)
        short = []
        for id in ids:
            keys = listed[holder_term(id)]
            held = _entries(snapshot.read(set(filter(None, keys))))
            is_cut = len(keys) >= count
            kept = _reached(held, keys) if is_cut else held
            found[id] = [entry for entry in kept if entry[1] not in view.overlay]
            short += [id] * (is_cut and len(found[id]) < limit)
        ids, count = short, count * WIDENING
    return found, ids


def _entries(states: Mapping[str, State | None]) -> list[_Entry]:
    return sorted(
        {
            (holder_term(key.partition(SEPARATOR)[2], claim.value), key)
            for key, slot in states.items()
            if isinstance(slot, Slot)
            for claim in slot.base + slot.edits
        }
    )


def _reached(entries: list[_Entry], keys: list[str]) -> list[_Entry]:
    """Those that a listing got to. It gives no terms, so they are known by the order of keys."""
    rest = iter(keys)
    # `in` uses the iterator up as far as it looks.
    return [entry for entry in entries if entry[1] in rest]
