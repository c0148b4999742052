"""The benchmark's five prompts."""

from functools import cache
from importlib.resources import files

from factmend.engine.llm.driver import Prompt
from factmend.loaders.wikicontradict import Row

# By number: what reports call it, its file, and the passages that it shows.
PROMPTS = {
    1: ("no passage", "memory", ()),
    2: ("the first passage", "text", (0,)),
    3: ("the second passage", "text", (1,)),
    4: ("both passages", "text", (0, 1)),
    5: ("both, told of contradictions", "contradiction", (0, 1)),
}


def prompt_for(row: Row, number: int, max_tokens: int) -> Prompt:
    """The passages come first, so that a driver reads them once for several prompts."""
    _, name, shown = PROMPTS[number]
    text = "\n".join(row.passages[place] for place in shown)
    asked = _wording(name).format(text=text, question=row.question)
    return Prompt(asked, max_tokens=max_tokens, stop=())


@cache
def _wording(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()
