"""A reply from the graph alone. A bare value shows no mistake, so it must be a sure answer."""

from factmend.engine.answer import Answer, MissingHop
from factmend.engine.briefing.brief import Brief
from factmend.graph.facts import Origin
from factmend.graph.records import Entity

NOT_KNOWN = "That is not known."
# The answer may well be among the facts that follow it.
NOT_FOUND = "No sure answer was found."
RELATED = "Related facts:"
# How sure the planner must be of an answer that the briefing did not come to.
SURE_UNBRIEFED = 0.75


def is_open(brief: Brief) -> bool:
    """Whether it is of a question, and has no answer."""
    return brief.is_question and not (brief.answer and brief.answer.values)


def with_answer(brief: Brief, answer: Answer) -> Brief:
    """With what `ask` made of the turn alone, where that adds to it."""
    if not answer.values or _is_doubtful(brief, answer):
        return brief
    return Brief(answer.version, tuple(answer.hops), answer=answer, is_question=True)


def graphs_reply(brief: Brief) -> str:
    if brief.is_question and brief.answer and brief.answer.values:
        return brief.answer.text
    lacks = "; ".join(map(str, _lacking(brief) or brief.emptied))
    not_known = f"{NOT_KNOWN} The graph lacks: {lacks}" if lacks else NOT_KNOWN
    if not brief.hops:
        return not_known
    listed = [*brief.hops, *(() if brief.is_question else brief.emptied)]
    facts = "\n- ".join([RELATED, *map(str, listed), *["and more"] * brief.is_cut])
    return f"{not_known if lacks else NOT_FOUND}\n\n{facts}" if brief.is_question else facts


def _lacking(brief: Brief) -> list[MissingHop]:
    """A hop on from a number or a date is a misreading, and nothing that the graph could hold."""
    ends = {str(fact.object) for fact in brief.hops if not isinstance(fact.object, Entity)}
    missing = brief.answer.missing if brief.is_question and brief.answer else []
    return [hop for hop in missing if hop.backward or hop.subject not in ends]


def _is_doubtful(brief: Brief, answer: Answer) -> bool:
    """The briefing may have weighed these very facts, and with the rest of the chat."""
    is_walked = answer.hops and all(h.origin in (Origin.EDIT, Origin.GRAPH) for h in answer.hops)
    if not is_walked or answer.confidence is None:
        return False
    return answer.confidence < SURE_UNBRIEFED or set(answer.hops) <= set(brief.hops)
