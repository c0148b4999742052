"""What the tools give: the wire's documents, less the fields that would only fill a context."""

import json
from typing import Any, Self

from pydantic import BaseModel, Field

from factmend.engine.answer import Status
from factmend.graph.facts import Origin

# Of a result's JSON. Hosts cut or refuse a long one, and it would crowd out the agent's task.
MAX_CHARACTERS = 20_000
# The most entries of a list and characters of a text, tried in turn until the result fits.
_CUTS = ((100, 2000), (50, 1000), (25, 500), (12, 300), (6, 200), (3, 100), (1, 50))


class Fact(BaseModel):
    subject: str
    relation: str
    object: str
    subject_id: str | None
    object_id: str | None = Field(description="None for a text, a number or a date.")
    origin: Origin = Field(
        description="edit: a correction. graph: a loaded fact. passage: read from a stored text. "
        "model: a language model's memory, which nothing vouches for."
    )
    commit: str | None
    source: str
    note: str


class Citation(BaseModel):
    title: str
    text: str


class Hop(Fact):
    citations: list[Citation]


class MissingHop(BaseModel):
    subject: str
    relation: str
    backward: bool = Field(description="`subject` is then the known object.")
    is_emptied: bool = Field(description="Edits have removed all that it held.")


class Commit(BaseModel):
    id: str
    kind: str
    author: str
    time: str
    message: str


class Change(BaseModel):
    subject: str
    relation: str
    before: list[Fact]
    after: list[Fact]


class Revision(Change):
    commit: Commit


class Result(BaseModel):
    notes: list[str] = Field(description="What to know, or to do next.")
    truncated: bool = Field(
        default=False, description="Lists or texts were cut short to fit. A cut text ends in …"
    )

    @classmethod
    def fitted(cls, **fields: Any) -> Self:
        whole = cls.model_validate(fields).model_dump(mode="json")
        for entries, characters in _CUTS:
            document = _cut(whole, entries, characters)
            if len(json.dumps(document, ensure_ascii=False)) <= MAX_CHARACTERS:
                break
        return cls.model_validate(document | {"truncated": document != whole})


class Answer(Result):
    status: Status = Field(
        description="conflict: sources disagree. ambiguous: several things share a name. "
        "unknown: `missing` names the hop that is not known."
    )
    text: str = Field(description="The answer, or empty where there is none.")
    values: list[str] = Field(description="Several for a list, a conflict or a shared name.")
    confidence: float | None = Field(description="The chance that the question was read rightly.")
    hops: list[Hop] = Field(description="The facts that lead to the answer, in order.")
    missing: list[MissingHop]
    version: str


class Facts(Result):
    facts: list[Fact]
    total: int = Field(description="How many there are, shown or not.")
    version: str


class Revisions(Result):
    revisions: list[Revision] = Field(description="Newest first.")
    has_more: bool = Field(description="There are older ones than `limit` lets through.")
    version: str


class Outcome(Result):
    commit: str | None = Field(description="None if nothing was written.")
    branch: str
    needs_review: bool = Field(description="The edit counts only once the owner has merged it.")
    changes: list[Change]
    new_entities: int = Field(description="How many names the graph had not seen before.")
    new_relations: list[str]


def _cut(value: Any, entries: int, characters: int) -> Any:
    if isinstance(value, dict):
        return {name: _cut(held, entries, characters) for name, held in value.items()}
    if isinstance(value, list):
        return [_cut(held, entries, characters) for held in value[:entries]]
    if isinstance(value, str) and len(value) > characters:
        return value[: characters - 1] + "…"
    return value
