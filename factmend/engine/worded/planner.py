"""Plans of one hop along a worded relation.

The encoder planner shares a step's chance among all relations, so synonyms leave each other too
little, and it would take a lone near one. Here each of the subject's own is judged by itself,
and so is each fact that was stated the other way round and names the subject as its value.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import torch

from factmend.engine.encoder.network import Network
from factmend.engine.encoder.options import Features
from factmend.engine.plan import Ask, Item, Path, Plan, Step
from factmend.engine.proposed import basis
from factmend.engine.worded.likeness import Signs, chance, fits, says_otherwise, signs
from factmend.engine.worded.members import Members
from factmend.engine.worded.senses import Sense, Senses
from factmend.engine.worded.slots import Slot, find_slots
from factmend.engine.worded.subjects import Subject, find_subjects, holdings, plan_starts
from factmend.engine.worded.wordings import Wordings, has_own_id
from factmend.graph.facts import Fact, Origin
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker, link_by_name

LIKELY = 0.5
# To take the place of a plan that reaches a base fact.
SURE = 0.8
# Of the subject's wordings, and of other relations', so many of the nearest are compared.
COMPARED = 12

T = TypeVar("T")


class Candidate(NamedTuple):
    """One of a subject's relations, by the wording of it that fits the question best."""

    subject: Subject
    slot: Slot
    signs: Signs


class WordedPlanner:
    def __init__(self, network: Network, features: Features, linker: NearLinker) -> None:
        self._network = network
        self._features = features
        self._linker = linker
        self._senses = Senses(network, features)
        self._members: Members | None = None

    def plan(
        self, items: list[Item], wordings: Wordings, usual: Callable[[list[Item]], list[Plan]]
    ) -> list[Plan]:
        """`usual` plans as for any graph. Its plan stands for all that is not one such hop."""
        plans = as_worded(items, wordings)
        if rest := [at for at in range(len(items)) if at not in plans]:
            others = [items[at] for at in rest]
            asked = list(zip(others, usual(others), strict=True))
            judged = zip(asked, self.candidates(asked, wordings), _reached(asked), strict=True)
            for at, ((_, plan), candidates, reached) in zip(rest, judged, strict=True):
                plans[at] = _settled(plan, candidates, reached, wordings)
        return [plans[at] for at in range(len(items))]

    def candidates(
        self, asked: Sequence[tuple[Item, Plan]], wordings: Wordings
    ) -> list[list[Candidate]]:
        items = [item for item, _ in asked]
        found: list[list[Candidate]] = [[] for _ in asked]
        subjects = plan_starts(asked) | find_subjects(self._network, self._linker, asked, wordings)
        if not subjects:
            return found
        members = self._members_of(items[0].view, wordings)
        slots = find_slots(items, subjects, members, self._features)
        own = {slot.relation.id for some in slots.values() for slot in some}
        apart = [id for id, relation in wordings.relations.items() if has_own_id(relation)]
        apart = [] if own.isdisjoint(apart) else apart
        texts = [text for some in slots.values() for slot in some for text in slot.wordings]
        texts += [text for id in apart for text in wordings.texts[id]]
        senses = self._senses.of([*(subjects[at].wording for at in slots), *texts])
        rivals = _Shelf([(id, senses[text]) for id in apart for text in wordings.texts[id]])
        questions = {at: senses[subjects[at].wording] for at in slots}
        nearest = members.nearest([question.whole for question in questions.values()])
        members.sample(own.union(*nearest))
        for (at, question), kin in zip(questions.items(), nearest, strict=True):
            shelf = _Shelf([(slot, senses[t]) for slot in slots[at] for t in slot.wordings])
            near = shelf.nearest(question), rivals.nearest(question)
            found[at] = [
                Candidate(subjects[at], slot, seen)
                for slot, seen in self._judged(question, *near, kin, members)
            ]
        return found

    def _members_of(self, view: View, wordings: Wordings) -> Members:
        if self._members is None or self._members.wordings is not wordings:
            self._members = Members(self._network.matcher, self._features, basis(view), wordings)
        return self._members

    def _judged(
        self,
        question: Sense,
        own: list[tuple[Slot, Sense]],
        others: list[tuple[str, Sense]],
        kin: dict[str, float],
        members: Members,
    ) -> Iterator[tuple[Slot, Signs]]:
        """`others` are wordings of the relations that have ids."""
        matcher = self._network.matcher
        found = fits(matcher, question, [sense for _, sense in (*own, *others)])
        ids = [*(slot.relation.id for slot, _ in own), *(id for id, _ in others)]
        apart = [
            at for at, (s, _) in enumerate(own) if has_own_id(s.relation) and not s.held.is_backward
        ]
        apart += range(len(own), len(ids))
        best = {own[at][0]: at for at in sorted(range(len(own)), key=found.total)}
        for slot, at in best.items():
            if not says_otherwise(question.wording, own[at][1].wording):
                rivals = [o for o in apart if has_own_id(slot.relation) and ids[o] != ids[at]]
                company = members.company(ids[at], slot.held.is_backward, kin)
                yield slot, signs(matcher, found, at, rivals, slot.held, company)


