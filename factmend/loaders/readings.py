"""A cell whose spelling says something of its file, or needs the file to say what it means."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from factmend.graph.rows import Name
from factmend.graph.values import Kind, Literal


class Doubt(StrEnum):
    """What a spelling may leave open. The first two are also the options that settle them."""

    DATES = "dates"
    DECIMAL = "decimal"
    # 612 345 678 is an amount or a telephone number.
    SPACES = "spaces"
    # No file settles these two.
    CENTURY = "century"
    UNREAD = "unread"


@dataclass(frozen=True, slots=True)
class Spelled(Literal):
    """A cell as typed, with its meaning under each convention that it fits.

    One that fits only one convention is evidence for it. `usual` is taken where there is none.
    """

    doubt: Doubt
    readings: Mapping[str, Name | Literal]
    usual: str = ""
    is_declared: bool = False


def unread(text: str) -> Spelled:
    """A name that the user may have meant as a date or a number."""
    return Spelled(Kind.TEXT, text, Doubt.UNREAD, {"": Name(text)})
