"""What the engine asks of a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar, runtime_checkable

from factmend.errors import FactmendError, ModelError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Prompt:
    """One request. Prompts with the same instructions and examples share a prefix.

    The reply must be one of `choices`, or else match all of the regular expression `pattern`. It
    ends before the first of `stop`, so by default it is one line. `lead` is what the model is
    taken to have replied so far, which the reply goes on from and does not repeat. Above a
    `temperature` of 0 the reply is sampled, in a way that `seed` fixes. With `plain`, a driver
    that can leaves out the chat template, and writes the turns after "Q:" and "A:".
    """

    text: str
    instructions: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    choices: tuple[str, ...] = ()
    pattern: str = ""
    max_tokens: int = 32
    lead: str = ""
    stop: tuple[str, ...] = ("\n",)
    temperature: float = 0.0
    seed: int = 0
    plain: bool = False


@dataclass(frozen=True, slots=True)
class Reply:
    """`text` has no space around it. `complete` is false if the reply was cut off or is not as
    its prompt demanded, or if the prompt did not fit the model.
    """

    text: str
    complete: bool = True
    prompt_tokens: int = field(default=0, compare=False)
    reply_tokens: int = field(default=0, compare=False)


@runtime_checkable
class Driver(Protocol):
    """A model is one method.

    A driver may have a `name` for reports. If it has an `identity`, which must change whenever
    its replies would, those are kept between runs.
    """

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Reply to each prompt, in the same order."""


@dataclass(slots=True)
class Usage:
    """`calls` are the prompts that reached the model, and the tokens are theirs. `cached` are the
    rest. Of all `parsed` replies, `unparseable` were incomplete or not in the form asked for.
    """

    calls: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    parsed: int = 0
    unparseable: int = 0


def ask(llm: Driver, prompts: Sequence[Prompt], parse: Callable[[str], T | None]) -> list[T | None]:
    """Each reply as parsed, or None if it is not whole or `parse` makes nothing of it."""
    replies = llm.generate(prompts) if prompts else []
    found = [
        # Someone else's driver may ignore the choices.
        parse(reply.text) if reply.complete and reply.text in (p.choices or [reply.text]) else None
        for p, reply in zip(prompts, replies, strict=True)
    ]
    if isinstance(usage := getattr(llm, "usage", None), Usage):
        usage.parsed += len(found)
        usage.unparseable += sum(one is None for one in found)
    return found


def checked_replies(llm: Driver, prompts: Sequence[Prompt]) -> list[Reply]:
    """A driver may be the user's own, and return anything."""
    replies = list(llm.generate(prompts) or ())
    if len(replies) != len(prompts) or not all(isinstance(r, Reply) for r in replies):
        raise ModelError(
            f"The driver {name_of(llm)} must return one factmend.Reply for each prompt."
        )
    return replies


def required(llm: Driver | None, method: str, example: str) -> Driver:
    """The model of a method that cannot do without one."""
    if llm is None:
        raise FactmendError(
            f"The method {method} needs a language model: give one as llm= or --llm, "
            f"for example {example}."
        )
    return llm


def name_of(llm: str | Driver) -> str:
    """What a result calls the model: a driver's `name` if it has one, and else its class."""
    return llm if isinstance(llm, str) else str(getattr(llm, "name", type(llm).__qualname__))
