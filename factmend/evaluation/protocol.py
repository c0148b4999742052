"""MQuAKE-Remastered's protocol: which cases are edited, what the graph holds, what is masked."""

import random
from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

from factmend.engine.plan import Path, Plan, Step
from factmend.errors import FactmendError
from factmend.graph.batch import Options
from factmend.graph.history import preview
from factmend.graph.records import ENTITY, Change, Entity, slot_key
from factmend.graph.rows import Op, Row
from factmend.graph.view import View
from factmend.loaders.mquake import Case, Triple


class Setting(StrEnum):
    """What the graph holds beside the edits: nothing, the unedited facts, or filler facts too."""

    EDITS_ONLY = "edits-only"
    BASE_GRAPH = "base-graph"
    CROWDED = "crowded"


class EditBank:
    """The edits of all edited cases, whichever cases are asked."""

    def __init__(self, cases: Sequence[Case], edit_num: int | None, seed: int) -> None:
        ids = [case.id for case in cases]
        if len(set(ids)) < len(ids):
            raise FactmendError("Two cases have the same case_id: give each its own.")
        if edit_num is not None and not 0 <= edit_num <= len(ids):
            raise FactmendError(f"The number of edited cases must be from 0 to {len(ids):,}.")
        self.edited = set(ids if edit_num is None else random.Random(seed).sample(ids, edit_num))
        self.cases = [case for case in cases if case.id in self.edited]
        self._objects: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for case in self.cases:
            for edit in case.edits:
                self._objects[_slot(edit)].add(edit.object.id)

    def right_path(self, case: Case) -> tuple[Triple, ...]:
        return case.new_path if case.id in self.edited else case.path

    def masked(self, view: View, case: Case) -> View:
        """The view without the edits that would lead off the case's right path."""
        hidden, restored = [], []
        for hop in self.right_path(case):
            objects = self._objects.get(_slot(hop), set())
            if objects - {hop.object.id}:
                hidden.append(_slot(hop))
                # Where banked edits clash the graph holds only one, which may not be this one.
                if hop.object.id in objects:
                    restored.append(Row(*hop, Op.SET))
        view = view.hiding(hidden)
        return preview(view, restored, Options(edits=True, wins="last")) if restored else view

    def without_a_fact(self, view: View, case: Case, seed: int) -> View:
        """The view as if one slot on the case's right path had never been filled."""
        hop = random.Random(f"{seed} {case.id}").choice(self.right_path(case))
        return view.after([Change(slot_key(*_slot(hop)), None, None)])

    def gold_plan(self, view: View, case: Case) -> Plan:
        """The plan that a perfect planner would make. It tests the harness, and is no method."""
        hops = self.right_path(case)
        relations = {relation.id: relation for relation in view.relations()}
        steps = tuple(Step(hop.relation.label, relations.get(hop.relation.id)) for hop in hops)
        start = hops[0].subject
        known = view.read([ENTITY + start.id]).values()
        return Plan((Path(start.label, tuple(e for e in known if isinstance(e, Entity)), steps),))


def _slot(triple: Triple) -> tuple[str, str]:
    return triple.subject.id, triple.relation.id
