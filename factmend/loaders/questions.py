"""Questions with their answers, as JSON or JSON Lines."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.values import Literal
from factmend.loaders.jsonstream import json_objects
from factmend.loaders.text import clean_text
from factmend.loaders.textfile import TextFile

MAX_QUESTIONS = 100_000


class Question(NamedTuple):
    """With no answers, the graph should have none. Scores are given for each of `groups` too."""

    text: str
    answers: tuple[str, ...]
    groups: tuple[str, ...] = ()
    line: int = 0


def read_questions(path: str | os.PathLike[str]) -> list[Question]:
    file = TextFile.at(path)
    questions: list[Question] = []
    for line, record in json_objects(file):
        if len(questions) == MAX_QUESTIONS:
            raise InputError(file.name, line, f"give at most {MAX_QUESTIONS:,} questions.")
        fields = {name.strip().casefold(): value for name, value in record.items()}
        questions.append(_question(fields, file.name, line))
    if not questions:
        raise InputError(file.name, 0, "there is no question in it; check the path.")
    return questions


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
