"""What typesetting, pasting and exporting do to a name, and how to see through it.

Nothing here is stored, so unlike the rules of `names` it may change with no migration.
"""

import html
import re
from contextlib import suppress
from urllib.parse import unquote

from factmend.graph.names import normalise

# Marks of direction, joiners and variation selectors.
_UNSEEN = re.compile("[\u061c\u200c-\u200f\u202a-\u202e\u2061-\u2069\ufe00-\ufe0f]")
# Before NFKC, which would make a space and an accent of the acute.
_KEYED = str.maketrans("‐‑‒–—―−‘‛ʼʻ`´′“”„", "-------'''''''\"\"\"")
# Between two numbers a space tells: Route 1 2 is not Route 12.
_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_FOOTNOTES = re.compile(r"(?<=\S)( ?\[(\d{1,3}|[a-z]|[a-z]+ needed)\]){1,9}$")
_WHOLE_FLOAT = re.compile(r"(?<=^\d)(\d*)\.0$")
# Not + or #, which end C++ and C#.
_MARKUP = " *†‡?!~`<>[]{}|®™©"


def as_keyed(name: str) -> str:
    """With nothing unseen, and with a keyboard's dashes and quotes."""
    return name if name.isascii() and "`" not in name else _UNSEEN.sub("", name).translate(_KEYED)


def typed_form(name: str) -> str:
    """A normalised name as anyone would type it. The lower case of İ keeps its dot as a mark."""
    return normalise(as_keyed(name)).replace("i\u0307", "i")


def unspaced(name: str) -> str:
    """ "J.K. Rowling" and "J. K. Rowling" give the same."""
    return _SPACE.sub("", typed_form(name))


def restored(name: str) -> str:
    """Without markup, footnotes, escapes, a wrong encoding or a spreadsheet's `.0`."""
    text = name
    with suppress(UnicodeError):
        text = text.encode("cp1252").decode()
    text = _FOOTNOTES.sub("", _UNSEEN.sub("", html.unescape(unquote(text))))
    return _WHOLE_FLOAT.sub(r"\1", as_keyed(text.strip(_MARKUP))) or name


def marked(squeezed: str) -> list[str]:
    """How the index lists a name that came with the commonest of those marks."""
    ends = ("\u200e", "\u200f", "*", "!", "?", "®", "[1]")
    starts = [f"\u200e{squeezed}", f"\u200f{squeezed}", f"\u202a{squeezed}\u202c"]
    return starts + [squeezed + end for end in ends]
