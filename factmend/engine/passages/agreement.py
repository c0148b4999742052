"""Whether two short answers say the same."""

import re
from collections.abc import Iterable

from factmend.engine.magnitudes import compare, magnitude
from factmend.graph.names import fold
from factmend.graph.view import View


def agree(one: str, other: str, view: View | None = None) -> bool:
    if (a := magnitude(one)) and (b := magnitude(other)):
        return a.unit == b.unit and not compare(a, b)
    return fold(one) == fold(other)


def members(text: str) -> list[str]:
    """A list's members. What is no list is its own one member."""
    return re.split(r",? and |, ", text) if " and " in text else [text]


def most_precise(texts: Iterable[str]) -> str:
    """Of answers that agree, the one that says most."""
    return max(texts, key=len)
