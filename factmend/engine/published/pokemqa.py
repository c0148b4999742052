"""PokeMQA (Gu et al., 2024): a trained detector, not the model, says if an edit answers a hop."""

from collections.abc import Sequence
from pathlib import Path

from factmend.engine.answer import Answer
from factmend.engine.detector_files import detector_for
from factmend.engine.llm.driver import Driver
from factmend.engine.memory import bare_name
from factmend.engine.plan import Item
from factmend.engine.published.stepwise import Stepwise
from factmend.engine.published.transcript import LINE, Transcript
from factmend.errors import FactmendError
from factmend.graph.view import View
from factmend.retrieval.edit_search import EditSearch, Hit
from factmend.retrieval.scope import RADIUS, THRESHOLD, ScopeDetector

# The cross-encoder reads at most so many of the edits that the bi-encoder keeps.
CANDIDATES = 20


class PokeMqa(Stepwise):
    files = ("pokemqa",)
    most_hops = 5
    _loaded: tuple[Path, list[int]] | None = None

    def prepare(self, snapshot: View, llm: Driver | None) -> None:
        super().prepare(snapshot, llm)
        if not (folder := self._options.detector or detector_for(snapshot.snapshot)):
            raise FactmendError(
                "The method pokemqa needs a scope detector: make one with "
                "'factmend train --scope-detector', or give its folder as detector= or --detector."
            )
        # Training again writes the same folder.
        found = (folder, sorted(file.stat().st_mtime_ns for file in folder.glob("*/*")))
        if found != self._loaded:
            self._detector = ScopeDetector.load(folder)
            self._edits = EditSearch.unscaled(self._detector.vectors, self._options.gpu_index)
            self._loaded = found
        self._edits.prepare(snapshot)

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        transcripts = [Transcript(item, self._prompts["pokemqa"], item.question) for item in items]
        named = self._name_entities(transcripts)
        for one, name in named:
            one.start = name
        self._decompose([one for one, _ in named])
        return [transcript.answer() for transcript in transcripts]

    def _hop(self, asked: dict[Transcript, str]) -> list[Transcript]:
        edits = self._in_scope(asked)
        for one, edit in edits.items():
            one.add("Answer:", edit.sentence)
            one.add("Entity:", edit.fact.object.label)
            one.hops.append(edit.fact)
        others = [one for one in asked if one not in edits]
        said = self._write(others, "Answer:", bare_name, pattern=LINE)
        named = self._write([one for one, _ in said], "Entity:", bare_name, pattern=LINE)
        for one, name in named:
            one.recall(asked[one], name)
        return [*edits, *(one for one, _ in named)]

    def _in_scope(self, asked: dict[Transcript, str]) -> dict[Transcript, Hit]:
        """A lone edit within the radius is taken. Among several, the cross-encoder must agree."""
        found = self._edits.nearest([(one.item.view, asked[one]) for one in asked], CANDIDATES)
        near = {
            one: [hit for hit in hits if hit.distance <= RADIUS]
            for one, hits in zip(asked, found, strict=True)
        }
        pairs = [(h.sentence, asked[one]) for one, hits in near.items() if hits[1:] for h in hits]
        pairs = list(dict.fromkeys(pairs))
        chances = dict(zip(pairs, self._detector.confirm(pairs) if pairs else (), strict=True))
        chosen = {}
        for one, hits in near.items():
            scores = [chances[hit.sentence, asked[one]] if hits[1:] else 1.0 for hit in hits]
            if scores and max(scores) >= THRESHOLD:
                chosen[one] = hits[scores.index(max(scores))]
        return chosen
