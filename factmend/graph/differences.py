"""What users are shown of how two versions differ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

from factmend.graph.facts import Fact
from factmend.graph.passages import Passage
from factmend.graph.records import Check, Entity, Label, Relation

Definition = Check | Entity | Label | Passage | Relation
# What a change does to a check itself.
CheckState = Literal["kept", "added", "removed", "altered"]

_EXCERPT = 100
_LEAD = 30


@dataclass(frozen=True, slots=True)
class Cause:
    """An edit, or with the `op` "load" a base fact, that a slot gained or else lost.

    `commit` is the one that made it, and None for what a dry run would write.
    """

    op: str
    object: str
    commit: str | None
    source: str
    is_undone: bool = False

    def __str__(self) -> str:
        origin = ", ".join(filter(None, [self.commit, self.source]))
        text = f"{self.op} {self.object}{f' ({origin})' if origin else ''}"
        return f"undoing {text}" if self.is_undone else text


@dataclass(frozen=True, slots=True)
class Difference:
    """A slot whose facts differ between two versions. It has `causes` only in a `through`."""

    subject: Entity
    relation: Relation
    before: tuple[Fact, ...]
    after: tuple[Fact, ...]
    causes: tuple[Cause, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return f"{self.subject} — {self.relation}: {listed(self.before)} → {listed(self.after)}"


@dataclass(frozen=True, slots=True)
class Redefinition:
    """An entity, a relation, a check or a passage that differs. None where it does not exist."""

    before: Definition | None
    after: Definition | None

    @property
    def kind(self) -> str:
        return type(self.after or self.before).__name__.lower()

    @property
    def name(self) -> str:
        thing = self.after or self.before
        return thing.title if isinstance(thing, Passage) else str(thing)

    def __str__(self) -> str:
        was, now = details(self.before), details(self.after)
        if self.kind == "passage":
            texts = excerpts(was.get("text", ""), now.get("text", ""))
            if was == now:
                return f"passage {self.name}: other sentences in {texts[0]}"
            if was.get("text") != now.get("text"):
                was, now = (
                    found and found | {"text": text}
                    for found, text in zip((was, now), texts, strict=True)
                )
        if self.before and self.after:
            parts = [
                f"{name} {was.get(name, '(nothing)')} → {now.get(name, '(nothing)')}"
                for name in was | now
                if was.get(name) != now.get(name)
            ]
        else:
            parts = ["added" if self.after else "removed"]
            parts += [f"{name} {text}" for name, text in (was | now).items() if name != "label"]
        return f"{self.kind} {self.name}: {'; '.join(parts)}"


@dataclass(frozen=True, slots=True)
class AnswerChange:
    """A check whose answer or verdict differs between two versions.

    `through` are the slots, entities and relations that did it. `passed` is the older version's
    verdict, by what that one expected.
    """

    question: str
    expected: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    passed: bool
    passes: bool
    through: tuple[Difference | Redefinition, ...]
    status_before: str
    status_after: str
    check: CheckState

    def __str__(self) -> str:
        verdict = "passes" if self.passes else "fails"
        if self.check == "kept":
            verdict = f"{'still' if self.passes == self.passed else 'now'} {verdict}"
        elif self.check == "removed":
            verdict = f"check removed; it would {'pass' if self.passes else 'fail'}"
        else:
            verdict = f"check {self.check}; it {verdict}"
        wanted = "" if self.passes else f": expected {told(self.expected)}"
        was, now = told(self.before, self.status_before), told(self.after, self.status_after)
        return f"{self.question} {now if was == now else f'{was} → {now}'} ({verdict}{wanted})"


class Diff(list[Difference]):
    """The slots that differ. `answers` is None unless the checks, `checked` in all, were run."""

    def __init__(self) -> None:
        super().__init__()
        self.definitions: list[Redefinition] = []
        self.answers: list[AnswerChange] | None = None
        self.checked = 0

    @property
    def passages(self) -> list[Redefinition]:
        """Those of `definitions` that are passages, by title and place."""
        return [changed for changed in self.definitions if changed.kind == "passage"]


def details(definition: Definition | None) -> dict[str, str]:
    """What a user sees of it, without what is empty."""
    if definition is None:
        return {}
    if isinstance(definition, Check):
        return {"expects": told(definition.expected)}
    if isinstance(definition, Passage):
        marks = "; ".join(
            f"{tag} on sentence {at + 1}" + (f" ({reason})" if reason else "")
            for at, tag, reason in definition.marks
        )
        found = {"text": definition.text, "source": definition.source, "marks": marks}
        return {name: text for name, text in found.items() if text}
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


def excerpts(one: str, other: str) -> tuple[str, str]:
    """So much of two long texts as shows where they first differ."""
    differing = (at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b)
    same = next(differing, 0)
    start = one.rfind(" ", 0, max(0, same - _LEAD)) + 1
    start = start if same - start < 2 * _LEAD else same - _LEAD
    end = start + _EXCERPT
    first, second = ("…" * bool(start) + t[start:end] + "…" * (len(t) > end) for t in (one, other))
    return first, second


def told(values: Sequence[str], status: str = "answered") -> str:
    """An answer. Quotes tell one value from a list of two, and from no answer."""
    shown = (f'"{v}"' if ", " in v or v.lower() == "unknown" else v for v in values)
    text = ", ".join(shown) or "unknown"
    return f"{text} [{status}]" if values and status != "answered" else text


def listed(values: Iterable[Fact | str]) -> str:
    return ", ".join(str(v.object) if isinstance(v, Fact) else v for v in values) or "(nothing)"
