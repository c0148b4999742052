"""Typed values: texts, numbers and dates that keep their type and precision."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import lru_cache


class Kind(StrEnum):
    """What a value is."""

    ENTITY = "entity"
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"


@dataclass(frozen=True, slots=True, order=True)
class Literal:
    """A value that is not an entity. It is kept as text, so `1.50` and `1952-03` stay as given."""

    kind: Kind
    label: str
    # A row said so with `object_type`, so an edit never takes it for the entity of that name.
    is_fixed: bool = field(default=False, compare=False, repr=False, kw_only=True)

    def __str__(self) -> str:
        return self.label


# No leading zero or plus sign: 007 and +4420794 are names. No exponent: so is the part number 2E5.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_DATE = re.compile(
    r"(?P<year>-?[0-9]{4,})(-(?P<month>[0-9]{2})(-(?P<day>[0-9]{2})"
    r"([T ](?P<time>[0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?(Z|[+-][0-9]{2}:[0-9]{2})?))?)?)?"
)


def as_number(text: str) -> Literal | None:
    """Read a plain decimal number."""
    return Literal(Kind.NUMBER, text) if _NUMBER.fullmatch(text) else None


def as_date(text: str) -> Literal | None:
    """Read an ISO date at the precision of a year, a month, a day or a time of day."""
    match = _DATE.fullmatch(text)
    if not match:
        return None
    # The calendar repeats every 400 years, which lets `datetime` check years outside its range.
    year = 2000 + int(match["year"][-4:]) % 400
    month, day, time = match["month"] or "01", match["day"] or "01", match["time"] or "00:00"
    try:
        datetime.fromisoformat(f"{year}-{month}-{day}T{time}")
    except ValueError:
        return None
    return Literal(Kind.DATE, text.replace(" ", "T"))


def as_literal(text: str) -> Literal | None:
    """Read untyped text as a number or a date. None means that it is a name."""
    if text[:1] not in "-0123456789" or not (text[-1:].isdigit() or text.endswith("Z")):
        return None
    # Dates and amounts recur in a table. Long texts would only fill the cache.
    return _read_short(text) if len(text) < 40 else _read(text)


def _read(text: str) -> Literal | None:
    # A four-digit year keeps codes such as 12345-01 from being taken for dates.
    return as_number(text) or (as_date(text) if text[4:5] == "-" else None)


_read_short = lru_cache(maxsize=1 << 15)(_read)
