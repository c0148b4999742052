"""Run a batch of plans a level at a time: the graph, then passages, then the model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from factmend.engine.answer import Answer, Status
from factmend.engine.conclusion import conclude
from factmend.engine.memory import Memory
from factmend.engine.passages.hops import add_members, ask_passages, note_overrides
from factmend.engine.passages.library import Library
from factmend.engine.plan import Item, Plan, Step
from factmend.engine.replies import link_replies
from factmend.engine.trail import Fork, Move, Place, Trail, only, starts
from factmend.graph.facts import Fact, Origin, Value
from factmend.graph.lookup import Found, Lookup, look_up
from factmend.graph.records import RELATION, Entity, Relation, slot_key
from factmend.graph.values import as_literal
from factmend.retrieval.linker import link_by_name

# For one question at one level. A slot with many values would otherwise cost a call for each.
MAX_MODEL_HOPS = 32
# A backward hop to more slots than this, or a level of more places, is given up as missing.
MAX_PLACES = 50_000


def walk(
    items: Sequence[Item],
    plans: Sequence[Plan | None],
    memory: Memory | None,
    library: Library | None = None,
) -> list[Answer]:
    groups = [
        [Trail(item, path, [Place(path.start, path.entities)]) for path in plan.paths]
        if plan and any(path.steps for path in plan.paths)
        else []
        for item, plan in zip(items, plans, strict=True)
    ]
    trails = [trail for group in groups for trail in group]
    for level in range(max((len(trail.path.steps) for trail in trails), default=0)):
        moves = [move for trail in trails for move in _moves(trail, level)]
        silent = _ask_graph(moves := _linked(moves), level)
        if library:
            silent, outranked = ask_passages(silent, level, library)
            for move in outranked:
                _follow(*move, look_up(_lookups(*move))[0])
            add_members([*moves, *outranked], library)
        _ask_model(silent, memory)
    if library:
        note_overrides(trails, library)
    return [conclude(*entry) for entry in zip(items, plans, groups, strict=True)]


def _moves(trail: Trail, level: int) -> list[Move]:
    """Take the places that must go on at this level out of the trail."""
    if level >= len(trail.path.steps):
        return []
    places, step = dict.fromkeys(trail.places), trail.path.steps[level]
    if len(places) > MAX_PLACES:
        trail.lose(Place(f"over {MAX_PLACES:,} things", ()), step)
        places = {}
    trail.places = [replace(place, ahead=place.ahead - 1) for place in places if place.ahead]
    return [(trail, place, step) for place in places if not place.ahead]


def _linked(moves: list[Move]) -> list[Move]:
    """A text or a number may be a subject's name too, as 1984 is a novel's."""
    names = [(trail.item.view, place.name) for trail, place, _ in moves if place.entities is None]
    found = iter(link_by_name(names))
    return [
        (trail, replace(place, entities=next(found)) if place.entities is None else place, step)
        for trail, place, step in moves
    ]


def _ask_graph(moves: list[Move], level: int) -> list[Move]:
    """Take each hop that the graph speaks of, and return the others."""
    tries = [
        [(ahead, step, _lookups(trail, place, step)) for ahead, step in trail.steps_to_try(level)]
        for trail, place, _ in moves
    ]
    lookups = [lookup for ways in tries for _, _, namesakes in ways for lookup in namesakes]
    results = iter(look_up(lookups, MAX_PLACES))
    silent = []
    for move, ways in zip(moves, tries, strict=True):
        trail, place, _ = move
        found = [
            (ahead, step, [(one, next(results)) for one in some]) for ahead, step, some in ways
        ]
        for ahead, step, tried in found:
            if spoken := [(one, hop) for one, hop in tried if hop.facts is not None or hop.is_cut]:
                for way, own, namesakes in _by_relation(trail, place, step, spoken):
                    for branch, hop in _branches(trail, way, namesakes):
                        _follow(trail, replace(branch, ahead=ahead) if ahead else branch, own, hop)
                break
        else:
            silent.append(move)
    return silent


def _lookups(trail: Trail, place: Place, step: Step) -> list[Lookup]:
    values = starts(place.name, place.entities or (), step.backward)
    relations = (step.relation, *step.others) if step.relation else ()
    return [Lookup(trail.item.view, v, r, step.backward) for r in relations for v in values]


def _by_relation(
    trail: Trail, place: Place, step: Step, spoken: list[tuple[Lookup, Found]]
) -> Iterator[tuple[Place, Step, list[tuple[Value, Found]]]]:
    """Each of a step's relations is a fork, even a lone one, so euros never meet dollars."""
    if not step.others:
        yield place, step, [(one.start, hop) for one, hop in spoken]
        return
    forks = trail.doubts.setdefault(doubt := RELATION + step.others[0].id, [])
    for relation in dict.fromkeys(one.relation for one, _ in spoken):
        fork = Fork(Status.AMBIGUOUS, doubt, relation.id, relation.label)
        forks += [fork] * (fork not in forks)
        own = [(one.start, hop) for one, hop in spoken if one.relation == relation]
        yield replace(place, forks=(*place.forks, fork)), replace(step, relation=relation), own


