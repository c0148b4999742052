"""Whether two names or phrases, with no numbers in them, can be of one thing."""

import re
from typing import NamedTuple

from factmend.engine.passages.places import countries, is_region
from factmend.graph.names import fold, letters
from factmend.retrieval.words import is_telling


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TITLES = _set(
    """dr mr mrs ms miss sir dame lord lady prof rev reverend president senator
    governor mayor king queen prince princess emperor empress pope bishop general gen admiral
    colonel col captain capt lieutenant lt judge"""
)
_GENERATIONS = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr"}
_LEGAL_FORMS = _set("inc ltd llc plc corp corporation co company limited gmbh ag fc")
# They say what kind of thing is named, and are often left out.
_KINDS = _set(
    """university college river mount mountain lake island county province party club band group
    records ocean sea airport language dynasty empire family"""
)
# A name that has one is not a person's, so none of its words is a given name.
BODIES = _KINDS | _set(
    """academy administration agency army association award bank board bureau center centre church
    commission committee council court cup department festival force foundation hospital institute
    league ministry museum navy office organization organisation park prize railway school service
    society station street union war"""
)
_DIRECTIONS = _set(
    """north south east west northern southern eastern western northeast northwest southeast
    southwest central upper lower inner outer left right"""
)
# Each makes another thing of the name that it stands before.
_CHANGING = _DIRECTIONS | _set(
    """new old great greater little middle saint san santa sao los las el la le fort port cape
    latin nova vice deputy assistant associate acting former ex anti non pre post neo semi half step
    grand co second outside near"""
)
_PARTICLES = _set("de da di del della du van von der den bin ibn al la le")
_SHORT = {
    "st": "saint",
    "mt": "mount",
    "ft": "fort",
    "&": "and",
    "doctor": "dr",
    "professor": "prof",
}
_WORD = re.compile(r"(?:[^\W\d_]\.){2,}|[^\W_]+(?:'s\b|[+#]+)?|&")
_LEAD = re.compile(
    r"^(?:(?:[Hh]e|[Ss]he|[Ii]t|[Tt]hey) )?(?:(?:is|was|are|were) )?"
    r"(?:(?:(?:[a-z]{2,}ed|born|built|made|known|written|due|because) )?"
    r"(?:[Ii]n|[Oo]n|[Aa]t|[Bb]y|[Ff]rom|to|as|of|for|with) )?(?:(?:[Aa]n?|[Tt]he|his|her|their) )?"
    r"(?:(?:[Cc]ity|town|village|state|island|province) of )?"
)


class _Name(NamedTuple):
    """`before` describes the thing: the "poet" of "the poet Mara Voss"."""

    words: tuple[str, ...]
    before: frozenset[str]
    titles: frozenset[str]
    generation: str


def bare(text: str) -> str:
    """Without the words that only join it to its sentence: "in the city of Ebb" gives "Ebb"."""
    return _LEAD.sub("", text, count=1) or text


def same_name(one: str, other: str) -> bool:
    one, other = bare(one), bare(other)
    if fold(one) == fold(other):
        return True
    if (these := countries(one)) and (those := countries(other)):
        return not these.isdisjoint(those)
    if _abbreviates(one, other) or _abbreviates(other, one):
        return True
    a, b = _name(one), _name(other)
    if not (a.words and b.words) or _are_told_apart(a, b):
        return False
    if _singular(a.words) == _singular(b.words):
        # "Adam" is not "Adams".
        return a.words == b.words or one.islower() or other.islower()
    return _same_but_for_kind(a.words, b.words) or _shortens(a, b) or _shortens(b, a)


def _name(text: str) -> _Name:
    # Unlike Kansas City, it commonly goes without its last word.
    found = _WORD.findall(text.replace("’", "'").replace("New York City", "New York"))
    words = [_SHORT.get(word := letters(written.casefold()), word) for written in found]
    plain = [at for at, word in enumerate(found) if word.islower() and word not in _PARTICLES]
    start = plain[-1] + 1 if plain else 0
    # "The son of Ada" is not Ada.
    if start == len(found) or not all(is_telling(words[at]) for at in plain):
        start = 0
    before, words = frozenset(words[:start]), words[start:]
    titles = set()
    while len(words) > 1 and words[0] in _TITLES and words[1] != "of":
        titles.add(words.pop(0))
    generation = _GENERATIONS[words.pop()] if words[1:] and words[-1] in _GENERATIONS else ""
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return _Name(tuple(w for w in words if w != "the"), before, frozenset(titles), generation)


def _are_told_apart(a: _Name, b: _Name) -> bool:
    if a.generation and b.generation and a.generation != b.generation:
        return True
    these, those = a.before & _CHANGING, b.before & _CHANGING
    if these != those and ((these and those) or (these | those) - _DIRECTIONS - {"former"}):
        return True
    is_surname = min(len(a.words), len(b.words)) == 1
    are_rivals = bool(a.titles and b.titles) and a.titles.isdisjoint(b.titles)
    return are_rivals and (is_surname or {"mr", "mrs"} <= a.titles | b.titles)


def _singular(words: tuple[str, ...]) -> str:
    return "".join(re.sub(r"(?<=..)(?:ies|y|es|e|s)$", "", word) for word in words)


def _same_but_for_kind(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """ "Thames" and "River Thames", or "Oxford University" and "University of Oxford"."""
    these, those = _KINDS.intersection(one), _KINDS.intersection(other)
    if not (these or those) or (these and those and these != those):
        return False
    a, b = ([w for w in words if w not in _KINDS and w != "of"] for words in (one, other))
    return bool(a) and a == b


def _shortens(short: _Name, long: _Name) -> bool:
    """A surname alone, initials for given names, no middle name; or "cancer" for "lung cancer"."""
    few, many = short.words, long.words
    if len(few) > len(many) or few[-1] != many[-1] or len(few[-1]) < 2:
        return False
    dropped = many[: len(many) - len(few)]
    if not BODIES.isdisjoint(many) or is_region(" ".join(many)):
        return False
    if many[len(dropped) :] == few:
        return _CHANGING.isdisjoint(dropped) and all(len(w) == 1 or is_telling(w) for w in dropped)
    if len(few) < 2 or not all(len(word) == 1 or is_telling(word) for word in many):
        return False
    given = list(zip(few[:-1], many[:-1], strict=False))
    left_out = many[len(given) : -1]
    return _CHANGING.isdisjoint(left_out) and all(b in (a, a[0]) or a == b[0] for a, b in given)


def _abbreviates(short: str, long: str) -> bool:
    """ "NASA", or the start of "U.S. Army"."""
    first, _, rest = short.partition(" ")
    capitals = first.replace(".", "")
    if not (capitals.isupper() and capitals.isalpha() and len(capitals) > 1):
        return False
    words = _WORD.findall(long)
    kept = len(words) - len(_WORD.findall(rest))
    if kept < 2 or fold(" ".join(words[kept:])) != fold(rest):
        return False
    spelled = (words[:kept], [word for word in words[:kept] if is_telling(word)])
    return any(capitals == "".join(word[0] for word in some).upper() for some in spelled)
