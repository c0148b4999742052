"""The passages that a question may be answered from, as a rank that the walk can ask for a hop."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from factmend.engine.passages.claims import Sources
from factmend.engine.passages.lists import members
from factmend.engine.passages.reading import Finding, Reader, Verdict
from factmend.engine.passages.sources import read_sources
from factmend.engine.plan import Item
from factmend.graph.corpus import has_passages
from factmend.graph.facts import Fact, Origin, Value
from factmend.graph.passages import Citation
from factmend.graph.records import Entity, Relation
from factmend.graph.values import as_literal
from factmend.graph.view import View
from factmend.retrieval.linker import link_by_name
from factmend.retrieval.passages.queries import Query
from factmend.retrieval.passages.search import PassageSearch

# Each is a pass of the reader.
PASSAGES_A_HOP = 3
# A passage that the reranker puts so far below the best is about something else.
MAX_BEHIND = 6.0
OPENING_WORDS = 3

_LAST_NAME = re.compile(r"\b[a-z]+ ((?:[A-Z][\w.'’-]* ?)+)$")


class Hop(NamedTuple):
    """What is wanted of a thing that goes by some `names`."""

    item: Item
    names: tuple[str, ...]
    question: str
    many: bool | None = None


class Said(NamedTuple):
    """One value that passages give, and the entities that go by its name."""

    value: Value
    entities: tuple[Entity, ...]
    finding: Finding
    source: str

    def fact(self, subject: Entity, relation: Relation) -> Fact:
        cited = self.finding.citations
        commit = cited[0].passage.commit
        return Fact(subject, relation, self.value, Origin.PASSAGE, commit, self.source, "", cited)


@dataclass(frozen=True, slots=True)
class Library:
    """No model is loaded until a question has passages."""

    search: PassageSearch
    reader: Reader
    # Branches meet, and a plan may be walked twice.
    _heard: dict[Hop, Verdict] = field(default_factory=dict, init=False)

    def afresh(self) -> "Library":
        """One for a batch, as it keeps all that it has read."""
        return Library(self.search, self.reader)

    def read(self, hops: Sequence[Hop]) -> list[Verdict]:
        new = [hop for hop in dict.fromkeys(hops) if hop not in self._heard]
        self._heard.update(zip(new, self._read(new), strict=True))
        return [self._heard[hop] for hop in hops]

    def _read(self, hops: Sequence[Hop]) -> list[Verdict]:
        """Only passages that name the thing are read, or one on another would answer for it."""
        queries = [Query(h.item.view, h.question, h.item.passages, h.names) for h in hops]
        found = self.search.search(queries, PASSAGES_A_HOP) if hops else []
        asked = {
            at: Sources(hop.question, near, hop.item.view, hop.many)
            for at, (hop, hits) in enumerate(zip(hops, found, strict=True))
            if (near := tuple(h.passage for h in hits if h.score >= hits[0].score - MAX_BEHIND))
        }
        verdicts = read_sources(self.reader, list(asked.values())) if asked else []
        read = dict(zip(asked, verdicts, strict=True))
        return [read.get(at, Verdict()) for at in range(len(hops))]


def has_text(item: Item) -> bool:
    return bool(item.passages) or has_passages(item.view)


def values_of(view: View, verdict: Verdict, *, listed: bool = False) -> list[Said]:
    """With `listed`, a finding such as "Ann and Bo" gives each, for a walk to go on from."""
    said = []
    for finding in verdict.findings:
        source = _sources(finding, verdict)
        named = [(finding.text, _linked(view, finding.text))]
        if listed and not named[0][1] and len(names := members(finding.text)) > 1:
            named = [(name, _linked(view, name)) for name in names]
        for name, entities in named:
            entity = entities[0] if len(entities) == 1 else Entity("", name)
            said.append(Said(as_literal(name) or entity, entities, finding, source))
    return said


def _linked(view: View, text: str) -> tuple[Entity, ...]:
    """A reader may take a little more than the name: "Ebb, Norland" or "the poet Mara Voss"."""
    head, comma, rest = text.partition(", ")
    names = [text, *[head] * bool(comma and rest[:1].isupper() and len(members(text)) == 1)]
    if text[:1].islower() and " of " not in text and (last := _LAST_NAME.search(text)):
        names.append(last[1])
    return next(filter(None, link_by_name([(view, name) for name in names])), ())


def _sources(finding: Finding, verdict: Verdict) -> str:
    """Two claims of one source are told apart by their sentences."""
    rivals = [f.citations[0] for f in verdict.findings if verdict.is_conflict and f is not finding]
    shown: dict[str, str] = {}
    for cited in finding.citations:
        name = _source(cited)
        sharing = {rival.passage for rival in rivals if _source(rival) == name}
        # Sentences are counted within a passage, and a source may have many.
        place = f"sentence {cited.sentence + 1}"
        if sharing - {cited.passage}:
            place = f"at “{' '.join(cited.text.split()[:OPENING_WORDS])}…”"
        shown.setdefault(name, f"{name}, {place}" if sharing else name)
    return "; ".join(shown.values())


def _source(cited: Citation) -> str:
    title, source = cited.title, cited.source
    return source if title in source else f"{title} in {source}" if source else title
