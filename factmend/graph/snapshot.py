"""The records of one commit."""

from collections.abc import Collection, Iterator

from factmend.graph.commits import Commit, Lanes
from factmend.graph.records import (
    ENTITY,
    RELATION,
    SEPARATOR,
    SLOT,
    Relation,
    Slot,
    State,
    id_term,
    name_term,
    slot_key,
)
from factmend.graph.relations import Relations
from factmend.graph.spool import pages
from factmend.graph.store import PAGE, Store

# The version of a graph before its first commit.
EMPTY = "empty"
CACHED_RECORDS = 200_000


def version_of(commit: Commit | None) -> str:
    return commit.id if commit and commit.id else EMPTY


class Snapshot:
    """A commit never changes, so what is read from it is cached for as long as there is room."""

    def __init__(self, store: Store, commit: Commit | None) -> None:
        self.store = store
        self.commit = commit
        self.version = version_of(commit)
        self.lanes = commit.lanes if commit else ()
        self.passage_count = commit.passage_count if commit else 0
        self._cache: dict[str, State | None] = {}
        # The slots under a term, and the limit that they were listed with.
        self._listed: dict[str, tuple[list[str], int]] = {}
        self._slots_of: dict[str, list[str]] = {}
        # The keys of the entities that may go by a name.
        self._named: dict[str, list[str]] = {}
        # Those of this version once they are read, and until then perhaps those of another.
        self._relations: tuple[Lanes, Relations] | None = None

    def moved_to(self, commit: Commit | None) -> "Snapshot":
        """Another version, which reads only those relations that differ from the ones known."""
        other = Snapshot(self.store, commit)
        other._relations = self._relations
        return other

    def read(self, keys: Collection[str], *, follow: bool = False) -> dict[str, State]:
        """The keys that exist. `follow` fetches the entities that they name, for the next read."""
        if not self.lanes:
            return {}
        cache = self._room()
        if missing := _missing(cache, keys, follow):
            fetched: dict[str, State | None] = dict.fromkeys(missing)
            for page in pages(missing, PAGE):
                fetched.update(self.store.read(self.lanes, page, follow=follow))
            cache.update(fetched)
        return {key: state for key in keys if (state := cache[key]) is not None}

    def fetch(
        self, keys: Collection[str], terms: Collection[str], limit: int
    ) -> dict[str, list[str]]:
        """Cache what `Store.fetch` reads, and give its lists."""
        if not self.lanes:
            return {term: [] for term in terms}
        cache, known = self._room(), self._listed
        listed = {
            term: entry[0][:limit]
            for term in terms
            if (entry := known.get(term)) and (entry[1] >= limit or len(entry[0]) < entry[1])
        }
        missing, new = _missing(cache, keys, True), [term for term in terms if term not in listed]
        if missing or new:
            states, found = self.store.fetch(self.lanes, missing, new, limit)
            cache.update({**dict.fromkeys(missing), "": None, **states})
            known.update((term, (slots, limit)) for term, slots in found.items())
            listed |= found
        return listed

    def fetch_named(self, name: str, relation_ids: Collection[str], branch: str | None) -> bool:
        """Cache what a hop from a name reads. True if that showed `branch` to be at this commit."""
        cache, named = self._room(), self._named
        if not self.commit or (
            name in named and all(key in cache for key in _slots(named[name], relation_ids))
        ):
            return False
        found = self.store.subjects(self.commit, ENTITY + name, _terms(name), relation_ids, branch)
        if found:
            absent = dict.fromkeys(_slots(found.entities, relation_ids))
            cache.update(absent | found.entities | found.others)
            named[name] = list(found.entities)
        return found is not None

    def candidates(self, names: Collection[str]) -> dict[str, State]:
        """Every entity that may go by one of the names or ids, and perhaps others."""
        named = self._named
        terms = {term for name in names if name not in named for term in _terms(name)}
        keys = [key for name in names for key in named.get(name, [ENTITY + name])]
        return self.find(terms) | self.read(keys)

    def slots_of(self, subject_ids: Collection[str]) -> dict[str, list[str]]:
        """The keys of each subject's slots."""
        self._room()
        known = self._slots_of
        new: dict[str, list[str]] = {id: [] for id in subject_ids if id not in known}
        for page in pages(new if self.lanes else (), PAGE):
            for key in self.store.keys_under(self.lanes, [SLOT + id for id in page]):
                new[key[1:].partition(SEPARATOR)[0]].append(key)
        known.update(new)
        return {id: known[id] for id in subject_ids}

    def find(self, terms: Collection[str]) -> dict[str, State]:
        """Candidates for the terms. The index only grows, so the caller must check each."""
        found: dict[str, State] = {}
        for page in pages(terms if self.lanes else (), PAGE):
            found.update(self.store.find(self.lanes, page))
        self._room().update(found)
        return found

    def keys(self, prefix: str) -> Iterator[list[str]]:
        """In pages, candidates for the keys with a prefix."""
        return self.store.keys(prefix) if self.lanes else iter(())

    def relations(self) -> dict[str, Relation]:
        return self.relation_index().by_key

    def relation_index(self) -> Relations:
        known = self._relations
        if known is None or known[0] != self.lanes:
            known = self._relations = self.lanes, self._read_relations(known)
        return known[1]

    def changed_since(self, other: "Snapshot") -> Iterator[list[str]]:
        """In pages, candidates for the keys that differ in another version. A key may recur."""
        for span in _spans(self.lanes, other.lanes):
            yield from self.store.changed(*span)

    def written_by(self, batch: str) -> Iterator[list[str]]:
        """In pages, candidates for the keys where a named batch left something. A key may recur.

        A merge or a revert only carries what a commit of that name once wrote, on any branch.
        """
        generation = self.commit.generation if self.commit else 0
        for commit in self.store.commits_named(batch):
            if commit.generation <= generation:
                lane, number = commit.lanes[0]
                yield from self.store.changed(lane, number - 1, number)

    def _read_relations(self, known: tuple[Lanes, Relations] | None) -> Relations:
        """From another version's, if there are fewer commits between the two than relations."""
        if known:
            spans, old = list(_spans(self.lanes, known[0])), known[1]
            if sum(last - after for _, after, last in spans) <= len(old.by_key):
                keys = [key for span in spans for key in self.store.relations_changed(*span)]
                if not keys:
                    return old
                return Relations(old.by_key | dict.fromkeys(keys) | self.read(keys))
        return Relations(self.read([key for page in self.keys(RELATION) for key in page]))

    def _room(self) -> dict[str, State | None]:
        # A full cache is replaced, not cleared, as another thread may be reading it.
        lists = len(self._listed) + len(self._slots_of) + len(self._named)
        if len(self._cache) + lists > CACHED_RECORDS:
            self._cache, self._listed, self._slots_of, self._named = {}, {}, {}, {}
        return self._cache


def _spans(one: Lanes, other: Lanes) -> Iterator[tuple[int, int, int]]:
    """The commits that only one of two versions has: a lane, the number before them, the last."""
    mine, theirs = dict(one), dict(other)
    for lane in sorted(mine.keys() | theirs.keys()):
        after, last = sorted((mine.get(lane, 0), theirs.get(lane, 0)))
        if after < last:
            yield lane, after, last


def _terms(name: str) -> tuple[str, str]:
    return name_term(name), id_term(name)


def _slots(entity_keys: Collection[str], relation_ids: Collection[str]) -> list[str]:
    return [slot_key(key[1:], id) for key in entity_keys for id in relation_ids]


def _missing(cache: dict[str, State | None], keys: Collection[str], follow: bool) -> set[str]:
    missing = {key for key in keys if key not in cache}
    if follow:
        # The store follows only what it fetches, and a cached slot may have come unfollowed.
        slots = (slot for key in keys if isinstance(slot := cache.get(key), Slot))
        missing.update(key for slot in slots for key in slot.entities() if key not in cache)
    return missing
