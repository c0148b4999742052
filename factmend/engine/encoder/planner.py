"""The encoder planner: read, link, match and choose, each for a whole batch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import torch

from factmend.engine.encoder.assembly import Part, assemble
from factmend.engine.encoder.choosing import choose
from factmend.engine.encoder.contrast import weaken_contrasts, weaken_identifiers
from factmend.engine.encoder.evidence import Spellings, Word, evidence, turn_steps
from factmend.engine.encoder.kinds import asked_kind
from factmend.engine.encoder.namesakes import able, described
from factmend.engine.encoder.naming import find_starts
from factmend.engine.encoder.network import Network
from factmend.engine.encoder.options import ABSENT, Features, Option, RelationTable
from factmend.engine.encoder.reader import Reading, read
from factmend.engine.encoder.recounting import recounted
from factmend.engine.encoder.roles import start_roles
from factmend.engine.encoder.routes import Routes
from factmend.engine.encoder.step_reader import Asked, ReadPath, read_paths
from factmend.engine.plan import Item, Plan
from factmend.engine.proposed import basis, basis_key
from factmend.engine.remarks import Remarks, ends_in_unit
from factmend.engine.schema import Schema
from factmend.engine.start import Start
from factmend.engine.worded.planner import WordedPlanner
from factmend.engine.worded.wordings import Wordings
from factmend.graph.records import RELATION
from factmend.graph.spool import pages
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker

# The encoder's states are held for so many questions at a time.
QUESTIONS_A_ROUND = 2048
# Below this the unit was needed to understand the question, as in "How much is it in euros?"
SURE_WITHOUT_UNIT = 0.5


class _Prepared(NamedTuple):
    """All that is worked out once for a version."""

    key: object
    schema: Schema
    table: RelationTable
    routes: Routes
    spellings: Spellings
    wordings: Wordings
    remarks: Remarks


class EncoderPlanner:
    """For a question that asks for something else, it gives a plan with no paths."""

    def __init__(self, network: Network, linker: NearLinker) -> None:
        network.merge()
        self._network = network
        self._linker = linker
        self._features = Features(network.bert)
        self._worded = WordedPlanner(network, self._features, linker)
        self._prepared: _Prepared | None = None

    def plan(self, items: Sequence[Item]) -> list[Plan]:
        groups: defaultdict[object, list[int]] = defaultdict(list)
        for at, item in enumerate(items):
            shared = basis_key(view := item.view)
            is_apart = shared is view or any(key[0] == RELATION for key in view.overlay)
            groups[view if is_apart else shared].append(at)
        plans: dict[int, Plan] = {}
        with torch.inference_mode():
            for page in (p for group in groups.values() for p in pages(group, QUESTIONS_A_ROUND)):
                plans.update(zip(page, self._plan([items[at] for at in page]), strict=True))
        return [plans[at] for at in range(len(items))]

    def _plan(self, items: list[Item]) -> list[Plan]:
        """For items whose views have the same basis and relations."""
        prepared = self._prepare(items[0].view)
        if prepared.wordings:
            usual = partial(self._by_schema, prepared)
            return self._worded.plan(items, prepared.wordings, usual)
        return self._by_schema(prepared, items)

    def _by_schema(self, prepared: _Prepared, items: list[Item]) -> list[Plan]:
        remarks = prepared.remarks
        shorter = {
            at: replace(item, question=question)
            for at, item in enumerate(items)
            if (question := remarks.without_unit(item.question))
        }
        plans = self._read(prepared, [*items, *shorter.values()])
        for at, plan in zip(shorter, plans[len(items) :], strict=True):
            if (plan.confidence or 0) >= SURE_WITHOUT_UNIT and ends_in_unit(
                items[at].question, plan
            ):
                plans[at] = plan
        return [remarks.settle(item.question, plans[at]) for at, item in enumerate(items)]

    def _read(self, prepared: _Prepared, items: list[Item]) -> list[Plan]:
        readings = read(self._network, [item.question for item in items])
        pairs = [(reading, item.view) for reading, item in zip(readings, items, strict=True)]
        named = find_starts(pairs, self._linker, prepared.spellings.names)
        starts = [
            found if len(found) == reading.form.names and not reading.tokens.is_cut else []
            for reading, found in zip(readings, named, strict=True)
        ]
        parts = self._parts(pairs, starts, prepared)
        return [
            assemble(reading, [next(parts) for _ in found], prepared.schema)
            for reading, found in zip(readings, starts, strict=True)
        ]

    def _parts(
        self, pairs: list[tuple[Reading, View]], starts: list[list[Start]], prepared: _Prepared
    ) -> Iterator[Part]:
        """The path from each start, in their order."""
        asked: list[Asked] = []
        named = []
        for (reading, view), found in zip(pairs, starts, strict=True):
            for start in found:
                other = next((each.span for each in found if each is not start), None)
                asked.append((reading, start.span, other))
                named.append((view, start))
        paths, probe = read_paths(self._network, asked)
        rows = prepared.table.options(probe)
        steps = [_steps(*pair, rows, prepared) for pair in zip(asked, paths, strict=True)]
        meant = [
            (view, described(view, start, names), options[0] if path.steps else [])
            for (view, start), names, (path, options, _) in zip(named, asked, steps, strict=True)
        ]
        roles = start_roles(meant, prepared.schema)
        for (_, start, _), names, step, held in zip(meant, asked, steps, roles, strict=True):
            path, options, words = step
            known, kind = frozenset().union(*held.values()), asked_kind(names, prepared.schema)
            choice = choose(
                prepared.routes, known, path, options, words, kind, prepared.remarks.alike
            )
            first = choice.hops[0].role if choice.hops else ABSENT
            yield Part(able(start, held, first, prepared.schema), path, choice)

    def _prepare(self, view: View) -> _Prepared:
        relations, held = view.relations(), self._prepared
        if not held or held.key is not basis_key(view) or held.schema.relations != relations:
            schema = Schema(basis(view), relations)
            table = RelationTable(self._network, schema, self._features)
            words = Spellings(relations), Wordings(relations), Remarks(relations)
            held = _Prepared(basis_key(view), schema, table, Routes(schema), *words)
        self._prepared = held
        return held


def _steps(
    asked: Asked, path: ReadPath, rows: list[list[Option]], prepared: _Prepared
) -> tuple[ReadPath, list[list[Option]], list[Word]]:
    """What the network read, held to the question's own words and their grammar."""
    spelled = prepared.spellings.find(asked)
    path, options = recounted(asked, path, rows, spelled)
    turn_steps(path, options, spelled)
    weaken_identifiers(asked[0], options, prepared.schema)
    contrasted = weaken_contrasts(asked[0], path, options, prepared.schema)
    return path, options, evidence(asked, path, options, prepared.spellings, spelled, contrasted)
