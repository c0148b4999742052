"""Questions that are read as a whole, held to the graph.

With no plan, nothing says which slots a question passes through. So the sentences that its answer
rests on are tried against the graph's facts on the things that they name. One that says otherwise
is given the graph's value, and the question is read again.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from factmend.engine.passages.agreement import agree
from factmend.engine.passages.library import Library, values_of
from factmend.engine.passages.lists import members
from factmend.engine.passages.readers import judge_of
from factmend.engine.passages.reading import Asked, Finding, Verdict
from factmend.engine.passages.roles import answers, states
from factmend.engine.passages.straying import roots
from factmend.engine.passages.topics import name_terms, terms, terms_of
from factmend.engine.passages.whole import read_whole
from factmend.engine.passages.withdrawn import is_among, withdrawn
from factmend.engine.plan import Item, Step
from factmend.engine.start import looks_named, spans
from factmend.graph.facts import Fact
from factmend.graph.lookup import Lookup, look_up, relations_of
from factmend.graph.names import unqualified
from factmend.graph.passages import Citation, Passage
from factmend.graph.records import Entity, Relation
from factmend.graph.view import View
from factmend.retrieval.linker import link_by_name
from factmend.retrieval.passages.queries import Query
from factmend.retrieval.passages.reranker import shared_reranker

# An answer that still rests on an outranked sentence after so many readings is not given.
ROUNDS = 3
# Of the slots of the things that cited sentences name, so many are ranked, and so many read.
SLOTS_RANKED = 64
SLOTS_READ = 3
# The reranker's logit under which a sentence does not speak of a slot.
UNRELATED = -3.0

# What an answer is, as against what it is about.
_ASKING = re.compile(
    r"(?i)\b(?:how (?:much|many|long|often)|^(?:\w+ )?(?:which|what) (?!is|was)\w+)"
)
_TWO_ROLES = re.compile(r"\b([a-z]+) and ([a-z]+)\b")


class _Slot(NamedTuple):
    subject: Entity
    relation: Relation
    facts: tuple[Fact, ...]

    @property
    def question(self) -> str:
        return Step(self.relation.label, self.relation).asking(self.subject.label)

    def instead_of(self, said: str, view: View) -> list[str] | None:
        """The values that take the place of what a passage says. None if that stands."""
        held = tuple(fact.object.label for fact in self.facts)
        if (gone := withdrawn(view, self.subject, self.relation)) is None:
            return None if is_among(said, held, view) else list(held)
        names = members(said)
        kept = [name for name in names if not is_among(name, gone, view)]
        added = [name for name in held if not is_among(name, tuple(names), view)]
        return kept + added if added or len(kept) < len(names) else None


@dataclass(slots=True)
class Whole:
    """What passages say, and the graph's `hops` that took the place of some of their words."""

    item: Item
    verdict: Verdict = field(default_factory=Verdict)
    hops: list[Fact] = field(default_factory=list)
    # Each passage that was mended, by what it became.
    originals: dict[Passage, Passage] = field(default_factory=dict)
    # Those that a passage no longer ties to a name in the question.
    cut_off: list[str] = field(default_factory=list)

    def query(self) -> Query:
        item, hidden = self.item, frozenset(self.originals.values())
        return Query(item.view, item.question, (*item.passages, *self.originals), (), hidden)

    def as_written(self, cited: Citation) -> Citation:
        return replace(cited, passage=self.originals.get(cited.passage, cited.passage))


def read_mended(items: Sequence[Item], library: Library) -> list[Whole]:
    waiting = wholes = [Whole(item) for item in items]
    for _ in range(ROUNDS):
        queries = [whole.query() for whole in waiting]
        verdicts = read_whole(library.search, library.reader, queries) if queries else []
        for whole, verdict in zip(waiting, verdicts, strict=True):
            view, cut_off = whole.item.view, tuple(whole.cut_off)
            kept = tuple(f for f in verdict.findings if not is_among(f.text, cut_off, view))
            whole.verdict = Verdict(kept, verdict.is_conflict and len(kept) > 1)
        waiting = [whole for whole in waiting if _mend(whole, library)]
    for whole in waiting:
        whole.verdict = Verdict()
    return wholes


def held_as(
    item: Item, subject: Entity, step: Step, found: Finding, library: Library
) -> Relation | None:
    """The graph's own name for a hop that a passage gave, if it says otherwise under that name.

    "The man behind" a film is its director if the text gives one man for both. If it also has the
    step's words, as in "written and directed by", the one must follow from the other.
    """
    view, cited = item.view, found.citations[0]
    is_worded = bool(roots(step.words) & roots(cited.text))
    if not subject.id or step.backward or (is_worded and not judge_of(library.reader)):
        return None
    is_held, question = answers if is_worded else states, step.asking(subject.label)
    slots = [s for s in _slots(view, [subject]) if s.instead_of(found.text, view) is not None]
    pairs = _likeliest([(slot, cited) for slot in slots])
    asked = [Asked(slot.question, (passage,)) for slot, passage in pairs]
    for (slot, _), other in zip(pairs, library.reader.read(asked) if asked else [], strict=True):
        is_same = other and other.citations[0] == cited and agree(other.text, found.text, view)
        if is_same and is_held(library.reader, subject, slot.relation, found, question):
            return slot.relation
    return None


