"""Answer planned questions from every rank of knowledge, in their order.

A plan is walked hop by hop where it can be. But text also answers questions that no plan holds,
such as those that describe a thing and do not name it, and these are read as a whole. The model's
memory comes after both.
"""

from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.answer import Answer, Status
from factmend.engine.memory import Memory
from factmend.engine.passages.library import Library, has_text, values_of
from factmend.engine.passages.mending import Whole, read_mended
from factmend.engine.plan import Ask, Item, Plan
from factmend.engine.trail import only
from factmend.engine.walk import walk
from factmend.graph.facts import Origin
from factmend.graph.records import Entity, Relation
from factmend.retrieval.words import KINDS, stems

# Below this, a plan that the graph has no part in does worse than reading the question as a whole.
SURE_OF_STEPS = 0.7

# What a plan's form accounts for, and a word for the kind of thing that a name is.
_FORM = KINDS | stems("both same first earlier later older younger came out many tell me year")
_SPARE_WORDS = 1


def answer_plans(
    items: Sequence[Item], plans: Sequence[Plan | None], memory: Memory | None, library: Library
) -> list[Answer]:
    def walked(places: list[int], model: Memory | None, text: Library | None) -> dict[int, Answer]:
        found = walk([items[at] for at in places], [plans[at] for at in places], model, text)
        return dict(zip(places, found, strict=True))

    texts = [at for at, item in enumerate(items) if has_text(item)]
    answers = walked(sorted(set(range(len(items))).difference(texts)), memory, None)
    answers |= walked(texts, None, None)
    stepwise = [at for at in texts if _is_graphs(answers[at]) or _is_chain(items[at], plans[at])]
    answers |= walked(stepwise, None, library)

    open_ = [at for at in texts if not answers[at].values and not _is_graphs(answers[at])]
    read = set()
    for at, whole in zip(open_, read_mended([items[at] for at in open_], library), strict=True):
        if whole.verdict.findings or whole.hops:
            answers[at] = _answer(whole, plans[at])
            read.add(at)

    rest = [at for at in texts if at not in read and answers[at].missing]
    # A plan that was passed over may still lead from a passage into the graph.
    again = [at for at in rest if (memory if at in stepwise else _may_join(plans[at]))]
    answers |= walked(again, memory, library)
    answers |= walked([at for at in rest if memory and at not in again], memory, None)
    return [answers[at] for at in range(len(items))]


def _is_graphs(answer: Answer) -> bool:
    """Whether the graph spoke on the way. Text read as a whole could then only undo that."""
    is_emptied = any(hop.is_emptied for hop in answer.missing)
    return is_emptied or any(hop.origin in (Origin.EDIT, Origin.GRAPH) for hop in answer.hops)


def _is_chain(item: Item, plan: Plan | None) -> bool:
    """Whether the plan has several hops, and leaves out none of the question."""
    steps = [step for path in plan.paths for step in path.steps] if plan else []
    if not plan or len(steps) < 2 or (plan.confidence or 1) < SURE_OF_STEPS:
        return False
    used = " ".join([*(path.start for path in plan.paths), *(step.words for step in steps)])
    return len(stems(item.question) - stems(used) - _FORM) <= _SPARE_WORDS


def _may_join(plan: Plan | None) -> bool:
    return bool(plan and any(step.relation for path in plan.paths for step in path.steps[1:]))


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
