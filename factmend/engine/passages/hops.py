"""The walk's hops that passages give, and those in which an edit overrides them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.answer import MissingHop, Status
from factmend.engine.passages.agreement import agree
from factmend.engine.passages.library import Hop, Library, Said, has_text, values_of
from factmend.engine.passages.mending import held_as
from factmend.engine.passages.reading import Verdict
from factmend.engine.passages.withdrawn import is_among, withdrawn
from factmend.engine.plan import Step
from factmend.engine.trail import Fork, Move, Place, Trail, only
from factmend.graph.facts import Fact, Origin
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.records import Entity, Relation

# For one question at one level. A slot with many values would otherwise cost a reading for each.
MAX_READINGS = 8


def ask_passages(
    moves: Sequence[Move], level: int, library: Library
) -> tuple[list[Move], list[Move]]:
    """Take each hop that passages speak of. Return those on which they are silent, and those that
    the graph turns out to hold in other words, each with that relation.
    """
    readings: Counter[Trail] = Counter()
    waiting = {}
    for at, (trail, _, _) in enumerate(moves):
        readings[trail] += 1
        if readings[trail] <= MAX_READINGS and has_text(trail.item):
            waiting[at] = [(n, step) for n, step in trail.steps_to_try(level) if _can_ask(step)]
    taken, outranked = set(), []
    while tries := [(at, *ways.pop(0)) for at, ways in waiting.items() if ways and at not in taken]:
        hops = [_hop(moves[at][0], moves[at][1], step) for at, _, step in tries]
        for (at, ahead, step), verdict in zip(tries, library.read(hops), strict=True):
            trail, place, _ = moves[at]
            goes_on = level + ahead + 1 < len(trail.path.steps)
            if said := _standing(trail, step, values_of(trail.item.view, verdict, listed=goes_on)):
                place, subject = replace(place, ahead=ahead), only(place.entities, place.name)
                held = (held_as(trail.item, subject, step, f, library) for f in verdict.findings)
                if relation := next(filter(None, held), None):
                    outranked.append((trail, place, replace(step, relation=relation)))
                else:
                    _follow(trail, place, step, said, verdict)
                taken.add(at)
    return [move for at, move in enumerate(moves) if at not in taken], outranked


def add_members(moves: Sequence[Move], library: Library) -> None:
    """Go on also from what passages give beside an `add`, or what outlasts a `retract`."""
    readings: Counter[Trail] = Counter()
    asked = []
    for trail, place, step in moves:
        if step.relation and not (step.backward or step.implied) and has_text(trail.item):
            subject = only(place.entities, place.name)
            gone = withdrawn(trail.item.view, subject, step.relation)
            readings[trail] += gone is not None
            if gone is not None and readings[trail] <= MAX_READINGS:
                added = _edited(trail).get((subject, step.relation), [])
                asked.append((trail, place, step, (*gone, *(fact.object.label for fact in added))))
    verdicts = library.read([_hop(trail, place, step) for trail, place, step, _ in asked])
    for (trail, place, step, settled), verdict in zip(asked, verdicts, strict=True):
        view = trail.item.view
        said = values_of(view, verdict, listed=True)
        if standing := [one for one in said if not is_among(one.value.label, settled, view)]:
            if (emptied := MissingHop(place.name, str(step.relation))) in trail.missing:
                trail.missing.remove(emptied)
                trail.is_partial &= bool(trail.missing)
            _follow(trail, place, step, standing, verdict)


def note_overrides(trails: Sequence[Trail], library: Library) -> None:
    """Give each hop that an edit gave what passages say otherwise of its slot."""
    asked = [
        (trail, slot, facts)
        for trail in trails
        if has_text(trail.item)
        for slot, facts in list(_edited(trail).items())[:MAX_READINGS]
        if withdrawn(trail.item.view, *slot) is None
    ]
    hops = [
        _hop(trail, Place(subject.label, (subject,)), _forwards(trail, relation))
        for trail, (subject, relation), _ in asked
    ]
    for (trail, slot, facts), verdict in zip(asked, library.read(hops), strict=True):
        view = trail.item.view
        others = tuple(
            said.fact(*slot)
            for said in values_of(view, verdict)
            if not any(agree(said.value.label, fact.object.label, view) for fact in facts)
        )
        trail.hops = [
            replace(hop, overrides=others) if hop.origin is Origin.EDIT and hop in facts else hop
            for hop in trail.hops
        ]


def _edited(trail: Trail) -> dict[tuple[Entity, Relation], list[Fact]]:
    slots: dict[tuple[Entity, Relation], list[Fact]] = {}
    for hop in trail.hops:
        slots.setdefault((hop.subject, hop.relation), []).append(hop)
    return {s: facts for s, facts in slots.items() if any(f.origin is Origin.EDIT for f in facts)}


def _forwards(trail: Trail, relation: Relation) -> Step:
    """In the question's own words, if it has any for that."""
    steps = (s for s in trail.path.steps if s.relation == relation and not s.backward)
    return next(steps, Step(relation.label, relation))


def _can_ask(step: Step) -> bool:
    """A relation's name and templates only ask for it forwards."""
    return not step.backward or bool(step.question)


def _hop(trail: Trail, place: Place, step: Step) -> Hop:
    subject = only(place.entities, place.name)
    names = tuple(dict.fromkeys([place.name, *subject.names]))
    many = True if step.backward else step.relation.many if step.relation else None
    return Hop(trail.item, names, step.asking(subject.label), many)


def _standing(trail: Trail, step: Step, said: list[Said]) -> list[Said]:
    """A backward hop finds subjects, and of their slots the graph may know better."""
    if not (step.backward and step.relation):
        return said
    view, relation = trail.item.view, step.relation
    return [
        one
        for one in said
        if all(f.facts is None for f in look_up([Lookup(view, e, relation) for e in one.entities]))
    ]


def _follow(trail: Trail, place: Place, step: Step, said: list[Said], verdict: Verdict) -> None:
    start, relation = only(place.entities, place.name), step.relation or Relation("", step.words)
    doubt, view = f"{place.name} {step.asking('')}", trail.item.view
    for one in said:
        fact, name, forks = one.fact(start, relation), one.value.label, place.forks
        if step.backward:
            fact = replace(fact, subject=only(one.entities, name), object=start)
        trail.hops.append(fact)
        if verdict.is_conflict:
            forks += (fork := Fork(Status.CONFLICT, doubt, one.finding.text, one.source),)
            known = trail.doubts.setdefault(doubt, [])
            known += [fork] * (fork not in known)
        # Branches that end in "USA" and "United States" have reached one answer.
        rivals = (other for other in trail.places[-MAX_READINGS:] if other.forks != forks)
        same = next((other for other in rivals if agree(other.name, name, view)), None)
        name, entities = (same.name, same.entities) if same else (name, one.entities)
        trail.places.append(Place(name, entities, forks, place.name, place.ahead))
