"""What the engine asks of a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable


@dataclass(frozen=True, slots=True)
class Prompt:
    """One request. Prompts with the same instructions and examples share a prefix.

    The reply must be one of `choices`, or else match all of the regular expression `pattern`.
    With neither it is any one line.
    """

    text: str
    instructions: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    choices: tuple[str, ...] = ()
    pattern: str = ""
    max_tokens: int = 32


@dataclass(frozen=True, slots=True)
class Reply:
    """`complete` is false if the reply was cut off, or the prompt did not fit the model."""

    text: str
    complete: bool = True


@runtime_checkable
class Driver(Protocol):
    """A model is one method."""

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Reply to each prompt, greedily, in the same order."""


def name_of(llm: str | Driver) -> str:
    """What a result calls the model: a driver's `name` if it has one, and else its class."""
    return llm if isinstance(llm, str) else str(getattr(llm, "name", type(llm).__qualname__))
