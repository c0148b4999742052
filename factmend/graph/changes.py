"""From a batch and a view to the records that change. Commits and overlays share this path."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain, islice

from factmend.errors import InputError
from factmend.graph.batch import Batch
from factmend.graph.collector import collecting_rarely
from factmend.graph.commits import MAX_WARNINGS
from factmend.graph.editing import Edit, SlotEditor
from factmend.graph.matching import Matched, claims, matched_entities
from factmend.graph.meanings import Meanings, meanings
from factmend.graph.names import derived_id, relation_words
from factmend.graph.naming import Register, sole_claims
from factmend.graph.passage_changes import passage_changes
from factmend.graph.records import (
    EMPTY_SLOT,
    ENTITY,
    RELATION,
    SEPARATOR,
    Change,
    Claim,
    Relation,
    Slot,
    State,
    slot_key,
    slot_parts,
)
from factmend.graph.rows import Op
from factmend.graph.slot_rows import by_slot, loaded_kinds, written_by
from factmend.graph.spare_labels import SpareLabels
from factmend.graph.spool import Item, Spool, pages
from factmend.graph.stale import note_stale_edits
from factmend.graph.store import PAGE
from factmend.graph.suggesting import Suggester
from factmend.graph.view import View

# A named tuple's own constructor runs in Python, which shows when there are millions of rows.
_new = tuple.__new__


class Changes:
    """Iterate once. The batch's report is complete when the iteration ends.

    A sorted row is the spooled one with its slot's key in place of its subject and relation, and
    what was matched in place of a name's number: an object's key, or a list of ids.
    """

    def __init__(
        self, batch: Batch, view: View, commit: str | None, *, suggests: bool = True
    ) -> None:
        self._batch = batch
        self._options = batch.options
        self._report = batch.report
        self._view = view
        self._commit = commit
        self._suggests = suggests
        self._meanings = Meanings(view, self._names, self._warn_of)
        self._relation_mentions = list(batch.relations.held.values())
        # The numbers of those that a row uses, and that are not only declared.
        self._used: set[int] = set()
        name, known = batch.options.name, self._known_relations()
        self._relations = Register(Relation, relation_words, known, name, self._report)

    def __iter__(self) -> Iterator[list[Change]]:
        batch, view, mentions = self._batch, self._view, self._relation_mentions
        with collecting_rarely(), ExitStack() as stack:
            suggester = stack.enter_context(closing(Suggester(batch, view, is_on=self._suggests)))
            entities = stack.enter_context(closing(matched_entities(batch, view, suggester.note)))
            self._entities = entities
            is_sole = sole_claims(claims(batch.relations, batch, view), relation_words)
            spare = SpareLabels(batch, view, self._relations, entities)
            spare.lend()
            self._relations.match(mentions, is_sole, edits=self._options.edits)
            suggester.suggest(self._relations.unknown, (id for m in mentions for id in m.ids))
            spare.pass_on(is_sole)
            self._declare_relations()
            earlier = written_by(self._options.name, view) if self._options.replace else ()
            to_drop = ((key, 0) for key in earlier)
            with closing(Spool(chain(self._keyed_rows(), to_drop), sort=True)) as rows:
                self._infer_relations(rows)
                yield from pages(self._name_changes(spare), entities.page_size)
                yield from self._slot_changes(rows)
            if not self._options.edits:
                yield from passage_changes(batch, view, self._commit)

    def _known_relations(self) -> list[Relation]:
        """Only `replace` reaches slots of relations that the batch does not name."""
        if self._options.replace:
            return self._view.relations()
        return self._view.relation_candidates(
            text
            for mention in self._relation_mentions
            for text in (mention.id, mention.label, derived_id(relation_words(mention.label)))
        )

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
        rows, start = iter(self._batch.rows), 0
        for end, matched in zip(self._batch.section_ends, self._entities.sections(), strict=True):
            yield from self._keyed(islice(rows, end - start), matched)
            start = end

    def _keyed(self, rows: Iterator[Item], matched: Matched) -> Iterator[Item]:
        relations = self._relation_mentions
        for s, r, position, cell, op, old, source, note, file, line in rows:
            subject, relation = matched[s], relations[r]
            if not (subject and relation.ids):
                unknown = relation.label or relation.id if subject else cell
                self._warn((file, line), f"there is no {unknown!r}, so nothing to lift")
                self._report.unchanged += 1
                continue
            self._used.add(r)
            if type(cell) is int:
                cell = ENTITY + matched[cell][0]
            elif type(cell) is tuple:
                cell = (matched[cell[0]], *cell[1:])
            elif op is Op.LIFT:
                cell = ""
            if old:
                old = (matched[old[0]], *old[1:])
            key = slot_key(subject[0], relation.ids[0])
            yield key, position, cell, op, old, source, note, file, line

    def _infer_relations(self, rows: Spool) -> None:
        """An edit shows that a relation holds many only by `add`. A load shows either kind."""
        mentions = self._relation_mentions
        if self._options.edits:
            kinds = {mentions[number].ids[0]: True for number in self._batch.added_to}
        else:
            kinds = {}
            if any(self._relations[id].many is None for m in mentions for id in m.ids):
                kinds = loaded_kinds(rows, (m.ids[0] for m in mentions if m.number in self._used))
        for id, many in sorted(kinds.items()):
            if (relation := self._relations[id]).many is None:
                self._relations.put(replace(relation, many=many))
                self._report.inferred[relation.label] = "many" if many else "one"

    def _name_changes(self, spare: SpareLabels) -> Iterator[Change]:
        for change in spare.relation_changes(self._used):
            if change.before is None and change.key[0] == RELATION:
                self._report.new_relations.append(str(change.after))
            yield change
        for change in spare.entity_changes():
            self._report.new_entities += change.before is None
            yield change

    def _slot_changes(self, rows: Spool) -> Iterator[list[Change]]:
        change_slot = self._edit if self._options.edits else self._load
        name, done = self._options.name, 0
        for page in by_slot(rows, PAGE):
            view = self._view.uncached() if done or self._batch.size > PAGE else self._view
            states = view.read(page.keys())
            changes = []
            for key, group in page.items():
                done += len(group)
                before = states.get(key)
                if before is None and len(group) == 1 and not self._options.edits:
                    # Most of a large load: one fact in a new slot, which can clash with nothing.
                    row = group[0]
                    claim = Claim(row[2], name, row[5], row[6], None, self._commit)
                    changes.append(_new(Change, (key, None, Slot((claim,)))))
                    self._report.added += 1
                elif group or before:
                    assert before is None or isinstance(before, Slot)
                    relation = self._relations[key.partition(SEPARATOR)[2]]
                    after = change_slot(key, before or EMPTY_SLOT, relation, group)
                    if after != (before or EMPTY_SLOT):
                        changes.append(Change(key, before or None, after or None))
                    if group and not relation.many and len(after.base) > 1:
                        self._note_conflict(key, after, group[0])
            if changes:
                note_stale_edits(self._report, changes, self._names)
                yield changes
            self._batch.progress("Writing", done, self._batch.size)

    def _names(self, keys: Collection[str]) -> dict[str, State]:
        """As the batch leaves them."""
        entities = self._entities.read([key[1:] for key in keys if key[0] == ENTITY])
        named: dict[str, State] = {ENTITY + id: entity for id, entity in entities.items()}
        named.update((key, self._relations[key[1:]]) for key in keys if key[0] == RELATION)
        return self._view.read([key for key in keys if key not in named]) | named

    def _load(self, key: str, slot: Slot, relation: Relation, rows: list[Item]) -> Slot:
        name = self._options.name
        given = {Claim(r[2], name, r[5], r[6], None, self._commit) for r in rows}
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
            settle = self._meanings.retracted if op is Op.RETRACT else self._meanings.given
            value = cell if type(cell) is str else settle(key, claimed, row)
            if value:
                claimed.add(value)
            claim = Claim(value, name, source, note, None, self._commit)
            edits.append(Edit(op, claim, meanings(old, claimed) if old else None, file, line))
        if rows and not slot.edits and all(edit.op is Op.LIFT for edit in edits):
            self._warn_of(key, rows[0], "has no edit to lift")
        editor = SlotEditor(slot, relation, name, self._options.wins, lambda: self._describe(key))
        after = editor.apply(edits)
        was, now = set(slot.current()), set(after.current())
        # A lift names no value, and a row that lost to another has no effect to count.
        named = {e.claim.value for e in edits if e.op is Op.RETRACT or e.claim.value in now}
        self._report.count(was, now, named)
        self._report.unchanged += bool(rows) and not named and was == now
        return after

    def _note_conflict(self, key: str, slot: Slot, row: Item) -> None:
        if (count := len(slot.current())) > 1:
            self._report.conflicts += 1
            self._warn_of(key, row, f"holds one value, but now has {count}")

    def _describe(self, key: str) -> str:
        subject, relation = map(self._names(parts := slot_parts(key)).get, parts)
        return f"({subject}, {relation})"

    def _warn_of(self, key: str, row: Item, fault: str) -> None:
        # A warning that is only counted is not worth reading labels for.
        is_shown = len(self._report.warnings) < MAX_WARNINGS
        self._warn(row, f"{self._describe(key) if is_shown else key} {fault}")

    def _warn(self, row: Item, cause: str) -> None:
        self._report.warn(str(InputError(row[-2], row[-1], cause)))
