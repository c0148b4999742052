"""Match the names in a batch to entities or relations, and make those that are new."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from factmend.errors import InputError
from factmend.graph.commits import Report
from factmend.graph.names import derived_id, label_from_id
from factmend.graph.records import ENTITY, RELATION, SEPARATOR, Change, Entity, Named, Relation
from factmend.graph.rows import Name
from factmend.graph.view import best_named

N = TypeVar("N", Entity, Relation)


@dataclass(slots=True)
class Mention:
    """One distinct name in a batch, at its first use. `ids` is filled when it is matched."""

    number: int
    name: Name
    file: str
    line: int
    # A name that only picks out something to remove makes nothing new.
    creates: bool = False
    # Several may fit a name whose slot can tell them apart.
    must_be_one: bool = False
    aliases: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()

    def refuse(self, cause: str) -> InputError:
        return InputError(self.file, self.line, cause)


class Mentions:
    """A batch's distinct names. Rows hold only their numbers, so each is matched once."""

    def __init__(self) -> None:
        self._by_name: dict[Name, Mention] = {}

    def note(
        self, name: Name, file: str, line: int, *, creates: bool = True, must_be_one: bool = True
    ) -> Mention:
        mention = self._by_name.get(name)
        if mention is None:
            mention = self._by_name[name] = Mention(len(self._by_name), name, file, line)
            if SEPARATOR in name.id:
                raise mention.refuse(f"the id {name.id!r} holds a control character; remove it")
        mention.creates |= creates
        mention.must_be_one |= must_be_one
        return mention

    def all(self) -> list[Mention]:
        return list(self._by_name.values())


def listing(candidates: Iterable[Named]) -> str:
    """Name a few candidates, each with the id that tells it from the others."""
    shown = [f"{named.label} ({named.id})" for named in candidates]
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8} more" if len(shown) > 8 else "")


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
        self._by_name: dict[str, tuple[str, ...]] = {}
        self._by_other_id: dict[str, str] = {}
        self._labelled: set[str] = set()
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
        for name in map(self._form, named.names):
            ids: tuple[str, ...] = self._by_name.get(name, ())
            if named.id not in ids:
                self._by_name[name] = (*ids, named.id)

    def match(self, mentions: list[Mention], *, edits: bool) -> None:
        """Ids go first, and then names with aliases, so that the order of rows does not matter.

        What only picks something out goes last, to find what the other rows make.
        """
        claimants: defaultdict[str, set[str]] = defaultdict(set)
        for mention in mentions if self._before or edits else ():
            if mention.name.id and mention.name.label:
                claimants[self._form(mention.name.label)].add(mention.name.id)
        for mention in sorted(
            mentions, key=lambda m: (not m.creates, not m.name.id, not m.aliases)
        ):
            if mention.name.id:
                mention.ids = self._by_id(mention, claimants)
            else:
                mention.ids = self._by_label(mention, edits)
            if mention.aliases:
                self.put(self._with_aliases(self[mention.ids[0]], mention.aliases))

    def changes(self) -> Iterator[Change]:
        letter = ENTITY if self._kind is Entity else RELATION
        for id in sorted(self._now):
            if self._now[id] != self._before.get(id):
                yield Change(letter + id, self._before.get(id), self._now[id])

    def _by_id(self, mention: Mention, claimants: dict[str, set[str]]) -> tuple[str, ...]:
        label, id = mention.name
        named = self._now.get(self._by_other_id.get(id, id))
        if named is None and label:
            named = self._known_only_by(label, claimants)
            if named and mention.creates:
                named = replace(named, other_ids=(id,))
        if not mention.creates:
            return (named.id,) if named else ()
        if named is None:
            named = self._kind(id, label_from_id(id))
        if label:
            named = self._with_label(named, mention)
        self.put(named)
        return (named.id,)

    def _known_only_by(self, label: str, claimants: dict[str, set[str]]) -> N | None:
        """What was first given by this name alone, and now gets its id."""
        name = self._form(label)
        named = self._now.get(derived_id(name))
        if named and not named.other_ids and len(claimants.get(name, ())) == 1:
            return named
        return None

    def _with_label(self, named: N, mention: Mention) -> N:
        label = mention.name.label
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
            cause = f"{mention.name.id} is labelled {named.label!r}, so {label!r} became an alias"
            self._report.warn(str(mention.refuse(cause)))
        return extended

    def _with_aliases(self, named: N, aliases: tuple[str, ...]) -> N:
        names: dict[str, str] = {self._form(name): name for name in named.names}
        known: int = len(names)
        for alias in aliases:
            names.setdefault(self._form(alias), alias)
        return replace(named, aliases=(*named.aliases, *list(names.values())[known:]))

    def _by_label(self, mention: Mention, edits: bool) -> tuple[str, ...]:
        label = mention.name.label
        name: str = self._form(label)
        own_id = derived_id(name)
        ids = {*self._by_name.get(name, ()), self._by_other_id.get(label, label), own_id}
        among = [self._now[id] for id in ids if id in self._now]
        found = best_named(label, among, self._form) if among else []
        if not found and own_id in self._now:
            return (own_id,)
        if not found and mention.creates:
            self.put(self._kind(own_id, label, named_by=self._batch))
            return (own_id,)
        if len(found) > 1 and mention.must_be_one:
            # A file that loaded once must load again, though a namesake has come since.
            if not edits and any(named.id == own_id for named in found):
                return (own_id,)
            raise mention.refuse(
                f"{label!r} could be {listing(found)}; give the id of the one that is meant"
            )
        return tuple(named.id for named in found)
