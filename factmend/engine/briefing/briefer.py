"""A chat's brief: whether its last turn wants facts, and then those of what it is about."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

from factmend.engine.briefing.anchors import (
    MOST_A_TURN,
    UNSAID,
    Anchor,
    Exchange,
    anchors_of,
    is_asked_about,
    ownership,
)
from factmend.engine.briefing.brief import ASSISTANT, SYSTEM, USER, Brief, Turn
from factmend.engine.briefing.cues import NAMED, SAID, Cue, Cues
from factmend.engine.briefing.focus import in_focus
from factmend.engine.briefing.gathering import Gathered
from factmend.engine.briefing.judging import Planned, is_beside_the_point
from factmend.engine.briefing.mentions import Mention, WordLinker, find_mentions, find_mistyped
from factmend.engine.briefing.outdated import outdated_slots
from factmend.engine.briefing.paths import find_paths
from factmend.engine.briefing.questions import Question, questions_of
from factmend.engine.briefing.reading import Reading
from factmend.engine.briefing.roles import Role, as_names, changed_slots, roles_in
from factmend.engine.briefing.text import Text
from factmend.engine.briefing.weighing import Evidence, bears, signs_of
from factmend.engine.briefing.wording import Wording, masked, wordings_of
from factmend.engine.encoder import weights
from factmend.engine.encoder.options import Features
from factmend.engine.encoder.planner import EncoderPlanner
from factmend.engine.plan import Item
from factmend.engine.planner_files import stamped_planner
from factmend.engine.samples import samples
from factmend.engine.walk import walk
from factmend.graph.view import View

EXCHANGES_READ = 4
MOST_CUES = 48
# Once facts are known to bear, a plan this likely is worth its few tokens, and so is a path this
# near to the best.
WORTH_PLAN, WORTH_PATH = 0.3, 0.15


class Briefer:
    """It serves one graph, and one thread at a time. `planner` is a file of weights.

    `bears` decides whether a turn wants facts.
    """

    def __init__(
        self, planner: Path | None = None, bears: Callable[[Evidence], bool] = bears
    ) -> None:
        self._file = planner
        self._bears = bears
        self._linker = WordLinker()
        self._loaded: tuple[Path, int] | None = None
        self._cues: Cues | None = None

    def brief(self, view: View, turns: Sequence[Turn]) -> Brief:
        if not (asked := [turn.text for turn in turns if turn.role == USER]):
            return Brief(view.version)
        if not view.relations():
            return Brief(view.version, is_question=Reading(Text(asked[-1]), [], []).asks)
        cues = self._prepare(view)
        last, earlier, system = self._read(view, turns, cues)
        roles = [] if last.is_word_work else roles_in(view, last)
        last = as_names(last, roles)
        anchors = anchors_of(last, earlier, system) + _holders(roles)
        if anchors and not last.is_word_work:
            last = _with_cues(last, cues.widen(last.text, last.names, last.cues))
        anchors += _only_holders(view, last, anchors)
        found = Gathered(view)
        if last.is_word_work:
            own = list(filter(last.is_asked_for, last.cues))
            found.add_paths([p for p in find_paths(view, last, anchors, own) if p.shows(last)])
        else:
            whole = (e for e in earlier if e.asked.cues or not e.asked.is_elliptical)
            before = next(whole, earlier[-1] if earlier else None)
            self._search(found, last, anchors, roles, before, cues)
        found.add_slots(outdated_slots(view, last, anchors))
        return found.brief(last.asks)

    def _search(
        self,
        found: Gathered,
        last: Reading,
        anchors: list[Anchor],
        roles: list[Role],
        before: Exchange | None,
        cues: Cues,
    ) -> None:
        view = found.view
        cued = last.cues + (_carried(view, before) if before and last.is_elliptical else [])
        paths = find_paths(view, last, anchors, cued)
        planned = self._planned(view, questions_of(last, anchors, before))
        sure = [one.answer for one in planned if one.is_sure(last, cued, cues)]
        if holder := _who_holds(view, last, roles):
            planned, sure = [holder], [holder.answer]
        focus = in_focus(view, last, anchors, cues)
        signs = signs_of(last, anchors, focus, paths, planned, bool(sure))
        evidence = Evidence(signs, self._wording(last)) if anchors or sure else None
        is_wanted = evidence is not None and self._bears(evidence)
        if evidence and is_wanted:
            found.add_answers(sure, [one.answer for one in planned if one.reaches_graph])
            if found.answer and is_beside_the_point(found.answer, last, cued, paths):
                found.answer = None
            elif not (sure or paths) and planned and planned[0].finds_nothing:
                found.answer = planned[0].answer
            found.add_facts(fact for role in roles for fact in role.holders)
            found.add_slots(list(changed_slots(view, roles)))
            least = paths[0].score - WORTH_PATH if paths else 0
            found.add_paths([path for path in paths if path.score >= least])
            if evidence.is_outright and not last.unexplained:
                # A question whose every word is accounted for implies no further hop.
                focus = [near for near in focus if near.is_own or found.has(near.facts[0].subject)]
            found.add_edits_near(focus)
        if not (is_wanted and (sure or any(path.shows(last) for path in paths))):
            for anchor in anchors:
                if is_asked_about(last, anchor):
                    found.add_overview(anchor.entity)
        found.add_corrections([relation for one in planned for relation in one.unreached()])

    def _wording(self, last: Reading) -> Wording:
        (wording,) = wordings_of([masked(last.text, last.mentions)], self._features)
        return wording

    def _planned(self, view: View, questions: list[Question]) -> list[Planned]:
        """The likeliest first."""
        items = [Item(question.text, view) for question in questions]
        plans = self._planner.plan(items) if items else []
        kept = [plan if (plan.confidence or 0) >= WORTH_PLAN else None for plan in plans]
        found = map(Planned, questions, plans, walk(items, kept, None))
        return sorted(found, key=lambda one: -one.chance)

    def _read(
        self, view: View, turns: Sequence[Turn], cues: Cues
    ) -> tuple[Reading, list[Exchange], list[Mention]]:
        """The last user turn, the exchanges before it from the newest, and the system's names."""
        asked = [at for at, turn in enumerate(turns) if turn.role == USER][-EXCHANGES_READ - 1 :]
        texts = [_joined(turns, SYSTEM), turns[asked[-1]].text]
        for at, end in reversed(list(pairwise(asked))):
            texts += [turns[at].text, _joined(turns[at:end], ASSISTANT)]
        read = list(map(Text, texts))
        system, *named = find_mentions(view, self._linker, read)
        named[0] = find_mistyped(view, self._linker, read[1], named[0])

        def reading(at: int) -> Reading:
            bare = Reading(read[at + 1], named[at], [])
            return _with_cues(bare, cues.find(bare.text, bare.names))

        earlier = [
            Exchange(reading(at), read[at + 2], named[at + 1]) for at in range(1, len(named), 2)
        ]
        return reading(0), earlier, system

    def _prepare(self, view: View) -> Cues:
        file, _ = found = stamped_planner(view, self._file)
        if found != self._loaded:
            network = weights.load(file)
            self._planner = EncoderPlanner(network, self._linker)
            self._features = Features(network.bert)
            self._loaded = found
        if self._cues is None or self._cues.relations != view.relations():
            self._cues = Cues(view.relations(), self._features)
        return self._cues


