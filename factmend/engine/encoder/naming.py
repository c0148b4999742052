"""From the names that the network marks in a question to the graph's entities.

The graph may move a name's edges a little, but "University of Paris" never becomes Paris because
the graph has only that.
"""

import re
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import partial

from factmend.engine.encoder.reader import Reading
from factmend.engine.start import Span, Start, looks_named, spans
from factmend.graph.forms import has_legal_form
from factmend.graph.names import relation_words, unqualified
from factmend.graph.records import Entity
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker, link_by_form, link_by_name
from factmend.retrieval.words import stems

# How far below the network's own choice a known name's score may be: if it leaves out capitals or
# digits, and if it leaves out only plain words.
DOUBT_IN_NAMED_WORDS = 5.0
DOUBT_IN_PLAIN_WORDS = 14.0

_NAMED = r"(?:the )?[A-Z][\w-]*(?: [A-Z0-9][\w-]*)*"
_LISTED_BEFORE = re.compile(rf"(?<=\s){_NAMED},? (?:and|or) (?:the )?$|[,:] {_NAMED}, (?:the )?$")
_LISTED_AFTER = re.compile(r",? (?:and|or) (?:the )?(?=[A-Z0-9])(?!I\b)")
_WORD_BEFORE = re.compile(r"\w+ $")
_WORD_AFTER = re.compile(r" \w+")
_FORM_AFTER = re.compile(r",? [A-Z][\w.]*")


_Asked = tuple[Reading, View]
_Link = Callable[[Sequence[tuple[View, str]]], list[tuple[Entity, ...]]]
_BY_NAME = partial(link_by_name, qualified=True)


def find_starts(
    asked: Sequence[_Asked], linker: NearLinker, headings: Container[str] = ()
) -> list[list[Start]]:
    """As many names as each question's form has, in their order. Fewer if it has not that many.

    `headings` are the names of the relations.
    """
    starts = [[Start(r.span(*name)) for name in r.names[: r.form.names]] for r, _ in asked]
    beside = [_beside(reading, found) for (reading, _), found in zip(asked, starts, strict=True)]
    _widen(asked, starts, _known(asked, beside))
    unknown = [at for at, found in enumerate(starts) if not all(s.entities for s in found)]
    if unknown:
        rest, found = [asked[at] for at in unknown], [starts[at] for at in unknown]
        known = _known(rest, [spans(reading.question) for reading, _ in rest])
        _widen(
            rest, found, [a + b for a, b in zip(known, _in_other_forms(rest, found), strict=True)]
        )
        for (reading, _), own, names in zip(rest, found, known, strict=True):
            own[:] = [_as_code(reading.question, start, names, headings) for start in own]
        _respell(rest, found, linker)
    return [sorted(found, key=lambda start: start.span.start) for found in starts]


def is_listed(question: str, names: list[Span]) -> bool:
    """Whether the names are only some of a list, as in "A, B or C": the rest would be ignored."""
    if not names:
        return False
    before = _LISTED_BEFORE.search(question, 0, names[0].start)
    return bool(before or _LISTED_AFTER.match(question, names[-1].end))


def _beside(reading: Reading, starts: list[Start]) -> list[Span]:
    """The marked names, as they are and with one more word."""
    question, found = reading.question, []
    for span in (start.span for start in starts):
        edges = [(span.start, span.end)]
        if (before := _WORD_BEFORE.search(question, 0, span.start)) and stems(before[0]):
            edges.append((before.start(), span.end))
        if (after := _WORD_AFTER.match(question, span.end)) and stems(after[0]):
            edges.append((span.start, after.end()))
        found += [Span(question[start:end], start, end) for start, end in edges]
    return found


def _known(
    asked: Sequence[_Asked], options: list[list[Span]], link: _Link = _BY_NAME
) -> list[list[Start]]:
    names = [(view, s.text) for (_, view), found in zip(asked, options, strict=True) for s in found]
    linked = iter(link(names))
    return [[Start(s, entities) for s in found if (entities := next(linked))] for found in options]


def _in_other_forms(asked: Sequence[_Asked], starts: list[list[Start]]) -> list[list[Start]]:
    """The marked names that the graph has with another legal form or title, or with none."""
    options = [
        [_with_legal_form(reading.question, start.span) for start in found if not start.entities]
        for (reading, _), found in zip(asked, starts, strict=True)
    ]
    return _known(asked, options, link_by_form)


def _with_legal_form(question: str, span: Span) -> Span:
    """If one follows that was not marked."""
    after = _FORM_AFTER.match(question, span.end)
    if after and has_legal_form(longer := question[span.start : after.end()]):
        return Span(longer, span.start, after.end())
    return span


def _widen(asked: Sequence[_Asked], starts: list[list[Start]], options: list[list[Start]]) -> None:
    """Put a known name from among the options in place of each start that has no entity."""
    for (reading, _), found, known in zip(asked, starts, options, strict=True):
        for at, start in enumerate(found):
            others = [other.span for other in found if other is not start]
            free = [name for name in known if not any(map(name.span.overlaps, others))]
            if not start.entities:
                found[at] = _best(reading, start.span, free) or start


def _best(reading: Reading, marked: Span, known: list[Start]) -> Start | None:
    if longer := [name for name in known if name.span.holds(marked)]:
        return max(longer, key=lambda name: (len(stems(name.span.text)), -len(name.span.text)))
    fitting = []
    for name in known:
        if name.span.start == marked.start and name.span.text == unqualified(marked.text):
            # "Ebb (film)" may be the graph's plain Ebb, but not its "Ebb (novel)".
            if plain := tuple(e for e in name.entities if e.label == unqualified(e.label)):
                return Start(marked, plain)
            continue
        question = reading.question
        before = question[marked.start : min(name.span.start, marked.end)]
        after = question[max(name.span.end, marked.start) : marked.end]
        # With no capitals at all, any word may be part of a name.
        is_named = looks_named(before, marked.start == 0) or looks_named(after, False)
        is_named |= question[1:].islower()
        doubt = DOUBT_IN_NAMED_WORDS if is_named else DOUBT_IN_PLAIN_WORDS
        if reading.score(name.span) >= reading.score(marked) - doubt:
            fitting.append(name)
    return max(fitting, key=lambda name: reading.score(name.span), default=None)


def _as_code(question: str, start: Start, known: list[Start], headings: Container[str]) -> Start:
    """In "SKU AC-220" the name is the code alone, if the word before it is a relation."""
    for name in () if start.entities else known:
        is_code = name.span.end == start.span.end and any(map(str.isdigit, name.span.text))
        if is_code and relation_words(question[start.span.start : name.span.start]) in headings:
            return name
    return start


def _respell(asked: Sequence[_Asked], starts: list[list[Start]], linker: NearLinker) -> None:
    places = [
        (q, at) for q, found in enumerate(starts) for at, s in enumerate(found) if not s.entities
    ]
    near = linker.link([(asked[q][1], starts[q][at].span.text) for q, at in places])
    for (q, at), entities in zip(places, near, strict=True):
        starts[q][at] = replace(starts[q][at], entities=entities)
