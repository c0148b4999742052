"""Which of the differences between two versions changed an answer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from factmend.engine.answer import Answer, MissingHop
from factmend.engine.start import spans
from factmend.graph.differences import Cause, Diff, Difference, Redefinition, listed
from factmend.graph.facts import Fact, Origin
from factmend.graph.names import fold, unqualified
from factmend.graph.records import (
    EMPTY_SLOT,
    ENTITY,
    Claim,
    Entity,
    Named,
    Slot,
    literal_of,
    slot_key,
)
from factmend.graph.view import View

Through = Difference | Redefinition


class Causes:
    def __init__(self, old: View, new: View, diff: Diff) -> None:
        self._old, self._new, self._diff = old, new, diff
        self._slots = {(slot.subject.id, slot.relation.id): slot for slot in diff}
        self._definitions = {
            (type(named), named.id): changed
            for changed in diff.definitions
            if isinstance(named := changed.after or changed.before, Named)
        }

    def of(self, was: Answer, now: Answer, expected: Iterable[str]) -> tuple[Through, ...]:
        """What bears on the answer plainly, or else what its hops touch, or else what it names."""
        asked = {fold(span.text) for span in spans(now.question)}
        said = asked | set(map(fold, (*was.values, *now.values, *expected)))
        slots = [slot for answer in (was, now) for slot in self._slots_of(answer)]
        definitions = [found for answer in (was, now) for found in self._definitions_of(answer)]
        found: list[Through] = [slot for slot in slots if _has_new_values(slot)]
        found += [changed for changed in definitions if _bears_on(changed, said)]
        found += self._passages_of(was, now)
        found = found or [*slots, *definitions] or self._named(asked) or self._named(said)
        return tuple(
            self._explained(one) if isinstance(one, Difference) else one
            for one in dict.fromkeys(found)
        )

    def _slots_of(self, answer: Answer) -> Iterator[Difference]:
        for hop in answer.hops:
            if slot := self._slots.get((hop.subject.id, hop.relation.id)):
                yield slot
        # The graph had no fact for these, so they are known only by name.
        gaps: list[Fact | MissingHop] = [h for h in answer.hops if h.origin is Origin.MODEL]
        for gap in gaps + answer.missing:
            for one in self._named([fold(str(gap.subject))]):
                if isinstance(one, Difference) and fold(str(gap.relation)) in _names(one.relation):
                    yield one

    def _definitions_of(self, answer: Answer) -> Iterator[Redefinition]:
        for hop in answer.hops:
            for part in (hop.subject, hop.relation, hop.object):
                if isinstance(part, Named) and (
                    one := self._definitions.get((type(part), part.id))
                ):
                    yield one

    def _passages_of(self, *answers: Answer) -> Iterator[Redefinition]:
        cited = {one.passage for answer in answers for one in answer.citations}
        return (one for one in self._diff.passages if one.before in cited or one.after in cited)

    def _named(self, names: Iterable[str]) -> list[Through]:
        return [one for name in sorted(names) for one in self._by_name.get(name, ())]

    @cached_property
    def _by_name(self) -> dict[str, list[Through]]:
        found: defaultdict[str, list[Through]] = defaultdict(list)
        for slot in self._diff:
            for name in _names(slot.subject):
                found[name].append(slot)
        for changed in self._definitions.values():
            # A relation that came or went shows in its slots.
            if changed.kind == "relation" and not (changed.before and changed.after):
                continue
            for name in _names(changed.before) | _names(changed.after):
                found[name].append(changed)
        return found

    def _explained(self, slot: Difference) -> Difference:
        """With the claims that came, or else those that went. An emptied slot has no fact."""
        key = slot_key(slot.subject.id, slot.relation.id)
        was, now = (_claims(view, key) for view in (self._old, self._new))
        come = sorted(now - was, key=lambda claim: claim.value)
        replaced = {bool(claim.op) for claim in come}
        gone = sorted((c for c in was - now if bool(c.op) not in replaced), key=lambda c: c.value)
        causes = [_cause(claim, self._new, is_undone=False) for claim in come]
        causes += [_cause(claim, self._old, is_undone=True) for claim in gone]
        return replace(slot, causes=tuple(causes))


def _has_new_values(slot: Difference) -> bool:
    return listed(slot.before) != listed(slot.after) or not slot.after


def _bears_on(changed: Redefinition, said: set[str]) -> bool:
    """An entity's does only by a name that came or went, and that the check uses."""
    was, now = changed.before, changed.after
    if not (was and now):
        return False
    if isinstance(was, Entity) and isinstance(now, Entity):
        labels = {fold(was.label), fold(now.label)} if was.label != now.label else set()
        return not said.isdisjoint(labels | (_names(was) ^ _names(now)))
    return True


def _names(named: object) -> set[str]:
    if not isinstance(named, Named):
        return set()
    return set(map(fold, (named.id, *named.other_ids, *named.names, unqualified(named.label))))


def _claims(view: View, key: str) -> set[Claim]:
    slot = view.read([key]).get(key, EMPTY_SLOT)
    assert isinstance(slot, Slot)
    return {*slot.base, *slot.edits}


def _cause(claim: Claim, view: View, *, is_undone: bool) -> Cause:
    key = claim.value
    value = view.read([key])[key] if key[0] == ENTITY else literal_of(key)
    op = claim.op.value if claim.op else "load"
    return Cause(op, str(value), claim.commit, claim.source or claim.batch, is_undone)
