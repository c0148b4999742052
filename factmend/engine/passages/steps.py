"""Plans as text needs them: with a question for each step that can stand alone.

The planner makes steps of nearly any question. The graph's relations show which are real, but a
reader would find some answer to each. So without the graph, only a plain chain is walked.
"""

import re
from dataclasses import replace

from factmend.engine.plan import Ask, Path, Plan, Step
from factmend.engine.start import looks_named
from factmend.graph.names import relation_words

SURE = 0.7

_NOUN = r"([a-z-]+( [a-z-]+){0,2}|[A-Z]{2,4})"
# An office, and no name: "the CEO of".
_INITIALS = re.compile(r"(?<=the )[A-Z]{2,4}(?= of )|(?<=['’]s )[A-Z]{2,4}\b")
_PLAIN = re.compile(
    rf"What is (the {_NOUN} of (the |an? )?([a-z]+ )?\{{\}}|\{{\}}['’]s? {_NOUN}"
    rf"|the {_NOUN} (who|that|where|([a-z]+ )?which) [a-z ]*\{{\}}[a-z ]*)\?"
    r"|(Who|What|Where) [a-z ]*\{\}[a-z ]*\?"
)
_RANKED = re.compile(r"\bthe (first|second|third|last|only|most|[a-z]{3,}est)\b")
_COMPARING = re.compile(r"\b(first|last|earlier|later|before|after|more|recently|same|both)\b")
_BY_AGE = re.compile(r"\b(old|young|eld)(er|est)\b")
_PAST = re.compile(r"\b(\w+ed|born|built|made|written)\b")
_HAVING = re.compile(r" (have|has|had)$")
_VERBS = {"died": "die", "came": "come out", "started": "start", "began": "begin", "ended": "end"}


def for_text(plan: Plan) -> Plan:
    """A step's own words may hold the comparison that it serves, or the other name."""
    if plan.ask is Ask.VALUES:
        return plan
    paths = []
    for path in plan.paths:
        others = [other.start for other in plan.paths if other is not path]
        steps = [
            replace(step, question="") if any(name in step.question for name in others) else step
            for step in path.steps
        ]
        last = [replace(step, question=_last_question(step, plan.ask)) for step in steps[-1:]]
        paths.append(replace(path, steps=(*steps[:-1], *last)))
    return replace(plan, paths=tuple(paths))


def is_chain(question: str, plan: Plan) -> bool:
    """Whether it passes through things that the question plainly speaks of and does not name."""
    rest = question
    for path in plan.paths:
        rest = rest.replace(path.start, "")
    rest = _INITIALS.sub("", rest)
    # Any further name, number or rank is a condition, which no plan holds.
    if looks_named(rest, opens_sentence=True) or (len(plan.paths) == 1 and _RANKED.search(rest)):
        return False
    is_sure = plan.confidence is None or plan.confidence >= SURE
    return is_sure and bool(plan.paths) and all(map(_is_plain, plan.paths))


def _is_plain(path: Path) -> bool:
    inner = [step.question for step in path.steps[:-1]]
    if not inner or not any(map(str.isupper, path.start)):
        return False
    # A plan with no questions at all is the LLM's, or has words that do not nest.
    if not any(inner):
        return all(len(step.words.split()) <= 2 for step in path.steps[:-1])
    return all(_PLAIN.fullmatch(text) and not text.startswith("What is {} ") for text in inner)


def _last_question(step: Step, ask: Ask) -> str:
    if step.backward:
        return ""
    words = relation_words(step.relation.label) if step.relation else step.words
    words = " ".join(_COMPARING.sub("", words).split()) or words
    if ask is Ask.COUNT:
        words = _HAVING.sub("", words)
        return f"How many {words} does {{}} have?"
    if ask is not Ask.SAME and not step.relation:
        if verb := next((_VERBS[word] for word in words.split() if word in _VERBS), None):
            return f"When did {{}} {verb}?"
        if past := _PAST.search(_BY_AGE.sub("born", words)):
            return f"When was {{}} {past[0]}?"
    return Step(words).asking("{}")
