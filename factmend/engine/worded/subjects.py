"""The subject of a question, where that has worded relations, and the question's own wording."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from factmend.engine.encoder.naming import find_starts, is_listed
from factmend.engine.encoder.network import Network
from factmend.engine.plan import Item, Plan
from factmend.engine.start import Span, spans
from factmend.engine.worded.senses import read_as_paths
from factmend.engine.worded.wordings import Wordings, sentence_starts
from factmend.graph.lookup import relations_of
from factmend.graph.records import Entity
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker, link_by_name

_INITIALS = re.compile(r"\b[A-Z]{3,5}\b")


class Subject(NamedTuple):
    """`held` has the id of each of its worded relations, with an entity that has that."""

    name: str
    entities: tuple[Entity, ...]
    held: dict[str, Entity]
    wording: str


def holdings(
    named: Sequence[tuple[View, tuple[Entity, ...]]], wordings: Wordings
) -> list[dict[str, Entity]]:
    """The worded relations of each group of namesakes."""
    ids = iter(relations_of([(view, entity) for view, some in named for entity in some]))
    return [
        {id: entity for entity in some for id in sorted(next(ids)) if id in wordings.texts}
        for _, some in named
    ]


def find_subjects(
    network: Network,
    linker: NearLinker,
    asked: Sequence[tuple[Item, Plan]],
    wordings: Wordings,
) -> dict[int, Subject]:
    """By the question's place. The network must take it for a whole name, as in any plan."""
    sentences = _sentences(asked, wordings)
    readings = read_as_paths(network, list(sentences.values()))
    views = [asked[at][0].view for at in sentences]
    found = [
        (at, reading.question, view, starts[0])
        for at, reading, view, starts in zip(
            sentences,
            readings,
            views,
            find_starts(list(zip(readings, views, strict=True)), linker),
            strict=True,
        )
        if starts and not reading.tokens.is_cut
        if not is_listed(reading.question, [starts[0].span])
    ]
    held = holdings([(view, start.entities) for _, _, view, start in found], wordings)
    subjects = {}
    for (at, sentence, _, start), own in zip(found, held, strict=True):
        if theirs := [text for id in own for text in wordings.texts[id]]:
            wording = _abbreviated_alike(_wording(sentence, start.span), " | ".join(theirs))
            subjects[at] = Subject(start.span.text, start.entities, own, wording)
    return subjects


def plan_starts(asked: Sequence[tuple[Item, Plan]]) -> dict[int, Subject]:
    """By the question's place, the one thing that its plan starts from, whatever that holds."""
    found = {}
    for at, (item, plan) in enumerate(asked):
        if len(plan.paths) == 1 and (path := plan.paths[0]).entities:
            place = item.question.rfind(path.start)
            if place >= 0:
                first = max(start for start in sentence_starts(item.question) if start <= place)
                name = Span(path.start, place - first, place - first + len(path.start))
                wording = _wording(item.question[first:], name).strip()
                found[at] = Subject(path.start, path.entities, {}, wording)
    return found


def _sentences(asked: Sequence[tuple[Item, Plan]], wordings: Wordings) -> dict[int, str]:
    """Each question that names such a subject, from the start of the last sentence that does."""
    names = [(at, span.text) for at, (item, _) in enumerate(asked) for span in spans(item.question)]
    linked = link_by_name([(asked[at][0].view, name) for at, name in names], qualified=True)
    known = [(at, name, some) for (at, name), some in zip(names, linked, strict=True) if some]
    # The plan may have found one that is misspelt.
    known += [(at, p.start, p.entities) for at, (_, plan) in enumerate(asked) for p in plan.paths]
    held = holdings([(asked[at][0].view, some) for at, _, some in known], wordings)
    last: dict[int, tuple[int, int]] = {}
    for (at, name, _), own in zip(known, held, strict=True):
        if own:
            start = asked[at][0].question.rfind(name)
            last[at] = max(last.get(at, (0, 0)), (start + len(name), len(name)))
    sentences = {}
    for at, (end, length) in last.items():
        question = asked[at][0].question
        starts = (start for start in sentence_starts(question) if start <= end - length)
        sentences[at] = question[max(starts, default=0) :].strip()
    return sentences


def _wording(sentence: str, name: Span) -> str:
    parts = (sentence[: name.start], sentence[name.end :])
    return "{}".join(part.replace("{}", "{ }") for part in parts)


def _abbreviated_alike(wording: str, theirs: str) -> str:
    """With "CEO" or "chief executive officer", whichever their wordings have."""

    def spelled_out(initials: str) -> re.Pattern[str]:
        return re.compile(r"\b" + " ".join(f"{letter}[a-z]{{3,}}" for letter in initials), re.I)

    for initials in _INITIALS.findall(wording):
        if initials not in theirs and (found := spelled_out(initials).search(theirs)):
            wording = wording.replace(initials, found[0])
    for initials in _INITIALS.findall(theirs):
        wording = spelled_out(initials).sub(initials, wording)
    return wording
