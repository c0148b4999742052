"""A dry run's view, which must answer as the commit would."""

from collections.abc import Collection
from functools import cached_property

from factmend.graph.records import Relation, State
from factmend.graph.view import View


class Proposed(View):
    """An overlay that is a version of its own: what is worked out once for one is done for it too.

    Other overlays share their snapshot's, as a benchmark has one for every case.
    """

    def read(self, keys: Collection[str], *, follow: bool = False) -> dict[str, State]:
        """In the order of the keys, as a snapshot gives them, so that a list reads the same."""
        states = super().read(keys, follow=follow)
        return {key: states[key] for key in keys if key in states}

    def relations(self) -> list[Relation]:
        return list(self._in_order)

    @cached_property
    def _in_order(self) -> list[Relation]:
        """As a snapshot has them, since order breaks ties."""
        return sorted(super().relations(), key=lambda relation: relation.id)


def basis(view: View) -> View:
    """The view from which to work out what all questions on a version share."""
    return view if isinstance(view, Proposed) else View(view.snapshot)


def basis_key(view: View) -> object:
    """The same object for all views that have one basis."""
    return view if isinstance(view, Proposed) else view.snapshot
