"""From a batch's passages and a view to the records that change.

A document is compared with its stored form by fingerprints, so its text is never held whole.
"""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from operator import itemgetter
from typing import TypeVar

from factmend.graph.batch import Batch
from factmend.graph.commits import Report
from factmend.graph.corpus import (
    PASSAGE_PAGE,
    documents_on,
    has_passages,
    paged_passages,
    read_passages,
)
from factmend.graph.diff import distinct
from factmend.graph.documents import (
    document_of,
    fingerprint,
    fingerprint_in,
    is_of,
    keys_between,
    shelf_of,
    unnamed_key,
)
from factmend.graph.passages import Passage
from factmend.graph.records import PASSAGE, Change
from factmend.graph.spool import pages
from factmend.graph.view import View

T = TypeVar("T")
# A key, the passage that it is to have, and whether it has another now.
_Write = tuple[str, Passage | None, bool]


def passage_changes(batch: Batch, view: View, commit: str | None) -> Iterator[list[Change]]:
    for page in pages(_writes(batch, view, commit), PASSAGE_PAGE):
        before = read_passages(view, [key for key, _, is_held in page if is_held])
        changes = [Change(key, before.get(key), after) for key, after, _ in page]
        count_passages(batch.report, changes)
        yield changes


def count_passages(report: Report, changes: Iterable[Change]) -> None:
    for _, before, after in changes:
        report.passages_added += before is None
        report.passages_removed += after is None
        report.passages_replaced += before is not None and after is not None


def whole_documents(groups: Iterable[tuple[str, list[T]]]) -> Iterator[dict[str, list[T]]]:
    """In pages that split no document."""
    page: dict[str, list[T]] = {}
    size = 0
    for document, items in groups:
        page[document] = items
        if (size := size + max(1, len(items))) >= PASSAGE_PAGE:
            yield page
            page, size = {}, 0
    if page:
        yield page


def _writes(batch: Batch, view: View, commit: str | None) -> Iterator[_Write]:
    """The rows are read twice over: ahead for their fingerprints, and behind for their text."""
    rows, report, done = iter(batch.passages), batch.report, 0
    for page in whole_documents(_fingerprints(batch, view)):
        listed = documents_on(view, {shelf_of(document) for document in page})
        keys = [key for document in page for key in listed.get(document, ())]
        if batch.options.name:
            held = {key: fingerprint(passage) for key, passage in paged_passages(view, keys)}
        else:
            held = {key: fingerprint_in(key) for key in keys}
        for document, prints in page.items():
            old = {key: held[key] for key in listed.get(document, ())}
            place = _aligned if batch.options.name else _appended
            placed = place(document, old, list(dict.fromkeys(prints)))
            if batch.options.name:
                yield from ((key, None, True) for key in sorted(old.keys() - placed.values()))
            for _, _, print_, title, sentences, source, marks in islice(rows, len(prints)):
                # Identical rows count as one.
                if not (key := placed.pop(print_, None)):
                    continue
                report.marked += len({mark.sentence for mark in marks})
                if old.get(key) == print_:
                    report.passages_unchanged += 1
                else:
                    yield key, Passage(title, sentences, source, marks, commit), key in old
            done += len(prints)
        batch.progress("Writing", done, batch.passages.size)


def _fingerprints(batch: Batch, view: View) -> Iterator[tuple[str, list[str]]]:
    """For each document, its rows'. One that `replace` is to drop has none."""
    earlier: Iterable[str] = ()
    if batch.options.replace and has_passages(view):
        written = chain(view.snapshot.written_by(batch.options.name), [view.overlaid_passages])
        documents = ({document_of(key) for key in page if key[0] == PASSAGE} for page in written)
        found = chain.from_iterable(distinct(documents))
        earlier = (document for document in found if is_of(batch.options.name, document))
    given = map(itemgetter(0, 2), batch.passages)
    both = heapq.merge(given, ((document, "") for document in earlier), key=itemgetter(0))
    for document, group in groupby(both, itemgetter(0)):
        yield document, [print_ for _, print_ in group if print_]


def _appended(document: str, old: dict[str, str], new: list[str]) -> dict[str, str]:
    """A key for each fingerprint: the one that it has, or else one at the end."""
    known = {print_: key for key, print_ in old.items()}
    fresh = [print_ for print_ in new if print_ not in known]
    keys = keys_between(document, max(old, default=None), None, len(fresh))
    return known | {p: unnamed_key(key, p) for p, key in zip(fresh, keys, strict=True)}


def _aligned(document: str, old: dict[str, str], new: list[str]) -> dict[str, str]:
    """A key for each fingerprint, such that as many passages as can stay where they are.

    Between two that stay, the new ones take the keys of those that go.
    """
    if not old:
        return dict(zip(new, keys_between(document, None, None, len(new)), strict=True))
    keys, was_at = list(old), {print_: at for at, print_ in enumerate(old.values())}
    staying = _longest_rise([(was_at[p], at) for at, p in enumerate(new) if p in was_at])
    placed: list[str] = []
    for (was, now), (next_was, next_now) in pairwise([(-1, -1), *staying, (len(keys), len(new))]):
        placed += keys[was + 1 : min(next_was, was + next_now - now)]
        following = keys[next_was] if next_was < len(keys) else None
        if lacking := next_now - len(placed):
            placed += keys_between(document, placed[-1] if placed else None, following, lacking)
        if following:
            placed.append(following)
    return dict(zip(new, placed, strict=True))


def _longest_rise(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most that can be picked in rising order. `difflib` may take quadratic time for this."""
    ends: list[int] = []
    previous: list[int] = []
    for at, pair in enumerate(pairs):
        length = bisect_left(ends, pair, key=pairs.__getitem__)
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [at]
    picked, at = [], ends[-1] if ends else -1
    while at >= 0:
        picked.append(pairs[at])
        at = previous[at]
    return picked[::-1]
