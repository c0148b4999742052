"""When a new relation's name is so close to a known one that the known one may have been meant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

from factmend.graph.closeness import acronyms, singular
from factmend.graph.names import fold, relation_words
from factmend.graph.records import Relation
from factmend.graph.remarks import plain_name, remark
from factmend.graph.spelling import Written
from factmend.graph.stray import restored

_WORD = re.compile(r"[^\W_]+|[$€£¥]")
_FILLERS = frozenset(
    {"is", "are", "was", "were", "has", "have", "had", "the", "a", "an", "of", "its", "current"}
)
# One of these may be left out, but not changed: "born" is close to "born in", and "born on" is not.
_PREPOSITIONS = frozenset({"in", "on", "at", "to", "for", "from", "with"})
_SHORTEST_ROOT = 3


class Wordings:
    """The names of some relations, under what close names have in common."""

    def __init__(self, relations: Iterable[Relation]) -> None:
        self._named = [(name, relation) for relation in relations for name in relation.names]
        self._folded = [fold(name) for name, _ in self._named]
        self._places: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for at, (name, _) in enumerate(self._named):
            for mark in _marks(name):
                self._places[mark].append(at)

    def close_to(self, name: str) -> Iterator[tuple[Relation, str]]:
        """Each with how its name differs, the closest first. A relation may recur."""
        words, joint = _parts(name)
        for at in self._places.get(("letters", fold(name)), ()):
            is_same = relation_words(self._named[at][0]) == relation_words(name)
            yield self._named[at][1], "the same name" if is_same else "accents or punctuation"
        for at in self._places.get(("words", _bag(words)), ()):
            known, relation = self._named[at]
            other_words, other_joint = _parts(known)
            if not (joint and other_joint) or joint == other_joint:
                yield relation, _rewording(words, other_words)
        yield from ((relation, "a qualifier") for relation in self._but_for_a_remark(name))
        wanted = [(("initials", fold(name)), "an acronym")]
        wanted += [(("letters", initials), "an acronym") for initials in _initials(name)]
        wanted += [(("sense", sense), "a synonym") for sense in _senses(words, joint)]
        for mark, how in wanted:
            yield from ((self._named[at][1], how) for at in self._places.get(mark, ()))
        yield from ((relation, "a slip") for relation in self._mistyped(name))

    def _but_for_a_remark(self, name: str) -> Iterator[Relation]:
        """Where both have one, they are meant to differ: "Price (EUR)" and "Price (USD)".

        A footnote's mark is no remark.
        """
        if restored(name) != name:
            return
        bag = _bag(_parts(plain_name(name))[0])
        for at in self._places.get(("words" if remark(name) else "plain", bag), ()):
            known, relation = self._named[at]
            if not (remark(name) and remark(known)):
                yield relation

    def _mistyped(self, name: str) -> Iterator[Relation]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        words = relation_words(name)
        written = Written(words)
        near = process.extract(
            fold(name), self._folded, scorer=OSA.distance, score_cutoff=1, limit=None
        )
        for _, _, at in near:
            known, relation = self._named[at]
            other = relation_words(known)
            if written.slip_from(other) is not None and not _is_another_role(words, other):
                yield relation


def _parts(name: str) -> tuple[list[str], set[str]]:
    """The words that tell it from others, and its prepositions."""
    words = [fold(word) for word in _WORD.findall(relation_words(name).replace("'s ", " "))]
    telling = [word for word in words if word not in _FILLERS and word not in _PREPOSITIONS]
    return telling or words, set(words) & _PREPOSITIONS


def _bag(words: list[str]) -> str:
    """Numbers keep their order."""
    plain = sorted(singular(word) for word in words if not word.isdigit())
    return " ".join(plain + [word for word in words if word.isdigit()])


def _rewording(one: list[str], other: list[str]) -> str:
    if one == other:
        return "a small word"
    return "word order" if sorted(one) == sorted(other) else "a plural"


def _initials(name: str) -> set[str]:
    """Relations are written in any case, so two letters are too few to tell."""
    words = relation_words(name)
    return {short for short in acronyms(words) | acronyms(" ".join(_parts(name)[0])) if short[2:]}


def _marks(name: str) -> Iterator[tuple[str, str]]:
    words, joint = _parts(name)
    yield from (("letters", fold(name)), ("words", _bag(words)))
    if remark(name):
        yield "plain", _bag(_parts(plain_name(name))[0])
    yield from (("initials", initials) for initials in _initials(name))
    yield from (("sense", sense) for sense in _senses(words, joint))


def _senses(words: list[str], joint: set[str]) -> Iterator[str]:
    if sense := _synonyms().get(_phrase(words, joint)):
        yield sense
    # "directed by" leads to the director.
    if len(words) == 2 and words[0].endswith("ed") and words[1] == "by":
        yield f"doer {words[0][:-2]}"
    elif len(words) == 1 and not joint:
        noun = words[0].removesuffix("s")
        if noun.endswith(("er", "or")) and len(noun) - 2 >= _SHORTEST_ROOT:
            yield f"doer {noun[:-2]}"


def _phrase(words: list[str], joint: set[str]) -> str:
    return " ".join([_bag(words), *sorted(joint)])


def _is_another_role(one: str, other: str) -> bool:
    """An employee is no employer, and the year founded is no founder."""
    pairs = ((a, b) for a, b in zip(one.split(), other.split(), strict=False) if a != b)
    return any(a[:-2] == b[:-2] and {a[-2:], b[-2:]} <= {"ee", "er", "ed", "es"} for a, b in pairs)


@cache
def synonym_groups() -> list[list[str]]:
    """Each holds names of relations that mean much the same."""
    lines = files(__package__).joinpath("synonyms.txt").read_text(encoding="utf-8").splitlines()
    return [line.split(", ") for line in lines]


@cache
def _synonyms() -> dict[str, str]:
    groups = synonym_groups()
    return {_phrase(*_parts(name)): ", ".join(group) for group in groups for name in group}
