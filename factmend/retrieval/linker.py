"""From names to the entities that they stand for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from factmend.graph.records import ENTITY, Entity, State
from factmend.graph.snapshot import Snapshot
from factmend.graph.view import View
from factmend.retrieval.encoder import Encoder
from factmend.retrieval.index import TextIndex
from factmend.retrieval.spelling import is_spelling_of

NEIGHBOURS = 32


def link_by_name(names: Sequence[tuple[View, str]]) -> list[tuple[Entity, ...]]:
    """The entities with each name or alias, in its own view. No model is loaded."""
    # Views whose overlays only hide or change edits all know the same names.
    plain: dict[Snapshot, View] = {}
    readers: dict[View, View] = {}
    wanted: defaultdict[View, set[str]] = defaultdict(set)
    for view, name in names:
        if view not in readers:
            has_own = any(key[0] == ENTITY for key in view.overlay)
            readers[view] = view if has_own else plain.setdefault(view.snapshot, view)
        wanted[readers[view]].add(name)
    found = {reader: reader.entities_named(group) for reader, group in wanted.items()}
    return [tuple(found[readers[view]][name]) for view, name in names]


class NearLinker:
    """For a name that no entity has exactly. It serves all versions of one graph."""

    def __init__(self, encoder: Encoder) -> None:
        self._index = TextIndex(encoder)
        self._indexed: Snapshot | None = None

    def link(self, names: Sequence[tuple[View, str]]) -> list[tuple[Entity, ...]]:
        for view in dict.fromkeys(view for view, _ in names):
            self._catch_up(view.snapshot)
            self._add(view.overlay.values())
        neighbours = self._index.nearest([name for _, name in names], NEIGHBOURS)
        hits = [
            (at, near)
            for at, (_, name) in enumerate(names)
            for near in neighbours[at]
            if is_spelling_of(name, near)
        ]
        # The index holds the names of other versions too, so each hit is looked up in its view.
        linked = link_by_name([(names[at][0], near) for at, near in hits])
        found: list[dict[str, Entity]] = [{} for _ in names]
        for (at, _), entities in zip(hits, linked, strict=True):
            found[at].update((entity.id, entity) for entity in entities)
        return [tuple(entities[id] for id in sorted(entities)) for entities in found]

    def _catch_up(self, snapshot: Snapshot) -> None:
        pages = snapshot.changed_since(self._indexed) if self._indexed else snapshot.keys(ENTITY)
        for page in pages:
            self._add(snapshot.read([key for key in page if key[0] == ENTITY]).values())
        self._indexed = snapshot

    def _add(self, states: Iterable[State | None]) -> None:
        self._index.add(name for s in states if isinstance(s, Entity) for name in s.names)
