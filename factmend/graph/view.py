"""Views: a snapshot, with any overlay on it, read as entities, relations and facts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeVar

from factmend.graph.facts import Fact, Origin, fact_of
from factmend.graph.loose import LooseNames, other_cases
from factmend.graph.names import fold, normalise, relation_words, unqualified
from factmend.graph.records import (
    EDITED,
    ENTITY,
    PASSAGE,
    RELATION,
    SLOT,
    Change,
    Entity,
    Named,
    Relation,
    Slot,
    State,
    id_term,
    key_of,
    literal_of,
    new_terms,
    slot_key,
    slot_parts,
)
from factmend.graph.snapshot import Snapshot
from factmend.graph.stray import as_keyed

N = TypeVar("N", bound=Named)


class View:
    """Immutable. An overlay is a few states, held in memory, that stand in for the snapshot's."""

    def __init__(self, snapshot: Snapshot, overlay: Mapping[str, State | None] | None = None):
        self.snapshot = snapshot
        self.overlay = overlay or {}

    @property
    def version(self) -> str:
        return self.snapshot.version

    @cached_property
    def overlaid_passages(self) -> dict[str, State | None]:
        return {key: state for key, state in self.overlay.items() if key[0] == PASSAGE}

    @cached_property
    def passage_count(self) -> int:
        count, overlaid = self.snapshot.passage_count, self.overlaid_passages
        hidden = len(self.uncached().snapshot.read(overlaid)) if count and overlaid else 0
        return count - hidden + sum(state is not None for state in overlaid.values())

    def uncached(self) -> "View":
        """The same view, for one page of a large batch: what it reads is not kept afterwards."""
        snapshot = self.snapshot
        return View(snapshot.moved_to(snapshot.commit), self.overlay)

    def after(self, changes: Iterable[Change]) -> "View":
        """This view as it would be if the changes were committed."""
        return View(self.snapshot, {**self.overlay, **{c.key: c.after for c in changes}})

    def hiding(self, slots: Iterable[tuple[str, str]]) -> "View":
        """This view as if the slots, each a subject's and a relation's id, were never edited."""
        states = self.read([slot_key(*slot) for slot in slots])
        return self.after(
            Change(key, slot, Slot(slot.base) or None)
            for key, slot in states.items()
            if isinstance(slot, Slot) and slot.edits
        )

    def read(self, keys: Collection[str], *, follow: bool = False) -> dict[str, State]:
        return self._overlaid(self.snapshot.read(keys, follow=follow), keys)

    def read_slots(self, keys: Collection[str]) -> dict[str, Slot]:
        states = self.read(keys)
        return {key: slot for key in keys if isinstance(slot := states.get(key), Slot)}

    def indexed(self, terms: set[str]) -> dict[str, list[Entity]]:
        """The entities that have a term in this view, for each term that any has."""
        found: defaultdict[str, list[Entity]] = defaultdict(list)
        for key, state in self._overlaid(self.snapshot.find(terms), self.overlay).items():
            if isinstance(state, Entity):
                for term in new_terms(Change(key, None, state)) & terms:
                    found[term].append(state)
        return dict(found)

    def survivors(self, keys: Collection[str]) -> dict[str, Entity | Relation]:
        """For those entities' and relations' keys that are further ids, what has them."""
        listed = self.indexed({id_term(key[1:]) for key in keys if key[0] == ENTITY})
        found: list[Entity | Relation] = [entity for some in listed.values() for entity in some]
        if relation_ids := [key[1:] for key in keys if key[0] == RELATION]:
            found += self.relation_candidates(relation_ids)
        held = ((key_of(named)[0] + id, named) for named in found for id in named.other_ids)
        return {key: named for key, named in held if key in keys}

    def present(self, named: N) -> N | None:
        """As this version has it: perhaps under another label, or unified with another."""
        key = key_of(named)
        found = self.read([key]).get(key) or self.survivors([key]).get(key)
        return found if isinstance(found, type(named)) else None

    def relations(self) -> list[Relation]:
        return self._with_overlaid_relations(dict(self.snapshot.relations()))

    def relations_named(self, name: str) -> list[Relation]:
        among = self.relation_candidates([name])
        if found := best_named(name, among, relation_words):
            return found
        ids = LooseNames(among).relation_ids(name)
        return [relation for relation in among if relation.id in ids]

    def relations_meant(self, name: str) -> list[Relation]:
        """Those that `relations_named` gives, or else those that only add a remark to the name."""
        if found := self.relations_named(name):
            return found
        among = self.relation_candidates([name])
        ids = LooseNames(among).remarked_ids(name)
        return [relation for relation in among if relation.id in ids]

    def relation_candidates(self, names: Iterable[str]) -> list[Relation]:
        """Every relation that may go by one of the names or ids, and perhaps others."""
        index = self.snapshot.relation_index()
        found = {key: state for name in names for key, state in index.candidates(name).items()}
        return self._with_overlaid_relations(dict(sorted(found.items())))

    def candidates(self, names: Collection[str]) -> list[Entity]:
        """Every entity that may go by one of the names or ids, and perhaps others."""
        states = self._overlaid(self.snapshot.candidates(names), self.overlay)
        return [state for state in states.values() if isinstance(state, Entity)]

    def entities_named(
        self, names: Collection[str], *, qualified: bool = False, aliased: bool = False
    ) -> dict[str, list[Entity]]:
        """For each name, the entities that fit it best. Accents and punctuation may differ.

        With `qualified`, those whose label only adds a bracketed qualifier come after them. With
        `aliased`, so do those that have as an alias what is another's label.
        """
        listed: defaultdict[str, dict[str, Entity]] = defaultdict(dict)
        longer: defaultdict[str, list[Entity]] = defaultdict(list)
        for entity in self.candidates(names):
            for spelling in (*entity.ids, *entity.names):
                listed[fold(spelling)][entity.id] = entity
            if qualified and (bare := unqualified(entity.label)) != entity.label:
                longer[fold(bare)].append(entity)
        found = {}
        for name in names:
            fit = listed[folded := fold(name)].values()
            best = (best_named(name, fit, normalise) or best_named(name, fit, fold)) if fit else []
            others = (
                entity
                for entity in (*longer[folded], *(fit if aliased else ()))
                if entity not in best
            )
            found[name] = best + sorted(others, key=lambda entity: entity.id)
        return found

    def entities_meant(self, name: str) -> list[Entity]:
        """Those that `entities_named` gives, or else those that an edit would take the name for."""
        if found := self.entities_named([name])[name]:
            return found
        spellings = {name, unqualified(name), as_keyed(name), *other_cases(name)}
        among = {entity.id: entity for entity in self.candidates(spellings)}
        return [among[id] for id in LooseNames(among.values()).entity_ids(name)]

    def facts(self, subject: Entity | None = None) -> Iterator[Fact]:
        """All current facts, or those about one subject, in no promised order."""
        prefix = slot_key(subject.id, "") if subject else SLOT
        for page in self.snapshot.keys(prefix):
            yield from self._facts([key for key in page if key not in self.overlay])
        yield from self._facts([key for key in self.overlay if key.startswith(prefix)])

    def edits(self) -> list[Fact]:
        """The current facts that edits gave."""
        keys = self.snapshot.find([EDITED]).keys() | {k for k in self.overlay if k[0] == SLOT}
        return [fact for fact in self._facts(sorted(keys)) if fact.origin is Origin.EDIT]

    def slots(self, keys: Collection[str]) -> dict[str, tuple[Fact, ...]]:
        """The facts of each slot that the graph speaks of: none where edits have emptied it."""
        states = self.read(keys, follow=True)
        values = {key: slot.current() for key, slot in states.items() if isinstance(slot, Slot)}
        wanted = {part for key in values for part in slot_parts(key)}
        wanted.update(value for held in values.values() for value in held if value[0] == ENTITY)
        named = self.read(wanted)

        def entity(key: str) -> Entity:
            found = named[key]
            assert isinstance(found, Entity)
            return found

        facts = {}
        for key, held in values.items():
            subject_key, relation_key = slot_parts(key)
            relation = named[relation_key]
            assert isinstance(relation, Relation)
            facts[key] = tuple(
                fact_of(
                    entity(subject_key),
                    relation,
                    entity(value) if value[0] == ENTITY else literal_of(value),
                    claim,
                )
                for value, claim in sorted(held.items())
            )
        return facts

    def slot_names(self, key: str) -> tuple[Entity, Relation]:
        """The subject and the relation of a slot that exists."""
        subject, relation = map(self.read(parts := slot_parts(key)).get, parts)
        assert isinstance(subject, Entity)
        assert isinstance(relation, Relation)
        return subject, relation

    def _facts(self, keys: Collection[str]) -> Iterator[Fact]:
        for facts in self.slots(keys).values():
            yield from facts

    def _with_overlaid_relations(self, stored: dict[str, State]) -> list[Relation]:
        states = self._overlaid(stored, [key for key in self.overlay if key[0] == RELATION])
        return [state for state in states.values() if isinstance(state, Relation)]

    def _overlaid(self, states: dict[str, State], keys: Iterable[str]) -> dict[str, State]:
        for key in self.overlay.keys() & keys if self.overlay else ():
            if (state := self.overlay[key]) is None:
                states.pop(key, None)
            else:
                states[key] = state
        return states


def best_named(name: str, among: Collection[N], form: Callable[[str], str]) -> list[N]:
    """Those with this label, or else this id, or else this alias."""
    wanted = form(name)
    found = (
        [named for named in among if form(named.label) == wanted]
        or [named for named in among if name == named.id or name in named.other_ids]
        or [named for named in among if wanted in map(form, named.aliases)]
    )
    return sorted(found, key=lambda named: named.id)
