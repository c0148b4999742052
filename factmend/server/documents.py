"""What the routes give, for the OpenAPI document. `client.wire` builds the replies themselves."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from factmend.engine.answer import MissingHop, Status
from factmend.graph.commits import Report
from factmend.graph.facts import Origin
from factmend.graph.values import Kind


class _Recorded(BaseModel):
    records: dict[str, Any] = Field({}, description="For the Python client. It may change.")


class Health(BaseModel):
    status: Literal["ok"]


class Head(BaseModel):
    version: str = Field(description='The id of the newest commit, or "empty".')
    branch: str
    graph: str
    can_write: bool = Field(description="Whether this request's token may.")
    llm: bool = Field(description="Whether the server has a language model.")


class Fact(_Recorded):
    subject: str
    relation: str
    object: str
    subject_id: str | None
    relation_id: str | None
    object_id: str | None
    object_type: Kind
    origin: Origin
    commit: str | None
    source: str
    note: str


class Citation(_Recorded):
    title: str
    source: str
    sentence: int = Field(description="Its place in its passage, from 0.")
    text: str
    marks: list[str]


class Hop(Fact):
    citations: list[Citation]
    overrides: list["Hop"] = Field(description="What passages say against this edit.")


class Answer(_Recorded):
    question: str
    text: str = Field(description="Empty where there is no answer.")
    values: list[str] = Field(description="Several for a list, a conflict or a homonym.")
    status: Status
    confidence: float | None = Field(description="The chance that the question was read rightly.")
    hops: list[Hop]
    missing: list[MissingHop]
    version: str = Field(description="The commit that it was answered from.")


class SlotChange(_Recorded):
    kind: Literal["slot"]
    subject: str
    relation: str
    before: list[Fact]
    after: list[Fact]


class OtherChange(_Recorded):
    kind: Literal["entity", "relation", "label", "check", "passage"]
    name: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None


Change = SlotChange | OtherChange


class Commit(_Recorded):
    id: str | None = Field(description="Null if nothing was written.")
    parent: str
    merged: str | None
    kind: str
    name: str
    message: str
    author: str
    time: datetime
    report: Report
    diff: list[Change] = Field([], description="Only after a dry run.")


class Revision(_Recorded):
    commit: Commit
    subject: str
    relation: str
    before: list[Fact]
    after: list[Fact]
    hidden: list[Fact] = Field(description="The base facts that an edit hides.")
    source: str
    note: str


class TextRevision(BaseModel):
    commit: Commit
    passages: list[OtherChange]


class DisputedSlot(_Recorded):
    kind: Literal["slot"]
    subject: str
    relation: str
    values: list[str]
    facts: list[Fact]


class MarkedSentence(BaseModel):
    kind: Literal["mark"]
    title: str
    source: str
    sentence: int
    text: str
    tag: str
    reason: str
    commit: str | None


class Error(BaseModel):
    error: str = Field(description="What went wrong, and what to do next.")
    type: str = Field("", description="The class that the Python client raises.")
    file: str = Field("", description="With `line` and `cause`, for a fault in an upload.")
    line: int = 0
    cause: str = ""
    conflicts: list[dict[str, Any]] = Field([], description="What stands in a revert's way.")


ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Error, "description": "Refused. Nothing was written."},
    503: {"model": Error, "description": "The store cannot be used now."},
}
