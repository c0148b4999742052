"""Whether a written name is another name, misspelled.

"Austria" is near "Australia" and "Henry Ford II" near "Henry Ford III", so nearness only proposes
a name. This decides, as far as the two spellings can.
"""

import re
from collections.abc import Iterator

from factmend.graph.names import fold, normalise, unqualified

# Below these lengths, most other letters would give another name.
SHORTEST_NAME = 5
SHORTEST_WORD = 3
LONGEST_ACRONYM = 4

_WORD = re.compile(r"\d+|[^\d\s,:;/&()\-‐‑–—]+")
_SMALL_WORDS = frozenset({"the", "and"})
_JOINING_WORDS = _SMALL_WORDS | {"of"}
_ROMAN = re.compile(r"x{0,3}(ix|iv|v?i{0,3})")
# From here on a character is a syllable or a word, so one slip changes what is said.
_FIRST_SYLLABLE = "\u2e80"


def name_words(name: str) -> list[str]:
    """Its words and numbers, without case, accents or punctuation."""
    plain = name.lower()
    if plain.isascii() and plain.replace(" ", "").isalpha():
        return plain.split()
    return [fold(word) for word in _WORD.findall(normalise(name)) if word != "."]


def telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in _SMALL_WORDS] or words


class Written:
    """A name as someone wrote it, perhaps without its qualifier or turned round at a comma."""

    def __init__(self, text: str) -> None:
        last, comma, first = text.partition(",")
        self._readings = [name_words(text)]
        if comma:
            self._readings.append(name_words(f"{first} {last}"))

    def slip_from(self, name: str) -> str | None:
        """The word that is mistyped if the name was meant: None if it cannot have been.

        It is "" if no word that tells names apart is mistyped. Otherwise the caller
        must still ask whether that word is a word in its own right.
        """
        from rapidfuzz.distance import OSA

        slip = None
        for written, known in self._alignments(name):
            differing = [(a, b) for a, b in zip(written, known, strict=True) if a != b]
            if not differing:
                return ""
            word, meant = differing[0]
            if len(differing) > 1 or OSA.distance(word, meant, score_cutoff=1) > 1:
                continue
            if meant in _JOINING_WORDS and meant in known[1:-1]:
                return ""
            if _may_be_a_slip(word, meant, name, sum(map(len, known))):
                slip = word
        return slip

    def _alignments(self, name: str) -> Iterator[tuple[list[str], list[str]]]:
        for form in dict.fromkeys((name, unqualified(name))):
            known = name_words(form)
            for written in self._readings:
                if len(written) == len(known) > 0:
                    yield written, known
                if not _SMALL_WORDS.isdisjoint(written + known):
                    bare = telling(written), telling(known)
                    if len(bare[0]) == len(bare[1]):
                        yield bare


def _may_be_a_slip(written: str, known: str, name: str, letters: int) -> bool:
    """For two words that are one letter apart, in a name of so many letters."""
    if _is_label(written) or _is_label(known) or not all(map(str.isalpha, {*written} ^ {*known})):
        return False
    if len(known) <= LONGEST_ACRONYM and known.upper() in name:
        return False
    # Ivanov and Ivanova, Kowalski and Kowalska: the ending makes a woman's name.
    if written[-1] == "a" != known[-1] and written[:-1] in (known, known[:-1]):
        return False
    # The short parts of a name such as cache-euw are codes.
    is_code = len(known) == SHORTEST_WORD and " " not in name
    if letters >= SHORTEST_NAME and len(known) >= SHORTEST_WORD and not is_code:
        return True
    # A swap or a doubling brings no new letter and loses none, so it needs less to go on.
    return letters >= SHORTEST_NAME - 1 and len(written) >= len(known) and {*written} == {*known}


def _is_label(word: str) -> bool:
    """Numbers and single letters exist to tell like things apart."""
    return (
        len(word) == 1
        or word.isdigit()
        or max(word) >= _FIRST_SYLLABLE
        or _ROMAN.fullmatch(word) is not None
    )
