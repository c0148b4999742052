"""Whether a few entities or relations are still in use, asked of the index."""

from collections.abc import Callable, Collection

from factmend.graph.records import ENTITY, holder_term
from factmend.graph.snapshot import Snapshot

# Past either, reading every slot that has changed is likely to be cheaper.
MAX_TERMS = 20_000
_LIMITS = (8, 128, 2048)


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