def _mend(whole: Whole, library: Library) -> bool:
    """Whether any cited sentence was changed."""
    view, question, findings = whole.item.view, whole.item.question, whole.verdict.findings
    if not view.relations():
        return False
    direct = findings if any(_is_direct(question, one.citations[0]) for one in findings) else ()
    cited = [one.citations[0] for one in direct] or _relied_on(whole)
    slots = [(slot, one) for one in cited for slot in _slots(view, _subjects(view, one))]
    pairs = _likeliest(slots)
    asked = [Asked(slot.question, (passage,)) for slot, passage in pairs]
    mended: set[Passage] = set()
    for (slot, passage), found in zip(
        pairs, library.reader.read(asked) if asked else [], strict=True
    ):
        if not found or found.citations[0] not in cited or passage in mended:
            continue
        if _asks_another_role(question, slot, found.citations[0].text):
            continue
        values = slot.instead_of(found.text, view)
        if values is None or found.text not in found.citations[0].text:
            continue
        # An answer in the question's own words may be to that question alone, and not the slot's.
        own = next((o for o in direct if o.text in found.text or found.text in o.text), None)
        if not own or states(library.reader, slot.subject, slot.relation, own, question):
            _override(whole, slot, found, " and ".join(values))
            mended.add(passage)
    return bool(mended)


def _is_direct(question: str, cited: Citation) -> bool:
    """Whether one sentence has all the question's words, so that no other led to it."""
    return roots(_ASKING.sub("", question)) <= roots(f"{cited.title} {cited.text}")


def _asks_another_role(question: str, slot: _Slot, sentence: str) -> bool:
    """Of "written and directed by Ann", an edit of the director leaves the writer."""
    own, asked = roots(slot.relation.label), roots(question)
    pairs = (roots(" ".join(pair)) for pair in _TWO_ROLES.findall(sentence))
    return not own & asked and any(pair & own and pair & asked for pair in pairs)


def _relied_on(whole: Whole) -> list[Citation]:
    """The cited sentences, and others that tie their passages to the question or to one another."""
    cited = [c for finding in whole.verdict.findings for c in finding.citations]
    passages = list(dict.fromkeys(c.passage for c in cited))
    names = name_terms(whole.item.question).union(*(name_terms(p.title) for p in passages))
    figures = {term for term in terms(whole.item.question) if term.isdigit()}
    ties = [
        Citation(passage, at)
        for passage in passages
        for at, sentence in enumerate(passage.sentences)
        if name_terms(sentence) & (names - terms(passage.title)) or terms(sentence) & figures
    ]
    return list(dict.fromkeys(cited + ties))


def _override(whole: Whole, slot: _Slot, found: Finding, values: str) -> None:
    cited = found.citations[0]
    written = Verdict((found._replace(citations=(whole.as_written(cited),)),))
    old = [said.fact(slot.subject, slot.relation) for said in values_of(whole.item.view, written)]
    whole.hops += [replace(fact, overrides=tuple(old)) for fact in slot.facts]
    sentences = list(cited.passage.sentences)
    # Of a slot that edits have emptied, nothing may be said.
    sentences[cited.sentence] = cited.text.replace(found.text, values) if values else "..."
    original = whole.originals.pop(cited.passage, cited.passage)
    whole.originals[mended := replace(original, sentences=tuple(sentences))] = original
    if (terms(found.text) & terms(whole.item.question)) - terms_of(mended):
        whole.cut_off.append(slot.subject.label)


def _likeliest(slots: list[tuple[_Slot, Citation]]) -> list[tuple[_Slot, Passage]]:
    """The slots that the sentences most likely speak of, each with the passage to read for it."""
    if not (pairs := slots[:SLOTS_RANKED]):
        return []
    scores = shared_reranker().scores([(s.question, f"{c.title}: {c.text}") for s, c in pairs])
    ranked = sorted(zip(scores, pairs, strict=True), key=lambda entry: -entry[0])
    near = ((slot, one.passage) for score, (slot, one) in ranked if score > UNRELATED)
    return list(dict.fromkeys(near))[:SLOTS_READ]


def _subjects(view: View, cited: Citation) -> list[Entity]:
    names = [cited.title, unqualified(cited.title), *_names(cited.text)]
    linked = link_by_name([(view, name) for name in names if name])
    return list(dict.fromkeys(entity for entities in linked for entity in entities))


def _slots(view: View, subjects: list[Entity]) -> Iterator[_Slot]:
    relations = {relation.id: relation for relation in view.relations()}
    held = zip(subjects, relations_of([(view, subject) for subject in subjects]), strict=True)
    slots = [(subject, relations[id]) for subject, ids in held for id in ids]
    for slot, found in zip(slots, look_up([Lookup(view, *slot) for slot in slots]), strict=True):
        if found.facts is not None:
            yield _Slot(*slot, found.facts)


def _names(sentence: str) -> list[str]:
    runs = (span.text for span in spans(sentence))
    return [
        run for run in runs if looks_named(run[0], False) and looks_named(run.split()[-1], False)
    ]
