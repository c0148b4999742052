"""What the engine asks of a reader, and what it makes of several sources."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from factmend.graph.passages import Citation, Passage


class Asked(NamedTuple):
    question: str
    passages: tuple[Passage, ...]


class Finding(NamedTuple):
    """A short answer: words of the text, "yes" or "no". The first citation is where it stands."""

    text: str
    citations: tuple[Citation, ...]
    chance: float


class Reader(Protocol):
    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        """Each question's best answer from its passages as one text. None if they hold none."""


class Verdict(NamedTuple):
    """All that the sources say, with answers that agree as one finding. No findings is unknown.

    Several are the members of a list, unless they are in conflict.
    """

    findings: tuple[Finding, ...] = ()
    is_conflict: bool = False
