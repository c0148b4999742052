"""New names in a batch that are close to known ones, and so may be mistakes.

Close entities are looked up in the name index under each variant of a new name, so the cost is that
of the batch, not of the graph.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from factmend.errors import FactmendError
from factmend.graph.batch import Batch
from factmend.graph.closeness import difference, id_variants, is_acronym, namespace, variants
from factmend.graph.commits import MAX_SUGGESTIONS, Suggestion
from factmend.graph.direction import warn_of_reversals
from factmend.graph.mentions import Mention
from factmend.graph.names import derived_id, fold, is_derived, label_from_id, relation_words
from factmend.graph.records import (
    ENTITY,
    NAMED,
    Entity,
    Named,
    Relation,
    holder_term,
    name_term,
    slot_key,
    slot_parts,
)
from factmend.graph.spool import Spool, pages
from factmend.graph.stray import restored
from factmend.graph.view import View
from factmend.graph.wordings import Wordings

# How many new entities, and as many new relations, are examined unless the batch is strict.
EXAMINED_IN_EDITS = 500
EXAMINED_IN_A_LOAD = 100
# What an acronym stands for cannot be looked up. It is sought in all of a graph with so few
# entities, and otherwise in so many slots of each of the batch's first relations.
FEW_ENTITIES = 2000
SAMPLED_SLOTS = 100
SAMPLED_RELATIONS = 10

_NAMES_IN_A_PAGE = 50
_FOR_ONE_NAME = 3
_WITNESSES = 4
_IN_A_REFUSAL = 20
# What a heading adds to a relation's name.
_PADDING = re.compile(r"^(new|updated|corrected|correct) | (name|value|label)$")


class _New(NamedTuple):
    label: str
    id: str
    file: str
    line: int


class Suggester:
    """It is shown what matched nothing, and then fills the batch's report or refuses the batch."""

    def __init__(self, batch: Batch, view: View, *, is_on: bool) -> None:
        self._is_on = is_on and bool(view.snapshot.lanes or view.overlay)
        self._links = batch.links
        self._options = options = batch.options
        self._report = batch.report
        self._view = view
        self._most = EXAMINED_IN_EDITS if options.edits else EXAMINED_IN_A_LOAD
        self._entities = Spool()
        self._noted = 0
        self._relation_ids: list[str] = []

    def note(self, entities: Sequence[Mention]) -> None:
        taken = self._to_examine(entities, self._noted)
        self._entities.extend(map(tuple, taken))
        self._noted += len(taken)

    def suggest(self, relations: Sequence[Mention], relation_ids: Iterable[str]) -> None:
        """`relation_ids` are all that the batch uses."""
        self._relation_ids = list(islice(dict.fromkeys(relation_ids), SAMPLED_RELATIONS))
        if new := self._to_examine(relations, 0):
            wordings = Wordings(self._view.relations())
            for name in new:
                ids = id_variants(name.id or name.label)
                by_id = [(r, "its id") for r in self._view.relation_candidates(ids) if r.id in ids]
                self._add("relation", name, [*by_id, *_close_relations(name.label, wordings)])
        for page in pages(map(_New._make, self._entities), _NAMES_IN_A_PAGE):
            self._examine(page)
        self._report.suggestions.sort(key=lambda found: (found.file, found.line))
        if self._options.strict and self._report.suggestions:
            raise self._refusal()
        if self._is_on:
            warn_of_reversals(self._links, self._view, self._report)

    def close(self) -> None:
        self._entities.close()

    def _to_examine(self, mentions: Sequence[Mention], done: int) -> list[_New]:
        if not self._is_on:
            return []
        # In a load, ids are there to tell like names apart.
        wanted = mentions if self._options.edits else [m for m in mentions if not m.id]
        taken = wanted if self._options.strict else wanted[: self._most - done]
        self._report.unexamined += len(wanted) - len(taken)
        return [_New(m.label or label_from_id(m.id), m.id, m.file, m.line) for m in taken]

    def _examine(self, page: list[_New]) -> None:
        terms = {
            new: {name_term(new.label)} if new.id else {NAMED + v for v in variants(new.label)}
            for new in page
        }
        ids = {new: id_variants(new.id or new.label, self._namespaces) for new in page}
        view = self._view.uncached()
        found = view.indexed(set().union(*terms.values()))
        by_id = view.read([ENTITY + id for some in ids.values() for id in some])
        for new in page:
            close = [(by_id[k], "its id") for id in ids[new] if (k := ENTITY + id) in by_id]
            near = [entity for term in terms[new] & found.keys() for entity in found[term]]
            if is_acronym(new.label) and not new.id:
                near += self._spelled_out(new.label)
            for entity in sorted(set(near), key=lambda entity: entity.id):
                how = next(filter(None, (difference(new.label, n) for n in entity.names)), None)
                if how and not (how == "an acronym" and self._is_far_fetched(new, entity)):
                    close.append((entity, how))
            self._add("entity", new, [(e, how) for e, how in close if isinstance(e, Entity)])

    def _spelled_out(self, acronym: str) -> list[Entity]:
        """Entities among which the acronym's full name may be."""
        initial = fold(acronym)[0]
        if (entities := self._few_entities) is None:
            # Values are listed by id, and a derived id begins as its name does.
            starts = ("", ENTITY + derived_id(initial))
            terms = [holder_term(id) + start for id in self._relation_ids for start in starts]
            listed = self._view.snapshot.fetch((), terms, SAMPLED_SLOTS)
            slots = self._view.slots([key for keys in listed.values() for key in keys if key])
            parts = (p for facts in slots.values() for f in facts for p in (f.subject, f.object))
            entities = [part for part in parts if isinstance(part, Entity)]
        return [e for e in entities if any(fold(name)[:1] == initial for name in e.names)]

    @cached_property
    def _few_entities(self) -> list[Entity] | None:
        """All of them, or None if there are more than a few."""
        listed = (key for page in self._view.snapshot.keys(ENTITY) for key in page)
        if len(keys := list(islice(listed, FEW_ENTITIES + 1))) > FEW_ENTITIES:
            return None
        return [e for e in self._view.read(keys).values() if isinstance(e, Entity)]

    @cached_property
    def _namespaces(self) -> set[str]:
        """Where relations have IRIs, how the ids begin of some things that they relate."""
        ids = [id for id in self._relation_ids if namespace(id) and not is_derived(id)]
        listed = self._view.snapshot.fetch((), list(map(holder_term, ids)), _WITNESSES)
        slots = self._view.read_slots([key for keys in listed.values() for key in keys if key])
        keys = {k for key, slot in slots.items() for k in (slot_parts(key)[0], *slot.entities())}
        return {namespace(key[1:]) for key in keys if not is_derived(key[1:])}

    def _is_far_fetched(self, new: _New, known: Entity) -> bool:
        """Two letters are the initials of very many names, so they need a relation in common."""
        if min(len(fold(name)) for name in (new.label, *known.names)) > 2:
            return False
        keys = [slot_key(known.id, id) for id in self._relation_ids]
        terms = [holder_term(id, ENTITY + known.id) for id in self._relation_ids]
        listed = self._view.snapshot.fetch(keys, terms, 1)
        return not (any(listed.values()) or self._view.read(keys))

    def _add(self, kind: str, new: _New, close: Iterable[tuple[Named, str]]) -> None:
        for known, how in islice(_distinct(close), _FOR_ONE_NAME):
            if len(self._report.suggestions) < MAX_SUGGESTIONS:
                found = Suggestion(kind, new.label, known.label, known.id, how, new.file, new.line)
                self._report.suggestions.append(found)
            else:
                self._report.more_suggestions += 1

    def _refusal(self) -> FactmendError:
        found = self._report.suggestions
        shown = [str(suggestion) for suggestion in found[:_IN_A_REFUSAL]]
        if more := len(found) - len(shown) + self._report.more_suggestions:
            shown.append(f"And {more:,} more.")
        # On one line, as the commands print a line break in an error as an escape.
        return FactmendError(
            f"Nothing was written, because new names are close to known ones: {' '.join(shown)} "
            "Correct them or make them aliases, or leave strict off if they are new."
        )


def _close_relations(name: str, wordings: Wordings) -> Iterator[tuple[Relation, str]]:
    """Those close to the name, and then to what is left of it as more is taken off."""
    yield from wordings.close_to(name)
    clean = restored(name)
    local = clean[len(namespace(clean)) :] or clean
    words = relation_words(local)
    steps = [(name, clean, "stray marks"), (clean, local, "a prefix")]
    for before, after, how in [*steps, (words, _PADDING.sub("", words), "a small word")]:
        if after != before:
            yield from ((relation, how) for relation, _ in wordings.close_to(after))


def _distinct(close: Iterable[tuple[Named, str]]) -> Iterator[tuple[Named, str]]:
    seen = set()
    for known, how in close:
        if known.id not in seen:
            seen.add(known.id)
            yield known, how
