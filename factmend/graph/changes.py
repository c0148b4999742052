"""From a batch and a view to the records that change. Commits and overlays share this path."""

from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, compress, islice, pairwise
from operator import eq, itemgetter

from factmend.errors import InputError
from factmend.graph.batch import Batch
from factmend.graph.collector import collecting_rarely
from factmend.graph.commits import MAX_WARNINGS
from factmend.graph.editing import Edit, SlotEditor
from factmend.graph.matching import Matched, claims, matched_entities, uncached
from factmend.graph.names import derived_id, relation_words
from factmend.graph.naming import Register, listing, sole_claims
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
    slot_parts,
)
from factmend.graph.rows import Op
from factmend.graph.spool import Item, Spool, pages
from factmend.graph.stale import note_stale_edits
from factmend.graph.store import PAGE
from factmend.graph.values import Kind, Literal
from factmend.graph.view import View

# A named tuple's own constructor runs in Python, which shows when there are millions of rows.
_new = tuple.__new__


class Changes:
    """Iterate once. The batch's report is complete when the iteration ends.

    A sorted row is the spooled one with its slot's key in place of its subject and relation, and
    what was matched in place of a name's number: an object's key, or a list of ids.
    """

    def __init__(self, batch: Batch, view: View, commit: str | None) -> None:
        self._batch = batch
        self._options = batch.options
        self._report = batch.report
        self._view = view
        self._commit = commit
        self._relation_mentions = list(batch.relations.held.values())
        # The numbers of those that a row uses, and that are not only declared.
        self._used: set[int] = set()
        name, known = batch.options.name, self._known_relations()
        self._relations = Register(Relation, relation_words, known, name, self._report)

    def __iter__(self) -> Iterator[list[Change]]:
        with collecting_rarely(), closing(matched_entities(self._batch, self._view)) as entities:
            self._entities = entities
            claimed = claims(self._batch.relations, self._batch, self._view)
            is_sole = sole_claims(claimed, relation_words)
            self._relations.match(self._relation_mentions, is_sole, edits=self._options.edits)
            self._declare_relations()
            to_drop = ((key, 0) for key in self._earlier_slots())
            with closing(Spool(chain(self._keyed_rows(), to_drop), sort=True)) as rows:
                self._infer_relations(rows)
                yield from pages(self._name_changes(), entities.page_size)
                yield from self._slot_changes(rows)

    def _known_relations(self) -> list[Relation]:
        """Only `replace` reaches slots of relations that the batch does not name."""
        if self._options.replace:
            return self._view.relations()
        return self._view.relation_candidates(
            text
            for mention in self._relation_mentions
            for text in (mention.id, mention.label, derived_id(relation_words(mention.label)))
        )

    def _earlier_slots(self) -> Iterator[str]:
        """Those where the batch's name may have left something that `replace` must drop."""
        if self._options.replace:
            keys = chain(self._view.snapshot.written_by(self._options.name), self._view.overlay)
            yield from (key for key in keys if key[0] == SLOT)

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
            elif op is not None and op is not Op.SET and op is not Op.ADD:
                cell = "" if op is Op.LIFT else (matched[cell[0]], *cell[1:])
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
                kinds = self._loaded_kinds(rows)
        for id, many in sorted(kinds.items()):
            if (relation := self._relations[id]).many is None:
                self._relations.put(replace(relation, many=many))
                self._report.inferred[relation.label] = "many" if many else "one"

    def _loaded_kinds(self, rows: Spool) -> dict[str, bool]:
        """Several values from one source mean many. From different sources they conflict."""
        kinds = {m.ids[0]: False for m in self._relation_mentions if m.number in self._used}
        key, first_of = "", dict[str, str]()
        for before, row in _repeats(rows):
            if kinds.get(id := row[0].partition(SEPARATOR)[2]) or not row[1]:
                continue
            if row[0] != key:
                key, first_of = row[0], {before[5]: before[2]} if before[1] else {}
            kinds[id] = first_of.setdefault(row[5], row[2]) != row[2]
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
        name, done = self._options.name, 0
        for page in _by_slot(rows):
            view = uncached(self._view) if done or self._batch.size > PAGE else self._view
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
            value = self._retracted(key, claimed, row) if op is Op.RETRACT else cell
            claimed.add(value)
            claim = Claim(value, name, source, note, None, self._commit)
            edits.append(Edit(op, claim, _meanings(old) if old else None, file, line))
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

    def _retracted(self, key: str, claimed: set[str], row: Item) -> str:
        meanings = _meanings(row[2])
        held = [value for value in meanings if value in claimed]
        options = held or meanings
        keys = [value for value in options if value[0] == ENTITY]
        if len(keys) > 1 and options[0][0] == ENTITY:
            named = self._names(keys)
            namesakes = listing(e for key in keys if isinstance(e := named[key], Entity))
            cause = f"the object could be {namesakes}; give the id of the one that is meant"
            raise InputError(row[-2], row[-1], cause)
        if not held:
            self._warn_of(key, row, "does not hold the value to retract")
        return options[0]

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


def _meanings(cell: Item) -> tuple[str, ...]:
    """The values that a cell may stand for, the likeliest first."""
    ids, literal, label = cell
    kinds = () if label is None else (Kind.TEXT, Kind.DATE, Kind.NUMBER)
    spelled = [literal_key(Literal(kind, label)) for kind in kinds]
    return tuple(dict.fromkeys(filter(None, [literal, *(ENTITY + id for id in ids), *spelled])))


def _repeats(rows: Spool) -> Iterator[tuple[Item, Item]]:
    """Each row that is of the same slot as the row before it, after that row."""
    last: list[Item] = []
    for block in rows.blocks():
        run = last + block
        keys = list(map(itemgetter(0), run))
        yield from compress(pairwise(run), map(eq, keys, keys[1:]))
        last = block[-1:]


def _by_slot(rows: Spool) -> Iterator[dict[str, list[Item]]]:
    """In pages, each slot's rows. A slot that is listed only to be dropped has none."""
    page: dict[str, list[Item]] = {}
    group: list[Item] = []
    key, room = "", rows.page_size(PAGE)
    size = 0
    for row in rows:
        if row[0] != key:
            if size >= room:
                yield page
                page, size = {}, 0
            key = row[0]
            group = page[key] = []
        size += 1
        if row[1]:
            group.append(row)
    if page:
        yield page
