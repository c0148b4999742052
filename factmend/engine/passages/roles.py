"""Whether a sentence speaks of a slot, or only of something like it.

Asked for someone's manager, a reader gives the mentor, and the planner may take a book's publisher
for its author. The graph outranks a passage only on the slot that it holds.
"""

from dataclasses import replace

from factmend.engine.answer import Answer
from factmend.engine.passages.evidence import alone
from factmend.engine.passages.library import Hop, Library
from factmend.engine.passages.readers import judge_of
from factmend.engine.passages.reading import Finding, Judge, Reader
from factmend.engine.passages.statements import statement
from factmend.engine.passages.straying import roots
from factmend.engine.plan import Item, Path, Plan, Step
from factmend.graph.facts import Fact
from factmend.graph.names import relation_words
from factmend.graph.records import Entity, Relation
from factmend.retrieval.passages.queries import Query

# The checker's chances: that a sentence states a slot, and below which it plainly does not.
STATED, UNSTATED = 0.95, 0.3
FOLLOWS = 0.5
# A plan that is as likely as this is not questioned.
SURE_PLAN = 0.9
PASSAGES_LOOKED_AT = 3


def states(
    reader: Reader,
    subject: Entity,
    relation: Relation,
    found: Finding,
    question: str = "",
    least: float = STATED,
) -> bool:
    """Whether `found`, which may answer a `question`, is a value of this slot.

    A reader with no checker is taken at its word.
    """
    cited, words = found.citations[0], roots(found.citations[0].text)
    is_worded = any(own and own <= words for own in map(_roots, relation.names))
    if is_worded or not (judge := judge_of(reader)):
        return True
    said = _said(subject, relation, found)
    # "Ann heads it" does not show that she is its CEO, but it follows from that.
    following = statement(question, found.text) if question else alone(cited)
    return _shows(judge, said, following, FOLLOWS) or _shows(judge, alone(cited), said, least)


def answers(
    reader: Reader, subject: Entity, relation: Relation, found: Finding, question: str
) -> bool:
    """Whether a value of this slot would also be the answer to `question`."""
    judge, said = judge_of(reader), _said(subject, relation, found)
    return judge is not None and _shows(judge, said, statement(question, found.text), FOLLOWS)


def without_slides(item: Item, plan: Plan, walked: Answer, library: Library) -> Plan:
    """The plan, less a relation that passages show to be only near to what a step asks.

    `walked` is the graph's own answer to it.
    """
    if len(plan.paths) != 1 or plan.confidence is None or plan.confidence >= SURE_PLAN:
        return plan
    (path,), first = plan.paths, 0
    for at, step in enumerate(path.steps):
        if step.implied:
            continue
        if (hop := _first_hop(path, range(first, at + 1), walked)) and _has_slid(
            item, step, hop, library
        ):
            steps = (*path.steps[:first], replace(step, relation=None), *path.steps[at + 1 :])
            return replace(plan, paths=(replace(path, steps=steps),))
        first = at + 1
    return plan


def _first_hop(path: Path, places: range, walked: Answer) -> Fact | None:
    """Of a step and the implied ones that lead to it."""
    steps = [path.steps[at] for at in places]
    hops = (hop for step in steps for hop in walked.hops if hop.relation == step.relation)
    return None if any(step.backward for step in steps) else next(hops, None)


def _has_slid(item: Item, step: Step, hop: Fact, library: Library) -> bool:
    """Whether a sentence answers the step in its own words, and is not on the graph's slot."""
    if not (step.question and step.relation):
        return False
    if not (words := roots(step.words).difference(*map(_roots, step.relation.names))):
        return False
    question, names = replace(step, relation=None).asking(hop.subject.label), hop.subject.names
    query = Query(item.view, question, item.passages, tuple(names))
    (hits,) = library.search.search([query], PASSAGES_LOOKED_AT)
    if not any(words <= roots(text) for hit in hits for text in hit.passage.sentences):
        return False
    (verdict,) = library.read([Hop(item, tuple(names), question)])
    return bool(verdict.findings) and all(
        words <= roots(found.citations[0].text)
        and not states(library.reader, hop.subject, hop.relation, found, question, UNSTATED)
        for found in verdict.findings
    )


def _roots(name: str) -> set[str]:
    return roots(relation_words(name))


def _said(subject: Entity, relation: Relation, found: Finding) -> str:
    return statement(Step(relation.label, relation).asking(subject.label), found.text)


def _shows(judge: Judge, text: str, claim: str, least: float) -> bool:
    return judge.stances([(text, claim)])[0].yes >= least
