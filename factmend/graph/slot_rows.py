"""A batch's rows once they are sorted by slot, with the slots that `replace` must clear."""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, pairwise
from operator import eq, itemgetter

from factmend.graph.records import SEPARATOR, SLOT, key_of, slot_parts
from factmend.graph.redirects import Redirects
from factmend.graph.spool import Item, Spool
from factmend.graph.view import View


def written_by(batch: str, view: View) -> Iterator[str]:
    """The slots where a named batch may have left something, or to which that has been moved."""
    for page in chain(view.snapshot.written_by(batch), [view.overlay]):
        keys = [key for key in page if key[0] == SLOT]
        yield from keys
        if found := view.survivors({part for key in keys for part in slot_parts(key)}):
            redirects = Redirects({key: key_of(named) for key, named in found.items()})
            yield from (moved for key in keys if (moved := redirects.target(key)) != key)


def loaded_kinds(rows: Spool, relation_ids: Iterable[str]) -> dict[str, bool]:
    """Several values from one source mean many. From different sources they conflict."""
    kinds = dict.fromkeys(relation_ids, False)
    key, first_of = "", dict[str, str]()
    for before, row in _repeats(rows):
        if kinds.get(id := row[0].partition(SEPARATOR)[2]) or not row[1]:
            continue
        if row[0] != key:
            key, first_of = row[0], {before[5]: before[2]} if before[1] else {}
        kinds[id] = first_of.setdefault(row[5], row[2]) != row[2]
    return kinds


def _repeats(rows: Spool) -> Iterator[tuple[Item, Item]]:
    """Each row that is of the same slot as the row before it, after that row."""
    last: list[Item] = []
    for block in rows.blocks():
        run = last + block
        keys = list(map(itemgetter(0), run))
        yield from compress(pairwise(run), map(eq, keys, keys[1:]))
        last = block[-1:]


def by_slot(rows: Spool, most: int) -> Iterator[dict[str, list[Item]]]:
    """In pages, each slot's rows. A slot that is listed only to be dropped has none."""
    page: dict[str, list[Item]] = {}
    group: list[Item] = []
    key, room = "", rows.page_size(most)
    size = 0
    for row in rows:
        if row[0] != key:
            if size >= room:
                yield page
                page, size = {}, 0
            key = row[0]
            group = page[key] = []
        size += 1
        if row[1]:
            group.append(row)
    if page:
        yield page
