"""The graph's names among a batch's sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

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
    kinds = {}
    for template, found in values.items():
        ((kind, count),) = Counter(value.kind for value in found).most_common(1)
        is_own = any(_bare(v.text) in subjects or names.of(v.text) for v in found if v.kind == kind)
        if kind and count >= max(ALIKE_TO_TELL, 2 * len(found) / 3) and not is_own:
            kinds[template] = kind

    def moved(said: Statement) -> Statement:
        if (kind := kinds.get(said.template)) != said.value.kind:
            return said
        value = Phrase(said.value.text.removesuffix(f" {kind}"))
        return replace(said, label=f"{said.label} {kind}", value=value)

    return list(map(moved, statements))


def _as_known(text: str, found: list[Entity]) -> str:
    """An alias stays, so that a name that fits several is refused as in any edit."""
    names = [name for entity in found for name in entity.names if _bare(name) == _bare(text)]
    is_exact = normalise(text) in map(normalise, names)
    return found[0].label if len(found) == 1 and not is_exact else (text if is_exact else names[0])


def _bare(name: str) -> str:
    return normalise(name).removeprefix("the ").removesuffix(".")
