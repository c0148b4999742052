"""Questions with their answers, as JSON or JSON Lines."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.values import Literal
from factmend.loaders.listing import read_listing
from factmend.loaders.text import clean_text

MAX_QUESTIONS = 100_000
# In characters.
MAX_QUESTION = 2000


class Question(NamedTuple):
    """With no answers, the graph should have none. Scores are given for each of `groups` too."""

    text: str
    answers: tuple[str, ...]
    groups: tuple[str, ...] = ()
    line: int = 0


def read_questions(path: str | os.PathLike[str]) -> list[Question]:
    return read_listing(path, "question", MAX_QUESTIONS, _question)


def _question(fields: Mapping[str, object], file: str, line: int) -> Question:
    def text(value: object, what: str) -> str:
        if isinstance(value, bool) and what == "answer":
            return "yes" if value else "no"
        if isinstance(value, str | Literal) and (found := clean_text(str(value), what, file, line)):
            return " ".join(found.split())
        raise InputError(file, line, f"the {what} is missing or is not a text; give one.")

    answers = fields.get("answers", fields.get("answer"))
    listed = answers if isinstance(answers, list) else [answers]
    kind = fields.get("kind")
    return Question(
        text(fields.get("question"), "question"),
        tuple(text(answer, "answer") for answer in listed),
        (text(kind, "kind"),) if kind else (),
        line,
    )
