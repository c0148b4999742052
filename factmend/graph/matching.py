"""The entities that a batch names. Those that do not fit in memory are matched in pages.

The rules are the `Register`'s either way. Pages come in the order in which one register would take
their names, and each starts from what the earlier ones left in a scratch database.
"""

import marshal
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cache
from itertools import islice

from factmend.graph.batch import Batch
from factmend.graph.loose import other_cases
from factmend.graph.mentions import Mention, Mentions
from factmend.graph.names import derived_id, normalise, unqualified
from factmend.graph.naming import Register, sole_claims
from factmend.graph.records import ENTITY, Change, Entity, id_term, name_term
from factmend.graph.spool import Item, Spool, pages
from factmend.graph.sqlite.scratch import Scratch
from factmend.graph.store import PAGE
from factmend.graph.stray import as_keyed
from factmend.graph.view import View

# For each name of a section, by its number, the ids that it was matched to.
Matched = list[tuple[str, ...]]
# It is shown the names that matched nothing, a page at a time.
OnUnknown = Callable[[Sequence[Mention]], None]


def claims(mentions: Mentions, batch: Batch, view: View) -> Iterable[tuple[str, str]]:
    """The labels whose ids may go to something that had only its name. A first load has none."""
    return () if _is_empty(view) and not batch.options.edits else mentions.labelled_ids()


class HeldEntities:
    """All in one register."""

    def __init__(self, batch: Batch, view: View, on_unknown: OnUnknown) -> None:
        self._mentions = mentions = list(batch.entities.held.values())
        known = [
            entity
            for page in pages(mentions, PAGE)
            for entity in _known(view.uncached() if len(mentions) > PAGE else view, page, batch)
        ]
        self._register = Register(Entity, normalise, known, batch.options.name, batch.report)
        is_sole = sole_claims(claims(batch.entities, batch, view), normalise)
        self._register.match(mentions, is_sole, edits=batch.options.edits)
        on_unknown(self._register.unknown)
        self.page_size = PAGE

    def sections(self) -> Iterator[Matched]:
        yield [mention.ids for mention in self._mentions]

    def read(self, ids: Collection[str]) -> dict[str, Entity]:
        """As the batch leaves them. One that it does not change may be left out."""
        return {id: self._register[id] for id in ids if id in self._register}

    def changes(self) -> Iterator[Change]:
        return self._register.changes()

    def close(self) -> None:
        """It holds only memory."""


