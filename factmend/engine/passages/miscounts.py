"""A sentence that gives a count and lists another: "It has four towns: Ebb, Tarn and Vale"."""

import re

from factmend.engine.magnitudes import MONTH
from factmend.engine.number_words import in_digits
from factmend.engine.passages.claims import OPPOSITE
from factmend.engine.passages.evidence import stated
from factmend.engine.passages.lists import members
from factmend.engine.passages.reading import Finding

_COUNT = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[2-9]|1\\d"
_MONTH = rf"(?i:{'|'.join(MONTH)})\b"
_THINGS = rf"(?: [a-z-]+){{0,2}} (?P<noun>[a-z]+s)(?: (?!(?:and|or|{_COUNT})\b)[\w'’-]+){{0,7}}?"
_AFTER = r"(?::|,? namely|,? which are| [–—-]) (?P<list>[^:()–—]+?)(?: [–—]|\.?$)"
_LISTED = re.compile(
    rf"(?<![\w,.–-])(?P<count>(?i:{_COUNT})){_THINGS}(?:{_AFTER}| \((?P<aside>[^()]+)\))"
)
_BOUNDED = re.compile(r"(?i)\b(?:than|least|most|over|under|about|around|to|of|first|top|last) $")
_SOME = re.compile(
    r"\b(?:includ\w+|such as|as well as|among|others?|etc|e\.g|each|both|which|who|\d+ [a-z])"
)


def recounted(question: str, first: Finding) -> Finding | None:
    """The answer that the list gives, if it is about that count and differs from it."""
    text = stated(first.citations[0].text)
    for found in _LISTED.finditer(text):
        listed = found["list"] or found["aside"]
        if _SOME.search(listed) or _BOUNDED.search(text, 0, found.start()):
            continue
        names = members(listed)
        count, size = in_digits(found["count"]), str(len(names))
        # Members that are no names may be parts of one phrase.
        if len(names) < 2 or count == size or any(n.removeprefix("the ").islower() for n in names):
            continue
        # In "on 4 May" the figure counts nothing.
        counted = rf"\b(?:{count}|{size}) (?!{_MONTH})[^\W\d]"
        if first.text in OPPOSITE and re.search(counted, in_digits(question)):
            return first._replace(text=OPPOSITE[first.text])
        if re.fullmatch(rf"{count}(?:(?: [a-z-]+)* {found['noun']}\b.*)?", in_digits(first.text)):
            return first._replace(text=size)
    return None
