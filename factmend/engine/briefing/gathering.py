"""A brief's facts as they are found, and which are kept if there are too many."""

from collections.abc import Iterable, Sequence

from factmend.engine.answer import Answer, MissingHop
from factmend.engine.briefing.brief import Brief
from factmend.engine.briefing.focus import Near
from factmend.engine.briefing.paths import WIDEST, Path
from factmend.engine.samples import samples
from factmend.graph.facts import Fact, Origin
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.records import Entity, Relation
from factmend.graph.view import View

MOST_FACTS = 40
# Edits that nothing asked for, of the things that were.
MOST_NEAR = 4


class Gathered:
    def __init__(self, view: View) -> None:
        self.view = view
        self._hops: dict[Fact, None] = {}
        self._emptied: dict[MissingHop, None] = {}
        self.answer: Answer | None = None
        self._is_overview = False

    def has(self, subject: Entity) -> bool:
        return any(fact.subject == subject for fact in self._hops)

    def add_facts(self, facts: Iterable[Fact]) -> None:
        self._hops.update(dict.fromkeys(facts))

    def add_answers(self, sure: Sequence[Answer], others: Sequence[Answer]) -> None:
        self.answer = next((answer for answer in sure if answer.values), None)
        self.answer = self.answer or next(iter(sure), None)
        for answer in (*filter(None, [self.answer]), *sure, *others):
            self.add_facts(answer.hops)
            self._emptied.update((hop, None) for hop in answer.missing if hop.is_emptied)
        # A pronoun may fit several things, and a bare value would not show which was taken.
        if len({frozenset(answer.values) for answer in sure if answer.values}) > 1:
            self.answer = None

    def add_paths(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self.add_facts(path.hops)
            if path.emptied:
                self._empty(path.end.label, path.emptied.label)

    def add_slots(self, keys: Sequence[str]) -> None:
        for key, facts in self.view.slots(keys).items():
            self.add_facts(facts)
            if not facts:
                self._empty(*map(str, self.view.slot_names(key)))

    def add_overview(self, entity: Entity) -> None:
        """Its own facts, and the edits that name it. A mere value, such as a town, has neither."""
        self.add_slots(sorted(self.view.snapshot.slots_of([entity.id])[entity.id]))
        lookups = [Lookup(self.view, entity, r, backward=True) for r in self.view.relations()]
        self.add_facts(_edits(fact for hop in look_up(lookups, WIDEST) for fact in hop.facts or ()))
        self._is_overview |= bool(self._hops)

    def add_edits_near(self, focus: Sequence[Near]) -> None:
        """A relation is easier to mistake than a thing, and an edit is what a model cannot know."""
        # One value of a list would pass for the whole.
        single = (near.facts[0] for near in focus if len(near.facts) == 1)
        self.add_facts(_edits(single)[:MOST_NEAR])

    def add_corrections(self, relations: Sequence[Relation]) -> None:
        """For a path that only the model can start: a relation's facts, if all are a few edits."""
        for facts, is_cut in samples(self.view, relations, MOST_NEAR + 1):
            if not is_cut and facts == _edits(facts):
                self.add_facts(facts)

    def brief(self, asks: bool) -> Brief:
        ranked = sorted(self._hops, key=lambda fact: fact.origin is not Origin.EDIT)
        kept = set(ranked[:MOST_FACTS])
        hops = tuple(fact for fact in self._hops if fact in kept)
        emptied = tuple(self._emptied)[:MOST_FACTS]
        is_cut, is_question = len(hops) < len(ranked), asks and not self._is_overview
        return Brief(self.view.version, hops, emptied, self.answer, is_cut, is_question)

    def _empty(self, subject: str, relation: str) -> None:
        self._emptied[MissingHop(subject, relation, is_emptied=True)] = None


def _edits(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact.origin is Origin.EDIT]
