"""A name with or without its legal form or title: Acme and Acme Ltd, Eva Lund and Dr Eva Lund.

`other_forms` says where to look in the name index, and `is_other_form` judges what is found there.
"""

from typing import NamedTuple

from factmend.graph.closeness import LEGAL_FORMS, TITLES
from factmend.graph.names import fold, unqualified

_SAME = {"limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co"}
_SAME |= {"and": "&", "professor": "prof"}
# Walt Disney is not the Walt Disney Company, so that word only stands for "Co".
_ENDINGS = [
    *((form,) for form in LEGAL_FORMS if form != "company"),
    *((form,) for form in ("lp", "spa", "srl", "sarl", "sas", "ab", "as", "oy", "aps", "kg")),
    *((first, "ltd") for first in ("co", "pty", "pvt", "pte")),
    *(("&", "co"), ("and", "co"), ("gmbh", "&", "co", "kg")),
]
_LONGEST_FIRST = sorted(
    {tuple(_SAME.get(word, word) for word in ending) for ending in _ENDINGS},
    key=lambda ending: -len(ending),
)
# These are words or surnames too, unless they have more capitals or full stops: Bath Spa.
_ALSO_WORDS = frozenset({"sa", "spa", "sas", "ab", "as", "kg"})


class _Parts(NamedTuple):
    """A firm's title is part of its core."""

    title: str
    core: str
    ending: tuple[str, ...]


def other_forms(name: str) -> set[str]:
    """The names that may be other forms of this one. Their number does not depend on the graph."""
    title, core, ending = _parts(name)
    found = {" ".join(filter(None, [title, core, *each])) for each in _ENDINGS}
    if ending:
        return {core, f"{core} company", *found}
    titles = (*TITLES, "professor") if " " in core else ()
    return found | {f"{each} {core}" for each in titles} | ({core} if title else set())


def is_other_form(written: str, known: str) -> bool:
    """One may lack what the other has, but Acme Ltd is not Acme GmbH, nor Mr Bo Lind Mrs."""
    one, other = _parts(written), _parts(unqualified(known))
    if not (one.ending or other.ending):
        is_one_title = one.title == other.title or "" in (one.title, other.title)
        return is_one_title and fold(one.core) == fold(other.core)
    if fold(f"{one.title} {one.core}") != fold(f"{other.title} {other.core}"):
        return False
    if one.ending and other.ending:
        return one.ending == other.ending
    return not fold(written if one.ending else unqualified(known)).endswith("company")


def has_legal_form(name: str) -> bool:
    return bool(_parts(name).ending)


def _parts(name: str) -> _Parts:
    written = name.replace(",", ", ").split()
    words = tuple(_SAME.get(word := fold(each), word) for each in written)
    for ending in _LONGEST_FIRST:
        if len(words) > len(ending) and words[-len(ending) :] == ending:
            last = written[-1]
            if len(ending) > 1 or words[-1] not in _ALSO_WORDS or _is_abbreviated(last):
                return _Parts("", " ".join(written[: -len(ending)]), ending)
    # Before a single word a title is part of the name: Dr Pepper.
    if len(words) > 2 and words[0] in TITLES:
        return _Parts(words[0], " ".join(written[1:]), ())
    return _Parts("", " ".join(written), ())


def _is_abbreviated(word: str) -> bool:
    return "." in word[:-1] or not word[1:].islower()
