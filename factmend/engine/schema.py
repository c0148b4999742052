"""What a few facts of each relation show of a graph's shape. No graph declares it.

A *role* is where a hop can start: being a subject of a relation, or an object of it. Roles are
numbered, 2n and 2n + 1 for relation n, so the role that a hop leads to is `role ^ 1`. Two roles
*meet* if some thing has both, as "has an author" and "has a publisher" do.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from factmend.engine.magnitudes import Holds, holds
from factmend.engine.samples import samples
from factmend.graph.facts import Origin, Value
from factmend.graph.lookup import relations_of
from factmend.graph.records import Entity, Relation
from factmend.graph.view import View

SLOTS_SAMPLED = 24
# Where that is not the whole graph, so many things of each role have all their slots read.
THINGS_READ = 6

_KIND = re.compile(r"([A-Z]\w*):[^/]")


class Schema:
    """Of one version. What it reads is bounded by the number of relations."""

    def __init__(self, view: View, relations: Sequence[Relation]) -> None:
        self.relations = list(relations)
        self.numbers = {relation.id: 2 * at for at, relation in enumerate(relations)}
        self.holds: list[Holds] = []
        self.things: list[list[Value]] = []
        # Edits alone say nothing of what a kind of thing lacks, so only base facts are counted.
        self.evidence: list[int] = []
        self.is_cut: list[bool] = []
        roles: defaultdict[Value, set[int]] = defaultdict(set)
        for relation, (facts, is_cut) in zip(
            relations, samples(view, relations, SLOTS_SAMPLED), strict=True
        ):
            self.holds.append(holds([fact.object.label for fact in facts], relation.label))
            for end in ("subject", "object"):
                things = list(dict.fromkeys(getattr(fact, end) for fact in facts))
                loaded = {getattr(f, end) for f in facts if f.origin is Origin.GRAPH}
                for thing in things:
                    roles[thing].add(len(self.things))
                self.things.append(things)
                self.evidence.append(len(loaded) if not is_cut or not loaded else SLOTS_SAMPLED)
                self.is_cut.append(is_cut)
        if any(self.is_cut):
            read = dict.fromkeys(t for things in self.things for t in things[:THINGS_READ])
            asked = [(view, thing) for thing in read if isinstance(thing, Entity)]
            for (_, thing), ids in zip(asked, relations_of(asked), strict=True):
                roles[thing].update(self.numbers[id] for id in ids if id in self.numbers)
        self.roles = dict(roles)
        self.kinds = _kinds(self.roles, len(self.things))
        self.met: list[Counter[int]] = [Counter() for _ in self.things]
        for held, count in Counter(map(frozenset, roles.values())).items():
            for role in held:
                self.met[role].update(dict.fromkeys(held, count))

    def share(self, role: int, other: int) -> float:
        """Roughly what share of the things in the rarer of two roles have both."""
        if both := self.met[role][other]:
            return min(1.0, both / min(self._seen(role), self._seen(other)))
        if role % 2 and other % 2 and (self.is_cut[role] or self.is_cut[other]):
            # What leads to a thing is not read, so objects are alike if they lead on alike.
            one, two = ({r for r in self.met[end] if not r % 2} for end in (role, other))
            is_alike = self.holds[role // 2] is self.holds[other // 2] and (one & two or one == two)
            return 1 / THINGS_READ if is_alike else 0.0
        return 0.0

    def _seen(self, role: int) -> int:
        return THINGS_READ if self.is_cut[role] else max(1, len(self.things[role]))


def _kinds(roles: dict[Value, set[int]], count: int) -> list[str]:
    """For each role, what its things' ids begin with, as a property graph's `City:17` does.

    A relation with several kinds at one end has none at either: the sample may hide the other's.
    """
    seen: list[set[str]] = [set() for _ in range(count)]
    for thing, held in roles.items():
        if isinstance(thing, Entity) and (kind := _KIND.match(thing.id)):
            for role in held:
                seen[role].add(kind[1])
    return [
        min(own) if len(own) == 1 and len(seen[role ^ 1]) < 2 else ""
        for role, own in enumerate(seen)
    ]