class SpilledEntities:
    """The scratch holds each entity that was changed or labelled: as it is, and as it was."""

    def __init__(self, batch: Batch, view: View, on_unknown: OnUnknown) -> None:
        self._batch = batch
        self._on_unknown = on_unknown
        self._view = view
        self._form = cache(normalise)
        self._has_claims = False
        self._has_terms = False
        self._has_bare_labels = False
        with ExitStack() as stack:
            self._scratch = stack.enter_context(closing(Scratch(sum(batch.entities.sections))))
            with closing(Spool(self._distinct(), sort=True)) as names:
                self.page_size = names.page_size(PAGE)
                self._matched = stack.enter_context(closing(Spool(self._match(names), sort=True)))
            self.close = stack.pop_all().close

    def sections(self) -> Iterator[Matched]:
        matched = iter(self._matched)
        for size in self._batch.entities.sections:
            yield [ids for _, ids in islice(matched, size)]

    def read(self, ids: Collection[str]) -> dict[str, Entity]:
        return {id: _unpacked(id, state)[0] for id, state in self._scratch.read(ids)}

    def changes(self) -> Iterator[Change]:
        for id, state in self._scratch.states():
            now, before, _ = _unpacked(id, state)
            if before is None or now != before:
                yield Change(ENTITY + id, before, now)

    def _distinct(self) -> Iterator[Item]:
        for item in self._batch.entities.distinct():
            if not item[3]:
                self._has_bare_labels = True
            yield item

    def _match(self, names: Spool) -> Iterator[Item]:
        batch, done, total = self._batch, 0, sum(self._batch.entities.sections)
        kept = batch.entities.kept
        for page in pages(names, self.page_size):
            mentions = [Mention(*item[1:-1]) for item in page]
            register = self._register_for(mentions)
            register.match(mentions, self._is_sole, edits=batch.options.edits)
            self._on_unknown(register.unknown)
            self._keep(register)
            self._form.cache_clear()
            matched = [(mention.number, mention.ids) for mention in mentions]
            for mention, item in zip(mentions, page, strict=True):
                if again := item[-1]:
                    matched += [(number, mention.ids) for number in again]
            for number, ids in matched if kept else ():
                if number in kept:
                    kept[number].ids = ids
            yield from matched
            done += len(matched)
            batch.progress("Matching names", done, total)

    def _register_for(self, mentions: list[Mention]) -> Register[Entity]:
        known = _known(self._view.uncached(), mentions, self._batch)
        ids = [derived_id(self._form(m.label)) for m in mentions if m.label]
        ids += [m.id or m.label for m in mentions] + [entity.id for entity in known]
        if self._has_terms:
            terms = ["i" + (m.id or m.label) for m in mentions]
            ids += self._scratch.find(
                terms + ["n" + self._form(m.label) for m in mentions if not m.id]
            )
        register = Register(Entity, self._form, known, self._batch.options.name, self._batch.report)
        for id, state in self._scratch.read(ids):
            register.resume(*_unpacked(id, state))
        return register

    def _keep(self, register: Register[Entity]) -> None:
        states, terms = [], []
        for now, before, is_labelled in register.touched():
            id = now.id
            states.append(
                (
                    id,
                    marshal.dumps((_fields(now), _fields(before) if before else None, is_labelled)),
                )
            )
            if now is before:
                continue
            if now.other_ids:
                terms += [("i" + other, id) for other in now.other_ids]
            # Only a name with no id is looked up, and it finds what has its derived id anyway.
            for name in map(self._form, now.names) if self._has_bare_labels else ():
                if id != derived_id(name):
                    terms.append(("n" + name, id))
        self._scratch.put(states)
        self._scratch.index(terms)
        self._has_terms |= bool(terms)

    def _is_sole(self, name: str) -> bool:
        if not self._has_claims:
            self._has_claims = True
            claimed = claims(self._batch.entities, self._batch, self._view)
            for page in pages(claimed, self.page_size):
                self._scratch.index([("c" + normalise(label), id) for label, id in page])
        return self._scratch.count("c" + name, 2) == 1


def matched_entities(
    batch: Batch, view: View, on_unknown: OnUnknown
) -> HeldEntities | SpilledEntities:
    return (SpilledEntities if batch.entities.sections else HeldEntities)(batch, view, on_unknown)


def _is_empty(view: View) -> bool:
    return not view.snapshot.lanes and not view.overlay


def _known(view: View, mentions: Sequence[Mention], batch: Batch) -> list[Entity]:
    """Every entity of the view that one of the mentions may mean, and perhaps others."""
    if _is_empty(view):
        return []
    terms = {id_term(m.id or m.label) for m in mentions}
    terms.update(name_term(m.label) for m in mentions if not m.id)
    keys = {ENTITY + (m.id or m.label) for m in mentions}
    keys.update(ENTITY + derived_id(normalise(m.label)) for m in mentions if m.label)
    for label in (m.label for m in mentions if not m.id) if batch.options.edits else ():
        ids = other_cases(label)
        keys.update(ENTITY + id for id in ids)
        terms.update(map(id_term, ids), [name_term(unqualified(label))] * label.endswith(")"))
        if (keyed := as_keyed(label)) != label:
            terms.add(name_term(keyed))
    keys.update(view.snapshot.find(terms), (key for key in view.overlay if key[0] == ENTITY))
    found = view.read(keys)
    # A new id may be that of something which was renamed to its label.
    later = {name_term(m.label) for m in mentions if m.id and ENTITY + m.id not in found}
    found |= view.read(view.snapshot.find(later - terms))
    return [state for state in found.values() if isinstance(state, Entity)]


def _fields(entity: Entity) -> Item:
    return entity.label, entity.aliases, entity.other_ids, entity.named_by


def _unpacked(id: str, state: bytes) -> tuple[Entity, Entity | None, bool]:
    now, before, is_labelled = marshal.loads(state)
    return Entity(id, *now), before and Entity(id, *before), is_labelled
