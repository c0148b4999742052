"""Prompts, as text files: instructions, then examples of two lines each, between blank lines."""

from functools import cache
from importlib.resources import files

from factmend.engine.llm.driver import Prompt


@cache
def template(name: str) -> Prompt:
    """The prompt in `name`.txt, with no text of its own yet."""
    text = (files(__name__) / f"{name}.txt").read_text(encoding="utf-8")
    instructions, *blocks = text.strip().split("\n\n")
    examples = tuple((asked, reply) for asked, reply in map(str.splitlines, blocks))
    return Prompt("", instructions, examples)
