"""Hold a model's steps to the words of the question.

A small model says one step twice, invents one, leaves one out, or swaps two. Each of those
gives a wrong answer that looks right, and each shows when the steps are laid against the question.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factmend.graph.records import Relation
from factmend.retrieval.relations import names_of
from factmend.retrieval.words import KINDS, stem, stems, stems_in_order, words

START = "X"

# What follows a word that is used as a step, and not as the kind of a thing: "the editor of".
_LEADS_ON = re.compile(r"of\b|\w+ed (by|with)\b")
_CLAUSE_OPENERS = ("where", "when", "do", "does", "did")


@dataclass(frozen=True, slots=True)
class _Anchored:
    """A step, and the places of the question's words that it accounts for."""

    words: str
    places: tuple[int, ...]


class Grounding:
    """`steps` are the mended steps, and `spare` the question's stems that none of them uses."""

    def __init__(self, question: str, proposed: Sequence[str], relations: Sequence[Relation]):
        """`question` has START in place of the name that it starts from."""
        before, after = [*re.split(rf"\b{START}\b", question, maxsplit=1), ""][:2]
        self._start = len(words(before))
        self._words = [*words(before), "", *words(after)]
        self._stems = [stem(word) for word in self._words]
        self._free = {place for place, found in enumerate(self._stems) if found}
        steps = self._anchor(proposed)
        steps = [step for step in steps if not self._only_describes_start(step)] or steps
        for step in self._left_out(relations):
            steps.insert(self._place_for(step, steps), step)
        if not self._free:
            # No word is left that a step with none of its own could stand for.
            steps = [step for step in steps if step.places] or steps[-1:]
        self.steps = [step.words for step in self._in_order(steps)]
        self.spare = frozenset(self._stems[place] for place in self._free)

    def _anchor(self, proposed: Sequence[str]) -> list[_Anchored]:
        """Each word serves one step. A step that finds its words all taken is a repetition."""
        asked = set(self._stems)
        anchored: dict[int, _Anchored] = {}
        # The most specific go first, so that "country" yields to "country of registration".
        for at in sorted(range(len(proposed)), key=lambda at: -len(stems(proposed[at]) & asked)):
            wanted = stems(proposed[at])
            nearest_first = sorted(self._free, key=lambda place: (abs(place - self._start), place))
            places = {
                self._stems[p]: p for p in reversed(nearest_first) if self._stems[p] in wanted
            }
            telling = (wanted - KINDS or wanted) & asked
            is_repeated = not places and proposed[at] in (a.words for a in anchored.values())
            if is_repeated or (telling and not telling & places.keys()):
                continue
            self._free.difference_update(places.values())
            anchored[at] = _Anchored(proposed[at], tuple(sorted(places.values())))
        return [anchored[at] for at in sorted(anchored)]

    def _only_describes_start(self, step: _Anchored) -> bool:
        """As "novel" does in "the novel X"."""
        first = self._start
        while first > 0 and self._stems[first - 1]:
            first -= 1
        is_apposition = first > 0 and self._words[first - 1] == "the"
        is_apposition &= self._words[self._start + 1 : self._start + 2] != ["s"]
        is_apposition &= not any(word.endswith("ing") for word in self._words[first : self._start])
        return (
            is_apposition
            and bool(step.places)
            and all(first <= p < self._start for p in step.places)
        )

    def _left_out(self, relations: Sequence[Relation]) -> list[_Anchored]:
        """The relations that the question names outright, in words that no step has used."""
        names = {stems_in_order(name) for relation in relations for name in names_of(relation)}
        telling = [place for place, found in enumerate(self._stems) if found]
        found = []
        for length in sorted(set(map(len, names)) - {0}, reverse=True):
            for at in range(len(telling) - length + 1):
                places = tuple(telling[at : at + length])
                if (
                    self._free.issuperset(places)
                    and tuple(self._stems[place] for place in places) in names
                    and self._is_used_as_a_step(places)
                ):
                    self._free.difference_update(places)
                    said = " ".join(self._words[places[0] : places[-1] + 1])
                    found.append(_Anchored(said, places))
        return found

    def _is_used_as_a_step(self, places: tuple[int, ...]) -> bool:
        if places[0] > self._start:
            return self._words[places[0] - 1] == "s"
        following = " ".join(self._words[places[-1] + 1 :])
        is_kind = self._stems[places[-1]] in KINDS and len(places) == 1
        return places[-1] < self._start and not is_kind and bool(_LEADS_ON.match(following))

    def _depth(self, step: _Anchored) -> int | None:
        """Its turn by the grammar: "X's a's b" from left to right, then "d of c of" leftwards."""
        if owned := [p for p in step.places if p > self._start and self._words[p - 1] == "s"]:
            return owned[0] - len(self._words)
        to_the_left = [place for place in step.places if place < self._start]
        if to_the_left and self._stems[to_the_left[-1]] not in KINDS:
            return self._start - to_the_left[-1]
        # A verb after the start belongs where its clause opens: "the town where ... grew up".
        opening = [place for place in range(self._start) if self._words[place] in _CLAUSE_OPENERS]
        if opening and step.places and step.places[-1] > self._start:
            return self._start - opening[-1]
        return None

    def _place_for(self, step: _Anchored, steps: list[_Anchored]) -> int:
        depth = self._depth(step) or self._start - step.places[0]
        inner = [
            at for at, s in enumerate(steps) if (d := self._depth(s)) is not None and d < depth
        ]
        return max(inner, default=-1) + 1

    def _in_order(self, steps: list[_Anchored]) -> list[_Anchored]:
        """Those whose turn the grammar gives are put in it. The others keep the model's place."""
        depths = [self._depth(step) for step in steps]
        ranked = iter(sorted((depth, at) for at, depth in enumerate(depths) if depth is not None))
        return [
            s if d is None else steps[next(ranked)[1]] for s, d in zip(steps, depths, strict=True)
        ]
