"""Choosing each thing's label and aliases from all the names that a file gives it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from factmend.graph.rows import EntityRow, Name, RelationRow
from factmend.loaders.rdf.languages import Languages
from factmend.loaders.rdf.sorter import Sorter


class _Label(NamedTuple):
    """The fields are in the order that sorts the best name first."""

    id: str
    is_alias: bool
    language_rank: int
    preference: int
    language: str
    text: str
    line: int


class Labels:
    """Only the whole file shows the best label, so they are sorted, on disk if they are many."""

    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self._sorter = Sorter()

    def add_label(self, id: str, text: str, language: str, line: int, preference: int = 0) -> None:
        rank = self._languages.rank(language)
        self._sorter.add(id, False, rank, preference, language.lower(), text, line)

    def add_alias(self, id: str, text: str, language: str, line: int) -> None:
        self._sorter.add(id, True, self._languages.rank(language), 0, language.lower(), text, line)

    def rows(
        self, is_relation: Callable[[str], bool], file: str
    ) -> Iterator[EntityRow | RelationRow]:
        """Aliases are of the chosen language, of none, or of the one that the label fell to."""
        for group in self._sorter.groups():
            labels = list(map(_Label._make, group))
            best = labels[0]
            name = Name("" if best.is_alias else best.text, best.id)
            aliases = dict.fromkeys(
                label.text
                for label in labels
                if self._languages.is_wanted(label.language_rank)
                or (name.label and label.language == best.language)
            )
            aliases.pop(name.label, None)
            if name.label or aliases:
                kind = RelationRow if is_relation(best.id) else EntityRow
                yield kind(name, tuple(aliases), file=file, line=best.line)

    def close(self) -> None:
        self._sorter.close()
