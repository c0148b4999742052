"""What users are shown of how two versions differ."""

from collections.abc import Iterable
from dataclasses import dataclass

from factmend.graph.facts import Fact
from factmend.graph.records import Check, Entity, Relation

Definition = Check | Entity | Relation


@dataclass(frozen=True, slots=True)
class Difference:
    """A slot whose facts differ between two versions."""

    subject: Entity
    relation: Relation
    before: tuple[Fact, ...]
    after: tuple[Fact, ...]

    def __str__(self) -> str:
        return f"{self.subject} — {self.relation}: {listed(self.before)} → {listed(self.after)}"


@dataclass(frozen=True, slots=True)
class Redefinition:
    """An entity, a relation or a check that differs. It is None where it does not exist."""

    before: Definition | None
    after: Definition | None

    @property
    def kind(self) -> str:
        return type(self.after or self.before).__name__.lower()

    def __str__(self) -> str:
        was, now = details(self.before), details(self.after)
        if self.before and self.after:
            parts = [
                f"{name} {was.get(name, '(nothing)')} → {now.get(name, '(nothing)')}"
                for name in was | now
                if was.get(name) != now.get(name)
            ]
        else:
            parts = ["added" if self.after else "removed"]
            parts += [f"{name} {text}" for name, text in (was | now).items() if name != "label"]
        return f"{self.kind} {self.after or self.before}: {'; '.join(parts)}"


@dataclass(frozen=True, slots=True)
class AnswerChange:
    """A check whose answer differs between two versions. `through` are the slots that did it."""

    question: str
    expected: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    passed: bool
    passes: bool
    through: tuple[Difference, ...]

    def __str__(self) -> str:
        verdict = "passes" if self.passes else "fails"
        verdict = f"{'still' if self.passes == self.passed else 'now'} {verdict}"
        return f"{self.question} {listed(self.before)} → {listed(self.after)} ({verdict})"


class Diff(list[Difference]):
    """The slots that differ. `answers` is None unless the checks were run."""

    def __init__(self) -> None:
        super().__init__()
        self.definitions: list[Redefinition] = []
        self.answers: list[AnswerChange] | None = None


def details(definition: Definition | None) -> dict[str, str]:
    """What a user sees of it, without what is empty."""
    if definition is None:
        return {}
    if isinstance(definition, Check):
        return {"expects": listed(definition.expected)}
    found = {
        "label": definition.label,
        "aliases": ", ".join(definition.aliases),
        "ids": ", ".join(definition.other_ids),
    }
    if isinstance(definition, Relation):
        holds = {None: "", False: "one", True: "many"}[definition.many]
        found |= {
            "holds": holds,
            "question": definition.question,
            "statement": definition.statement,
        }
    return {name: text for name, text in found.items() if text}


def listed(values: Iterable[Fact | str]) -> str:
    return ", ".join(str(v.object) if isinstance(v, Fact) else v for v in values) or "(nothing)"
