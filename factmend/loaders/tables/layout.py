"""Where a table's rows begin and what each of its columns is, once that has been found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from factmend.errors import InputError
from factmend.loaders.headings import parts_named

# A row's line, and its cells.
Line = tuple[int, list[str]]


class RelationColumn(NamedTuple):
    """A column of a wide table. `id_place` is that of its objects' ids, or -1."""

    place: int
    relation: str
    id_place: int = -1


@dataclass(frozen=True, slots=True)
class Layout:
    """`line` is the header's or, where there is none, the first row's."""

    line: int
    has_header: bool
    # One for each column, and empty where it has none.
    headings: Sequence[str]
    places: Mapping[str, int]
    relations: Sequence[RelationColumn] = ()
    # The place of numbers that tell the rows of this table apart, and mean nothing outside it.
    numbering: int | None = None
    # What was taken for what, unless the table or the caller said it.
    guess: str = ""

    def name_of(self, place: int) -> str:
        heading = self.headings[place] if place < len(self.headings) else ""
        return heading or f"column {place + 1}"

    @property
    def used(self) -> set[int]:
        paired = (place for column in self.relations for place in (column.place, column.id_place))
        return {*self.places.values(), *paired} - {-1}


def places_of(columns: Sequence[str | None], file: str, line: int) -> dict[str, int]:
    """Where each column of a table of triples is."""
    places: dict[str, int] = {}
    for place, column in enumerate(columns):
        if column and places.setdefault(column, place) != place:
            cause = (
                f"the header names {column} twice; remove one, or choose with the columns option."
            )
            raise InputError(file, line, cause)
    # A table that only lifts edits has an op and needs no object.
    found = parts_named(places) | ({"object"} if "op" in places else set())
    for part in ("subject", "relation", "object"):
        if part not in found:
            cause = (
                f"there is no column named {part}; add one, name it with columns='{part}=HEADING', "
                "or give the wide option if each column is a relation."
            )
            raise InputError(file, line, cause)
    return places
