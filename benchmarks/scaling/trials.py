"""What is timed. No cache of factmend's holds the slot that a trial reads.

Each source of trials is endless: when its slots run out, it connects anew.
"""

import random
from collections.abc import Iterable, Iterator
from functools import partial

from benchmarks.companies import name
from benchmarks.scaling.graphs import BUSY, CHANGED, TRAITS, Graph
from benchmarks.scaling.timing import Trial
from factmend import KnowledgeBase
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.view import View

Slot = tuple[str, str]


def managers(graph: Graph, seed: str) -> Iterator[tuple[str, str]]:
    """Every person once, with their manager."""
    for person in random.Random(seed).sample(range(graph.people), graph.people):
        yield name(person), name(person // 8)


def hops(graph: Graph) -> Iterator[Trial]:
    while True:
        with graph.connect() as kb:
            for person, manager in managers(graph, "hops"):
                yield _hop(kb, (person, "manager"), manager)


def gets(graph: Graph, branch: str = "main") -> Iterator[Trial]:
    while True:
        with graph.connect(branch) as kb:
            for person, manager in managers(graph, f"gets on {branch}"):
                yield Trial(partial(_objects, kb, person, "manager"), [manager])


def trait_hops(graph: Graph, subject: str) -> Iterator[Trial]:
    with graph.connect() as kb:
        while True:
            for trait in _traits():
                yield _hop(kb, (subject, trait), f"{subject} {trait}")


def trait_gets(graph: Graph, subject: str) -> Iterator[Trial]:
    while True:
        with graph.connect() as kb:
            for trait in _traits():
                yield Trial(partial(_objects, kb, subject, trait), [f"{subject} {trait}"])


def busy_hops(graph: Graph) -> Iterator[Trial]:
    with graph.connect() as kb:
        (edit,) = kb.history(*BUSY, limit=1)
        while True:
            yield _hop(kb, BUSY, str(edit.after[0].object))


def busy_subjects(graph: Graph) -> Iterator[Trial]:
    """A view of a past version starts with nothing cached."""
    with graph.connect() as kb:
        while True:
            yield Trial(partial(lambda view: len(view.get(BUSY[0])), kb.at("main~1")), 5)


def first_gets(graph: Graph) -> Iterator[Trial]:
    def first_get(person: str) -> list[str]:
        with graph.connect() as kb:
            return _objects(kb, person, "manager")

    while True:
        for person, manager in managers(graph, "first gets"):
            yield Trial(partial(first_get, person), [manager])


def logs(graph: Graph) -> Iterator[Trial]:
    with graph.connect() as kb:
        while True:
            yield Trial(lambda: len(kb.log(limit=5)), 5)


def diffs(graph: Graph, branch: str) -> Iterator[Trial]:
    with graph.connect() as kb:
        while True:
            yield Trial(lambda: len(kb.diff(f"{branch}~1", branch)), CHANGED[branch])


def branches(graph: Graph) -> Iterator[Trial]:
    def branch(name: str) -> str:
        return repr(kb.branch(name))

    with graph.connect() as kb:
        number = len(kb.branches())
        while True:
            new = f"branch {(number := number + 1)}"
            yield Trial(partial(branch, new), f"<KnowledgeBase on {new}>")


def edits(graph: Graph) -> Iterator[Trial]:
    while True:
        yield from _edits(graph, ((p, "home town") for p, _ in managers(graph, "edits")))


def edits_of(graph: Graph, slot: Slot) -> Iterator[Trial]:
    return _edits(graph, iter(lambda: slot, None))


def edits_to(graph: Graph, value: str) -> Iterator[Trial]:
    with graph.connect() as kb:
        while True:
            yield Trial(partial(_changed, kb, (f"Newcomer {kb.head}", "follows"), value), 1)


def gets_after_commits(graph: Graph) -> Iterator[Trial]:
    """Another connection has just changed the slot."""
    with graph.connect() as reader, graph.connect() as writer:
        while True:
            writer.edit(*BUSY, town := f"Town {writer.head}")
            yield Trial(partial(_objects, reader, *BUSY), [town])


def _edits(graph: Graph, slots: Iterable[Slot]) -> Iterator[Trial]:
    with graph.connect() as kb:
        for slot in slots:
            yield Trial(partial(_changed, kb, slot, f"Town {kb.head}"), 1)


def _hop(kb: KnowledgeBase, slot: Slot, expected: str) -> Trial:
    """As the walk takes it, with the subject and relation in hand, on a snapshot of its own."""
    view, (subject, relation) = kb._view(), slot
    (entity,), (named,) = view.entities_named([subject])[subject], view.relations_named(relation)
    cold = View(view.snapshot.moved_to(view.snapshot.commit))

    def hop() -> list[str]:
        (found,) = look_up([Lookup(cold, entity, named)])
        return [str(fact.object) for fact in found.facts or ()]

    return Trial(hop, [expected])


def _objects(kb: KnowledgeBase, subject: str, relation: str) -> list[str]:
    return [str(fact.object) for fact in kb.get(subject, relation)]


def _changed(kb: KnowledgeBase, slot: Slot, value: str) -> int:
    report = kb.edit(*slot, value).report
    return report.added + report.replaced


def _traits() -> list[str]:
    return [f"trait {number}" for number in random.Random(0).sample(range(TRAITS), TRAITS)]
