"""A chat's brief: the planner's reading of its last turn, and beside it a search by words."""

from collections.abc import Sequence
from pathlib import Path

from factmend.engine.answer import Answer
from factmend.engine.briefing.anchors import Anchor, Exchange, anchors_of, ownership
from factmend.engine.briefing.brief import ASSISTANT, SYSTEM, USER, Brief, Turn
from factmend.engine.briefing.cues import NAMED, Cue, Cues
from factmend.engine.briefing.gathering import Gathered
from factmend.engine.briefing.mentions import PART, Mention, WordLinker, find_mentions
from factmend.engine.briefing.outdated import outdated_slots
from factmend.engine.briefing.paths import find_paths
from factmend.engine.briefing.questions import Question, questions_of
from factmend.engine.briefing.reading import Reading
from factmend.engine.briefing.text import Text
from factmend.engine.encoder import weights
from factmend.engine.encoder.options import Features
from factmend.engine.encoder.planner import EncoderPlanner
from factmend.engine.plan import Item
from factmend.engine.planner_files import planner_for
from factmend.engine.samples import samples
from factmend.engine.walk import walk
from factmend.graph.view import View

EXCHANGES_READ = 4
MOST_CUES = 48
# How sure the planner must be, to show alone that facts bear: of a question, and of a task.
SURE_OF_QUESTION, SURE_OF_TASK = 0.5, 0.8
# Once facts are known to bear, a less sure plan or path is worth its few tokens.
WORTH_PLAN, WORTH_PATH = 0.2, 0.15


class Briefer:
    """It serves one graph, and one thread at a time. `planner` is a file of weights."""

    def __init__(self, planner: Path | None = None) -> None:
        self._file = planner
        self._linker = WordLinker()
        self._loaded: tuple[Path, int] | None = None
        self._cues: Cues | None = None

    def brief(self, view: View, turns: Sequence[Turn]) -> Brief:
        if not (any(turn.role == USER for turn in turns) and view.relations()):
            return Brief(view.version)
        cues = self._prepare(view)
        last, earlier, system = self._read(view, turns, cues)
        anchors = anchors_of(last, earlier, system)
        if anchors and not last.is_word_work:
            last = _with_cues(last, cues.widen(last.text, _names(last.mentions), last.cues))
        anchors += _only_holders(view, last, anchors)
        found = Gathered(view)
        if not last.is_word_work:
            before = next((e for e in earlier if not e.asked.is_elliptical), None)
            self._search(found, last, anchors, before)
        found.add_slots(outdated_slots(view, last, anchors))
        return found.brief()

    def _search(
        self, found: Gathered, last: Reading, anchors: list[Anchor], before: Exchange | None
    ) -> None:
        view, cues = found.view, last.cues
        if before and last.is_elliptical:
            cues = [*cues, *(cue._replace(places=frozenset()) for cue in before.asked.cues)]
        paths = find_paths(view, last, anchors, cues)
        answers = self._answers(view, questions_of(last, anchors, before))
        sure = [answer for question, answer in answers if _is_sure(last, question, answer)]
        passed = [path for path in paths if path.margin(last) >= 0]
        if sure or passed:
            best = max((path.score for path in passed or paths), default=0)
            for answer in sure:
                found.add_answer(answer, is_sure=True)
            found.add_paths([path for path in paths if path.score >= best - WORTH_PATH])
            for _, answer in answers:
                found.add_answer(answer, is_sure=False)
            found.add_edits_near([anchor.entity for anchor in anchors if anchor.places])
        else:
            for anchor in anchors:
                pronouns = [] if anchor.is_standing else last.pronouns
                spans = [anchor.places] if anchor.places else [range(a, a + 1) for a in pronouns]
                if anchor.strength >= PART and any(map(last.wants_overview, spans)):
                    found.add_overview(anchor.entity)

    def _answers(self, view: View, questions: list[Question]) -> list[tuple[Question, Answer]]:
        """Those of the plans that reach the graph, the surest first."""
        items = [Item(question.text, view) for question in questions]
        plans = self._planner.plan(items) if items else []
        kept = [plan if (plan.confidence or 0) >= WORTH_PLAN else None for plan in plans]
        found = [
            (question._replace(chance=plan.confidence or 0), answer)
            for question, plan, answer in zip(
                questions, plans, walk(items, kept, None), strict=True
            )
            if answer.hops or any(hop.is_emptied for hop in answer.missing)
        ]
        return sorted(found, key=lambda pair: -pair[0].chance)

    def _read(
        self, view: View, turns: Sequence[Turn], cues: Cues
    ) -> tuple[Reading, list[Exchange], list[Mention]]:
        """The last user turn, the exchanges before it from the newest, and the system's names."""
        asked = [at for at, turn in enumerate(turns) if turn.role == USER][-EXCHANGES_READ - 1 :]
        texts = [_joined(turns, SYSTEM), turns[asked[-1]].text]
        for at, end in reversed(list(zip(asked, asked[1:], strict=False))):
            texts += [turns[at].text, _joined(turns[at:end], ASSISTANT)]
        read = list(map(Text, texts))
        system, *named = find_mentions(view, self._linker, read)

        def reading(at: int) -> Reading:
            bare = Reading(read[at + 1], named[at], [])
            return _with_cues(bare, cues.find(bare.text, _names(bare.mentions)))

        earlier = [Exchange(reading(at), named[at + 1]) for at in range(1, len(named), 2)]
        return reading(0), earlier, system

    def _prepare(self, view: View) -> Cues:
        file = self._file or planner_for(view)
        # Training again writes the same file.
        found = (file, file.stat().st_mtime_ns if file.exists() else 0)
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


def _names(mentions: list[Mention]) -> set[int]:
    """The places of what is surely a name. A part of one may be a relation's word too."""
    return {at for m in mentions if m.strength > PART and m.entity.label for at in m.places}


def _with_cues(reading: Reading, cues: list[Cue]) -> Reading:
    return Reading(reading.text, reading.mentions, cues[:MOST_CUES])


def _only_holders(view: View, last: Reading, anchors: list[Anchor]) -> list[Anchor]:
    """ "Our CEO" needs no name where only one thing has a CEO."""
    relations = {
        cue.relation
        for cue in last.cues
        if ownership(last, cue) or (cue.strength == NAMED and not last.unexplained)
    }
    standing = {anchor.entity for anchor in anchors if anchor.is_standing}
    holders = (
        {fact.subject for fact in facts} for facts, _ in samples(view, list(relations), limit=8)
    )
    only = {entity for some in holders if len(some) == 1 for entity in some} - standing
    return [Anchor(entity, 1.0, is_standing=True) for entity in sorted(only, key=str)]


def _is_sure(last: Reading, question: Question, answer: Answer) -> bool:
    return question.chance >= (SURE_OF_QUESTION if question.is_plain else SURE_OF_TASK)
