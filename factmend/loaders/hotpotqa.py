"""HotpotQA: questions with their paragraphs, as the authors or the Hugging Face Hub give them."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from factmend.errors import InputError
from factmend.graph.values import Literal
from factmend.loaders.parquet import json_or_parquet_objects

Paragraph = tuple[str, tuple[str, ...]]
# A paragraph's title, and the place of a sentence in it.
Supporting = tuple[str, int]


class Example(NamedTuple):
    """A test file gives no `answer`, `supporting` or `kind`. Texts are exactly the file's."""

    id: str
    question: str
    context: tuple[Paragraph, ...]
    answer: str | None
    supporting: frozenset[Supporting]
    kind: str
    line: int


def read_examples(path: str | os.PathLike[str]) -> Iterator[Example]:
    """Stream the validated questions of a JSON, JSON Lines or Parquet file."""
    name = os.fspath(path)
    seen: set[str] = set()
    for line, record in json_or_parquet_objects(path):
        try:
            example = _example(record, line)
        except ValueError as error:
            raise InputError(name, line, f"in a HotpotQA question, {error}; mend it.") from None
        if example.id in seen:
            raise InputError(name, line, f"the id {example.id!r} is given twice; remove one.")
        seen.add(example.id)
        yield example
    if not seen:
        raise InputError(name, 0, "it holds no question; check the path.")


def supporting_facts(listed: object) -> frozenset[Supporting]:
    """Raises ValueError for what is not a list of them."""
    facts = set()
    for pair in _pairs(listed, "sent_id"):
        match pair:
            case [str(title), int() | Literal() as place] if str(place).isdecimal():
                facts.add((title, int(str(place))))
            case _:
                raise ValueError("supporting facts must be a list of [title, sentence index]")
    return frozenset(facts)


def _example(record: Mapping[str, object], line: int) -> Example:
    answer, supporting = record.get("answer"), record.get("supporting_facts")
    return Example(
        _text(record.get("_id", record.get("id")), "_id"),
        _text(record.get("question"), "question"),
        tuple(map(_paragraph, _pairs(record.get("context") or [], "sentences"))),
        None if answer in (None, "") else _text(answer, "answer"),
        supporting_facts(supporting or []),
        kind if isinstance(kind := record.get("type"), str) else "",
        line,
    )


def _text(value: object, name: str) -> str:
    if not (isinstance(value, str | Literal) and str(value).strip()):
        raise ValueError(f"{name} is missing or is not a text")
    return str(value)


def _paragraph(pair: object) -> Paragraph:
    match pair:
        case [str(title), list(sentences)] if all(isinstance(one, str) for one in sentences):
            return title, tuple(sentences)
    raise ValueError("context must be a list of [title, [sentences]]")


def _pairs(listed: object, second: str) -> list[object]:
    """The Hub's copy holds pairs as two columns. What is neither fails as a pair."""
    if isinstance(listed, dict):
        match listed.get("title"), listed.get(second):
            case list(titles), list(others) if len(titles) == len(others):
                return list(zip(titles, others, strict=True))
    return listed if isinstance(listed, list) else [None]
