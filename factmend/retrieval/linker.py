"""From names to the entities that they stand for."""

import threading
from collections import defaultdict
from collections.abc import Sequence

from factmend.graph.forms import is_other_form, other_forms
from factmend.graph.records import ENTITY, Entity, name_term
from factmend.graph.snapshot import Snapshot
from factmend.graph.spelling import Written
from factmend.graph.view import View
from factmend.retrieval.graph_index import GraphIndex, entity_names
from factmend.retrieval.index import NameIndex
from factmend.retrieval.vocabulary import common_words

# How many of the names that have a word are looked up, to see if a view has that word.
WITNESSES = 8


def link_by_name(
    names: Sequence[tuple[View, str]], *, qualified: bool = False, aliased: bool = False
) -> list[tuple[Entity, ...]]:
    """The entities with each name or alias, in its own view. No model is loaded."""
    readers, wanted = _by_reader(names)
    found = {
        view: view.entities_named(group, qualified=qualified, aliased=aliased)
        for view, group in wanted.items()
    }
    return [tuple(found[readers[view]][name]) for view, name in names]


def link_by_form(names: Sequence[tuple[View, str]]) -> list[tuple[Entity, ...]]:
    """The entities whose names differ from each only by a legal form or a title."""
    readers, wanted = _by_reader(names)
    found: dict[tuple[View, str], tuple[Entity, ...]] = {}
    for view, group in wanted.items():
        terms = {name: set(map(name_term, other_forms(name))) for name in group}
        listed = view.indexed(set().union(*terms.values()))
        for name, own in terms.items():
            near = {entity.id: entity for term in own for entity in listed.get(term, ())}
            found[view, name] = tuple(
                near[id]
                for id in sorted(near)
                if any(is_other_form(name, known) for known in near[id].names)
            )
    return [found[readers[view], name] for view, name in names]


def _by_reader(names: Sequence[tuple[View, str]]) -> tuple[dict[View, View], dict[View, set[str]]]:
    """The view that reads for each view, and the names that each reader is asked for."""
    # Views whose overlays only hide or change edits all know the same names.
    plain: dict[Snapshot, View] = {}
    readers: dict[View, View] = {}
    wanted: defaultdict[View, set[str]] = defaultdict(set)
    for view, name in names:
        if view not in readers:
            has_own = any(key[0] == ENTITY for key in view.overlay)
            readers[view] = view if has_own else plain.setdefault(view.snapshot, view)
        wanted[readers[view]].add(name)
    return readers, wanted


class NearLinker:
    """For a name that no entity has exactly. It serves all versions of one graph."""

    def __init__(self) -> None:
        self._graph: GraphIndex | None = None
        # The names of overlays were never committed, so they stay out of the cache file.
        self._overlaid: NameIndex | None = None
        self._lock = threading.Lock()

    def link(self, names: Sequence[tuple[View, str]]) -> list[tuple[Entity, ...]]:
        """The entities that each name is a spelling of: all of them, where several fit equally."""
        groups: defaultdict[Snapshot, list[int]] = defaultdict(list)
        for at, (view, _) in enumerate(names):
            groups[view.snapshot].append(at)
        found: dict[int, tuple[Entity, ...]] = {}
        for snapshot, places in groups.items():
            found.update(
                zip(places, self._link(snapshot, [names[at] for at in places]), strict=True)
            )
        return [found[at] for at in range(len(names))]

    def _link(self, snapshot: Snapshot, names: list[tuple[View, str]]) -> list[tuple[Entity, ...]]:
        with self._lock:
            indexes = self._indexes(snapshot, {view for view, _ in names})
            hits = _hits([name for _, name in names], indexes)
            witnesses = [
                (at, slip, name)
                for at, slip in dict.fromkeys((at, slip) for at, slip, _ in hits if slip)
                for index in indexes
                for name in index.using(slip, WITNESSES)
            ]
        # The indexes hold the names of other versions too, so each is looked up in its view.
        linked = link_by_name([(names[at][0], name) for at, _, name in hits + witnesses])
        in_use = {
            (at, slip)
            for (at, slip, _), entities in zip(witnesses, linked[len(hits) :], strict=True)
            if entities
        }
        same: list[dict[str, Entity]] = [{} for _ in names]
        mistyped: list[dict[str, Entity]] = [{} for _ in names]
        for (at, slip, _), entities in zip(hits, linked, strict=False):
            # A word in its own right is taken as meant: Erica Smith is not Eric Smith.
            if not slip or (entities and (at, slip) not in in_use and slip not in common_words()):
                (mistyped if slip else same)[at].update((entity.id, entity) for entity in entities)
        best = (one or other for one, other in zip(same, mistyped, strict=True))
        return [tuple(entities[id] for id in sorted(entities)) for entities in best]

    def _indexes(self, snapshot: Snapshot, views: set[View]) -> list[NameIndex]:
        indexes = []
        if snapshot.lanes:
            if self._graph is None or not self._graph.serves(snapshot):
                self._graph = GraphIndex(snapshot)
            self._graph.catch_up(snapshot)
            indexes.append(self._graph.names)
        if overlaid := [name for view in views for name in entity_names(view.overlay.values())]:
            self._overlaid = self._overlaid or NameIndex()
            self._overlaid.add(overlaid)
            indexes.append(self._overlaid)
        return indexes


def _hits(names: list[str], indexes: list[NameIndex]) -> list[tuple[int, str, str]]:
    """Each is a written name's place, its mistyped word if any, and the name that it may mean."""
    written = [Written(name) for name in names]
    return [
        (at, slip, name)
        for index in indexes
        for at, near in enumerate(index.near(names))
        for name in near
        if (slip := written[at].slip_from(name)) is not None
    ]
