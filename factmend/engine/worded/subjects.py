"""The subject of a question, where that has worded relations, and the question's own wording."""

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
    return {
        at: Subject(start.span.text, start.entities, own, _wording(sentence, start.span))
        for (at, sentence, _, start), own in zip(found, held, strict=True)
        if own
    }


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
