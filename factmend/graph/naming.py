"""Match the names in a batch to entities or relations, and make those that are new."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Generic, TypeVar

from factmend.graph.commits import Report
from factmend.graph.loose import LooseNames, is_guess, with_id
from factmend.graph.mentions import Mention
from factmend.graph.names import derived_id, is_derived, label_from_id, relation_letters
from factmend.graph.records import ENTITY, RELATION, Change, Entity, Named, Relation
from factmend.graph.redirects import BY_HAND
from factmend.graph.remarks import plain_name
from factmend.graph.view import best_named

N = TypeVar("N", Entity, Relation)

_LISTED = 8


def sole_claims(
    labelled_ids: Iterable[tuple[str, str]], form: Callable[[str], str]
) -> Callable[[str], bool]:
    """Tells whether a batch gives a name exactly one id. Few batches ask, so it counts late."""
    claims: dict[str, str | None] = {}

    def is_sole(name: str) -> bool:
        if not claims:
            for label, id in labelled_ids:
                if claims.setdefault(claimed := form(label), id) != id:
                    claims[claimed] = None
        return claims.get(name) is not None

    return is_sole


def listing(candidates: Iterable[Named]) -> str:
    """Name a few candidates, each with the id that tells it from the others."""
    shown = list(map(with_id, candidates))
    more = len(shown) - _LISTED
    return ", ".join(shown[:_LISTED]) + (f" and {more} more" if more > 0 else "")


def _ids_before_renaming(known: Iterable[Named], form: Callable[[str], str]) -> dict[str, str]:
    return {
        other: named.id
        for named in sorted((n for n in known if n.named_by == BY_HAND), key=lambda n: n.id)
        if named.aliases and is_derived(named.id)
        for other in (derived_id(form(named.label)), *named.other_ids)
    }


class Register(Generic[N]):
    """The entities, or the relations, that a batch may mean, as the batch leaves them."""

    def __init__(
        self,
        kind: type[N],
        form: Callable[[str], str],
        known: Iterable[N],
        batch: str,
        report: Report,
    ) -> None:
        self._kind: type[N] = kind
        self._form: Callable[[str], str] = form
        self._batch = batch
        self._report = report
        self._before: dict[str, N] = {named.id: named for named in known}
        self._now: dict[str, N] = {}
        self._by_name: dict[str, list[str]] = {}
        # Only a name with no id needs that index, so it is brought up to date when one comes.
        self._unlisted: list[N] = []
        self._by_other_id: dict[str, str] = {}
        self._labelled: set[str] = set()
        self._loose_relations = LooseNames() if kind is Relation else None
        # The plain names of the relations that the batch itself writes with a remark.
        self._remarked: set[str] = set()
        # The mentions that matched nothing, whether or not they made something.
        self.unknown: list[Mention] = []
        for named in self._before.values():
            self.put(named)

    def __getitem__(self, id: str) -> N:
        return self._now[id]

    def __contains__(self, id: str) -> bool:
        return id in self._now

    def put(self, named: N) -> None:
        self._now[named.id] = named
        for other in named.other_ids:
            self._by_other_id[other] = named.id
        self._unlisted.append(named)
        if self._loose_relations:
            self._loose_relations.add(named)

    def match(
        self, mentions: Iterable[Mention], is_sole: Callable[[str], bool], *, edits: bool
    ) -> None:
        mentions = sorted(mentions, key=Mention.turn)
        if self._loose_relations and edits:
            labels = (m.label for m in mentions if plain_name(m.label) != m.label)
            self._remarked = {relation_letters(plain_name(label)) for label in labels}
        for mention in mentions:
            if mention.id:
                mention.ids = self._by_id(mention, is_sole)
            else:
                mention.ids = self._by_label(mention, edits)
            if mention.aliases:
                self.put(self._with_aliases(self[mention.ids[0]], mention.aliases))

    def changes(self) -> Iterator[Change]:
        letter = ENTITY if self._kind is Entity else RELATION
        for id in sorted(self._now):
            now, before = self._now[id], self._before.get(id)
            if before is None or (now is not before and now != before):
                yield Change(letter + id, before, now)

    def touched(self) -> Iterator[tuple[N, N | None, bool]]:
        """What another register needs to `resume` from this one."""
        for id, now in self._now.items():
            before, is_labelled = self._before.get(id), id in self._labelled
            if is_labelled or now is not before:
                yield now, before, is_labelled

    def resume(self, now: N, before: N | None, is_labelled: bool) -> None:
        if before:
            self._before[now.id] = before
        if is_labelled:
            self._labelled.add(now.id)
        self.put(now)

    def _by_id(self, mention: Mention, is_sole: Callable[[str], bool]) -> tuple[str, ...]:
        label, id = mention.label, mention.id
        named: N | None = self._now.get(self._by_other_id.get(id, id))
        if named is None and label:
            named = self._known_only_by(label, is_sole)
            if named and mention.creates:
                named = self._with_id(named, id)
        if named is None and (mention.creates or mention.must_be_one):
            self.unknown.append(mention)
        if not mention.creates:
            return (named.id,) if named else ()
        if named is None and label:
            named = self._kind(id, label, (), (), self._batch)
            self._labelled.add(id)
        elif named is None:
            named = self._kind(id, label_from_id(id))
        elif label:
            named = self._with_label(named, mention)
        self.put(named)
        return (named.id,)

    def _known_only_by(self, label: str, is_sole: Callable[[str], bool]) -> N | None:
        """What was first given by this name alone, and now gets its id."""
        name = self._form(label)
        own_id = derived_id(name)
        named = self._now.get(own_id) or self._now.get(self._renamed.get(own_id, own_id))
        if named and all(map(is_derived, named.other_ids)) and is_sole(name):
            return named
        return None

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """The ids that names would derive, had the user not renamed or unified their bearers."""
        return _ids_before_renaming(self._before.values(), self._form)

    def _with_id(self, named: N, id: str) -> N:
        return replace(named, other_ids=(*named.other_ids, id))

    def _with_label(self, named: N, mention: Mention) -> N:
        label = mention.label
        is_first = named.id not in self._labelled
        self._labelled.add(named.id)
        if named.named_by is None:
            return replace(named, label=label, named_by=self._batch)
        if label == named.label:
            return named
        if is_first and self._batch and named.named_by == self._batch:
            others = [name for name in named.names if self._form(name) != self._form(label)]
            return replace(named, label=label, aliases=tuple(others))
        extended = self._with_aliases(named, (label,))
        if extended != named:
            cause = f"{mention.id} is labelled {named.label!r}, so {label!r} became an alias"
            self._report.warn(str(mention.refuse(cause)))
        return extended

    def _with_aliases(self, named: N, aliases: tuple[str, ...]) -> N:
        names: dict[str, str] = {self._form(name): name for name in named.names}
        known: int = len(names)
        for alias in aliases:
            names.setdefault(self._form(alias), alias)
        return replace(named, aliases=(*named.aliases, *list(names.values())[known:]))

    def _by_label(self, mention: Mention, edits: bool) -> tuple[str, ...]:
        label = mention.label
        name: str = self._form(label)
        own_id = derived_id(name)
        if self._unlisted:
            self._list_names()
        now, id = self._now, self._by_other_id.get(label, label)
        found: list[N] = []
        if id in now or own_id in now or name in self._by_name:
            ids = {*self._by_name.get(name, ()), id, own_id}
            among = [now[id] for id in ids if id in now]
            found = best_named(label, among, self._form)
            if not edits and len(among) > 1:
                found = _first_loaded(own_id, among, found) or found
        if not found and own_id in now:
            return (own_id,)
        if not found and (edits or self._loose_relations):
            found = self._loosely(mention)
        if not found and edits and self._loose_relations:
            found = self._by_plain_name(mention)
        if not found and (mention.creates or mention.must_be_one):
            self.unknown.append(mention)
        if not found and mention.creates:
            # Its id finds it by this name, so it needs no listing.
            now[own_id] = named = self._kind(own_id, label, (), (), self._batch)
            if self._loose_relations:
                self._loose_relations.add(named)
            return (own_id,)
        if len(found) > 1 and mention.must_be_one:
            raise mention.refuse(
                f"{label!r} could be {listing(found)}; give the id of the one that is meant"
            )
        return tuple([named.id for named in found])

    def _loosely(self, mention: Mention) -> list[N]:
        label = mention.label
        if self._loose_relations:
            return [self._now[id] for id in self._loose_relations.relation_ids(label)]
        found = [self._now[id] for id in self._loose_before.entity_ids(label)]
        is_needed = mention.creates or mention.must_be_one
        if is_needed and len(found) == 1 and is_guess(label, found[0]):
            self._warn_of_guess(mention, found[0])
        return found

    def _by_plain_name(self, mention: Mention) -> list[N]:
        """A batch that has both "Phone" and "Phone (mobile)" means two relations."""
        label = mention.label
        if relation_letters(label) in self._remarked:
            return []
        found = [self._now[id] for id in self._loose_before.remarked_ids(label)]
        if len(found) > 1:
            names = " or ".join(repr(named.label) for named in found[:_LISTED])
            raise mention.refuse(f"{label!r} could be {names}; write in full the one that is meant")
        if found:
            self._warn_of_guess(mention, found[0])
        return found

    def _warn_of_guess(self, mention: Mention, found: N) -> None:
        cause = f"{mention.label!r} was taken to mean {found.label!r}; if it is new, give it an id"
        self._report.warn(str(mention.refuse(cause)))

    @cached_property
    def _loose_before(self) -> LooseNames:
        """Those from before the batch, so that the order of its rows does not matter."""
        return LooseNames(self._before.values())

    def _list_names(self) -> None:
        for named in self._unlisted:
            for name in map(self._form, named.names):
                self._by_name.setdefault(name, []).append(named.id)
        self._unlisted.clear()


def _first_loaded(own_id: str, among: list[N], found: list[N]) -> list[N]:
    """A file that loaded once must load again, though a namesake has come since, and though what
    it made has been renamed or unified."""
    made = (n for n in among if own_id in n.ids and (n in found or n.named_by == BY_HAND))
    return sorted(made, key=lambda named: (named.id != own_id, named.id))[:1]
