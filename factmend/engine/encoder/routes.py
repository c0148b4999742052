"""How well a hop suits the thing that it would start from, by the graph's schema."""

from functools import lru_cache

from factmend.engine.encoder.options import ABSENT
from factmend.engine.magnitudes import Holds
from factmend.engine.schema import Schema

BRIDGES_KEPT = 4

# Weights, beside that of a hop between roles that always meet. They were set on the development
# questions. A step along a relation that the graph lacks, at least; and that weight times the
# number of relations, where they are few and so cover little of what is asked:
NOT_IN_GRAPH = 0.1
FEW_RELATIONS = 1.5
# A hop from a thing of unknown kind; from a start that lacks it, though others of its kind have it;
# and at least between roles that never meet:
FROM_ANYTHING = 0.15
MISSING = 0.2
FOREIGN = 0.003
# That is neared by this factor for each thing that is seen in just one of the two roles.
SURPRISE = 0.55
# A hop that no step says, forwards and backwards. It bridges only to a hop that is below RARE.
IMPLIED = (0.15, 0.08)
RARE = 0.1

# The roles that a thing is known to have: all of a start's, or the one that a hop has led to.
Known = frozenset[int]
# Some implied hops, and the weight of taking them and then the hop that was asked for.
Route = tuple[tuple[int, ...], float]


class Routes:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._absent = max(NOT_IN_GRAPH, FEW_RELATIONS / max(1, len(schema.relations)))
        self.to = lru_cache(50_000)(self._to)

    def _to(self, known: Known, role: int, is_start: bool) -> list[Route]:
        """The ways to take a hop, of which the first is at once."""
        if role == ABSENT or not known:
            return [((), self._absent if role == ABSENT else FROM_ANYTHING)]
        if is_start and role in known:
            return [((), 1.0)]
        direct = sum(self._fit(own, role) for own in known) / len(known)
        if direct >= RARE:
            return [((), direct * MISSING if is_start else direct)]
        met = self._schema.met
        # What has a like role could have this one too: a firm's chief is not its parent firm's.
        if any(not met[own].keys().isdisjoint(met[role]) for own in known):
            return [((), direct)]
        # From a start only its own hops are implied, and no implied hop goes straight back.
        firsts = known if is_start else {r for own in known for r in met[own]} - known
        bridges: list[tuple[int, ...]] = [(first,) for first in firsts if role in met[first ^ 1]]
        bridges = bridges or [
            (first, second)
            for first in firsts
            for second in met[first ^ 1]
            if second != first ^ 1 and role in met[second ^ 1]
        ]
        weighed = [
            (bridge, self._bridge(bridge, role))
            for bridge in sorted(bridges)
            if bridge[-1] != role ^ 1
            and all(self._schema.holds[hop // 2] < Holds.DATES for hop in bridge)
        ]
        weighed.sort(key=lambda route: -route[1])
        return [((), direct), *weighed[:BRIDGES_KEPT]]

    def _fit(self, own: int, role: int) -> float:
        if share := self._schema.share(own, role):
            return float(share**0.5)
        seen = self._schema.evidence[own] + self._schema.evidence[role]
        return max(FOREIGN, SURPRISE**seen)

    def _bridge(self, bridge: tuple[int, ...], role: int) -> float:
        weight = 1.0
        for one, following in zip(bridge, (*bridge[1:], role), strict=True):
            weight *= IMPLIED[one % 2] * self._fit(one ^ 1, following)
        return weight
