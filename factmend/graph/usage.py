"""Where a few entities or relations are in use, asked of the index."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain

from factmend.graph.records import ENTITY, SLOT, holder_term, slot_parts
from factmend.graph.snapshot import Snapshot
from factmend.graph.spool import pages

# Past either, reading every slot that has changed is likely to be cheaper.
MAX_TERMS = 20_000
_LIMITS = (8, 128, 2048)
# The index lists a term's slots all at once. Past so many, every slot's key is gone through.
MAX_LISTED = 50_000
_TERMS_IN_A_PAGE = 500


def slots_using(snapshot: Snapshot, names: Collection[str]) -> Iterator[list[str]]:
    """In pages, candidates for the slots that name any of these keys. A slot may recur."""
    entities = [name for name in names if name[0] == ENTITY]
    yield from snapshot.slots_of([name[1:] for name in entities]).values()
    terms = [holder_term(name[1:]) for name in names if name[0] != ENTITY]
    relations = snapshot.relations().values()
    naming = (holder_term(relation.id, name) for name in entities for relation in relations)
    for page in pages(chain(terms, naming), _TERMS_IN_A_PAGE):
        # Past the snapshot's cache, which is for what questions need.
        listed = snapshot.store.fetch(snapshot.lanes, (), page, MAX_LISTED)[1].values()
        if any(len(keys) >= MAX_LISTED for keys in listed):
            for keys in snapshot.keys(SLOT):
                yield keys if entities else [key for key in keys if slot_parts(key)[1] in names]
            return
        yield from ([key for key in keys if key] for keys in listed)


def names_in_use(
    snapshot: Snapshot, names: Collection[str], named_in: Callable[[list[str]], set[str]]
) -> set[str] | None:
    """Those that `named_in` finds in some slot. None if the index cannot tell at little cost."""
    entities = [name for name in names if name[0] == ENTITY]
    relations = snapshot.relations().values() if entities else ()
    if len(entities) * len(relations) > MAX_TERMS:
        return None
    terms = {holder_term(name[1:]): name for name in names if name[0] != ENTITY}
    terms |= {holder_term(relation.id, name): name for name in entities for relation in relations}
    own = snapshot.slots_of([name[1:] for name in entities])
    found = named_in([key for keys in own.values() for key in keys])
    for limit in _LIMITS:
        if open_terms := [term for term, name in terms.items() if name not in found]:
            listed = snapshot.fetch((), open_terms, limit)
            found |= named_in(sorted({key for keys in listed.values() for key in keys if key}))
            terms = {term: terms[term] for term in open_terms if len(listed[term]) >= limit}
    return found.intersection(names) if found.issuperset(terms.values()) else None
