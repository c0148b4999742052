"""Passages: text as a rank of knowledge, and the sentences of it that an answer cites."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Mark(NamedTuple):
    """An editor's tag on a sentence, by its place, saying that something else contradicts it."""

    sentence: int
    tag: str
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph or so. `source` is its row's own, or else its batch's name."""

    title: str
    sentences: tuple[str, ...]
    source: str = ""
    marks: tuple[Mark, ...] = ()
    # Saying the same again is no change. One that the caller holds has no commit.
    commit: str | None = field(default=None, compare=False)

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Citation:
    """One sentence of a passage, by its place from 0."""

    passage: Passage = field(repr=False)
    sentence: int

    @property
    def title(self) -> str:
        return self.passage.title

    @property
    def source(self) -> str:
        return self.passage.source

    @property
    def text(self) -> str:
        return self.passage.sentences[self.sentence]

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(mark for mark in self.passage.marks if mark.sentence == self.sentence)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Citation({self.title!r}, {self.sentence}, {self.text!r})"
