"""The calls that read from a server."""

from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any, Self, TypeVar

from factmend.client import arguments, wire
from factmend.client.remote import uploads
from factmend.client.remote.handle import RemoteHandle, refuse
from factmend.client.remote.link import TooLarge
from factmend.client.versions import branch_elsewhere
from factmend.engine.answer import Answer
from factmend.engine.passages.marks import MarkedSentence
from factmend.graph.commits import Commit
from factmend.graph.differences import Diff
from factmend.graph.disputes import DisputedSlot
from factmend.graph.facts import Fact
from factmend.graph.records import Entity, Named, Relation

T = TypeVar("T")

# What a server takes in one request unless its owner says otherwise.
QUESTIONS_A_REQUEST = 256


class RemoteReading(RemoteHandle):
    def ask_many(
        self,
        questions: Iterable[str],
        *,
        passages: Iterable[Iterable[object] | None] | None = None,
    ) -> list[Answer]:
        asked = arguments.questions(questions)
        held = uploads.of_passages(passages, len(asked))
        self._link.check_open()
        answers: list[Answer] = []
        kb, size = self, QUESTIONS_A_REQUEST
        while (done := len(answers)) < len(asked):
            part = asked[done : done + size]
            try:
                answers += kb._answers(part, held[done : done + size])
            except TooLarge:
                if not (size := len(part) // 2):
                    raise
            else:
                kb = self._staying_at(self._version or answers[0].version)
        return answers

    def _answers(self, asked: list[str], held: list[list[wire.Document]]) -> list[Answer]:
        def read(documents: list[wire.Document]) -> list[Answer]:
            return [wire.answer_from(found) for found, _ in zip(documents, asked, strict=True)]

        body = {"questions": asked, "passages": held}
        return self._link.one(self._read("ask_many", body), read)

    def get(self, subject: str | Entity, relation: str | Relation | None = None) -> list[Fact]:
        return self._of_slots("get", wire.fact_from, subject, relation)

    def facts(self) -> Iterator[Fact]:
        return self._link.each(self._read("facts"), wire.fact_from)

    def conflicts(self) -> Iterator[DisputedSlot | MarkedSentence]:
        return self._link.each(self._read("conflicts"), wire.open_conflict_from)

    def history(
        self,
        subject: str | Entity,
        relation: str | Relation | None = None,
        limit: int | None = None,
    ) -> list[Any]:
        if relation is None:
            subject = str(subject) if isinstance(subject, Entity) else subject
            subject = arguments.text(subject, "title")
        limit = arguments.limit(limit)
        return self._of_slots("history", wire.revision_from, subject, relation, limit)

    def _of_slots(
        self,
        route: str,
        read: Callable[[wire.Document], T],
        subject: str | Entity,
        relation: str | Relation | None,
        limit: int | None = None,
    ) -> list[T]:
        """An entity or a relation goes by its id, and by its label if that is another's label."""
        given: dict[str, Any] = {"subject": subject, "relation": relation}
        named: dict[str, Named] = {}
        for part, kind in (("subject", Entity), ("relation", Relation)):
            if isinstance(given[part], kind):
                named[part], given[part] = given[part], given[part].id
            elif part == "subject" or relation is not None:
                given[part] = arguments.text(given[part], part)

        def is_meant(result: T) -> bool:
            return all(one.id in getattr(result, part).ids for part, one in named.items())

        found = list(self._link.each(self._read(route, **given, limit=limit), read))
        if not named or any(map(is_meant, found)):
            return found
        given.update({part: one.label for part, one in named.items()})
        namesakes = self._link.each(self._read(route, **given), read)
        return [result for result in namesakes if is_meant(result)][:limit]

    @property
    def head(self) -> str:
        self._link.check_open()
        return self._version or self._resolved(None)

    def at(self, version: str | Commit) -> Self:
        return self._staying_at(self._resolved(arguments.version(version)))

    def _resolved(self, version: str | None) -> str:
        asked = self._read("head") if version is None else self._read("head", at=version)
        return str(self._link.one(asked, itemgetter("version")))

    def log(self, limit: int | None = None) -> list[Commit]:
        call = self._read("log", limit=arguments.limit(limit))
        return list(self._link.each(call, wire.commit_from))

    def diff(
        self, old: str | Commit, new: str | Commit | None = None, *, checks: bool = False
    ) -> Diff:
        old, new = arguments.version(old), None if new is None else arguments.version(new)
        if arguments.flag(checks, "checks"):
            refuse("Running checks")
        return self._link.one(self._read("diff", old=old, new=new), wire.diff_from)

    def branches(self) -> dict[str, str]:
        return self._link.one(self._read("branches", branch=None), dict)

    def branch(self, name: str, start: str | Commit | None = None) -> Self:
        name = arguments.text(name, "branch's name")
        version = self._version if start is None else self.at(start).head
        if (head := self.branches().get(name)) is None:
            refuse(f"There is no branch {name!r}, and starting one")
        if version and version != head:
            raise branch_elsewhere(name, version)
        return type(self)(self._link, name)
