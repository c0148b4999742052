"""From the ends of a plan's paths to its answer.

Where sources disagree or a name fits several entities, the answer is worked out for each *world*:
each way of settling all of those. If every world gives the same, there is no doubt to report.
"""

import math
import re
from collections.abc import Iterator
from itertools import product

from factmend.engine.answer import Answer, Status
from factmend.engine.magnitudes import Holds, Magnitude, compare, magnitude_in_text
from factmend.engine.passages.agreement import agree
from factmend.engine.passages.lists import members
from factmend.engine.plan import Ask, Item, Plan
from factmend.engine.trail import Fork, Place, Trail
from factmend.graph.facts import Origin
from factmend.graph.names import fold
from factmend.graph.records import Entity

MAX_WORLDS = 256
OUTCOMES_TOLD = 12

_AN_AMOUNT = re.compile(
    r"(about |around |over |under |approx\S* |c\. ?|[~<>] ?)?\d[\d,.]*\+?( [a-z]+)?"
)


def conclude(item: Item, plan: Plan | None, trails: list[Trail]) -> Answer:
    outcomes: dict[frozenset[str], tuple[list[str], list[tuple[Fork, ...]]]] = {}
    for world in _worlds(trails):
        ends = [[place for place in t.places if set(place.forks).issubset(world)] for t in trails]
        found = _outcome(plan, trails, ends) if plan and ends and all(ends) else []
        outcomes.setdefault(frozenset(found), (found, []))[1].append(world)
    values = list(dict.fromkeys(value for found, _ in outcomes.values() for value in found))
    status, text = (Status.ANSWERED if values else Status.UNKNOWN), ", ".join(values)
    if len(outcomes) > 1:
        told = [(found, _deciding(worlds)) for found, worlds in outcomes.values()]
        doubts = {fork.status for _, forks in told for fork in forks}
        status = Status.CONFLICT if Status.CONFLICT in doubts else Status.AMBIGUOUS
        sides = [
            f"{', '.join(found) or 'unknown'} ({'; '.join(dict.fromkeys(f.shown for f in forks))})"
            for found, forks in told[:OUTCOMES_TOLD]
        ]
        text = " or ".join(sides + ["others"] * (len(told) > OUTCOMES_TOLD)).replace(" ()", "")
    return Answer(
        item.question,
        text,
        values,
        status,
        list(dict.fromkeys(hop for trail in trails for hop in trail.hops)),
        list(dict.fromkeys(hop for trail in trails for hop in trail.missing)),
        item.view.version,
        plan.confidence if plan and values else 0.0,
        _entities(plan, trails, set(values)) if plan and values else (),
    )


def _entities(plan: Plan, trails: list[Trail], values: set[str]) -> tuple[Entity, ...]:
    """Those that the values are, and not a namesake that was passed on the way."""
    named: list[tuple[Entity, ...]] = []
    if plan.ask is Ask.VALUES:
        named = [place.entities or () for place in trails[0].places]
    elif plan.ask is Ask.WINNING_START:
        named = [trail.path.entities for trail in trails]
    elif plan.ask is Ask.WINNING_HOLDER:
        named = [(hop.subject,) for trail in trails for hop in trail.hops]
    only = (some[0] for some in named if len(some) == 1)
    return tuple({e.id: e for e in only if e.id and e.label in values}.values())


def _worlds(trails: list[Trail]) -> Iterator[tuple[Fork, ...]]:
    """Where there are too many, just enough that every fork is in one."""
    met: dict[str, dict[Fork, None]] = {}
    for doubt, forks in (each for trail in trails for each in trail.doubts.items()):
        met.setdefault(doubt, {}).update(dict.fromkeys(forks))
    doubts = list(map(list, met.values()))
    if math.prod(map(len, doubts)) <= MAX_WORLDS:
        return product(*doubts)
    return (tuple(forks[n % len(forks)] for forks in doubts) for n in range(max(map(len, doubts))))


def _deciding(worlds: list[tuple[Fork, ...]]) -> list[Fork]:
    """The forks that all of some worlds share, or else every one that they have."""
    shared = set(worlds[0]).intersection(*worlds)
    return [fork for world in worlds for fork in world if fork in shared or not shared]


def _outcome(plan: Plan, trails: list[Trail], ends: list[list[Place]]) -> list[str]:
    """A branch that was lost might have changed a count, a winner or a no."""
    is_whole = not any(trail.is_partial for trail in trails)
    if plan.ask is Ask.VALUES:
        return list(dict.fromkeys(place.name for place in ends[0]))
    if plan.ask is Ask.SAME:
        meet = _meet(trails, *ends)
        return ["yes"] if meet else ["no"] if meet is False and is_whole else []
    if not is_whole:
        return []
    return [_count(trails[0], ends[0])] if plan.ask is Ask.COUNT else _winners(plan, trails, ends)


def _count(trail: Trail, places: list[Place]) -> str:
    """One stored value such as "about 500" is itself the number that was asked for."""
    last = trail.path.steps[-1]
    is_one = not last.backward and not (last.relation and last.relation.many)
    if is_one and len(places) == 1 and _AN_AMOUNT.fullmatch(places[0].name):
        return places[0].name
    if len(places) == 1 and trail.hops[-1].origin is Origin.PASSAGE:
        name = places[0].name
        return name if magnitude_in_text(name) else str(len(members(name)))
    return str(len({(place.entities or (), place.name) for place in places}))


def _meet(trails: list[Trail], one: list[Place], other: list[Place]) -> bool | None:
    """None if values are too coarse to tell, or in different units."""
    ids, other_ids = ({e.id for p in side for e in p.entities or ()} for side in (one, other))
    # Two entities that share a label are not the same. Anything else is known by its spelling.
    for side, facing in ((one, other), (other, one)):
        if not {fold(p.name) for p in side if not p.entities}.isdisjoint(
            fold(p.name) for p in facing
        ):
            return True
    if ids & other_ids or _agree_in_text(trails, one, other):
        return True
    precision = 1 if any("year" in t.path.steps[-1].words for t in trails if t.path.steps) else None
    given = [t.path.start for t in trails if not t.path.steps]
    if given and (date := magnitude_in_text(given[0])) and date.holds is Holds.DATES:
        precision = len(date.parts)
    these, those = (
        {
            m._replace(parts=m.parts[:precision])
            for place in side
            if (m := magnitude_in_text(place.name))
        }
        for side in (one, other)
    )
    if these & those:
        return True
    orders = {compare(a, b) for a in list(these)[:MAX_WORLDS] for b in list(those)[:MAX_WORLDS]}
    return True if 0 in orders else None if None in orders else False


def _agree_in_text(trails: list[Trail], one: list[Place], other: list[Place]) -> bool:
    """Passages do not spell a thing as the graph does, nor as one another do."""
    read = {hop.object.label for t in trails for hop in t.hops if hop.origin is Origin.PASSAGE}
    pairs = ((a.name, b.name) for a in one for b in other) if read else ()
    return any(agree(a, b, trails[0].item.view) for a, b in pairs if a in read or b in read)


def _winners(plan: Plan, trails: list[Trail], ends: list[list[Place]]) -> list[str]:
    """Both, on a tie. Neither, if the values cannot be put in order."""
    best: list[tuple[Magnitude, Place]] = []
    for places in ends:
        measured = [(found, place) for place in places if (found := magnitude_in_text(place.name))]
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
