"""One path's walk, as far as it has got."""

from dataclasses import dataclass, field

from factmend.engine.answer import MissingHop, Status
from factmend.engine.plan import Item, Path, Step
from factmend.graph.facts import Fact, Value
from factmend.graph.records import Entity
from factmend.graph.values import Kind, Literal, as_date, as_literal


@dataclass(frozen=True, slots=True)
class Fork:
    """One way to settle a `doubt`: a slot in conflict, or a shared name. `shown` says which."""

    status: Status
    doubt: str
    value: str
    shown: str


@dataclass(frozen=True, slots=True)
class Place:
    """Where a branch has got to: a name, and the entities that it may be (None until linked).

    It is reached only by way of its `forks`. `holder` is the name of the place before it, and
    `ahead` the number of steps that it has already taken beyond this level.
    """

    name: str
    entities: tuple[Entity, ...] | None
    forks: tuple[Fork, ...] = ()
    holder: str = field(default="", compare=False)
    ahead: int = 0


@dataclass(eq=False, slots=True)
class Trail:
    item: Item
    path: Path
    places: list[Place]
    hops: list[Fact] = field(default_factory=list)
    missing: list[MissingHop] = field(default_factory=list)
    doubts: dict[str, list[Fork]] = field(default_factory=dict)
    # Some branch lacks a fact that every thing of its kind has one of.
    is_partial: bool = False

    def steps_to_try(self, level: int) -> list[tuple[int, Step]]:
        """Each with how far ahead it is. What was said comes before an implied way round."""
        steps = self.path.steps[level:]
        ahead = next(at for at, step in enumerate(steps) if not step.implied)
        return [(ahead, steps[ahead]), (0, steps[0])] if ahead else [(0, steps[0])]

    def lose(self, place: Place, step: Step, *, is_emptied: bool = False) -> None:
        relation = str(step.relation or step.words)
        self.missing.append(MissingHop(place.name, relation, step.backward, is_emptied))
        is_list = step.backward or (step.relation and step.relation.many)
        self.is_partial |= not is_list and not place.forks


Move = tuple[Trail, Place, Step]


def only(entities: tuple[Entity, ...] | None, name: str) -> Entity:
    """The one entity that a name stands for, or else one with no id."""
    return entities[0] if entities and len(entities) == 1 else Entity("", name)


def starts(name: str, entities: tuple[Entity, ...], backward: bool) -> list[Value]:
    """What a hop may be looked up from: for a backward one, also a number, date or text."""
    if not backward or entities:
        return [*entities, *filter(None, [as_literal(name) if backward else None])]
    spellings = (as_literal(name), as_date(name), Literal(Kind.TEXT, name))
    return list(dict.fromkeys(filter(None, spellings)))
