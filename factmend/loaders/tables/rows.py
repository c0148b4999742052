"""From the rows of cells of any table, once its layout is known, to rows of facts."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from operator import itemgetter

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, IgnoredColumn, Notice
from factmend.loaders.columns import COLUMNS, plain_row, row_from_cells
from factmend.loaders.headings import TRIPLE, columns_of, letters, names_things
from factmend.loaders.tables.layout import Layout, Line
from factmend.loaders.tables.nouns import is_common
from factmend.loaders.tables.sample import FILLER, Sample
from factmend.loaders.tables.signs import is_total
from factmend.loaders.text import quoted

_RELATION, _OBJECT, _OBJECT_ID = map(COLUMNS.index, ("relation", "object", "object_id"))
_END: Line = (0, [])


def table_rows(
    sample: Sample, layout: Layout, body: Iterable[Line], edits: bool
) -> Iterator[AnyRow]:
    """Each row of `body` has a cell for every heading. `with_spelling_notice` must follow."""
    file, headings, used = sample.file, layout.headings, layout.used
    if sample.rows[0][0] < layout.line:
        start = "header" if layout.has_header else "first row"
        yield Notice(f"{file}: skipped the text above the {start} on line {layout.line}.")
    if layout.guess:
        yield Notice(f"{file}: {layout.guess}")
    if layout.has_header or not layout.relations:
        body = _without_headers(body, layout, file)
    if layout.numbering is not None:
        body = _told_apart(body, layout, layout.numbering, file)

    rows = [cells for line, cells in sample.rows if line >= layout.line]
    seen = {place for cells in rows for place, cell in enumerate(cells) if cell} - used
    seen |= {place for place, heading in enumerate(headings) if heading} - used
    yield from map(IgnoredColumn, dict.fromkeys(map(layout.name_of, sorted(seen))))
    # A column with no heading is worth a word only if it holds something.
    unseen = set(range(max(len(headings), sample.width))) - used - seen
    late: set[int] = set()
    if unseen:
        body = _watched(body, unseen, late)

    if layout.relations:
        yield from _wide_rows(body, layout, edits, file)
    else:
        yield from _long_rows(body, layout, edits, file)
    yield from map(IgnoredColumn, map(layout.name_of, sorted(late)))


def _long_rows(body: Iterable[Line], layout: Layout, edits: bool, file: str) -> Iterator[AnyRow]:
    pick = _picker(layout)
    is_of_triples = layout.places.keys() == set(TRIPLE)
    subject, relation, value = (layout.places.get(part, -1) for part in TRIPLE)
    for line, cells in body:
        if is_of_triples and (
            row := plain_row(cells[subject], cells[relation], cells[value], file, line)
        ):
            yield row
            continue
        cells.append("")
        yield row_from_cells(pick(cells), edits, file, line)


def _wide_rows(body: Iterable[Line], layout: Layout, edits: bool, file: str) -> Iterator[AnyRow]:
    pick = _picker(layout)
    is_plain = layout.places.keys() == {"subject"}
    for (line, cells), following in pairwise(chain(body, [_END])):
        if following is _END and is_total(cells):
            yield Notice(f"{file}: skipped the totals on line {line}.")
            return
        cells.append("")
        shared = list(pick(cells))
        for place, relation, id_place in layout.relations:
            value, id = cells[place], cells[id_place]
            if not (value.strip(FILLER) or id.strip(FILLER)):
                continue
            row = plain_row(shared[0], relation, value, file, line) if is_plain and not id else None
            if row is None:
                shared[_RELATION], shared[_OBJECT], shared[_OBJECT_ID] = relation, value, id
                row = row_from_cells(shared, edits, file, line)
            yield row


def _picker(layout: Layout) -> "itemgetter[tuple[int, ...]]":
    """A column that the table lacks reads the empty cell that is appended to every row."""
    return itemgetter(*(layout.places.get(column, -1) for column in COLUMNS))


def _without_headers(body: Iterable[Line], layout: Layout, file: str) -> Iterator[Line]:
    """Where tables were joined, skip the header in another case, and refuse another header."""
    place = layout.places.get("subject", layout.places.get("subject_id", 0))
    headings, last = list(map(letters, layout.headings)), layout.line
    # A set of spellings keeps this to one look-up for nearly every row.
    words = {*TRIPLE, "predicate", "head", "entity", *layout.headings} - {""}
    leads = {spell(word) for word in words for spell in (str, str.lower, str.upper, str.title)}
    for row in body:
        line, cells = row
        if cells[place] in leads or (layout.relations and line > last + 1):
            found = list(map(letters, cells[: len(headings)]))
            if found == headings:
                last = line
                continue
            if layout.relations:
                texts = list(filter(None, cells))
                is_header = names_things(cells[place]) and len(texts) > 1
                is_header = is_header and all(map(is_common, texts))
            else:
                is_header = sorted(found) == sorted(headings) or (
                    "subject" in found and set(columns_of(cells)) == set(columns_of(headings))
                )
            if is_header:
                cause = "another header begins a second table here; give each a file or a sheet."
                raise InputError(file, line, cause)
        last = line
        yield row


def _watched(body: Iterable[Line], unseen: set[int], late: set[int]) -> Iterator[Line]:
    for row in body:
        cells = row[1]
        for place in unseen:
            if place < len(cells) and cells[place].strip(FILLER):
                late.add(place)
        yield row


def _told_apart(body: Iterable[Line], layout: Layout, numbering: int, file: str) -> Iterator[Line]:
    """Refuse two entities of one name, which would become one without their numbers."""
    numbers: dict[int, int] = {}
    for line, cells in body:
        name, number = cells[layout.places["subject"]].strip(), hash(cells[numbering].strip())
        if name and numbers.setdefault(hash(name.casefold()), number) != number:
            heading = layout.headings[numbering]
            cause = (
                f"an earlier {quoted(name)} has another {heading}; to keep them apart, give "
                f"the wide option and columns='subject_id={heading}'."
            )
            raise InputError(file, line, cause)
        yield line, cells
