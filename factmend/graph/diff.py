"""Compare two views, at the cost of what was written between them."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby

from factmend.graph.differences import Diff, Difference, Redefinition, details
from factmend.graph.facts import Fact, value_key
from factmend.graph.passages import Passage
from factmend.graph.records import SLOT, Entity, Label, Slot, State
from factmend.graph.spool import Spool, pages
from factmend.graph.store import PAGE
from factmend.graph.view import View


def diff(old: View, new: View) -> Diff:
    found = Diff()
    written = chain(new.snapshot.changed_since(old.snapshot), [old.overlay, new.overlay])
    for page in distinct(written):
        found += slot_differences(old, new, [key for key in page if key[0] == SLOT])
        keys = [key for key in page if key[0] != SLOT]
        was, now = old.uncached().read(keys), new.uncached().read(keys)
        found.definitions += filter(None, (_redefinition(was.get(k), now.get(k)) for k in keys))
    return found


def slot_differences(old: View, new: View, keys: list[str]) -> Iterator[Difference]:
    """The slots whose values, or the ranks that they come from, differ."""
    was, now = old.slots(keys), new.slots(keys)
    for key in keys:
        before, after = was.get(key, ()), now.get(key, ())
        if _essence(before) != _essence(after):
            fact = (after or before)[0]
            yield Difference(fact.subject, fact.relation, before, after)
        elif (key in was) != (key in now):
            # An emptied slot is not a silent one: only of that is the model asked.
            yield Difference(*(new if key in now else old).slot_names(key), (), ())


def distinct(keys: Iterable[Iterable[str]]) -> Iterator[list[str]]:
    """In sorted pages, with each key once, however many there are."""
    with closing(Spool(((key,) for page in keys for key in page), sort=True)) as spool:
        yield from pages((key for (key,), _ in groupby(spool)), PAGE)


def _redefinition(before: State | None, after: State | None) -> Redefinition | None:
    assert not isinstance(before, Slot)
    assert not isinstance(after, Slot)
    if isinstance(before or after, Passage):
        return None if before == after else Redefinition(before, after)
    was, now = details(before), details(after)
    # An entity that has only a name shows in the facts that brought it.
    is_plain = isinstance(before or after, Entity | Label) and len(was) + len(now) == 1
    return None if was == now or is_plain else Redefinition(before, after)


def _essence(facts: tuple[Fact, ...]) -> list[object]:
    return [(value_key(fact.object), fact.origin) for fact in facts]
