"""Run a batch of plans a level at a time: the graph first, the model where it is silent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.answer import Answer, Status
from factmend.engine.conclusion import conclude
from factmend.engine.memory import Memory
from factmend.engine.plan import Item, Plan, Step
from factmend.engine.trail import Fork, Place, Trail, starts
from factmend.graph.facts import Fact, Origin
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.records import Entity, Relation
from factmend.graph.values import as_literal
from factmend.retrieval.linker import link_by_name

# For one question at one level. A slot with many values would otherwise cost a call for each.
MAX_MODEL_HOPS = 32
# A backward hop to more slots than this, or a level of more places, is given up as missing.
MAX_PLACES = 50_000

_Move = tuple[Trail, Place, Step]


def walk(
    items: Sequence[Item], plans: Sequence[Plan | None], memory: Memory | None
) -> list[Answer]:
    groups = [
        [Trail(item, path, [Place(path.start, path.entities)]) for path in plan.paths]
        if plan
        else []
        for item, plan in zip(items, plans, strict=True)
    ]
    trails = [trail for group in groups for trail in group]
    for level in range(max((len(trail.path.steps) for trail in trails), default=0)):
        moves = []
        for trail in trails:
            if level < len(trail.path.steps):
                places, trail.places = dict.fromkeys(trail.places), []
                step = trail.path.steps[level]
                if len(places) > MAX_PLACES:
                    trail.lose(Place(f"over {MAX_PLACES:,} things", ()), step)
                else:
                    moves += [(trail, place, step) for place in places]
        silent = _ask_graph(_linked(moves))
        _ask_model(silent, memory)
    return [conclude(*entry) for entry in zip(items, plans, groups, strict=True)]


def _linked(moves: list[_Move]) -> list[_Move]:
    """A text or a number may be a subject's name too, as 1984 is a novel's."""
    names = [(trail.item.view, place.name) for trail, place, _ in moves if place.entities is None]
    found = iter(link_by_name(names))
    return [
        (trail, replace(place, entities=next(found)) if place.entities is None else place, step)
        for trail, place, step in moves
    ]


def _ask_graph(moves: list[_Move]) -> list[_Move]:
    """Take each hop that the graph speaks of, and return the others."""
    lookups = [
        [
            Lookup(trail.item.view, start, step.relation, step.backward)
            for start in starts(place.name, place.entities or (), step.backward)
        ]
        if step.relation
        else []
        for trail, place, step in moves
    ]
    results = iter(look_up([one for namesakes in lookups for one in namesakes], MAX_PLACES))
    silent = []
    for (trail, place, step), namesakes in zip(moves, lookups, strict=True):
        found = [(lookup.start, next(results)) for lookup in namesakes]
        spoken = [
            (start, () if is_cut else facts)
            for start, (facts, is_cut) in found
            if facts is not None
        ]
        if not spoken:
            silent.append((trail, place, step))
        has_namesakes = sum(isinstance(start, Entity) for start, _ in spoken) > 1
        for start, facts in spoken:
            branch = place
            if has_namesakes and isinstance(start, Entity):
                shown = f"for {start}" if start.label != place.name else f"for {start}, {start.id}"
                branch = Place(start.label, (start,), Fork(Status.AMBIGUOUS, shown, start.id))
            _follow(trail, branch, step, facts)
    return silent


def _follow(trail: Trail, place: Place, step: Step, facts: tuple[Fact, ...]) -> None:
    if not facts:
        # Edits have emptied the slot, and the model would only bring the old value back.
        trail.lose(place, step)
    for fact in facts:
        value, fork = fact.subject if step.backward else fact.object, place.fork
        if len(facts) > 1 and not fact.relation.many and not step.backward:
            fork = Fork(Status.CONFLICT, fact.source, value.label)
        entities = (value,) if isinstance(value, Entity) else None
        trail.hops.append(fact)
        trail.places.append(Place(value.label, entities, fork, place.name))


def _ask_model(moves: list[_Move], memory: Memory | None) -> None:
    asked = []
    calls: Counter[Trail] = Counter()
    for trail, place, step in moves:
        calls[trail] += 1
        # A model cannot list all that leads to a thing, and what it names may have been edited.
        if memory and not step.backward and calls[trail] <= MAX_MODEL_HOPS:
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
        relation = step.relation or Relation("", step.words)
        trail.hops.append(Fact(subject, relation, value, Origin.MODEL))
        trail.places.append(Place(value.label, entities, place.fork, place.name))


def _only(entities: tuple[Entity, ...] | None, name: str) -> Entity:
    return entities[0] if entities and len(entities) == 1 else Entity("", name)
