"""What the routes take. Only types are checked here: the client checks the rest."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

# A text, a title with its text or its sentences, or a record as in a file of passages.
Passage = str | list[str | list[str]] | dict[str, Any]
Value = str | int | float


class _Body(BaseModel):
    # A misspelt `dry_run` must not become a write.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Question(_Body):
    question: str = Field(examples=["Who is the author of Tidewater?"])
    passages: list[Passage] | None = Field(None, description="Text to read beside the graph.")


class Questions(_Body):
    questions: list[str] = Field(examples=[["Who is the author of Tidewater?"]])
    passages: list[list[Passage] | None] | None = Field(None, description="A list a question.")


class _Write(_Body):
    message: str = Field("", description="Why, for the log.")
    dry_run: bool = Field(False, description="Write nothing, and give the `diff`.")
    expect: str | None = Field(None, description="Refuse unless the branch is at this version.")


class Edit(_Write):
    subject: str = Field(description="Alone, it is a sentence.", examples=["Norland"])
    relation: str | None = Field(None, examples=["head of government"])
    object: Value | None = Field(None, examples=["Ada Quill"])
    op: str | None = Field(None, description="set, add, retract or lift.", examples=["set"])
    old_object: Value | None = Field(None, description="The one value to replace.")
    source: str = ""
    note: str = ""
    strict: bool = Field(False, description="Refuse a new name that is close to a known one.")


class Revert(_Write):
    commit: str = Field(examples=["main"])


class Upload(BaseModel):
    """The query of `load` and `apply`. What reads another server is not among it."""

    model_config = ConfigDict(extra="forbid")

    branch: str | None = Field(None, description="A branch; by default the server's own.")
    filename: str | None = Field(
        None, description="A name, never a path. Its suffix hints at the format."
    )
    name: str | None = Field(None, description="The batch's name; by default `filename`.")
    message: str = Field("", description="Why, for the log.")
    dry_run: bool = Field(False, description="Write nothing, and give the `diff`.")
    expect: str | None = Field(None, description="Refuse unless the branch is at this version.")
    strict: bool = Field(False, description="Refuse a new name that is close to a known one.")
    replace: bool = Field(False, description="Drop what the name gave and no longer gives.")
    read_as: Literal["sentences", "passages"] | None = None
    columns: str | None = Field(None, description="As `--columns` of the command line.")
    wide: bool | None = None
    sheet: str | None = None
    dates: Literal["dmy", "mdy"] | None = None
    decimal: Literal[".", ","] | None = None
    language: str | None = None


class EditsUpload(Upload):
    wins: Literal["first", "last"] | None = Field(None, description="Of contradicting rows.")
