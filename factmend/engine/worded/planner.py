"""Plans of one hop along a worded relation.

The encoder planner shares a step's chance among all relations, so synonyms leave each other too
little, and it would take a lone near one. Here each of the subject's own is judged by itself.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from factmend.engine.encoder.bert import WIDTH
from factmend.engine.encoder.matcher import plain_text
from factmend.engine.encoder.network import Network
from factmend.engine.encoder.options import Features
from factmend.engine.plan import Ask, Item, Path, Plan, Step
from factmend.engine.worded.likeness import Held, Signs, chance, fits, says_otherwise, signs
from factmend.engine.worded.senses import Sense, Senses
from factmend.engine.worded.subjects import Subject, find_subjects, holdings
from factmend.engine.worded.wordings import Wordings, has_own_id
from factmend.graph.facts import Fact, Origin
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.records import Relation
from factmend.retrieval.linker import NearLinker, link_by_name

LIKELY = 0.5
# To take the place of a plan that reaches a base fact.
SURE = 0.8
# Of the subject's wordings, and of other relations', so many of the nearest are compared.
COMPARED = 12


class Candidate(NamedTuple):
    """One of a subject's relations, by the wording of it that fits the question best."""

    subject: Subject
    relation: Relation
    signs: Signs


class WordedPlanner:
    def __init__(self, network: Network, features: Features, linker: NearLinker) -> None:
        self._network = network
        self._features = features
        self._linker = linker
        self._senses = Senses(network, features)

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
        subjects = find_subjects(self._network, self._linker, asked, wordings)
        held = self._values([item for item, _ in asked], subjects, wordings)
        own = {id for subject in subjects.values() for id in subject.held}
        apart = [id for id, relation in wordings.relations.items() if has_own_id(relation)]
        apart = [] if own.isdisjoint(apart) else apart
        texts = [text for id in (*sorted(own), *apart) for text in wordings.texts[id]]
        senses = self._senses.of([*(subject.wording for subject in subjects.values()), *texts])
        rivals = _Shelf([(id, senses[text]) for id in apart for text in wordings.texts[id]])
        found: list[list[Candidate]] = [[] for _ in asked]
        for at, subject in subjects.items():
            shelf = _Shelf([(id, senses[t]) for id in subject.held for t in wordings.texts[id]])
            question = senses[subject.wording]
            near = [*shelf.nearest(question), *rivals.nearest(question)]
            found[at] = list(self._judged(subject, question, near, held[at], wordings))
        return found

    def _judged(
        self,
        subject: Subject,
        question: Sense,
        near: list[tuple[str, Sense]],
        held: dict[str, Held],
        wordings: Wordings,
    ) -> Iterator[Candidate]:
        matcher = self._network.matcher
        found = fits(matcher, question, [sense for _, sense in near])
        best = {near[at][0]: at for at in sorted(range(len(near)), key=found.total)}
        apart = [id for id in best if has_own_id(wordings.relations[id])]
        for id, at in best.items():
            if id in held and not says_otherwise(question.wording, near[at][1].wording):
                rivals = [best[other] for other in apart if id in apart and other != id]
                seen = signs(matcher, found, at, rivals, held[id])
                yield Candidate(subject, wordings.relations[id], seen)

    def _values(
        self, items: list[Item], subjects: dict[int, Subject], wordings: Wordings
    ) -> dict[int, dict[str, Held]]:
        slots = [(at, id) for at, subject in subjects.items() for id in subject.held]
        found = look_up(
            [
                Lookup(items[at].view, subjects[at].held[id], wordings.relations[id])
                for at, id in slots
            ]
        )
        labels = [hop.facts[0].object.label if hop.facts else "" for hop in found]
        features = self._features.of(plain_text(label) for label in labels if label)
        nothing = self._network.bert.words.new_zeros(WIDTH)
        held: dict[int, dict[str, Held]] = {at: {} for at in subjects}
        for (at, id), label in zip(slots, labels, strict=True):
            held[at][id] = Held(label, features[plain_text(label)][0] if label else nothing)
        return held


class _Shelf:
    """Wordings, each with its relation's id."""

    def __init__(self, entries: list[tuple[str, Sense]]) -> None:
        self._entries = entries
        if len(entries) > COMPARED:
            self._meanings = torch.stack([sense.whole.meaning for _, sense in entries])

    def nearest(self, question: Sense) -> list[tuple[str, Sense]]:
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


def _only_step(plan: Plan) -> Step | None:
    steps = [step for path in plan.paths for step in path.steps]
    return steps[0] if plan.ask is Ask.VALUES and len(steps) == 1 else None


def _reached(asked: Sequence[tuple[Item, Plan]]) -> list[list[Fact]]:
    """The facts of each plan that is one hop."""
    lookups = [
        [Lookup(item.view, e, step.relation, step.backward) for e in plan.paths[0].entities]
        if (step := _only_step(plan)) and step.relation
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
        subject, relation, _ = best
        own = Step(relation.label, relation, question=subject.wording)
        return Plan((Path(subject.name, subject.entities, (own,)),), confidence=sure)
    step = _only_step(plan)
    if not step or step.backward or is_loaded or not step.relation:
        return plan
    if step.relation.id not in wordings.texts or (step.relation.many is not None and not reached):
        return plan
    # The model is then asked in the question's own words, as if there had been no edits.
    path = replace(plan.paths[0], steps=(replace(step, relation=None),))
    return Plan((path,), confidence=1 - sure)
