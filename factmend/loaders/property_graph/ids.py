"""Giving each node the id that it had when it was last read, so that its edits stay with it.

Nodes that have the same key are numbered: `Person:ada`, `Person:ada#2`. Which was which is then
told by what the graph holds of each, as nothing else of such nodes is sure to last.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from operator import itemgetter

from factmend.graph.records import ENTITY, Entity, Slot, id_term, literal_of
from factmend.graph.snapshot import Snapshot
from factmend.graph.spool import Item, pages
from factmend.loaders.property_graph.nodes import Node

# More nodes than this with one key are numbered in the server's order.
MAX_MATCHED = 200
# So much of a text tells it from others.
MARK_LENGTH = 100
_PAGE = 500

Neighbours = Callable[[Collection[str], int], Mapping[str, Collection[str]]]


def keyed(nodes: Iterable[Node], earlier: Snapshot) -> Iterator[Item]:
    """Each node as its key, its place in the server's order, element id, name, label and facts."""
    for page in pages(nodes, _PAGE):
        known = _entities(earlier, [node.keys[0] for node in page if node.keys[1:]])
        others = [key for node in page if node.keys[0] not in known for key in node.keys[1:]]
        known |= _entities(earlier, others)
        for element, name, label, keys, facts in page:
            key = next((key for key in keys if key in known), keys[0])
            yield key, len(element), element, name, label, facts


def identified(
    nodes: Iterable[Item], earlier: Snapshot, neighbours: Neighbours
) -> Iterator[tuple[str, Item]]:
    """Each of the keyed nodes, which must be sorted, after its id."""
    page: dict[str, list[Item]] = {}
    size = 0
    for key, group in groupby(nodes, itemgetter(0)):
        first = list(islice(group, MAX_MATCHED + 1))
        if len(first) > MAX_MATCHED:
            yield from ((_id(key, at), node) for at, node in enumerate(chain(first, group)))
            continue
        page[key] = first
        if (size := size + len(first)) >= _PAGE:
            yield from _matched(page, earlier, neighbours)
            page, size = {}, 0
    yield from _matched(page, earlier, neighbours)


def _id(key: str, at: int) -> str:
    return f"{key}#{at + 1}" if at else key


def _matched(
    groups: dict[str, list[Item]], earlier: Snapshot, neighbours: Neighbours
) -> Iterator[tuple[str, Item]]:
    seconds = _entities(earlier, [_id(key, 1) for key in groups])
    before: dict[str, list[Entity]] = {
        key: [] for key, group in groups.items() if group[1:] or _id(key, 1) in seconds
    }
    open_keys = list(before)
    for at in range(MAX_MATCHED):
        found = _entities(earlier, [_id(key, at) for key in open_keys])
        if not (open_keys := [key for key in open_keys if _id(key, at) in found]):
            break
        for key in open_keys:
            before[key].append(found[_id(key, at)])
    held = _marks(earlier, list(chain(*before.values())))
    elements = [node[2] for key in before if before[key] for node in groups[key]]
    near = neighbours(elements, MARK_LENGTH) if elements else {}
    for key, group in groups.items():
        places: Iterable[int] = range(len(group))
        if before.get(key):
            marks = [
                {text[:MARK_LENGTH] for text in (name, *(value.label for _, value in facts))}
                | set(near.get(element, ()))
                for _, _, element, name, _, facts in group
            ]
            places = _places(marks, [held[entity.id] for entity in before[key]])
        yield from ((_id(key, at), node) for at, node in zip(places, group, strict=True))


def _places(now: list[set[str]], before: list[set[str]]) -> list[int]:
    """For each node, the number of the entity that is most like it, or a new number."""
    pairs = sorted(
        (-len(marks & held), len(held - marks), node, entity)
        for node, marks in enumerate(now)
        for entity, held in enumerate(before)
    )
    places: dict[int, int] = {}
    taken = set()
    for _, _, node, entity in pairs:
        if node not in places and entity not in taken:
            places[node] = entity
            taken.add(entity)
    new = iter(range(len(before), len(now)))
    return [places[node] if node in places else next(new) for node in range(len(now))]


def _entities(earlier: Snapshot, ids: list[str]) -> dict[str, Entity]:
    """Those that the graph has, by each of their ids."""
    # A snapshot of its own caches nothing past this call.
    snapshot = Snapshot(earlier.store, earlier.commit)
    states = snapshot.read([ENTITY + id for id in ids])
    states |= snapshot.find([id_term(id) for id in ids if ENTITY + id not in states])
    entities = (state for state in states.values() if isinstance(state, Entity))
    return {id: entity for entity in entities for id in (entity.id, *entity.other_ids)}


def _marks(earlier: Snapshot, entities: list[Entity]) -> dict[str, set[str]]:
    """Each entity's label and those of its base facts' values, also where edits hide them."""
    snapshot = Snapshot(earlier.store, earlier.commit)
    keys = snapshot.slots_of([entity.id for entity in entities])
    slots = snapshot.read(list(chain(*keys.values())))
    base = {key: [c.value for c in s.base] for key, s in slots.items() if isinstance(s, Slot)}
    named = snapshot.read({value for value in chain(*base.values()) if value[0] == ENTITY})
    marks = {}
    for entity in entities:
        values = (value for key in keys[entity.id] for value in base.get(key, ()))
        labels = (named[value] if value[0] == ENTITY else literal_of(value) for value in values)
        marks[entity.id] = {str(label)[:MARK_LENGTH] for label in (entity, *labels)}
    return marks
