"""Training examples, put together from phrases whose words are marked with their steps."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from factmend.engine.encoder.network import Form
from factmend.training.domain import Move

_PARTS = re.compile(r"\[([^\[\]]+)\](\d*)|<([^<>]+)>|(\{\}|\{value\})|([^\[<{]+|.)")


class Piece(NamedTuple):
    """Some text. It is the name of path `name`, or says `steps`, each a path and a place on it."""

    text: str
    name: int | None = None
    steps: tuple[tuple[int, int], ...] = ()


Phrase = tuple[Piece, ...]


@dataclass(frozen=True, slots=True)
class Example:
    """Path 0 need not be named first. With no steps marked, the words are left to be learned."""

    pieces: Phrase
    form: Form
    paths: tuple[tuple[Move, ...], ...]
    lower_wins: bool = False

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Part(NamedTuple):
    """Of a template: marked words with their digits, a name, a hole or plain text."""

    marked: str
    digits: str
    name: str
    hole: str
    plain: str


@lru_cache(maxsize=100_000)
def parts(template: str) -> tuple[Part, ...]:
    return tuple(Part(*found) for found in _PARTS.findall(template))


def fill(
    template: str, steps: tuple[tuple[int, int], ...], inner: Phrase = (), value: Phrase = ()
) -> Phrase:
    """The template with its marked words saying `steps`, and with phrases in its holes."""
    pieces: list[Piece] = []
    for part in parts(template):
        if part.hole:
            pieces += inner if part.hole == "{}" else value
        else:
            pieces.append(Piece(part.marked or part.plain, None, steps if part.marked else ()))
    return tuple(pieces)