def _joined(turns: Sequence[Turn], role: str) -> str:
    return "\n".join(turn.text for turn in turns if turn.role == role)


def _with_cues(reading: Reading, cues: list[Cue]) -> Reading:
    return Reading(reading.text, reading.mentions, cues[:MOST_CUES])


def _holders(roles: list[Role]) -> list[Anchor]:
    """Each stands where its role is named."""
    return [
        Anchor(fact.subject, role.mention.strength, role.mention.places)
        for role in roles
        for fact in role.holders[:MOST_A_TURN]
    ]


def _who_holds(view: View, last: Reading, roles: list[Role]) -> Planned | None:
    """The planner looks for a relation in "who is our CEO?", and there is none to find."""
    is_who = any(word.lower in ("who", "whos") for word in last.text.words)
    is_all = len(roles) == 1 and last.named == set(roles[0].mention.places)
    if not (is_who and is_all) or last.cues or last.unexplained or last.pronouns:
        return None
    question, plan = Question(last.text.text, True, False), roles[0].plan()
    return Planned(question, plan, walk([Item(question.text, view)], [plan], None)[0])


def _only_holders(view: View, last: Reading, anchors: list[Anchor]) -> list[Anchor]:
    """Where only one thing has a CEO, "our CEO" needs no name."""
    relations = {
        cue.relation
        for cue in last.cues
        if (cue.strength >= SAID and ownership(last, cue) > UNSAID)
        or (cue.strength == NAMED and not last.unexplained)
    }
    standing = {anchor.entity for anchor in anchors if anchor.is_standing}
    holders = (
        {fact.subject for fact in facts} for facts, _ in samples(view, list(relations), limit=8)
    )
    only = {entity for some in holders if len(some) == 1 for entity in some} - standing
    return [Anchor(entity, 1.0, is_standing=True) for entity in sorted(only, key=str)]


def _carried(view: View, before: Exchange) -> list[Cue]:
    """What was asked before: by its words, and by the facts that the reply stated."""
    subjects = [mention.entity for mention in before.asked.mentions][:MOST_A_TURN]
    stored = view.snapshot.slots_of({entity.id for entity in subjects})
    facts = view.slots([key for keys in stored.values() for key in keys]).values()
    stated = {f.relation for held in facts for f in held if before.reply.states(f.object.label)}
    found = [cue._replace(places=frozenset()) for cue in before.asked.cues]
    return found + [Cue(relation, frozenset(), SAID) for relation in sorted(stated, key=str)]
