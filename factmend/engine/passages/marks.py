"""The sentences that an editor has marked as contradicted, and the edits that settle them.

A mark names no slot. An edit settles it if the passage is about the edit's subject, and the
sentence speaks of the edit's slot. Nothing is stored, so without the edit the mark is open again.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from factmend.engine.passages.quantities import Date, Quantity, can_be_same, quantities
from factmend.engine.passages.reading import Asked, Reader
from factmend.engine.passages.roles import states
from factmend.engine.passages.same_name import same_name
from factmend.engine.plan import Step
from factmend.graph.corpus import marked_passages
from factmend.graph.lookup import relations_of
from factmend.graph.names import fold, unqualified
from factmend.graph.passages import Citation, Passage
from factmend.graph.records import Entity, Relation, literal_of, names_in, slot_key
from factmend.graph.spool import pages
from factmend.graph.view import View
from factmend.retrieval.linker import link_by_name
from factmend.retrieval.words import KINDS, stems, words

MARKS_A_PAGE = 100
LONGEST_NAME = 8
# A smaller whole number may count anything, so it does not show what a sentence speaks of.
TELLING_NUMBER = 100

_WORD = re.compile(r"[^\W_]+(?:[-.&'’](?!s\b)[^\W_]+)*")
_CAPITALS_BEFORE = re.compile(r"(?:\b[A-Z]\w* )*$")
_CAPITALS_AFTER = re.compile(r"(?: [A-Z]\w*)*")
_OF_ANY_RELATION = KINDS | stems("number count total amount date year time")
_TRUTHS = ("yes", "no", "true", "false")


@dataclass(frozen=True, slots=True)
class MarkedSentence:
    """One tag on one sentence, which is by its place in its passage from 0."""

    kind: ClassVar[str] = "mark"

    title: str
    source: str
    sentence: int
    text: str
    tag: str
    reason: str
    commit: str | None

    def __str__(self) -> str:
        tag = ": ".join(filter(None, [self.tag, self.reason]))
        return f"{self.title or self.source}: {self.text} [{tag}]"


class _Edited(NamedTuple):
    """A slot with edits. `values` are the names of all that it holds or hides."""

    subject: Entity
    relation: Relation
    values: tuple[str, ...]


def open_marks(view: View, reader: Callable[[], Reader]) -> Iterator[MarkedSentence]:
    """The reader is asked only about an edit of the right subject that the words leave in doubt."""
    marked = (
        Citation(passage, sentence)
        for passage in marked_passages(view)
        for sentence in sorted({mark.sentence for mark in passage.marks})
    )
    for page in pages(marked, MARKS_A_PAGE):
        settled = _settled(view.uncached(), page, reader)
        for at, cited in enumerate(page):
            where = (cited.title, cited.source, cited.sentence, cited.text)
            for mark in () if at in settled else cited.marks:
                yield MarkedSentence(*where, mark.tag, mark.reason, cited.passage.commit)


def _settled(view: View, page: Sequence[Citation], reader: Callable[[], Reader]) -> set[int]:
    subjects = _subjects(view, page)
    edited = _edited(view, list(dict.fromkeys(one for some in subjects for one in some)))
    near = [(at, slot) for at, some in enumerate(subjects) for s in some for slot in edited[s]]
    settled = {at for at, slot in near if _shows(page[at].text, slot)}
    unsure = [(at, s) for at, s in near if at not in settled and _may_hold(page[at].text, s)]
    # Alone, or the reader might prefer the sentence that this one contradicts.
    asked = [
        Asked(
            Step(slot.relation.label, slot.relation).asking(slot.subject.label),
            (Passage(page[at].title, (page[at].text,), page[at].source),),
        )
        for at, slot in unsure
    ]
    for (at, slot), found in zip(unsure, reader().read(asked) if asked else [], strict=True):
        is_value = found and _may_hold(found.text, slot) and not _is_subject(found.text, slot)
        if found and is_value and states(reader(), slot.subject, slot.relation, found):
            settled.add(at)
    return settled


def _subjects(view: View, page: Sequence[Citation]) -> list[list[Entity]]:
    """For each sentence, what its title names and what it names itself."""
    names = [[c.title, unqualified(c.title), *_runs(c.text)] for c in page]
    wanted = list(dict.fromkeys(name for some in names for name in some if name))
    linked = dict(zip(wanted, link_by_name([(view, name) for name in wanted]), strict=True))
    found = []
    for cited, some in zip(page, names, strict=True):
        said = (
            n for at, n in enumerate(some) if linked.get(n) and (at < 2 or _names(cited.text, n))
        )
        found.append(list(dict.fromkeys(entity for name in said for entity in linked[name])))
    return found


def _runs(text: str) -> Iterator[str]:
    found = list(_WORD.finditer(text))
    for at, first in enumerate(found):
        for last in found[at : at + LONGEST_NAME] if stems(first[0]) or first[0].istitle() else ():
            yield text[first.start() : last.end()]


def _names(text: str, name: str) -> bool:
    """Whether it stands there, and not as a part of another name: York in New York."""
    for found in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE):
        before = _CAPITALS_BEFORE.search(text, 0, found.start())
        after = _CAPITALS_AFTER.match(text, found.end())
        assert before
        assert after
        if found[0].islower() or same_name(before[0] + found[0] + after[0], name):
            return True
    return False


def _edited(view: View, subjects: list[Entity]) -> dict[Entity, list[_Edited]]:
    held = zip(subjects, relations_of([(view, subject) for subject in subjects]), strict=True)
    stored = view.read_slots([slot_key(subject.id, id) for subject, ids in held for id in ids])
    slots = {key: slot for key, slot in stored.items() if slot.edits}
    named = view.read({name for key, slot in slots.items() for name in names_in(key, slot)})
    found: dict[Entity, list[_Edited]] = {subject: [] for subject in subjects}
    for key, slot in slots.items():
        values: list[str] = []
        for claim in slot.edits + slot.base:
            entity = named.get(claim.value)
            values += (
                entity.names if isinstance(entity, Entity) else [literal_of(claim.value).label]
            )
        subject, relation = view.slot_names(key)
        found[subject].append(_Edited(subject, relation, tuple(values)))
    return found


def _shows(text: str, slot: _Edited) -> bool:
    """Whether the sentence has one of the slot's values, or the words of its relation."""
    said = quantities(text)[0]
    for value in slot.values:
        if figure := _figure(value):
            if _is_telling(figure) and any(can_be_same(figure, other) for other in said):
                return True
        elif value.lower() not in _TRUTHS and not _is_subject(value, slot) and _names(text, value):
            return True
    return _may_hold(text, slot) and any(_has_words(text, name) for name in slot.relation.names)


def _has_words(text: str, relation: str) -> bool:
    """ "Founded in 1952" does not speak of "founded by"."""
    if words(relation)[-1:] == ["by"] and "by" not in words(text):
        return False
    wanted = stems(relation) - _OF_ANY_RELATION or stems(relation)
    return bool(wanted) and wanted <= stems(text)


def _may_hold(text: str, slot: _Edited) -> bool:
    """Whether it has a value of the slot's sort: a figure, or else something besides figures."""
    said, rest = quantities(text)
    if all(map(_figure, slot.values)):
        return bool(said)
    return bool(stems(rest))


def _figure(value: str) -> Quantity | None:
    found, rest = quantities(value)
    return found[0] if len(found) == 1 and rest == rest.lower() else None


def _is_telling(figure: Quantity) -> bool:
    if isinstance(figure, Date):
        return True
    return bool(figure.unit) or figure.number >= TELLING_NUMBER or figure.number.denominator > 1


def _is_subject(text: str, slot: _Edited) -> bool:
    return fold(text) in map(fold, slot.subject.names)
