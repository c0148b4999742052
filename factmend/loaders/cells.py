"""What the text of one cell is: a name, a number or a date."""

import re
from dataclasses import replace
from functools import lru_cache

from factmend.graph.rows import Name
from factmend.graph.values import Kind, Literal, as_date, as_literal, as_number
from factmend.loaders.dates import FIRST_WORD, spelled_date
from factmend.loaders.numerals import spelled_number
from factmend.loaders.readings import Doubt, Spelled

_LONGEST_SPELLING = 64
_DECLARED_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?")
_PLAIN_MARKS = str.maketrans(
    "−–’\xa0\u202f\u2009０１２３４５６７８９．，－／：", "--'   0123456789.,-/:"
)
_DIGITS = frozenset("0123456789.#-−–(０１２３４５６７８９－")
_starts_as_date = re.compile(FIRST_WORD, re.IGNORECASE).match


class Typed(str):
    """The text of a value that came with its kind, such as a JSON number. It needs no guess."""

    kind: Kind

    @classmethod
    def of(cls, text: str, kind: Kind) -> "Typed":
        typed = cls(text)
        typed.kind = kind
        return typed


def guessed(text: str) -> Literal | None:
    """Read trimmed text of no declared kind. None means that it is a name."""
    if text[0] not in _DIGITS and not _starts_as_date(text):
        return None
    # Dates and amounts recur in a table. Long texts would only fill the cache.
    return _guessed(text) if len(text) <= _LONGEST_SPELLING else as_literal(text)


def typed_value(text: str, kind: Kind) -> Name | Literal | None:
    """Read `text`, in its plain spelling only, as a given kind. None means that it is not one."""
    if kind is Kind.ENTITY:
        return Name(text)
    if kind is Kind.DATE:
        return as_date(text)
    if kind is Kind.NUMBER:
        return typed_number(text)
    return Literal(kind, text)


def typed_number(text: str) -> Literal | None:
    """Text that is said to be a number may have a sign, leading zeros or an exponent."""
    is_number = _DECLARED_NUMBER.fullmatch(text)
    return Literal(Kind.NUMBER, text.removeprefix("+")) if is_number else None


def declared(text: str, kind: Kind) -> Name | Literal | None:
    """Read `text`, in any usual spelling, as a given kind. None means that it is not one."""
    plain = typed_value(text, kind)
    # A plain spelling is kept, but for a decimal point, which may group thousands, and for the
    # midnight that a spreadsheet adds to a day.
    if plain and not (" " in text if kind is Kind.DATE else kind is Kind.NUMBER and "." in text):
        return plain
    spelled = guessed(text.removeprefix("+") or text)
    is_kept = plain and ("e" in text.lower() or text.lstrip("+-").startswith("."))
    if spelled is None or spelled.kind is not kind or is_kept:
        return plain
    if not isinstance(spelled, Spelled):
        return spelled
    if spelled.doubt is Doubt.SPACES:
        return spelled.readings["number"]
    return replace(spelled, is_declared=True) if spelled.usual == "." else spelled


@lru_cache(maxsize=1 << 15)
def _guessed(typed: str) -> Literal | None:
    if plain := as_number(typed):
        if "." not in typed:
            return plain
        if typed[-4:-3] != ".":
            return Spelled(Kind.NUMBER, typed, Doubt.DECIMAL, {".": plain})
    elif "00:00" not in typed and (plain := as_literal(typed)):
        return plain
    text = typed if typed.isascii() else typed.translate(_PLAIN_MARKS)
    return spelled_number(text, typed) or spelled_date(text, typed) or as_literal(text)
