"""The history of one slot, or of one title's passages."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import count, groupby, islice, pairwise
from typing import TypeVar

from factmend.graph.ancestry import stored_commit
from factmend.graph.commits import Commit, Lanes
from factmend.graph.differences import Redefinition, listed
from factmend.graph.documents import shelf
from factmend.graph.facts import Fact
from factmend.graph.names import normalise, relation_words
from factmend.graph.passages import Passage
from factmend.graph.records import (
    ENTITY,
    RELATION,
    SEPARATOR,
    Entity,
    Relation,
    Slot,
    State,
    as_slot,
    id_term,
    name_term,
    names_in,
    slot_key,
)
from factmend.graph.snapshot import Snapshot
from factmend.graph.store import PAGE, Store, capped
from factmend.graph.view import View, best_named

N = TypeVar("N", Entity, Relation)
_Step = tuple[str, Commit, State | None, State | None]

_FIRST_PAGE = 8


@dataclass(frozen=True, slots=True)
class Revision:
    """What one commit did to a slot. `hidden` are the base facts that edits hid afterwards.

    `source` and `note` are those of the rows that it brought, a retraction's too.
    """

    commit: Commit
    subject: Entity
    relation: Relation
    before: tuple[Fact, ...]
    after: tuple[Fact, ...]
    hidden: tuple[Fact, ...]
    source: str
    note: str

    @property
    def author(self) -> str:
        return self.commit.author

    @property
    def time(self) -> datetime:
        return self.commit.time

    @property
    def message(self) -> str:
        return self.commit.message

    def __str__(self) -> str:
        return f"{self.subject} — {self.relation}: {listed(self.before)} → {listed(self.after)}"


@dataclass(frozen=True, slots=True)
class TextRevision:
    """What one commit did to the passages of a title, in their order."""

    commit: Commit
    passages: tuple[Redefinition, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.passages))


def text_revisions(view: View, title: str, limit: int | None) -> list[TextRevision]:
    """Newest first, with those on merged branches, whatever the title's case or spacing."""
    keys = [key for page in view.snapshot.keys(shelf(title) + SEPARATOR) for key in page]
    by_commit = groupby(_steps(view.snapshot, keys), lambda step: step[1].id)
    found = []
    for _, group in islice(by_commit, capped(limit)):
        steps = sorted(group, key=lambda step: step[0])
        changed = (Redefinition(_passage(was), _passage(now)) for _, _, was, now in steps)
        found.append(TextRevision(steps[0][1], tuple(changed)))
    return found


def revisions(
    view: View, subject: str | Entity, relation: str | Relation, limit: int | None
) -> list[Revision]:
    """Newest first, with those on merged branches. A name that has since gone is still found."""
    snapshot, store = view.snapshot, view.snapshot.store
    if isinstance(subject, Entity):
        subjects = [view.present(subject) or subject]
    elif not (subjects := view.entities_meant(subject)):
        keys = {
            ENTITY + subject,
            *store.indexed(name_term(subject)),
            *store.indexed(id_term(subject)),
        }
        subjects = _former(snapshot, Entity, keys, subject, normalise)
    if isinstance(relation, Relation):
        relations = [view.present(relation) or relation]
    elif not (relations := view.relations_meant(relation)):
        keys = {key for page in snapshot.keys(RELATION) for key in page}
        relations = _former(snapshot, Relation, keys, relation, relation_words)
    # What was unified into them had slots of its own.
    relation_ids = [id for named in relations for id in named.ids]
    slots = [slot_key(id, other) for e in subjects for id in e.ids for other in relation_ids]
    taken = islice(_steps(snapshot, slots), capped(limit))
    steps = [(key, commit, as_slot(was), as_slot(now)) for key, commit, was, now in taken]
    # One read serves all, as nearly every name is still there.
    view.read({name for key, _, *states in steps for s in states for name in names_in(key, s)})
    return [_revision(view, *step) for step in steps]


def _steps(snapshot: Snapshot, keys: list[str]) -> Iterator[_Step]:
    """A merge that changed a slot opens the line that it took in. No more is read than is taken."""
    store, seen, arrivals = snapshot.store, set(), count()
    queue: list[tuple[int, float, int, _Step, Iterator[_Step]]] = []

    def advance(line: Iterator[_Step]) -> None:
        if step := next(line, None):
            newness = -step[1].generation, -step[1].time.timestamp()
            heapq.heappush(queue, (*newness, next(arrivals), step, line))

    for key in keys:
        advance(_line(store, snapshot.lanes, key))
    while queue:
        *_, step, line = heapq.heappop(queue)
        key, commit = step[:2]
        # Two lines that meet are one from there on.
        if (key, commit.id) not in seen:
            seen.add((key, commit.id))
            yield step
            advance(line)
            if commit.merged:
                advance(_line(store, stored_commit(store, commit.merged).lanes, key))


def _line(store: Store, lanes: Lanes, key: str) -> Iterator[_Step]:
    """A key's records in one version, in pages that grow and overlap by one."""
    size = _FIRST_PAGE
    while found := store.revisions(lanes, key, size):
        states = [state for _, state in found]
        is_last = len(found) < size
        pairs = pairwise([*states, None] if is_last else states)
        for (commit, _), (after, before) in zip(found, pairs, strict=False):
            yield key, commit, before, after
        if is_last:
            return
        lanes, size = found[-1][0].lanes, min(4 * size, PAGE)


def _revision(view: View, key: str, commit: Commit, before: Slot, after: Slot) -> Revision:
    """Things go by their present labels, or else by their last."""
    wanted = names_in(key, before) | names_in(key, after)
    then = Snapshot(view.snapshot.store, commit)
    gone = {name: _last(then, name) for name in wanted - view.read(wanted).keys()}

    def facts(slot: Slot) -> tuple[Fact, ...]:
        return View(view.snapshot, {**gone, key: slot}).slots([key])[key]

    now = facts(after)
    shown = {fact.object for fact in now}
    hidden = tuple(fact for fact in facts(Slot(after.base)) if fact.object not in shown)
    old = {*before.base, *before.edits}
    new = [claim for claim in after.edits + after.base if claim not in old]
    source = _joined(claim.source or claim.batch for claim in new) or commit.name
    note = _joined(claim.note for claim in new)
    subject, relation = View(view.snapshot, gone).slot_names(key)
    return Revision(commit, subject, relation, facts(before), now, hidden, source, note)


def _former(
    snapshot: Snapshot, kind: type[N], keys: set[str], name: str, form: Callable[[str], str]
) -> list[N]:
    states = (_last(snapshot, key) for key in keys - snapshot.read(keys).keys())
    return best_named(name, [state for state in states if isinstance(state, kind)], form)


def _last(snapshot: Snapshot, key: str) -> Entity | Relation | None:
    """A removal is never followed by another, so one of the last two records has a state."""
    states = (state for _, state in snapshot.store.revisions(snapshot.lanes, key, 2))
    return next((state for state in states if isinstance(state, Entity | Relation)), None)


def _passage(state: State | None) -> Passage | None:
    return state if isinstance(state, Passage) else None


def _joined(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))
