"""Run a batch of plans a level at a time: the graph first, the model where it is silent."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from factmend.engine.answer import Answer, MissingHop, Status
from factmend.engine.memory import Memory
from factmend.engine.plan import Item, Path, Step
from factmend.graph.facts import Fact, Origin
from factmend.graph.records import Entity, Relation
from factmend.graph.values import as_literal
from factmend.graph.view import look_up
from factmend.retrieval.linker import link_by_name

# For one question at one level. A slot with many values would otherwise cost a call for each.
MAX_MODEL_HOPS = 32


@dataclass(frozen=True, slots=True)
class _Fork:
    """One of several branches that exclude each other. `shown` tells the user which."""

    status: Status
    shown: str
    value: str = ""


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a branch has got to: a name, and the entities that it may be (None until linked)."""

    name: str
    entities: tuple[Entity, ...] | None
    fork: _Fork | None = None


@dataclass(eq=False, slots=True)
class _Trail:
    """One question's walk."""

    item: Item
    steps: tuple[Step, ...]
    places: list[_Place]
    hops: list[Fact] = field(default_factory=list)
    missing: list[MissingHop] = field(default_factory=list)
    dead_forks: set[Status] = field(default_factory=set)

    def lose(self, place: _Place, step: Step) -> None:
        self.missing.append(MissingHop(place.name, str(step.relation or step.words)))
        if place.fork:
            self.dead_forks.add(place.fork.status)


_Move = tuple[_Trail, _Place, Step]


def walk(
    items: Sequence[Item], plans: Sequence[Path | None], memory: Memory | None
) -> list[Answer]:
    trails = [
        _Trail(item, plan.steps, [_Place(plan.start, plan.entities)])
        if plan and plan.steps
        else _Trail(item, (), [])
        for item, plan in zip(items, plans, strict=True)
    ]
    for level in range(max((len(trail.steps) for trail in trails), default=0)):
        going = [trail for trail in trails if level < len(trail.steps)]
        moves = [(t, place, t.steps[level]) for t in going for place in dict.fromkeys(t.places)]
        for trail in going:
            trail.places = []
        silent = _ask_graph(_linked(moves))
        _ask_model(silent, memory)
    return [_answer(trail) for trail in trails]


def _linked(moves: list[_Move]) -> list[_Move]:
    """A text or a number may be a subject's name too, as 1984 is a novel's."""
    names = [(trail.item.view, place.name) for trail, place, _ in moves if place.entities is None]
    found = iter(link_by_name(names))
    return [
        (trail, _Place(p.name, next(found), p.fork) if p.entities is None else p, step)
        for trail, p, step in moves
    ]


def _ask_graph(moves: list[_Move]) -> list[_Move]:
    """Take each hop that the graph speaks of, and return the others."""
    slots = [
        [(trail.item.view, e, step.relation) for e in place.entities or ()] if step.relation else []
        for trail, place, step in moves
    ]
    results = iter(look_up([slot for namesakes in slots for slot in namesakes]))
    silent = []
    for (trail, place, step), namesakes in zip(moves, slots, strict=True):
        spoken = [(e, facts) for _, e, _ in namesakes if (facts := next(results)) is not None]
        if not spoken:
            silent.append((trail, place, step))
        for entity, facts in spoken:
            branch = place
            if len(spoken) > 1:
                branch = _Place(
                    place.name, (entity,), _Fork(Status.AMBIGUOUS, f"for {entity}, {entity.id}")
                )
            if not facts:
                # Edits have emptied the slot, and the model would only bring the old value back.
                trail.lose(branch, step)
            for fact in facts:
                fork = branch.fork
                if len(facts) > 1 and not fact.relation.many:
                    fork = _Fork(Status.CONFLICT, fact.source, str(fact.object))
                entities = (fact.object,) if isinstance(fact.object, Entity) else None
                trail.hops.append(fact)
                trail.places.append(_Place(str(fact.object), entities, fork))
    return silent


def _ask_model(moves: list[_Move], memory: Memory | None) -> None:
    asked, calls = [], dict.fromkeys((trail for trail, _, _ in moves), 0)
    for trail, place, step in moves:
        calls[trail] += 1
        if memory and calls[trail] <= MAX_MODEL_HOPS:
            asked.append((trail, place, step, _only(place.entities, place.name)))
        else:
            trail.lose(place, step)
    if not memory or not asked:
        return
    replies = memory.recall([(subject.label, step) for _, _, step, subject in asked])
    names = [
        (move[0].item.view, reply) for move, reply in zip(asked, replies, strict=True) if reply
    ]
    found = iter(link_by_name(names))
    for (trail, place, step, subject), reply in zip(asked, replies, strict=True):
        if not reply:
            trail.lose(place, step)
            continue
        entities = next(found)
        value = as_literal(reply) or _only(entities, reply)
        trail.hops.append(
            Fact(subject, step.relation or Relation("", step.words), value, Origin.MODEL)
        )
        trail.places.append(_Place(value.label, entities, place.fork))


def _only(entities: tuple[Entity, ...] | None, name: str) -> Entity:
    return entities[0] if entities and len(entities) == 1 else Entity("", name)


def _answer(trail: _Trail) -> Answer:
    sides: dict[str, dict[str, None]] = {}
    for place in trail.places:
        sides.setdefault(place.name, {})[place.fork.shown if place.fork else ""] = None
    values = list(sides)
    forks = trail.dead_forks | _forks_that_matter(trail.places)
    if not values:
        status, text = Status.UNKNOWN, ""
    elif not forks:
        status, text = Status.ANSWERED, ", ".join(values)
    else:
        status = Status.CONFLICT if Status.CONFLICT in forks else Status.AMBIGUOUS
        told = ((value, "; ".join(filter(None, by))) for value, by in sides.items())
        text = " or ".join(f"{value} ({by})" if by else value for value, by in told)
    hops, missing = list(dict.fromkeys(trail.hops)), list(dict.fromkeys(trail.missing))
    return Answer(trail.item.question, text, values, status, hops, missing, trail.item.view.version)


def _forks_that_matter(places: list[_Place]) -> set[Status]:
    """Branches that part and then reach the same values leave no doubt."""
    reached: dict[_Fork, set[str]] = {}
    for place in places:
        if place.fork:
            reached.setdefault(place.fork, set()).add(place.name)
    everything = {place.name for place in places}
    return {fork.status for fork, names in reached.items() if names != everything}
