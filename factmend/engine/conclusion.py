"""From the ends of a plan's paths to its answer."""

from itertools import islice, product

from factmend.engine.answer import Answer, Status
from factmend.engine.magnitudes import Holds, Magnitude, compare, magnitude
from factmend.engine.plan import Ask, Item, Plan
from factmend.engine.trail import Fork, Place, Trail
from factmend.graph.names import fold

# Of the ways in which the branches of two paths can be paired, only so many are tried.
MAX_PAIRINGS = 1000

_Side = tuple[Fork | None, list[Place]]


def conclude(item: Item, plan: Plan | None, trails: list[Trail]) -> Answer:
    """Branches that part and then give the same values leave no doubt."""
    outcomes = {
        tuple(filter(None, (fork for fork, _ in sides))): _outcome(plan, trails, sides)
        for sides in islice(product(*map(_sides, trails)), MAX_PAIRINGS)
        if plan and trails
    }
    told: dict[str, dict[str, None]] = {}
    for forks, outcome in outcomes.items():
        for value in outcome:
            told.setdefault(value, {}).update(dict.fromkeys(fork.shown for fork in forks))
    doubts = {status for trail in trails for status in trail.dead_forks}
    doubts.update(f.status for forks, o in outcomes.items() if set(o) != set(told) for f in forks)
    if not told:
        status, text = Status.UNKNOWN, ""
    elif not doubts:
        status, text = Status.ANSWERED, ", ".join(told)
    else:
        status = Status.CONFLICT if Status.CONFLICT in doubts else Status.AMBIGUOUS
        by = ((value, "; ".join(filter(None, shown))) for value, shown in told.items())
        text = " or ".join(f"{value} ({shown})" if shown else value for value, shown in by)
    return Answer(
        item.question,
        text,
        list(told),
        status,
        list(dict.fromkeys(hop for trail in trails for hop in trail.hops)),
        list(dict.fromkeys(hop for trail in trails for hop in trail.missing)),
        item.view.version,
        plan.confidence if plan and told else 0.0,
    )


def _sides(trail: Trail) -> list[_Side]:
    """The places that a path reaches if each of its forks is the true one."""
    forks = dict.fromkeys(place.fork for place in trail.places if place.fork)
    if not forks:
        return [(None, trail.places)] if trail.places else []
    grouped: dict[Fork | None, list[Place]] = {}
    for place in trail.places:
        grouped.setdefault(place.fork, []).append(place)
    return [(fork, grouped.get(None, []) + grouped[fork]) for fork in forks]


def _outcome(plan: Plan, trails: list[Trail], sides: tuple[_Side, ...]) -> list[str]:
    ends = [places for _, places in sides]
    if plan.ask is Ask.VALUES:
        return list(dict.fromkeys(place.name for place in ends[0]))
    if plan.ask is Ask.COUNT:
        return [_count(trails[0], ends[0])]
    if plan.ask is Ask.SAME:
        return ["yes" if _meet(trails, *ends) else "no"]
    return _winners(plan, trails, ends)


def _count(trail: Trail, places: list[Place]) -> str:
    """One stored value such as "about 500" is itself the number that was asked for."""
    last = trail.path.steps[-1]
    is_one = not last.backward and not (last.relation and last.relation.many)
    if is_one and len(places) == 1 and any(word[0].isdigit() for word in places[0].name.split()):
        return places[0].name
    return str(len({(place.entities or (), place.name) for place in places}))


def _meet(trails: list[Trail], one: list[Place], other: list[Place]) -> bool:
    ids, other_ids = ({e.id for p in side for e in p.entities or ()} for side in (one, other))
    if ids & other_ids:
        return True
    # Two entities that share a label are not the same. Anything else is known by its spelling.
    precision = 1 if any("year" in t.path.steps[-1].words for t in trails if t.path.steps) else None
    given = [t.path.start for t in trails if not t.path.steps]
    if given and (date := magnitude(given[0])) and date.holds is Holds.DATES:
        precision = len(date.parts)
    spelled, other_spelled = (
        {(_spelling(place.name, precision), bool(place.entities)) for place in side}
        for side in (one, other)
    )
    return any(
        (spelling, False) in other_spelled
        or ((spelling, True) in other_spelled and not (is_entity and isinstance(spelling, str)))
        for spelling, is_entity in spelled
    )


def _spelling(name: str, precision: int | None) -> object:
    found = magnitude(name)
    return (found.parts[:precision], found.unit) if found else fold(name)


def _winners(plan: Plan, trails: list[Trail], ends: list[list[Place]]) -> list[str]:
    """Both, on a tie. Neither, if the values cannot be put in order."""
    best: list[tuple[Magnitude, Place]] = []
    for places in ends:
        measured = [(found, place) for place in places if (found := magnitude(place.name))]
        if not measured:
            return []
        best.append((min if plan.lower_wins else max)(measured, key=lambda pair: pair[0].parts))
    order = compare(best[0][0], best[1][0])
    if order is None:
        return []
    lead = -order if plan.lower_wins else order
    if plan.ask is Ask.FIRST_WINS:
        return ["yes" if lead > 0 else "no"]
    names = [
        place.holder if plan.ask is Ask.WINNING_HOLDER else _label(trail)
        for trail, (_, place) in zip(trails, best, strict=True)
    ]
    return list(dict.fromkeys(names[:1] * (lead >= 0) + names[1:] * (lead <= 0)))


def _label(trail: Trail) -> str:
    entities = trail.path.entities
    return entities[0].label if len(entities) == 1 else trail.path.start
