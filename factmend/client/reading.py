"""Asking questions and looking facts up."""

from collections.abc import Iterable, Iterator

from factmend.client import arguments
from factmend.client.handle import Handle
from factmend.engine.answer import Answer
from factmend.graph.facts import Fact
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.records import RELATION, Entity, Relation
from factmend.graph.view import View


class Reading(Handle):
    def ask(self, question: str, *, passages: Iterable[object] | None = None) -> Answer:
        """Answer a question, one hop at a time.

        `passages` are texts, or pairs of a title and a text, that are read beside the graph's own.
        """
        return self.ask_many([question], passages=[passages])[0]

    def ask_many(
        self,
        questions: Iterable[str],
        *,
        passages: Iterable[Iterable[object] | None] | None = None,
    ) -> list[Answer]:
        """Answer several questions in one batch, from one version, in the same order.

        `passages` has a list for each question.
        """
        asked = arguments.questions(questions)
        return self._connection.ask(self._view(), asked, arguments.passages(passages, len(asked)))

    def get(self, subject: str | Entity, relation: str | Relation | None = None) -> list[Fact]:
        """The facts of one slot, or with no relation all those about a subject.

        Each is given by label, alias or id. A name that several entities share gives all of theirs.
        """
        name = subject.id if isinstance(subject, Entity) else arguments.text(subject, "subject")
        if not (relation is None or isinstance(relation, Relation)):
            relation = arguments.text(relation, "relation")
        view, relations = self._ready(name, relation)
        if isinstance(subject, Entity):
            subjects = list(filter(None, [view.present(subject)]))
        else:
            subjects = view.entities_meant(name) if name else []
        if relation is None:
            facts = [fact for entity in subjects for fact in view.facts(entity)]
            return sorted(facts, key=lambda fact: (fact.subject.id, fact.relation.label))
        slots = look_up([Lookup(view, entity, named) for entity in subjects for named in relations])
        return [fact for found in slots for fact in found.facts or ()]

    def facts(self) -> Iterator[Fact]:
        """Every current fact, read in pages from the version at the time of the call."""
        return self._view().facts()

    def _ready(self, name: str, relation: str | Relation | None) -> tuple[View, list[Relation]]:
        """This version, with a hop from a name cached, and the relations that are meant.

        The head has seldom moved, so the last one seen is read, and tested in the same round trip.
        """
        history = self._history
        if not self._pinned:
            view = history.last_seen()
            relations = _meant(view, relation)
            if view.snapshot.fetch_named(name, [r.id for r in relations], history.branch):
                return view, relations
        view = self._view()
        relations = _meant(view, relation)
        view.snapshot.fetch_named(name, [r.id for r in relations], None)
        return view, relations


def _meant(view: View, relation: str | Relation | None) -> list[Relation]:
    if isinstance(relation, Relation):
        known = view.snapshot.relations().get(RELATION + relation.id) or view.present(relation)
        return [known] if known else []
    return [] if relation is None else view.relations_meant(relation)
