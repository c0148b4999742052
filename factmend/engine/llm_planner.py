"""The LLM planner. Every reply is constrained, so even a small model's can be parsed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from factmend.engine.fitting import Fitting, Options
from factmend.engine.grounding import START, Grounding
from factmend.engine.llm.driver import Driver, Prompt, ask
from factmend.engine.plan import MAX_STEPS, Item, Path, Plan, Step
from factmend.engine.prompts import template
from factmend.engine.remarks import Remarks
from factmend.engine.start import Span, Start, masked, may_be_name, settle, spans
from factmend.graph.names import relation_words
from factmend.graph.records import Entity, Relation
from factmend.retrieval.encoder import shared_encoder
from factmend.retrieval.linker import NearLinker, link_by_form, link_by_name
from factmend.retrieval.relations import Match, RelationMatcher
from factmend.retrieval.words import stems

LONGEST_STEP = 48

# Nested calls read from the outermost step inwards, as most questions do, so the model can copy.
_CALLS = rf"([a-z][a-z0-9_]{{0,{LONGEST_STEP - 1}}}\(){{1,{MAX_STEPS}}}{START}"
# Every token adds a character, so the pattern always ends before this does.
_CALLS_TOKENS = MAX_STEPS * (LONGEST_STEP + 1) + len(START)

_YES = {"yes": True, "no": False}

_Matched = tuple[str, Match]


class LlmPlanner:
    """The model picks the start among the question's own words, and then names the steps."""

    def __init__(self, llm: Driver, linker: NearLinker) -> None:
        self._llm = llm
        self._linker = linker
        self._matcher = RelationMatcher(shared_encoder())
        self._fitting = Fitting()

    def plan(self, items: Sequence[Item], known: Mapping[int, Start] = {}) -> list[Plan | None]:
        """`known` has the starts, by the items' places, that need not be asked for."""
        starts = {**self._starts({at: i for at, i in enumerate(items) if at not in known}), **known}
        questions = {at: masked(items[at].question, start.span) for at, start in starts.items()}
        matches = {
            at: self._matches(questions[at], proposed, items[at].view.relations())
            for at, proposed in self._proposals(questions).items()
        }
        confirmed = self._confirm([step for steps in matches.values() for step in steps])
        asked = [
            (items[at].view, starts[at].entities, [_options(s, confirmed[s]) for s in steps])
            for at, steps in matches.items()
        ]
        plans: list[Plan | None] = [None] * len(items)
        for at, relations in zip(matches, self._fitting.choose(asked), strict=True):
            path = [
                Step(s[0], relation) for s, relation in zip(matches[at], relations, strict=True)
            ]
            plan = Plan((Path(starts[at].span.text, starts[at].entities, _joined(path)),))
            plans[at] = Remarks(items[at].view.relations()).settle(items[at].question, plan)
        return plans

    def _starts(self, items: Mapping[int, Item]) -> dict[int, Start]:
        options = {at: found for at, item in items.items() if (found := spans(item.question))}
        names = [(items[at].view, span.text) for at, found in options.items() for span in found]
        linked = iter(link_by_name(names))
        known = {at: {span: next(linked) for span in found} for at, found in options.items()}
        prompts = [_start_prompt(items[at].question, found) for at, found in known.items()]
        starts: dict[int, Start] = {}
        for (at, named), text in zip(known.items(), ask(self._llm, prompts, str), strict=True):
            if chosen := next((span for span in named if span.text == text), None):
                span = settle(chosen, [span for span in named if named[span]], items[at].question)
                starts[at] = Start(span, named[span])
        for link in (link_by_form, self._linker.link):
            unknown = {at: start.span for at, start in starts.items() if not start.entities}
            near = link([(items[at].view, span.text) for at, span in unknown.items()])
            starts |= zip(unknown, map(Start, unknown.values(), near), strict=True)
        return starts

    def _proposals(self, questions: dict[int, str]) -> dict[int, list[str]]:
        """The words for each question's steps, from the start outwards."""
        asking = replace(template("steps"), pattern=_CALLS, max_tokens=_CALLS_TOKENS, plain=True)
        prompts = [replace(asking, text=text) for text in questions.values()]
        proposed = zip(questions, ask(self._llm, prompts, _calls), strict=True)
        return {at: steps for at, steps in proposed if steps}

    def _matches(
        self, question: str, proposed: list[str], relations: list[Relation]
    ) -> list[_Matched]:
        grounded = Grounding(question, proposed, relations)
        return [(s, self._matcher.match(s, grounded.spare, relations)) for s in grounded.steps]

    def _confirm(self, steps: list[_Matched]) -> dict[_Matched, list[Relation]]:
        """Embeddings cannot tell a synonym from an opposite, so the model judges the near ones."""
        pairs = [(step, near) for step in dict.fromkeys(steps) for near in step[1].candidates]
        asking = replace(template("same_relation"), choices=("yes", "no"), plain=True)
        prompts = [
            replace(asking, text=f'Does "{words}" mean the same as "{relation_words(near.label)}"?')
            for (words, _), near in pairs
        ]
        confirmed: dict[_Matched, list[Relation]] = {step: [] for step in steps}
        for (step, near), verdict in zip(pairs, ask(self._llm, prompts, _YES.get), strict=True):
            if verdict:
                confirmed[step].append(near)
        return confirmed


def _start_prompt(question: str, known: dict[Span, tuple[Entity, ...]]) -> Prompt:
    likely = [span for span in known if known[span] or may_be_name(span, question)] or known
    choices = tuple(span.text for span in likely)
    return replace(template("start"), text=question, choices=choices, plain=True)


def _options(step: _Matched, confirmed: list[Relation]) -> Options:
    match = step[1]
    return Options((match.relation,) if match.relation else tuple(confirmed), match.kin)


def _calls(reply: str) -> list[str] | None:
    # Someone else's driver may ignore the constraint.
    if not re.fullmatch(_CALLS + r"\)*", reply):
        return None
    return [relation_words(call) for call in reversed(reply.split("(")[:-1])]


def _joined(steps: list[Step]) -> tuple[Step, ...]:
    """Neighbours that name one relation in different words are the halves of one step."""
    return tuple(
        step
        for before, step in zip([None, *steps], steps, strict=False)
        if not (before and step.relation and before.relation == step.relation)
        or stems(before.words) & stems(step.words)
    )
