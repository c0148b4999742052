"""One thing that two sides of a merge each made, under different ids."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from factmend.graph.names import derived_id, is_derived, normalise, relation_words
from factmend.graph.records import ENTITY, RELATION, Change, Entity, Named, State, key_of
from factmend.graph.snapshot import Snapshot
from factmend.graph.view import View

# So many names are looked up in the index. For more, it pays to see first what ours has changed.
FEW_NAMES = 200
_FEW_CHANGES = 20_000


class Twins:
    """`ours_changed` has the keys that ours wrote, in pages. `merged` says what keys become."""

    def __init__(
        self,
        ours: Snapshot,
        theirs: Snapshot,
        ours_changed: Iterable[list[str]],
        merged: Callable[[list[str]], list[Change]],
    ) -> None:
        self._ours, self._theirs = ours, theirs
        self._ours_changed = ours_changed
        self._merged = merged

    def warnings(self, changes: Sequence[Change]) -> Iterator[str]:
        """One for each pair that the changes bring together, and that neither side had."""
        come = {key: named for key, _, named in changes if isinstance(named, Named)}
        known: defaultdict[str, set[str]] = defaultdict(set)
        for near in self._near(list(come.values())):
            for handle in _handles(near):
                known[handle].add(key_of(near))
        pairs = {
            (key, other)
            for key, named in (come.items() if known else ())
            for handle in _handles(named)
            for other in known.get(handle, ())
            if other != key and other[0] == key[0]
        }
        keys = sorted({key for pair in pairs for key in pair})
        sides = self._ours.read(keys), self._theirs.read(keys)
        result = {key: after for key, _, after in self._merged(keys)} | come
        for key, other in sorted(pairs):
            had = any(_are_twins(side.get(key), side.get(other)) for side in sides)
            if _are_twins(come[key], result[other]) and not had:
                # An id that was given is the better one to keep.
                ids = sorted((key[1:], other[1:]), key=is_derived, reverse=True)
                kind = ["--kind", "relation"] if key[0] == RELATION else []
                yield (
                    f"each side made its own {come[key].label!r} ({other[1:]} and {key[1:]}), "
                    "so facts about one do not reach the other: if they are one, run "
                    + shlex.join(["factmend", "unify", *ids, *kind])
                )

    def _near(self, come: list[Named]) -> Sequence[Named]:
        """Of ours, all that may be a twin."""
        if len(come) > FEW_NAMES and self._all_changed is not None:
            return self._all_changed
        entities = [named for named in come if isinstance(named, Entity)]
        names = {text for e in entities for text in (*e.ids, *e.names)}
        view = View(self._ours)
        return [*view.candidates(names), *(view.relations() if len(entities) < len(come) else ())]

    @cached_property
    def _all_changed(self) -> list[Named] | None:
        """What ours has made or named anew. None if that is too much to hold."""
        keys: set[str] = set()
        count = 0
        for page in self._ours_changed:
            if (count := count + len(page)) > _FEW_CHANGES:
                return None
            keys.update(key for key in page if key[0] in (ENTITY, RELATION))
        return [state for state in self._ours.read(keys).values() if isinstance(state, Named)]


def _are_twins(one: State | None, other: State | None) -> bool:
    """Had one come after the other, its name or its id would have found the first."""
    if not (isinstance(one, Named) and isinstance(other, Named)):
        return False
    return _finds(one, other) or _finds(other, one)


def _finds(one: Named, other: Named) -> bool:
    ids, form = set(other.ids), _form(one)
    if not ids.isdisjoint(one.ids):
        return True
    is_id_as_name = one.label in ids and one.id == derived_id(form(one.label))
    return is_id_as_name or one.id in (derived_id(form(name)) for name in other.names)


def _handles(named: Named) -> set[str]:
    """Twins share one: its ids, and the id that each of its names and ids would be given."""
    ids, form = named.ids, _form(named)
    return {*ids, *(derived_id(form(text)) for text in (*ids, *named.names))}


def _form(named: Named) -> Callable[[str], str]:
    return normalise if isinstance(named, Entity) else relation_words
