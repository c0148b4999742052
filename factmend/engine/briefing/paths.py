"""From anchors through the relations that a turn speaks of, forwards or backwards."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from factmend.engine.briefing.anchors import Anchor, bond
from factmend.engine.briefing.cues import SAID, Cue
from factmend.engine.briefing.mentions import PART
from factmend.engine.briefing.reading import Reading
from factmend.graph.facts import Fact, Origin, Value
from factmend.graph.lookup import Lookup, look_up, relations_of
from factmend.graph.records import Entity, Relation
from factmend.graph.view import View

MOST_HOPS = 4
# The paths that go on from each level, and the slots that one backward hop reads.
BEAM, WIDEST = 24, 40
# Of a long list, so many values are followed, and as many edits: more than a brief can hold.
MOST_VALUES = 80
# What is left of a path's score for starting backwards, and for a hop that no word speaks of.
BACKWARD, UNSPOKEN = 0.8, 0.72
# What each further relation that is spoken of and found adds.
FURTHER = 0.12
# How sure a path must be in a sentence that says nothing else, and for each word that it does.
LEAST, A_WORD, MOST_WORDS = 0.5, 0.05, 4


class Path(NamedTuple):
    """`emptied` is the slot that it ends at, if edits have left that with no value."""

    anchor: Anchor
    end: Value
    hops: tuple[Fact, ...] = ()
    cues: tuple[Cue, ...] = ()
    score: float = 0.0
    share: float = 1.0
    emptied: Relation | None = None

    def shows(self, last: Reading) -> bool:
        """Whether this path alone shows that facts bear on the turn."""
        clutter = min(last.clutter(min(cue.places)) if cue.places else 0 for cue in self.cues)
        return round(self.score - A_WORD * min(clutter, MOST_WORDS), 6) >= LEAST


class _Move(NamedTuple):
    path: Path
    relation: Relation
    backward: bool
    cue: Cue | None


def find_paths(view: View, last: Reading, anchors: list[Anchor], cues: list[Cue]) -> list[Path]:
    """The best first. Each level costs two store calls."""
    bonds = {(anchor, cue): bond(last, anchor, cue) for anchor in anchors for cue in cues}
    relations = {relation.id: relation for relation in view.relations()}
    level = [Path(a, a.entity) for a in anchors if any(bonds[a, cue] for cue in cues)]
    found: list[Path] = []
    for _ in range(MOST_HOPS):
        held = relations_of([(view, path.end) for path in level if isinstance(path.end, Entity)])
        moves = [
            move
            for path, ids in zip(level, held, strict=True)
            for move in _moves(path, [relations[id] for id in ids], cues, bonds)
        ]
        lookups = [Lookup(view, move.path.end, move.relation, move.backward) for move in moves]
        facts = _looked_up(lookups)
        longer = [
            path
            for move, lookup in zip(moves, lookups, strict=True)
            if lookup in facts
            for path in _taken(move, facts[lookup], bonds)
        ]
        longer.sort(key=lambda path: -(path.score or path.anchor.strength * UNSPOKEN))
        found += [path for path in longer if path.score]
        level = [p for p in longer if isinstance(p.end, Entity) and not p.emptied][:BEAM]
    return sorted(found, key=lambda path: -path.score)


def _looked_up(lookups: list[Lookup]) -> dict[Lookup, list[Fact]]:
    """Those that the graph speaks of. A turn that repeats its words asks for each many times."""
    distinct = list(dict.fromkeys(lookups))
    found = {}
    for lookup, hop in zip(distinct, look_up(distinct, WIDEST), strict=True):
        if hop.facts is not None:
            edits = [fact for fact in hop.facts[MOST_VALUES:] if fact.origin is Origin.EDIT]
            found[lookup] = [*hop.facts[:MOST_VALUES], *edits[:MOST_VALUES]]
    return found


def _moves(
    path: Path, held: list[Relation], cues: list[Cue], bonds: dict[tuple[Anchor, Cue], float]
) -> Iterator[_Move]:
    used = frozenset[int]().union(*(cue.places for cue in path.cues))
    open_ = [c for c in cues if c not in path.cues and used.isdisjoint(c.places)]
    open_ = [cue for cue in open_ if bonds[path.anchor, cue]]
    is_after_unspoken = bool(path.hops) and not path.score
    # A common word that is some slot's value, as "red" is, seldom asks for those slots.
    is_common = not path.hops and path.anchor.places and path.anchor.strength < PART
    for cue in open_:
        if cue.relation in held:
            yield _Move(path, cue.relation, False, cue)
        if (cue.strength >= SAID or not cue.places) and not (is_after_unspoken or is_common):
            yield _Move(path, cue.relation, True, cue)
    # "Who is the CEO behind Ebb?" leaves the hop to its maker unsaid.
    is_lacking = any(cue.strength >= SAID and cue.relation not in held for cue in open_)
    if is_lacking and len(path.hops) == len(path.cues):
        yield from (_Move(path, relation, False, None) for relation in held if not relation.many)


def _taken(
    move: _Move, facts: Sequence[Fact], bonds: dict[tuple[Anchor, Cue], float]
) -> Iterator[Path]:
    path, relation, backward, cue = move
    if cue is None:
        path = path._replace(score=0.0, share=path.share * UNSPOKEN)
    else:
        cues = (*path.cues, cue)
        share = path.share * (BACKWARD if backward and not path.hops else 1)
        best = max(one.strength * bonds[path.anchor, one] for one in cues)
        path = path._replace(cues=cues, share=share, score=best * share + FURTHER * (len(cues) - 1))
    if not facts and cue and not backward:
        yield path._replace(emptied=relation)
    for fact in facts:
        if fact not in path.hops:
            end = fact.subject if backward else fact.object
            yield path._replace(end=end, hops=(*path.hops, fact))
