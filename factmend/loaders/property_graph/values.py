"""A node's properties as typed values."""

import math
import re
from decimal import Decimal
from typing import Any

from factmend.graph.values import Kind, Literal, as_date
from factmend.loaders.text import clean_text

MAX_ITEMS = 1_000
# A longer list of fractions is an embedding, and no one's fact.
MAX_FLOATS = 16

_EMBEDDING = re.compile("embed|vector", re.IGNORECASE)
# As Neo4j spells dates and times. The offset before a zone's name says as much as the name.
_MOMENT = re.compile(r"(?:\+(?=\d{5}))?(-?\d{4,}-\d\d-\d\d(?:T[\d:.Z+-]+)?)(?:\[[\w/+-]+\])?")
_GEOGRAPHIC = (4326, 4979)


def values_of(key: str, value: Any) -> list[Literal] | None:
    """A list gives a value for each item, and an empty text none. None cannot be kept."""
    items = value if isinstance(value, list) else [value]
    if len(items) > 1 and isinstance(items[0], float) and _EMBEDDING.search(key):
        return None
    values = []
    for item in items:
        if (literal := _literal(item)) is None:
            return None
        if literal.label:
            values.append(literal)
    return values


def _literal(value: Any) -> Literal | None:
    if isinstance(value, str):
        if "\0" in value:
            return None
        # Dates are as often kept in strings. Other strings stay text: 007 and 1984 are codes.
        moment = _MOMENT.fullmatch(value)
        return (moment and as_date(moment[1])) or Literal(Kind.TEXT, clean_text(value))
    if isinstance(value, bool):
        return Literal(Kind.TEXT, "true" if value else "false")
    if isinstance(value, int):
        return Literal(Kind.NUMBER, str(value))
    if isinstance(value, float):
        return Literal(Kind.NUMBER, _decimal(value)) if math.isfinite(value) else None
    if hasattr(value, "srid"):
        x, y, *height = map(_decimal, value)
        # Neo4j has the longitude first, and maps the latitude.
        plane = (y, x) if value.srid in _GEOGRAPHIC else (x, y)
        return Literal(Kind.TEXT, ", ".join((*plane, *height)))
    return None


def _decimal(value: float) -> str:
    return format(Decimal(repr(value)), "f")
