"""Plans: what a planner proposes and the walk runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from factmend.graph.records import Entity, Relation
from factmend.graph.view import View


@dataclass(frozen=True, slots=True)
class Item:
    """A question, and the view that it is answered from."""

    question: str
    view: View


@dataclass(frozen=True, slots=True)
class Step:
    """The words for one hop, and the graph's relation that they match, if any."""

    words: str
    relation: Relation | None = None


@dataclass(frozen=True, slots=True)
class Path:
    """Steps from a name. `entities` go by that name: none if the graph has never seen it."""

    start: str
    entities: tuple[Entity, ...]
    steps: tuple[Step, ...]


class Planner(Protocol):
    def plan(self, items: Sequence[Item]) -> list[Path | None]:
        """A plan for each question, or None where it can make none."""
