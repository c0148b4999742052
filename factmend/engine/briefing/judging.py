"""Whether the planner's reading of a turn is to be believed.

It takes any text for a question on the graph, so the turn's own words must bear it out.
"""

from typing import NamedTuple

from factmend.engine.answer import Answer
from factmend.engine.briefing.cues import NAMED, SAID, Cue, Cues
from factmend.engine.briefing.mentions import PART
from factmend.engine.briefing.paths import Path
from factmend.engine.briefing.questions import Question
from factmend.engine.briefing.reading import Reading
from factmend.engine.plan import Plan
from factmend.graph.records import Relation

# How sure the planner must be: where a word speaks of its relation, where one is like that, and
# where none is.
SURE_IF_CUED, SURE, SURE_ALONE = 0.35, 0.5, 0.75
# The cosine from which a word is like a relation.
LIKE, LIKE_IN_TASK = 0.3, 0.45


class Planned(NamedTuple):
    question: Question
    plan: Plan
    answer: Answer

    @property
    def chance(self) -> float:
        return self.plan.confidence or 0.0

    @property
    def reaches_graph(self) -> bool:
        return bool(self.answer.hops) or any(hop.is_emptied for hop in self.answer.missing)

    @property
    def finds_nothing(self) -> bool:
        """Whether it is a question on one of the graph's things, for what that does not have."""
        is_known = all(path.entities for path in self.plan.paths)
        return self.question.is_plain and is_known and bool(self.answer.missing)

    def unreached(self) -> list[Relation]:
        """The relations that a sure plan would come to, after a hop that the graph lacks."""
        if not (self.question.is_plain and self.chance >= SURE and self.answer.missing):
            return []
        walked = {hop.relation for hop in self.answer.hops}
        later = (step.relation for path in self.plan.paths for step in path.steps[1:])
        lacking = self.answer.missing[0].relation
        return [r for r in later if r and r not in walked and r.label != lacking]

    def is_sure(self, last: Reading, cued: list[Cue], cues: Cues) -> bool:
        if not self.reaches_graph or self.chance < SURE_IF_CUED:
            return False
        if _starts_at_common_word(last, self.plan):
            return False
        relations = {hop.relation for hop in self.answer.hops}
        likeness = max((cues.likeness(last.text, last.named, r) for r in relations), default=1)
        is_cued = any(cue.relation in relations for cue in cued)
        if not self.question.is_plain:
            return likeness >= LIKE_IN_TASK or (is_cued and self.chance >= SURE)
        if is_cued:
            return True
        is_borne_out = likeness >= LIKE or self.question.is_pointing
        return self.chance >= (SURE if is_borne_out else SURE_ALONE)


def is_beside_the_point(answer: Answer, last: Reading, cued: list[Cue], paths: list[Path]) -> bool:
    """Whether it answers another question than the words ask, as the nearest that the graph can."""
    if not (answer.values and answer.hops):
        return False
    *way, end = answer.hops
    spoken = {cue.relation: cue.strength for cue in sorted(cued, key=lambda cue: cue.strength)}
    if end.relation not in spoken:
        walked = {hop.relation for hop in way}
        used = last.named.union(*(cue.places for cue in cued if cue.relation in walked))
        direct = (path for path in paths if len(path.hops) == len(path.cues))
        others = (cue for path in direct for cue in path.cues if cue.places)
        return any(cue.strength >= SAID and used.isdisjoint(cue.places) for cue in others)
    # A supplier's "address" is not the site of its account manager.
    named = {mention.entity for mention in last.mentions}
    is_detour = any(hop.relation not in spoken and hop.object not in named for hop in way)
    return is_detour and spoken[end.relation] < NAMED and not last.unexplained


def _starts_at_common_word(last: Reading, plan: Plan) -> bool:
    """Red is some thing's colour, but "what colour is red?" does not ask which."""
    starts = {
        e for path in plan.paths if path.steps and path.steps[0].backward for e in path.entities
    }
    return any(m.entity in starts and m.strength < PART for m in last.mentions) and not last.names
