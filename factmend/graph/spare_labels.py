"""The labels of relations, where they come apart from the facts and before or after them.

A file of labels often does not say which ids are relations', and may name thousands that no fact
will use. So an entity that no fact uses gives its names to the relation of its id, and goes. And a
relation that is only labelled is kept as a `Label`, which nothing reads until a row uses it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from factmend.graph.batch import Batch
from factmend.graph.matching import HeldEntities, SpilledEntities
from factmend.graph.mentions import Mention
from factmend.graph.names import derived_id, is_derived, relation_words
from factmend.graph.naming import Register
from factmend.graph.records import (
    ENTITY,
    LABEL,
    RELATION,
    Change,
    Entity,
    Label,
    Named,
    Relation,
    Slot,
    label_term,
    names_in,
)
from factmend.graph.snapshot import Snapshot
from factmend.graph.spool import pages
from factmend.graph.usage import MAX_TERMS, names_in_use
from factmend.graph.view import View


class SpareLabels:
    """For one batch: `lend` before its relations are matched, and `pass_on` after."""

    def __init__(
        self,
        batch: Batch,
        view: View,
        relations: Register[Relation],
        entities: HeldEntities | SpilledEntities,
    ) -> None:
        self._batch = batch
        self._view = view
        self._relations = relations
        self._entities = entities
        self._mentions = [mention for mention in batch.relations.held.values() if mention.creates]
        self._lent: dict[str, Label] = {}
        # The entities that turn out to be only labels, as they are stored if they are.
        self._dropped: dict[str, Entity | None] = {}

    def lend(self) -> None:
        """Put in the register what earlier batches called the relations that are new in this."""
        new = list(filter(self._is_new, self._mentions))
        ids = {m.id or m.label for m in new}
        unlabelled = [ENTITY + m.id for m in new if not m.label and _is_telling(m.id)]
        states = self._view.read([*(LABEL + id for id in ids), *unlabelled]).values()
        spares = [state for state in states if isinstance(state, Label)]
        for spare in (*spares, *self._labelled([m.label for m in new if not m.id])):
            if spare.id not in self._relations:
                self._lent[spare.id] = spare
                self._adopt(spare)
        for entity in self._only_labels([state for state in states if isinstance(state, Entity)]):
            self._adopt(entity)

    def pass_on(self, is_sole: Callable[[str], bool]) -> None:
        """Give to relations the names that this batch gave to entities of their ids."""
        if not self._batch.labels_ids:
            return
        known = {id: r for r in self._view.relations() for id in r.ids}
        ids = filter(_is_telling, {*known, *(m.id for m in self._mentions)})
        mentions = []
        for entity in self._only_labels(self._entities.read(sorted(ids)).values()):
            if (relation := known.get(entity.id)) and relation.id not in self._relations:
                self._relations.resume(relation, relation, False)
            label = "" if entity.named_by is None else entity.label
            mentions.append(Mention(-1, label, entity.id, "", 0, True, True, entity.aliases))
        self._relations.match(mentions, is_sole, edits=False)

    def relation_changes(self, used: Collection[int]) -> Iterator[Change]:
        """The register's, with those set aside that are only labelled. `used` are of rows."""
        wanted = {id for m in self._mentions if m.number in used for id in m.ids}
        wanted.update(
            mention.ids[0]
            for mention, row in self._batch.declarations
            if not row.name.id or row.many is not None or row.question or row.statement
        )
        for change in self._relations.changes():
            _, before, now = change
            assert isinstance(now, Relation)
            key, lent = LABEL + now.id, self._lent.get(now.id)
            if before or now.id in wanted or now.id == derived_id(relation_words(now.label)):
                yield change
                if lent:
                    yield Change(key, lent, None)
            elif (spare := Label(now.id, now.label, now.aliases, (), now.named_by)) != lent:
                yield Change(key, lent, spare)

    def entity_changes(self) -> Iterator[Change]:
        changes, dropped = self._entities.changes(), self._dropped
        yield from (c for c in changes if c.key[1:] not in dropped) if dropped else changes
        yield from (Change(ENTITY + id, stored, None) for id, stored in dropped.items() if stored)

    def _is_new(self, mention: Mention) -> bool:
        if not mention.id:
            return not self._view.relations_named(mention.label)
        known = self._view.relation_candidates([mention.id])
        return not any(mention.id in relation.ids for relation in known)

    def _labelled(self, labels: list[str]) -> list[Label]:
        """Those that alone have one of the labels. An alias is too weak a claim for one unused."""
        found: dict[str, list[Label]] = {label_term(label): [] for label in labels}
        keys = {*self._view.snapshot.find(found), *(self._view.overlay if found else ())}
        for spare in self._view.read([key for key in keys if key[0] == LABEL]).values():
            if isinstance(spare, Label):
                found.get(label_term(spare.label), []).append(spare)
        return [some[0] for some in found.values() if len(some) == 1]

    def _adopt(self, named: Named) -> None:
        """One that came meanwhile by this label alone gets the id, as it would from a row."""
        id, own_id = named.id, derived_id(relation_words(named.label))
        relation = Relation(id, named.label, named.aliases, (), named.named_by)
        earlier = (r for r in self._view.relations_named(own_id) if not r.other_ids)
        if id in self._relations:
            relation = _with_names(self._relations[id], named)
        elif known := next(earlier, None):
            self._relations.resume(known, known, False)
            relation = replace(known, aliases=_aliases(known, relation), other_ids=(id,))
        self._relations.put(relation)

    def _only_labels(self, entities: Iterable[Entity]) -> list[Entity]:
        """Those whose names are a relation's. An IRI means one thing, even with facts about it."""
        named = {e.id: e for e in entities if e.named_by is not None or e.aliases}
        if not named:
            return []
        stored = self._view.read([ENTITY + id for id in named])
        used = self._used_by_rows(named) | {key[1:] for key in self._used_by_slots(list(stored))}
        for id in sorted(named.keys() - used):
            self._dropped[id] = e if isinstance(e := stored.get(ENTITY + id), Entity) else None
        return [entity for id, entity in named.items() if id not in used or "://" in id]

    def _used_by_rows(self, ids: Collection[str]) -> set[str]:
        rows, start, used = iter(self._batch.rows), 0, set[str]()
        for end, matched in zip(self._batch.section_ends, self._entities.sections(), strict=True):
            for subject, _, _, cell, _, old, *_ in islice(rows, end - start):
                cells = (c[0] if isinstance(c, tuple) else c for c in (subject, cell, old))
                used.update(
                    id for c in cells if isinstance(c, int) for id in matched[c] if id in ids
                )
            start = end
        return used

    def _used_by_slots(self, keys: list[str]) -> set[str]:
        view = self._view

        def named_in(slots: Collection[str]) -> set[str]:
            states = view.read(slots).items()
            return {name for k, s in states if isinstance(s, Slot) for name in names_in(k, s)}

        used = named_in(view.overlay) if keys else set()
        for page in pages(keys, max(1, MAX_TERMS // (len(view.snapshot.relations()) + 1))):
            found = names_in_use(view.snapshot, page, named_in)
            used.update(page if found is None else found)
        return used


def with_labels_used(changes: Iterable[Change], ours: Snapshot) -> Iterator[Change]:
    """A merge's changes. Where one side has a relation and the other its label, they are joined."""
    held: dict[str, Change] = {}
    for change in changes:
        if change.key[0] in (LABEL, RELATION):
            held[change.key] = change
        else:
            yield change
    ids = sorted({key[1:] for key, _, after in held.values() if after})
    stored = ours.read([letter + id for id in ids for letter in (LABEL, RELATION)])
    after = {**stored, **{key: change.after for key, change in held.items()}}
    for id in ids:
        spare, relation = after.get(LABEL + id), after.get(RELATION + id)
        if isinstance(spare, Label) and isinstance(relation, Relation):
            for key, state in ((LABEL + id, None), (RELATION + id, _with_names(relation, spare))):
                held[key] = Change(key, stored.get(key), state)
    yield from (change for _, change in sorted(held.items()) if change.before != change.after)


def _with_names(relation: Relation, named: Named) -> Relation:
    """A stand-in label gives way, and any other stays."""
    first = named if relation.named_by is None else relation
    aliases = _aliases(first, relation, named)
    return replace(relation, label=first.label, aliases=aliases, named_by=first.named_by)


def _is_telling(id: str) -> bool:
    """Entities and relations that are numbered, or known by name alone, share ids by chance."""
    return bool(id) and not id.isdigit() and not is_derived(id)


def _aliases(named: Named, *others: Named) -> tuple[str, ...]:
    names = (name for n in (named, *others) for name in n.names[n.named_by is None :])
    return tuple(name for name in dict.fromkeys(names) if name != named.label)
