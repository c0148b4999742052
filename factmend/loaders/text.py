"""Trimming and checking one piece of a user's text."""

import re
from collections.abc import Iterable, Sequence

from factmend.errors import InputError

MAX_TEXT = 100_000

_SURROGATE = re.compile("[\ud800-\udfff]")
# A zero-width space, a word joiner and a byte-order mark: pasting and joining files leave them.
PADDING = "\u200b\u2060\ufeff" + "".join(filter(str.isspace, map(chr, range(0x3001))))


def clean_text(text: str, what: str = "text", file: str = "", line: int = 0) -> str:
    """Trim `text`, and refuse what no store can keep. `what` names it in the error."""
    if len(text) > MAX_TEXT:
        cause = f"the {what} has {len(text):,} characters; shorten it to at most {MAX_TEXT:,}."
        raise InputError(file, line, cause)
    if text.isprintable():
        return text.strip()
    if "\0" in text:
        raise InputError(file, line, f"the {what} holds a NUL character; remove it.")
    if half := _SURROGATE.search(text):
        cause = f"the {what} holds half of a Unicode character (U+{ord(half[0]):04X}); remove it."
        raise InputError(file, line, cause)
    return text.strip(PADDING).replace("\r\n", "\n").replace("\r", "\n")


def clean_cells(cells: Sequence[str], names: Sequence[str], file: str, line: int) -> Iterable[str]:
    """`clean_text` for each cell of a row, with one check for all where none is unusual."""
    whole = "".join(cells)
    if len(whole) <= MAX_TEXT and whole.isprintable():
        return map(str.strip, cells)
    return [clean_text(*pair, file, line) for pair in zip(cells, names, strict=True)]


def quoted(text: str) -> str:
    """The start of `text`, fit to be shown in a one-line message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def first_few(texts: Iterable[str], most: int) -> str:
    """As in "a, b and 3 more"."""
    every = list(texts)
    more = len(every) - most
    return ", ".join(every[:most]) + (f" and {more:,} more" if more > 0 else "")
