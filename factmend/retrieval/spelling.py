"""Whether two names that are near in meaning are the same name, spelled differently.

Embeddings put "Austria" beside "Australia" and "Henry Ford" beside "Henry Ford II", so nearness
only proposes a name. This decides.
"""

import re

from rapidfuzz.distance import OSA

from factmend.graph.names import fold, normalise

SHORTEST_WORD_WITH_A_TYPO = 6

_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_WORD_BREAK = re.compile(r"[\s,:;/&-]+")
_SMALL_WORDS = frozenset({"the", "and"})
_NUMERAL = re.compile(r"[ivxlcdm]+|.*\d.*")


def is_spelling_of(written: str, name: str) -> bool:
    """It may have one typo, lack the bracketed qualifier, or be turned round at a comma."""
    last, comma, first = written.partition(",")
    readings = [written, f"{first} {last}"] if comma else [written]
    return any(
        _same_words(_words(reading), _words(form))
        for reading in readings
        for form in (name, _QUALIFIER.sub("", name))
    )


def _words(name: str) -> list[str]:
    words = _WORD_BREAK.split(normalise(name))
    return [fold(word) for word in words if word and word not in _SMALL_WORDS]


def _same_words(written: list[str], known: list[str]) -> bool:
    if not written or len(written) != len(known):
        return False
    differing = [(a, b) for a, b in zip(written, known, strict=True) if a != b]
    return not differing or (len(differing) == 1 and _is_typo(*differing[0]))


def _is_typo(written: str, known: str) -> bool:
    """A change at either end often makes another word: Gambia and Zambia, Daniel and Daniela."""
    return (
        len(known) >= SHORTEST_WORD_WITH_A_TYPO
        and (written[0], written[-1]) == (known[0], known[-1])
        and not _NUMERAL.fullmatch(known)
        and OSA.distance(written, known, score_cutoff=1) <= 1
    )
