"""The passages that a version holds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from factmend.graph.diff import distinct
from factmend.graph.documents import document_of, shelf, shelf_of
from factmend.graph.passages import Passage
from factmend.graph.records import MARKED, PASSAGE
from factmend.graph.spool import pages
from factmend.graph.view import View

# A passage is far longer than a slot, so fewer are read at once.
PASSAGE_PAGE = 1000


def has_passages(view: View) -> bool:
    """A commit carries the count, so this asks nothing of the store."""
    return view.passage_count > 0


def passages_in(view: View) -> Iterator[tuple[str, Passage]]:
    """Each passage with its key, by title and then in its document's order, on every store."""
    if has_passages(view):
        written = chain(view.snapshot.keys(PASSAGE), [view.overlaid_passages])
        yield from paged_passages(view, chain.from_iterable(distinct(written)))


def read_passages(view: View, keys: Collection[str]) -> dict[str, Passage]:
    """Those that the view has. They are not cached, as they would crowd out the facts."""
    states = view.uncached().read(keys)
    return {key: state for key in keys if isinstance(state := states.get(key), Passage)}


def paged_passages(view: View, keys: Iterable[str]) -> Iterator[tuple[str, Passage]]:
    for page in pages(keys, PASSAGE_PAGE):
        yield from read_passages(view, page).items()


def marked_passages(view: View) -> list[Passage]:
    """The index lists them, so no other passage is read."""
    if not has_passages(view):
        return []
    stored = view.uncached().snapshot.find([MARKED])
    states = sorted((stored | view.overlaid_passages).items())
    return [state for _, state in states if isinstance(state, Passage) and state.marks]


def passages_titled(view: View, title: str) -> list[Passage]:
    """Those with this very title, or else with one that differs only in case or spacing."""
    keys = sorted(chain.from_iterable(documents_on(view, [shelf(title)]).values()))
    found = [passage for _, passage in paged_passages(view, keys)]
    return [passage for passage in found if passage.title == title] or found


def documents_on(view: View, shelves: Collection[str]) -> dict[str, list[str]]:
    """The keys of each document on some shelves, in order. No text is read."""
    snapshot, overlaid, wanted = view.snapshot, view.overlaid_passages, set(shelves)
    keys = {key for key, state in overlaid.items() if state and shelf_of(key) in wanted}
    for page in pages(wanted if snapshot.passage_count else (), PASSAGE_PAGE):
        keys.update(k for k in snapshot.store.keys_under(snapshot.lanes, page) if k not in overlaid)
    found: defaultdict[str, list[str]] = defaultdict(list)
    for key in sorted(keys):
        found[document_of(key)].append(key)
    return dict(found)
