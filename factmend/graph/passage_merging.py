"""The passages that a merge or a revert changes. They merge one by one, but a document that one
side made or removed is not mixed with what the other did to it."""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import chain, groupby, pairwise

from factmend.graph.conflicts import ID_BYTES, Conflict, Settlement
from factmend.graph.corpus import documents_on, read_passages
from factmend.graph.diff import distinct
from factmend.graph.documents import document_of, is_unnamed, keys_between, shelf_of
from factmend.graph.merge_base import Base
from factmend.graph.passage_changes import whole_documents
from factmend.graph.passages import Passage
from factmend.graph.records import PASSAGE, Change, encode
from factmend.graph.snapshot import Snapshot
from factmend.graph.three_way import combine
from factmend.graph.view import View

_Passages = dict[str, Passage]


class PassageMerge:
    """Iterate once. `conflicts` then has those that nothing settled, by document."""

    def __init__(self, base: Base, ours: Snapshot, theirs: Snapshot, settlement: Settlement):
        self._base, self._ours, self._theirs = base, View(ours), View(theirs)
        self._settlement = settlement
        self.conflicts: dict[str, Conflict] = {}

    def __iter__(self) -> Iterator[Change]:
        theirs, bases = self._theirs.snapshot, self._base.snapshots
        if not any(snapshot.passage_count for snapshot in (theirs, *bases)):
            return
        written = chain.from_iterable(map(theirs.changed_since, bases))
        keys = chain.from_iterable(distinct([k for k in p if k[0] == PASSAGE] for p in written))
        for page in whole_documents((d, list(group)) for d, group in groupby(keys, document_of)):
            yield from (change for change in self._merged(page) if change.before != change.after)

    def _merged(self, page: dict[str, list[str]]) -> Iterator[Change]:
        keys = list(chain.from_iterable(page.values()))
        base = self._base.uncached().read(keys)
        ours, theirs = (read_passages(view, keys) for view in (self._ours, self._theirs))
        shelves = {shelf_of(document) for document in page}
        views = (self._ours, self._theirs, *map(View, self._base.snapshots))
        listed = [documents_on(view, shelves) for view in views]
        for document, changed in page.items():
            mine, other, *olds = (set(found.get(document, ())) for found in listed)
            old = set().union(*olds)
            results = {k: combine(base.get(k), ours.get(k), theirs.get(k)) for k in changed}
            disputed = [key for key, result in results.items() if result.clashes]
            order = sorted(mine | other | old)
            # Both sides changed it, and one of the three versions lacks it altogether.
            is_torn = not (mine and other and old) and mine != other and not is_unnamed(document)
            if is_torn and (disputed or old not in (mine, other)):
                disputed = order
            else:
                settled = ((k, result.state) for k, result in results.items() if not result.clashes)
                yield from (Change(key, ours.get(key), state) for key, state in settled)
            if disputed:
                yield from self._settled(document, disputed, order)

    def _settled(self, document: str, disputed: list[str], order: list[str]) -> Iterator[Change]:
        views = (View(self._base.snapshots[0]), self._ours, self._theirs)
        base, ours, theirs = (read_passages(view, disputed) for view in views)
        conflict = _conflict(document, base, ours, theirs)
        side = self._settlement.side(conflict)
        if side is None:
            self.conflicts[document] = conflict
        elif side == "theirs":
            yield from (Change(key, ours.get(key), theirs.get(key)) for key in disputed)
        elif side == "both":
            following, had = dict(pairwise(order)), set(ours.values())
            for key, passage in theirs.items():
                if passage not in had:
                    beside = keys_between(document, key, following.get(key), 1)
                    yield Change(next(beside) if key in ours else key, None, passage)


def _conflict(document: str, base: _Passages, ours: _Passages, theirs: _Passages) -> Conflict:
    both = [[(key, encode(passage)) for key, passage in side.items()] for side in (ours, theirs)]
    id = blake2b(f"{document}{both!a}".encode(), digest_size=ID_BYTES).hexdigest()
    first = next(iter((ours or theirs).values()))
    name = f"the document {first.title!r}" + (f" of {first.source}" if first.source else "")
    was, mine, other = (tuple(p.text for p in side.values()) for side in (base, ours, theirs))
    return Conflict(id, "document", name, None, None, was, mine, other)
