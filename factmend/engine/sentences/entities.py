"""The graph's names among a batch's sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from factmend.engine.sentences.grammar import NUMBERS
from factmend.engine.sentences.phrases import Phrase
from factmend.engine.sentences.statement import Statement
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.names import normalise
from factmend.graph.records import Entity, Relation
from factmend.graph.spool import pages
from factmend.graph.view import View

NAMES_A_CALL = 2_000
# So many values of one wording, all with one last noun, show that it is the wording's.
ALIKE_TO_TELL = 3
# With no article, as in "makes jazz music", it takes more.
MANY_ALIKE = 5


class Names:
    """A write overlooks only a leading "the" and a last full stop, which a sentence adds."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._found: dict[str, list[Entity]] = {}
        self._spelled: dict[str, str] = {}

    def learn(self, texts: Iterable[str]) -> None:
        for page in pages(texts if self._view.snapshot.commit else (), NAMES_A_CALL):
            for text, entities in self._view.entities_named(set(page)).items():
                if found := [e for e in entities if _bare(text) in map(_bare, e.names)]:
                    self._found[text] = found

    def of(self, text: str) -> list[Entity]:
        return self._found.get(text, [])

    def is_proper(self, text: str) -> bool:
        """A name with no capitals, such as "head coach", may also be words of a relation."""
        return any(not entity.label.islower() for entity in self.of(text))

    def note(self, phrases: Iterable[Phrase]) -> None:
        """A new name is spelled one way in a batch: with no "The" if it ever comes without."""
        for text in sorted((name.text for name in phrases), key=len):
            self._spelled.setdefault(_bare(text), text)

    def spelling(self, name: Phrase, ends: Sequence[tuple[Relation, bool]]) -> str:
        """As the graph has it. `ends` are relations, each with whether it leads to this thing.

        "The Payments team" is Payments only if that has such a fact: "the Tide office" is no town.
        """
        whole = [text for text in (name.text, *name.others) if len(text) >= len(name.text)]
        for text in whole:
            if found := self.of(text):
                return _as_known(text, found)
        for text in name.others:
            asked = [Lookup(self._view, e, *end) for e in self.of(text) for end in ends]
            if asked and any(found.facts for found in look_up(asked)):
                return _as_known(text, self.of(text))
        return self._spelled.get(_bare(name.text), name.text)


def without_shared_kinds(statements: Sequence[Statement], names: Names) -> list[Statement]:
    """Where every value of a wording is "the ... grade", that noun is part of the wording."""
    values: defaultdict[str, set[Phrase]] = defaultdict(set)
    for said in statements:
        values[said.template].add(said.value)
    subjects = {_bare(said.subject.text) for said in statements}
    bare: dict[tuple[str, Phrase], tuple[str, str]] = {}
    for template, found in values.items():
        own = {value for value in found if _bare(value.text) in subjects or names.of(value.text)}
        for parts, least in ((_kind, ALIKE_TO_TELL), (_last, MANY_ALIKE), (_first, MANY_ALIKE)):
            parted = {value: pair for value in found if (pair := parts(value))}
            counts = Counter(word for word, _ in parted.values())
            shared = max(counts, key=counts.__getitem__, default="")
            alike = {value for value, (word, _) in parted.items() if word == shared}
            share = 2 / 3 if parts is _kind else 0.9
            if len(alike) >= max(least, share * len(found)) and len(alike & own) < len(alike) / 4:
                bare |= {(template, value): parted[value] for value in alike - own}
                break

    def moved(said: Statement) -> Statement:
        if not (pair := bare.get((said.template, said.value))):
            return said
        return replace(said, label=f"{said.label} {pair[0]}", value=Phrase(pair[1]))

    return list(map(moved, statements))


def _kind(value: Phrase) -> tuple[str, str] | None:
    return (value.kind, value.text.removesuffix(f" {value.kind}")) if value.kind else None


def _last(value: Phrase) -> tuple[str, str] | None:
    rest, _, last = value.text.rpartition(" ")
    return (last, rest) if _may_part(value, last, rest) else None


def _first(value: Phrase) -> tuple[str, str] | None:
    first, _, rest = value.text.partition(" ")
    return (first, rest) if _may_part(value, first, rest) and rest.islower() else None


def _may_part(value: Phrase, word: str, rest: str) -> bool:
    """An amount keeps its unit."""
    is_amount = any(map(str.isdigit, rest)) or not NUMBERS.isdisjoint(rest.lower().split())
    return bool(rest) and word.isalpha() and word.islower() and not (is_amount or value.is_whole)


def _as_known(text: str, found: list[Entity]) -> str:
    """An alias stays, so that a name that fits several is refused as in any edit."""
    names = [name for entity in found for name in entity.names if _bare(name) == _bare(text)]
    is_exact = normalise(text) in map(normalise, names)
    return found[0].label if len(found) == 1 and not is_exact else (text if is_exact else names[0])


def _bare(name: str) -> str:
    return normalise(name).removeprefix("the ").removesuffix(".")