class _Shelf(Generic[T]):
    """Wordings, each with what it is of."""

    def __init__(self, entries: list[tuple[T, Sense]]) -> None:
        self._entries = entries
        if len(entries) > COMPARED:
            self._meanings = torch.stack([sense.whole.meaning for _, sense in entries])

    def nearest(self, question: Sense) -> list[tuple[T, Sense]]:
        if len(self._entries) <= COMPARED:
            return self._entries
        nearest = (self._meanings @ question.whole.meaning).topk(COMPARED).indices
        return [self._entries[at] for at in nearest.tolist()]


def as_worded(items: list[Item], wordings: Wordings) -> dict[int, Plan]:
    """By their places, the plans of questions that are a wording of their subject's own."""
    tries = [(at, *fit) for at, item in enumerate(items) for fit in wordings.fitting(item.question)]
    linked = link_by_name([(items[at].view, name) for at, name, _ in tries], aliased=True)
    named = [(items[at].view, some) for (at, _, _), some in zip(tries, linked, strict=True)]
    plans: dict[int, Plan] = {}
    for (at, _, ids), entities, held in zip(tries, linked, holdings(named, wordings), strict=True):
        if at not in plans and (id := next((id for id in ids if id in held), None)):
            relation = wordings.relations[id]
            path = Path(held[id].label, entities, (Step(relation.label, relation),))
            plans[at] = Plan((path,), confidence=1.0)
    return plans


def _reached(asked: Sequence[tuple[Item, Plan]]) -> list[list[Fact]]:
    """The facts of each plan that is one hop."""
    lookups = [
        [Lookup(item.view, e, step.relation, step.backward) for e in plan.paths[0].entities]
        if (step := plan.only_step) and step.relation
        else []
        for item, plan in asked
    ]
    found = iter(look_up([lookup for some in lookups for lookup in some]))
    return [[fact for _ in some for fact in next(found).facts or ()] for some in lookups]


def _settled(
    plan: Plan, candidates: list[Candidate], reached: list[Fact], wordings: Wordings
) -> Plan:
    is_likely = (plan.confidence or 0) >= LIKELY
    if plan.ask is not Ask.VALUES and is_likely:
        return plan
    best = max(candidates, key=lambda candidate: chance(candidate.signs), default=None)
    sure = chance(best.signs) if best else 0.0
    is_loaded = any(fact.origin is Origin.GRAPH for fact in reached)
    if best and sure >= (SURE if is_loaded and is_likely else LIKELY):
        subject, (relation, _, held), _ = best
        own = Step(relation.label, relation, held.is_backward, subject.wording)
        return Plan((Path(subject.name, subject.entities, (own,)),), confidence=sure)
    step = plan.only_step
    if not step or step.backward or is_loaded or not step.relation:
        return plan
    if step.relation.id not in wordings.texts or (step.relation.many is not None and not reached):
        return plan
    # The model is then asked in the question's own words, as if there had been no edits.
    path = replace(plan.paths[0], steps=(replace(step, relation=None),))
    return Plan((path,), confidence=1 - sure)
