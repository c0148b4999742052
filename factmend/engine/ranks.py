"""Answer planned questions from every rank of knowledge, in their order.

A plan is walked hop by hop where it can be. But text also answers questions that no plan holds,
such as those that describe a thing and do not name it, and these are read as a whole. The model's
memory comes after both.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.answer import Answer, Status
from factmend.engine.memory import Memory
from factmend.engine.passages.library import Library, has_text, values_of
from factmend.engine.passages.mending import Whole, read_mended
from factmend.engine.passages.roles import without_slides
from factmend.engine.passages.steps import for_text, is_chain
from factmend.engine.passages.straying import has_strayed
from factmend.engine.plan import Ask, Item, Plan
from factmend.engine.trail import only
from factmend.engine.walk import walk
from factmend.graph.facts import Origin
from factmend.graph.names import fold
from factmend.graph.records import Entity, Relation

_ARTICLE = re.compile(r"^[Tt]he ")


def answer_plans(
    items: Sequence[Item], plans: Sequence[Plan | None], memory: Memory | None, library: Library
) -> list[Answer]:
    texts = [at for at, item in enumerate(items) if has_text(item)]
    if not texts:
        return walk(items, plans, memory)
    library = library.afresh()
    fitted = {at: for_text(plan) for at in texts if (plan := plans[at])}

    def walked(places: list[int], model: Memory | None, text: Library | None) -> dict[int, Answer]:
        given = [fitted.get(at, plans[at]) for at in places]
        return dict(
            zip(places, walk([items[at] for at in places], given, model, text), strict=True)
        )

    answers = walked(sorted(set(range(len(items))).difference(texts)), memory, None)
    answers |= walked(texts, None, None)
    mended = {at: without_slides(items[at], fitted[at], answers[at], library) for at in fitted}
    slid = [at for at in fitted if mended[at] != fitted[at]]
    fitted |= mended
    answers |= walked(slid, None, None)
    chains = {at for at, plan in fitted.items() if is_chain(items[at].question, plan)}
    held = {at for at in fitted if _is_graphs(answers[at])}
    # A first hop from text may lead to a slot that the graph holds.
    stepwise = [at for at in fitted if at in chains or at in held or _may_join(fitted[at])]
    for at, answer in walked(stepwise, None, library).items():
        if _is_graphs(answer):
            held.add(at)
        if at in held or (at in chains and _is_bridged(answer, fitted[at])):
            answers[at] = answer

    open_ = [at for at in texts if not answers[at].values and at not in held]
    for at, whole in zip(open_, read_mended([items[at] for at in open_], library), strict=True):
        is_stray = at in chains and has_strayed(whole.verdict, fitted[at], answers[at])
        if whole.originals or (whole.verdict.findings and not is_stray):
            answers[at] = _answer(whole, fitted.get(at))

    gaps = [at for at in fitted if memory and answers[at].missing]
    answers |= walked([at for at in gaps if at in stepwise], memory, library)
    answers |= walked([at for at in gaps if at not in stepwise], memory, None)
    return [answers[at] for at in range(len(items))]


def _is_graphs(answer: Answer) -> bool:
    """Whether the graph spoke on the way. Text read as a whole could then only undo that."""
    is_emptied = any(hop.is_emptied for hop in answer.missing)
    return is_emptied or any(hop.origin in (Origin.EDIT, Origin.GRAPH) for hop in answer.hops)


def _is_bridged(answer: Answer, plan: Plan) -> bool:
    """Whether each start led to another name. If not, the question had no such hop."""
    starts = {fold(path.start) for path in plan.paths}
    reached = [hop.object.label for hop in answer.hops if fold(hop.subject.label) in starts]
    return all(
        _ARTICLE.sub("", name)[:1].isupper() and fold(name) not in starts for name in reached
    )


def _may_join(plan: Plan) -> bool:
    return any(step.relation for path in plan.paths for step in path.steps[1:])


def _answer(whole: Whole, plan: Plan | None) -> Answer:
    item = whole.item
    findings = [
        finding._replace(citations=tuple(map(whole.as_written, finding.citations)))
        for finding in whole.verdict.findings
    ]
    said = values_of(item.view, whole.verdict._replace(findings=tuple(findings)))
    outranked = {cited for hop in whole.hops for old in hop.overrides for cited in old.citations}
    given = {hop.object.label for hop in whole.hops}
    hops = list(whole.hops)
    for one in said:
        first, *_ = cited = one.finding.citations
        if not (first in outranked and one.value.label in given):
            fact = one.fact(*_slot(item, plan, first.title or first.source))
            standing = tuple(c for c in cited if c == first or c not in outranked)
            hops.append(replace(fact, citations=standing))
    values = list(dict.fromkeys(one.value.label for one in said))
    status, text = Status.ANSWERED if values else Status.UNKNOWN, ", ".join(values)
    if whole.verdict.is_conflict:
        status = Status.CONFLICT
        text = " or ".join(f"{one.value} ({one.source})" for one in said)
    chance = min((finding.chance for finding in findings), default=0.0)
    entities = tuple(one.entities[0] for one in said if len(one.entities) == 1)
    return Answer(
        item.question, text, values, status, hops, [], item.view.version, chance, entities
    )


def _slot(item: Item, plan: Plan | None, title: str) -> tuple[Entity, Relation]:
    """That of a plan of one hop. Any other question stands for a relation itself."""
    for path in plan.paths if plan and plan.ask is Ask.VALUES else ():
        if len(path.steps) == 1 and not (step := path.steps[0]).backward:
            return only(path.entities, path.start), step.relation or Relation("", step.words)
    return Entity("", title), Relation("", item.question)
