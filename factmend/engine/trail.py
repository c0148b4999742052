"""One path's walk, as far as it has got."""

from dataclasses import dataclass, field

from factmend.engine.answer import MissingHop, Status
from factmend.engine.plan import Item, Path, Step
from factmend.graph.facts import Fact, Value
from factmend.graph.records import Entity
from factmend.graph.values import Kind, Literal, as_date, as_literal


@dataclass(frozen=True, slots=True)
class Fork:
    """One of several branches that exclude each other. `shown` tells the user which."""

    status: Status
    shown: str
    value: str = ""


@dataclass(frozen=True, slots=True)
class Place:
    """Where a branch has got to: a name, and the entities that it may be (None until linked).

    `holder` is the name of the place before it.
    """

    name: str
    entities: tuple[Entity, ...] | None
    fork: Fork | None = None
    holder: str = field(default="", compare=False)


@dataclass(eq=False, slots=True)
class Trail:
    item: Item
    path: Path
    places: list[Place]
    hops: list[Fact] = field(default_factory=list)
    missing: list[MissingHop] = field(default_factory=list)
    dead_forks: set[Status] = field(default_factory=set)

    def lose(self, place: Place, step: Step) -> None:
        self.missing.append(MissingHop(place.name, str(step.relation or step.words), step.backward))
        if place.fork:
            self.dead_forks.add(place.fork.status)


def starts(name: str, entities: tuple[Entity, ...], backward: bool) -> list[Value]:
    """What a hop may be looked up from: for a backward one, also a number, date or text."""
    if not backward or entities:
        return [*entities, *filter(None, [as_literal(name) if backward else None])]
    spellings = (as_literal(name), as_date(name), Literal(Kind.TEXT, name))
    return list(dict.fromkeys(filter(None, spellings)))
