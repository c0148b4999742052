"""The relations of one version, which every hop and commit needs by name."""

from collections.abc import Mapping
from functools import cached_property

from factmend.graph.loose import plain_handles, relation_handles
from factmend.graph.names import relation_letters
from factmend.graph.records import Relation, State


class Relations:
    """Immutable, so versions that have the same relations share one."""

    def __init__(self, states: Mapping[str, State | None]) -> None:
        self.by_key = {k: s for k, s in sorted(states.items()) if isinstance(s, Relation)}

    def candidates(self, name: str) -> dict[str, State]:
        """By key, every relation that may go by a name or an id."""
        return {key: self.by_key[key] for key in self._keys.get(relation_letters(name), ())}

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key, relation in self.by_key.items():
            for handle in relation_handles(relation) | plain_handles(relation):
                keys.setdefault(handle, []).append(key)
        return keys
