"""Where the LLM planner's words fit several relations, the kind of thing decides.

"language" is a country's official one and a person's spoken one. Whether a relation would lead to
an answer is never looked at: only which relations the same kinds of thing have.
"""

from collections.abc import Sequence
from typing import NamedTuple

from factmend.engine.proposed import basis
from factmend.engine.schema import Schema
from factmend.graph.lookup import relations_of
from factmend.graph.records import Entity, Relation
from factmend.graph.view import View


class Options(NamedTuple):
    """A step may mean any of `meant`, best first. It means one of `kin` only if no other fits."""

    meant: tuple[Relation, ...]
    kin: tuple[Relation, ...] = ()


_Path = tuple[View, tuple[Entity, ...], list[Options]]


class Fitting:
    """It serves one version."""

    def __init__(self) -> None:
        self._schema: Schema | None = None

    def choose(self, paths: Sequence[_Path]) -> list[list[Relation | None]]:
        """A relation, or none, for each step of each path from some entities."""
        open_ = [path for path in paths if _is_open(path[2])]
        own = iter(relations_of([(view, e) for view, entities, _ in open_ for e in entities]))
        return [
            self._path(view, {id for _ in entities for id in next(own)}, steps)
            if _is_open(steps)
            else [step.meant[0] if step.meant else None for step in steps]
            for view, entities, steps in paths
        ]

    def _path(self, view: View, own: set[str], steps: list[Options]) -> list[Relation | None]:
        if not self._schema or self._schema.relations != view.relations():
            self._schema = Schema(basis(view), view.relations())
        schema, chosen = self._schema, []
        roles = {schema.numbers[id] for id in own}
        for meant, kin in steps:
            fitting = [
                relation
                for relation in dict.fromkeys((*meant, *kin))
                if any(schema.share(role, schema.numbers[relation.id]) for role in roles)
            ]
            if not fitting or (fitting[0] not in meant and len(fitting) > 1):
                fitting = list(meant)
            chosen.append(fitting[0] if fitting else None)
            roles = {schema.numbers[fitting[0].id] ^ 1} if fitting else set()
        return chosen


def _is_open(steps: list[Options]) -> bool:
    return any(step.kin or len(step.meant) > 1 for step in steps)
