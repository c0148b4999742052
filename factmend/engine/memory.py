"""The lowest rank of knowledge: what the model remembers. It is never stored as a fact."""

import re
from collections.abc import Sequence
from dataclasses import replace

from factmend.engine.llm.driver import Driver, Prompt, ask
from factmend.engine.plan import Step
from factmend.engine.prompts import template

DOES_NOT_KNOW = "unknown"
NAME_TOKENS = 24

_ABBREVIATED = re.compile(r"(\.\w+|\b(Inc|Ltd|Co|Jr|Sr))\.$")
# They do not print, but Persian and Indic names are spelt with them.
_JOINERS = re.compile("[\u200c\u200d]")


class Memory:
    """It is never shown an edit, nor told which things have one, so none can sway it."""

    def __init__(self, llm: Driver) -> None:
        self._llm = llm

    def recall(self, hops: Sequence[tuple[str, Step]]) -> list[str | None]:
        """The object of each subject and step, or None where the model gives none."""
        names = ask(self._llm, [_prompt(*hop) for hop in hops], bare_name)
        return [name if name and is_known(name) else None for name in names]

    def choose(self, hops: Sequence[tuple[str, Step, Sequence[str]]]) -> list[str | None]:
        """Which of some labels is the object of each subject and step."""
        # They are not listed in the question, as a small model then takes the first.
        prompts = [replace(_prompt(name, step), choices=tuple(some)) for name, step, some in hops]
        return ask(self._llm, prompts, str)


def _prompt(subject: str, step: Step) -> Prompt:
    # A small model remembers more in plain text than in a chat.
    text = step.asking(subject)
    return replace(template("recall"), text=text, plain=True, max_tokens=NAME_TOKENS)


def is_known(name: str) -> bool:
    return name.casefold() not in ("", DOES_NOT_KNOW)


def bare_name(text: str) -> str | None:
    """A reply without its quotes and its full stop, unless that ends a word such as D.C."""
    name = text.strip()
    if not _ABBREVIATED.search(name):
        name = name.removesuffix(".")
    if len(name) > 2 and name[0] == name[-1] == '"':
        name = name[1:-1]
    return name if _JOINERS.sub("", name).isprintable() and name else None