def _branches(
    trail: Trail, place: Place, spoken: list[tuple[Value, Found]]
) -> list[tuple[Place, Found]]:
    """One for each namesake that the graph speaks of."""
    entities = [(start, hop) for start, hop in spoken if isinstance(start, Entity)]
    if len(entities) < 2:
        return [(place, hop) for _, hop in spoken]
    doubt, branches = " ".join(entity.id for entity, _ in entities), []
    for entity, hop in entities:
        is_shared = sum(other.label == entity.label for other, _ in entities) > 1
        shown = f"for {entity}, {entity.id}" if is_shared else f"for {entity}"
        fork = Fork(Status.AMBIGUOUS, doubt, entity.id, shown)
        branches.append((Place(entity.label, (entity,), (*place.forks, fork)), hop))
    trail.doubts[doubt] = [branch.forks[-1] for branch, _ in branches]
    return branches


def _follow(trail: Trail, place: Place, step: Step, hop: Found) -> None:
    if not hop.facts or hop.is_cut:
        # Where edits have emptied the slot, a lower rank would only bring the old value back.
        trail.lose(place, step, is_emptied=not hop.is_cut)
        return
    is_many = step.backward or hop.facts[0].relation.many
    disputed = {f.subject for f in (hop.rivals if is_many else hop.facts[1:])}
    trail.hops += [*hop.facts, *hop.rivals]
    for fact in (*hop.facts, *hop.rivals) if disputed else ():
        if fact.subject in disputed:
            forks = trail.doubts.setdefault((fork := _fork(fact)).doubt, [])
            forks += [fork] * (fork not in forks)
    for fact in hop.facts:
        value = fact.subject if step.backward else fact.object
        entities = (value,) if isinstance(value, Entity) else None
        own = (_fork(fact),) if disputed and fact.subject in disputed else ()
        trail.places.append(
            Place(value.label, entities, place.forks + own, place.name, place.ahead)
        )


def _fork(fact: Fact) -> Fork:
    slot = slot_key(fact.subject.id, fact.relation.id)
    return Fork(Status.CONFLICT, slot, repr(fact.object), fact.source)


def _ask_model(moves: list[Move], memory: Memory | None) -> None:
    asked = []
    calls: Counter[Trail] = Counter()
    for trail, place, step in moves:
        calls[trail] += 1
        # A model cannot list all that leads to a thing, and what it names may have been edited.
        if memory and not step.backward and calls[trail] <= MAX_MODEL_HOPS:
            asked.append((trail, place, step, only(place.entities, place.name)))
        else:
            trail.lose(place, step)
    if not memory or not asked:
        return
    hops = [(subject.label, step) for _, _, step, subject in asked]
    replies = memory.recall(hops)
    found = link_replies([trail.item.view for trail, *_ in asked], hops, replies, memory)
    for (trail, place, step, subject), reply, entities in zip(asked, replies, found, strict=True):
        if not reply:
            trail.lose(place, step)
            continue
        value = as_literal(reply) or only(entities, reply)
        relation = step.relation or Relation("", step.words)
        trail.hops.append(Fact(subject, relation, value, Origin.MODEL))
        trail.places.append(Place(value.label, entities, place.forks, place.name))
