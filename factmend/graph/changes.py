"""From a batch and a view to the records that change. Commits and overlays share this path."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from factmend.errors import InputError
from factmend.graph.batch import Batch
from factmend.graph.editing import Edit, SlotEditor
from factmend.graph.names import derived_id, normalise, relation_words
from factmend.graph.naming import Register, listing
from factmend.graph.records import (
    EMPTY_SLOT,
    ENTITY,
    RELATION,
    SEPARATOR,
    SLOT,
    Change,
    Claim,
    Entity,
    Relation,
    Slot,
    State,
    literal_key,
    slot_key,
)
from factmend.graph.rows import Op
from factmend.graph.spool import Item, Spool, pages
from factmend.graph.stale import note_stale_edits
from factmend.graph.store import PAGE
from factmend.graph.values import Kind, Literal
from factmend.graph.view import View


class Changes:
    """Iterate once. The batch's report is complete when the iteration ends.

    A sorted row is the spooled one with its slot's key in place of its subject and relation.
    """

    def __init__(self, batch: Batch, view: View, commit: str | None) -> None:
        self._batch = batch
        self._options = batch.options
        self._report = batch.report
        self._view = view
        self._commit = commit
        self._entity_mentions = batch.entities.all()
        self._relation_mentions = batch.relations.all()
        name = batch.options.name
        self._entities = Register(Entity, normalise, self._known_entities(), name, self._report)
        self._relations = Register(Relation, relation_words, view.relations(), name, self._report)

    def __iter__(self) -> Iterator[list[Change]]:
        self._entities.match(self._entity_mentions, edits=self._options.edits)
        self._relations.match(self._relation_mentions, edits=self._options.edits)
        self._declare_relations()
        to_drop = ((key, 0) for key in self._earlier_slots())
        with closing(Spool(chain(self._keyed_rows(), to_drop), sort=True)) as rows:
            self._infer_relations(rows)
            yield from pages(self._name_changes(), PAGE)
            yield from self._slot_changes(rows)

    def _earlier_slots(self) -> Iterator[str]:
        """Those where the batch's name may have left something that `replace` must drop."""
        if self._options.replace:
            keys = chain(self._view.snapshot.written_by(self._options.name), self._view.overlay)
            yield from (key for key in keys if key[0] == SLOT)

    def _known_entities(self) -> Iterator[Entity]:
        if not self._view.snapshot.lanes and not self._view.overlay:
            return
        for page in pages(self._entity_mentions, PAGE):
            names = {text for mention in page for text in mention.name if text}
            yield from self._view.candidates(names)
            own_keys = [ENTITY + derived_id(normalise(m.name.label)) for m in page]
            yield from (e for e in self._view.read(own_keys).values() if isinstance(e, Entity))

    def _declare_relations(self) -> None:
        for mention, row in self._batch.declarations:
            relation = self._relations[mention.ids[0]]
            self._relations.put(
                replace(
                    relation,
                    many=relation.many if row.many is None else row.many,
                    question=row.question or relation.question,
                    statement=row.statement or relation.statement,
                )
            )

    def _keyed_rows(self) -> Iterator[Item]:
        entities, relations = self._entity_mentions, self._relation_mentions
        for row in self._batch.rows:
            subject, relation = entities[row[0]], relations[row[1]]
            if subject.ids and relation.ids:
                yield (slot_key(subject.ids[0], relation.ids[0]), *row[2:])
            else:
                unknown = relation.name if subject.ids else subject.name
                self._warn(row, f"there is no {unknown.label or unknown.id!r}, so nothing to lift")
                self._report.unchanged += 1

    def _infer_relations(self, rows: Spool) -> None:
        """An edit shows that a relation holds many only by `add`. A load shows either kind."""
        mentions = self._relation_mentions
        if self._options.edits:
            kinds = {mentions[number].ids[0]: True for number in self._batch.added_to}
        else:
            kinds = {}
            if any(self._relations[id].many is None for m in mentions for id in m.ids):
                kinds = self._loaded_kinds(rows)
        for id, many in sorted(kinds.items()):
            if (relation := self._relations[id]).many is None:
                self._relations.put(replace(relation, many=many))
                self._report.inferred[relation.label] = "many" if many else "one"

    def _loaded_kinds(self, rows: Spool) -> dict[str, bool]:
        """Several values from one source mean many. From different sources they conflict."""
        kinds: dict[str, bool] = {}
        for key, group in _by_slot(rows):
            id = key.partition(SEPARATOR)[2]
            if len(group) > 1 and not kinds.get(id):
                said = {(row[5], self._value(row[2])) for row in group}
                kinds[id] = len(said) > len({source for source, _ in said})
            elif group:
                kinds.setdefault(id, False)
        return kinds

    def _name_changes(self) -> Iterator[Change]:
        for change in self._relations.changes():
            if change.before is None:
                self._report.new_relations.append(str(change.after))
            yield change
        for change in self._entities.changes():
            self._report.new_entities += change.before is None
            yield change

    def _slot_changes(self, rows: Spool) -> Iterator[list[Change]]:
        change_slot = self._edit if self._options.edits else self._load
        done = 0
        for page in pages(_by_slot(rows), PAGE):
            states = self._view.read([key for key, _ in page])
            changes = []
            for key, group in page:
                before = states.get(key, EMPTY_SLOT)
                assert isinstance(before, Slot)
                if not group and not before:
                    continue
                relation = self._relations[key.partition(SEPARATOR)[2]]
                after = change_slot(key, before, relation, group)
                if after != before:
                    changes.append(Change(key, before or None, after or None))
                if group and not relation.many and len(after.base) > 1:
                    self._note_conflict(key, after, group[0])
                done += len(group)
            if changes:
                note_stale_edits(self._report, changes, self._names)
                yield changes
            self._batch.progress("Writing", done, self._batch.size)

    def _names(self, keys: set[str]) -> dict[str, State]:
        """As the batch leaves them."""
        registers: dict[str, Register[Any]] = {ENTITY: self._entities, RELATION: self._relations}
        named = {key: registers[key[0]][key[1:]] for key in keys if key[1:] in registers[key[0]]}
        return self._view.read(keys - named.keys()) | named

    def _load(self, key: str, slot: Slot, relation: Relation, rows: list[Item]) -> Slot:
        name = self._options.name
        given = {Claim(self._value(r[2]), name, r[5], r[6], None, self._commit) for r in rows}
        values = {claim.value for claim in given}
        if not slot:
            self._report.added += len(values)
            return Slot(tuple(sorted(given)))
        # A claim that is made again keeps the commit that first made it.
        kept = {claim for claim in slot.base if claim in given or not name or claim.batch != name}
        after = Slot(tuple(sorted(kept | given)), slot.edits)
        self._report.count({c.value for c in slot.base}, {c.value for c in after.base}, values)
        self._report.hidden += bool(slot.edits) and not values <= after.current().keys()
        return after

    def _edit(self, key: str, slot: Slot, relation: Relation, rows: list[Item]) -> Slot:
        name = self._options.name
        claimed = {claim.value for claim in slot.base + slot.edits}
        edits = []
        for row in rows:
            _, _, cell, op, old, source, note, file, line = row
            value = self._retracted(key, claimed, row) if op is Op.RETRACT else self._value(cell)
            claimed.add(value)
            claim = Claim(value, name, source, note, None, self._commit)
            edits.append(Edit(op, claim, self._meanings(old) if old else None, file, line))
        if rows and not slot.edits and all(edit.op is Op.LIFT for edit in edits):
            self._warn(rows[0], f"{self._describe(key)} has no edit to lift")
        editor = SlotEditor(slot, relation, name, self._options.wins, lambda: self._describe(key))
        after = editor.apply(edits)
        was, now = set(slot.current()), set(after.current())
        # A lift names no value, and a row that lost to another has no effect to count.
        named = {e.claim.value for e in edits if e.op is Op.RETRACT or e.claim.value in now}
        self._report.count(was, now, named)
        self._report.unchanged += bool(rows) and not named and was == now
        return after

    def _value(self, cell: int | str) -> str:
        return cell if isinstance(cell, str) else ENTITY + self._entity_mentions[cell].ids[0]

    def _meanings(self, cell: tuple[int, str]) -> tuple[str, ...]:
        """The values that a cell may stand for, the likeliest first."""
        number, literal = cell
        mention = self._entity_mentions[number]
        entities = [ENTITY + id for id in mention.ids]
        kinds = () if mention.name.id else (Kind.TEXT, Kind.DATE, Kind.NUMBER)
        spelled = [literal_key(Literal(kind, mention.name.label)) for kind in kinds]
        return tuple(dict.fromkeys(filter(None, [literal, *entities, *spelled])))

    def _retracted(self, key: str, claimed: set[str], row: Item) -> str:
        meanings = self._meanings(row[2])
        held = [value for value in meanings if value in claimed]
        options = held or meanings
        namesakes = [self._entities[value[1:]] for value in options if value[0] == ENTITY]
        if len(namesakes) > 1 and options[0][0] == ENTITY:
            cause = (
                f"the object could be {listing(namesakes)}; give the id of the one that is meant"
            )
            raise InputError(row[-2], row[-1], cause)
        if not held:
            self._warn(row, f"{self._describe(key)} does not hold the value to retract")
        return options[0]

    def _note_conflict(self, key: str, slot: Slot, row: Item) -> None:
        if (count := len(slot.current())) > 1:
            self._report.conflicts += 1
            self._warn(row, f"{self._describe(key)} holds one value, but now has {count}")

    def _describe(self, key: str) -> str:
        subject, _, relation = key[1:].partition(SEPARATOR)
        return f"({self._entities[subject]}, {self._relations[relation]})"

    def _warn(self, row: Item, cause: str) -> None:
        self._report.warn(str(InputError(row[-2], row[-1], cause)))


def _by_slot(rows: Spool) -> Iterator[tuple[str, list[Item]]]:
    """Each slot's rows. A slot that is listed only to be dropped has none."""
    for key, group in groupby(rows, itemgetter(0)):
        yield key, [row for row in group if row[1]]
