"""The edits nearest to a question, as each view has them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from factmend.graph.facts import Fact, Origin
from factmend.graph.records import SLOT, slot_key
from factmend.graph.view import View
from factmend.retrieval.encoder import Embed, Vectors, embedder
from factmend.retrieval.neighbours import Neighbours
from factmend.retrieval.sentences import sentence_of


class Hit(NamedTuple):
    """An edit, in words, and the squared distance of those from the question."""

    fact: Fact
    sentence: str
    distance: float


class EditSearch:
    """One index of a snapshot's edits, which serves every overlay on it.

    `retriever` is as for `connect`, and `gpu` forces FAISS onto a GPU or the CPU.
    """

    def __init__(self, retriever: Any = None, *, gpu: bool | None = None) -> None:
        self.embed = embedder(retriever)
        self._gpu = gpu
        self._vectors: dict[str, Vectors] = {}
        self._edits: list[tuple[str, list[Fact]]] = []
        self._slots: Counter[str] = Counter()
        self._index: Neighbours | None = None
        self._indexed: View | None = None

    @classmethod
    def unscaled(cls, embed: Embed, gpu: bool | None) -> "EditSearch":
        """With an encoder whose vectors are used as they come."""
        search = cls(gpu=gpu)
        search.embed = embed
        return search

    def prepare(self, snapshot: View) -> None:
        """Index a version. Only sentences that the last one lacked are embedded."""
        edits: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in snapshot.edits():
            edits[sentence_of(fact)].append(fact)
        self._vectors = {text: self._vectors[text] for text in edits if text in self._vectors}
        self._index = Neighbours(self._vectors_of(list(edits)), self._gpu) if edits else None
        self._edits, self._indexed = list(edits.items()), snapshot
        self._slots = Counter(_slot(fact) for facts in edits.values() for fact in facts)

    def nearest(self, questions: Sequence[tuple[View, str]], count: int = 1) -> list[list[Hit]]:
        """For each view and text, up to `count` edits with distinct sentences, nearest first."""
        # The overlay of the view that was indexed is in the index already.
        overlays = {view: {} if view is self._indexed else view.overlay for view, _ in questions}
        own = {view: _own_edits(view) if overlay else {} for view, overlay in overlays.items()}
        if not questions or count < 1 or not (self._index or any(own.values())):
            return [[] for _ in questions]
        vectors = self.embed([text for _, text in questions])
        found: list[list[Hit]] = [[] for _ in questions]
        if self._index:
            # So many more than are wanted that no overlay can hide too many.
            hidden = max(sum(self._slots[key] for key in keys) for keys in overlays.values())
            rows = zip(*self._index.search(vectors, count + hidden), strict=True)
            for hits, (view, _), (distances, places) in zip(found, questions, rows, strict=True):
                for distance, place in zip(distances.tolist(), places.tolist(), strict=True):
                    sentence, facts = self._edits[place]
                    shown = [fact for fact in facts if _slot(fact) not in overlays[view]]
                    hits += [Hit(fact, sentence, distance) for fact in shown[:1]]
        for hits, (view, _), vector in zip(found, questions, vectors, strict=True):
            known = {hit.sentence for hit in hits}
            if added := [sentence for sentence in own[view] if sentence not in known]:
                distances = ((self._vectors_of(added) - vector) ** 2).sum(axis=1).tolist()
                hits += map(Hit, map(own[view].__getitem__, added), added, distances)
        return [sorted(hits, key=lambda h: (h.distance, h.sentence))[:count] for hits in found]

    def _vectors_of(self, sentences: list[str]) -> Vectors:
        if new := [sentence for sentence in sentences if sentence not in self._vectors]:
            self._vectors.update(zip(new, self.embed(new), strict=True))
        return np.stack([self._vectors[sentence] for sentence in sentences])


def _slot(fact: Fact) -> str:
    return slot_key(fact.subject.id, fact.relation.id)


def _own_edits(view: View) -> dict[str, Fact]:
    """Those in the slots that the view's overlay stands in for."""
    keys = [key for key in view.overlay if key[0] == SLOT]
    facts = (fact for held in view.slots(keys).values() for fact in held) if keys else ()
    return {sentence_of(fact): fact for fact in facts if fact.origin is Origin.EDIT}
