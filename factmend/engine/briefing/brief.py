"""A chat, and what the graph has to say to it."""

from dataclasses import dataclass

from factmend.engine.answer import Answer, MissingHop
from factmend.graph.facts import Fact

SYSTEM, USER, ASSISTANT = "system", "user", "assistant"


@dataclass(frozen=True, slots=True)
class Turn:
    role: str
    text: str


@dataclass(frozen=True, slots=True)
class Brief:
    """The facts that bear on a chat's last user turn. It is false if there are none.

    `emptied` are slots that bear on it, and that edits have left with no value. `answer` is there
    if the turn could be read as just one question, which is then written out with its names.
    `is_cut` means that more facts bear than are given. The turn `is_question` if it asks for a
    value, and not for a task to be done or for all that is known of a thing.
    """

    version: str
    hops: tuple[Fact, ...] = ()
    emptied: tuple[MissingHop, ...] = ()
    answer: Answer | None = None
    is_cut: bool = False
    is_question: bool = False

    def __bool__(self) -> bool:
        return bool(self.hops or self.emptied)
