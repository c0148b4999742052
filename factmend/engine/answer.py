"""What a question gets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from factmend.engine.plan import Item
from factmend.graph.facts import Fact
from factmend.graph.passages import Citation
from factmend.graph.records import Entity


class Status(StrEnum):
    ANSWERED = "answered"
    # Sources disagree on a hop, and it matters to the answer.
    CONFLICT = "conflict"
    # A name stands for several entities, and it matters to the answer.
    AMBIGUOUS = "ambiguous"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class MissingHop:
    """A hop that no rank of knowledge could fill."""

    subject: str
    relation: str
    # The hop led from an object, which `subject` then holds, to its subjects.
    backward: bool = False
    # Edits have removed all that the slot held, so no lower rank was asked.
    is_emptied: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        if self.backward:
            return f"? — {self.relation} → {self.subject}"
        return f"{self.subject} — {self.relation} → ?"


@dataclass(frozen=True, slots=True)
class Answer:
    """`hops` are in the order walked. In the model's, what the graph lacks has an empty id.

    `confidence` is the chance that the question was read rightly, and 0 for `unknown`. The LLM
    planner gives none, and of a question read as a whole from passages it is the reader's.
    `entities` are those that `values` name, or None if the method does not say.
    """

    question: str
    text: str
    values: list[str]
    status: Status
    hops: list[Fact]
    missing: list[MissingHop]
    version: str
    confidence: float | None = None
    entities: tuple[Entity, ...] | None = field(default=None, repr=False, compare=False)

    @property
    def citations(self) -> list[Citation]:
        """The sentences that its hops rest on."""
        return list(dict.fromkeys(cited for hop in self.hops for cited in hop.citations))

    @classmethod
    def to(
        cls, item: Item, text: str, hops: Sequence[Fact] = (), missing: Sequence[MissingHop] = ()
    ) -> "Answer":
        """A method's one answer to an item, or with no text `unknown`."""
        values, status = ([text], Status.ANSWERED) if text else ([], Status.UNKNOWN)
        version, confidence = item.view.version, None if text else 0.0
        return cls(item.question, text, values, status, [*hops], [*missing], version, confidence)

    def __str__(self) -> str:
        return self.text
