"""When two spellings are one name.

Derived ids and the name index are stored, so a change to these rules needs a migration.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import unquote

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Accents of Latin, Greek and Cyrillic only: in other scripts a mark makes another word.
_NOT_TELLING = re.compile(r"[\u0300-\u036f\s.,'\"‘’“”«»\-‐‑–—]")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_BETWEEN_DIGITS = re.compile(rf"(?<=\d){_NOT_TELLING.pattern}+(?=\d)")
_QUALIFIER = re.compile(r"(?<=\S)\s+\([^()]*\)$")
# Between two numbers a break tells: line 1-2 is not line 12.
_WORD_BREAK = re.compile(r"(?<=[^\W\d])[ \-‐‑–]+(?=\w)|(?<=\d)[ \-‐‑–]+(?=[^\W\d])")
_DERIVED = "name:"
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def normalise(name: str) -> str:
    """The form in which names are the same: whatever the case, spacing or Unicode form."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", _INVISIBLE.sub("", name)).replace("’", "'")
    return " ".join(name.casefold().replace("_", " ").split()) or " ".join(name.split())


def relation_words(name: str) -> str:
    """A relation's name as plain words: `reports_to` and `reportsTo` give `reports to`."""
    return normalise(_CAMEL_HUMP.sub(" ", name))


def relation_letters(name: str) -> str:
    """A looser form, however the words are parted: `birth-place` and `birthplace` are one."""
    return _WORD_BREAK.sub("", relation_words(name))


def name_form(of_relations: bool) -> Callable[[str], str]:
    return relation_words if of_relations else normalise


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A looser form, for questions: also without accents, punctuation or a leading "the".

    A break between digits stays, as a full stop: Mark 1.5 is not Mark 15.
    """
    plain = normalise(name)
    bare = plain.removeprefix("the ")
    if not bare.isascii():
        bare = unicodedata.normalize("NFD", bare)
    parts = _BETWEEN_DIGITS.split(_THOUSANDS.sub("", bare))
    return ".".join([_NOT_TELLING.sub("", part) for part in parts]) or plain


def squeezed(name: str) -> str:
    """What `fold` gives, without its full stops. Every name of a load comes here."""
    plain = normalise(name)
    bare = plain.removeprefix("the ").replace(" ", "")
    if not bare.isascii():
        bare = unicodedata.normalize("NFD", bare)
    return (bare if bare.isalnum() else _NOT_TELLING.sub("", bare)) or plain.replace(".", "")


def letters(word: str) -> str:
    """What `squeezed` leaves of one word of a normalised name."""
    return _NOT_TELLING.sub("", unicodedata.normalize("NFD", word))


def unqualified(name: str) -> str:
    """ "Mercury (planet)" gives "Mercury"."""
    return _QUALIFIER.sub("", name) if name.endswith(")") else name


def derived_id(normalised: str) -> str:
    """The id of something that was given only a name."""
    return _DERIVED + normalised


def is_derived(id: str) -> bool:
    return id.startswith(_DERIVED)


def label_from_id(id: str) -> str:
    """A stand-in label for something that was given only an id: the last part of an IRI."""
    has_path = "://" in id or id.startswith("relative:/")
    if not has_path and not id.startswith("urn:"):
        return id
    last = re.split(r"[/#]" if has_path else ":", id.rstrip("/#:"))[-1]
    words = unquote(last).replace("_", " ").strip()
    return words if words and words.isprintable() else id
