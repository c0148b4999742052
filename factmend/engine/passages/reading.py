"""What the engine asks of a reader, and what it makes of several sources."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from factmend.graph.passages import Citation, Passage


class Asked(NamedTuple):
    question: str
    passages: tuple[Passage, ...]


class Finding(NamedTuple):
    """A short answer: words of the text, "yes" or "no". The first citation is where it stands."""

    text: str
    citations: tuple[Citation, ...]
    chance: float


@runtime_checkable
class Reader(Protocol):
    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        """Each question's best answer from its passages as one text. None if they hold none."""


class Guess(NamedTuple):
    """An answer, and the chance that the text is in fact silent. Reading gives only sure ones."""

    finding: Finding
    doubt: float

    @property
    def is_sure(self) -> bool:
        return self.doubt < 0.5


class Stance(NamedTuple):
    """The chances that a text bears a statement out, is silent on it, and denies it."""

    yes: float
    silent: float
    no: float


@runtime_checkable
class Judge(Protocol):
    """What a reader may also offer, for sources to be compared more finely than by answers."""

    def guess(self, asked: Sequence[Asked]) -> list[Guess | None]:
        """As `read`, but also the answers that it doubts."""

    def stances(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        """Of each text towards its statement."""


class Verdict(NamedTuple):
    """All that the sources say, with answers that agree as one finding. No findings is unknown.

    Several are the members of a list, unless they are in conflict.
    """

    findings: tuple[Finding, ...] = ()
    is_conflict: bool = False
