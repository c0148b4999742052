"""Finding a table's layout from its first rows: by the caller's word, its header, or its cells."""

from collections import Counter
from dataclasses import replace

from factmend.errors import InputError
from factmend.loaders.columns import MAX_COLUMNS
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import (
    TRIPLE,
    columns_of,
    letters,
    own_column,
    parts_named,
)
from factmend.loaders.tables import signs
from factmend.loaders.tables.choice import HOW, by_position, chosen
from factmend.loaders.tables.layout import Layout, places_of
from factmend.loaders.tables.sample import (
    Sample,
    filled,
    fitted,
    left_margin,
    reach,
    shown,
    usual_reach,
)
from factmend.loaders.tables.wide import is_surely_wide, wide_layout
from factmend.loaders.text import quoted


class UnknownLayout(InputError):
    """Nothing settles what a table's columns are."""


def find_layout(sample: Sample, edits: bool, options: ReadOptions) -> Layout:
    choice, is_wide = chosen(options.get("columns"), sample.file), bool(options.get("wide"))
    if not sample.rows:
        raise UnknownLayout(sample.file, 0, "the table is empty; check that it was saved.")
    if isinstance(choice, dict):
        return _by_heading(sample, choice, is_wide, edits)
    if choice:
        return _by_position(sample, choice, is_wide, edits)
    if (at := known_header(sample)) is not None and not is_wide:
        return _by_header(sample, at, edits)
    if at is not None and set(TRIPLE) <= set(map(own_column, sample.rows[at][1])):
        cause = "the header names subject, relation and object, so leave out the wide option."
        raise InputError(sample.file, sample.rows[at][0], cause)
    if is_wide:
        return _wide(sample, sample.header_place(), {}, edits)
    return _unnamed_triples(sample) or _unasked_wide(sample, edits, "wide" not in options)


def known_header(sample: Sample) -> int | None:
    """Which row names a subject and a relation in words that we know."""
    widths: Counter[int] = Counter()
    for at, (_, cells) in enumerate(sample.top):
        cells = cells[: MAX_COLUMNS + 1]
        if parts_named(map(own_column, cells)) >= {"subject", "relation"}:
            return at
        columns = columns_of(cells)
        parts = parts_named(columns) | ({"object"} if "op" in columns else set())
        # Below rows like itself, `entity, property, value` is one more of them.
        if len(parts) == len(TRIPLE) and widths[filled(cells)] < 3:
            return at
        widths[filled(cells)] += 1
    return None


def _by_header(sample: Sample, at: int, edits: bool) -> Layout:
    line, headings = sample.rows[at][0], sample.headings(at)
    columns = columns_of(headings, edits)
    places = places_of(columns, sample.file, line)
    renamed = [
        f"{quoted(headings[place])} as {column}"
        for column, place in places.items()
        if own_column(headings[place]) != column
    ]
    # Beside other columns, `head` or `value` may have been meant otherwise.
    is_doubtful = renamed and len(places) < filled(headings)
    guess = (
        f"read {', '.join(renamed)}; if that is wrong, use the columns option."
        if is_doubtful
        else ""
    )
    return Layout(line, True, headings, places, guess=guess)


def _by_heading(sample: Sample, choice: dict[str, str], is_wide: bool, edits: bool) -> Layout:
    wanted = set(map(letters, choice.values()))
    found = [len(wanted.intersection(map(letters, cells))) for _, cells in sample.top]
    at = found.index(max(found)) if any(found) else sample.header_place()
    line, headings = sample.rows[at][0], sample.headings(at)
    given = {}
    for column, heading in choice.items():
        places = [place for place, text in enumerate(headings) if text == heading] or [
            place for place, text in enumerate(headings) if letters(text) == letters(heading)
        ]
        if len(places) != 1:
            cause = (
                f"{'several columns are' if places else 'no column is'} headed {quoted(heading)} "
                f"(the header has {shown(headings)}); mend the columns option."
            )
            raise UnknownLayout(sample.file, line, cause)
        given[column] = places[0]
    if is_wide:
        return _wide(sample, at, given, edits)
    names = ["" if own_column(heading) in given else heading for heading in headings]
    for column, place in given.items():
        names[place] = column
    columns = [
        None if column in given and given[column] != place else column
        for place, column in enumerate(columns_of(names))
    ]
    return Layout(line, True, headings, places_of(columns, sample.file, line) | given)


def _by_position(sample: Sample, names: list[str], is_wide: bool, edits: bool) -> Layout:
    header = known_header(sample)
    at = sample.first_place() if header is None else header
    line, first = sample.rows[at]
    extent = max(reach(cells) for _, cells in sample.rows[at:])
    # Empty columns on the left count only if the caller has counted them.
    names = [""] * min(left_margin(sample.rows[at:]), max(extent - len(names), 0)) + names
    named, width = len(names), max(len(names), reach(first))
    if len(names) > max(len(cells) for _, cells in sample.rows[at:]) or width > MAX_COLUMNS:
        cause = (
            f"the columns option names {len(names):,} columns, "
            f"and the table has {extent:,}; mend it."
        )
        raise UnknownLayout(sample.file, line, cause)
    names, first, rest = fitted(names, width), fitted(first, width), sample.below(at, width)
    if is_wide:
        kept = [[name and cell for name, cell in zip(names, row, strict=True)] for row in rest]
        layout = wide_layout(line, names, kept, {}, edits, sample.file)
    else:
        columns = by_position(names, sample.file)
        layout = Layout(line, True, names, places_of(columns, sample.file, 0))

    places = [layout.places.get(part, layout.places.get(f"{part}_id")) for part in TRIPLE]
    triples = [[row[place] for place in places if place is not None] for row in (first, *rest)]
    is_fact = len(triples[0]) == len(TRIPLE) and signs.is_fact(triples[0], triples[1:])
    if (
        sample.is_headed
        or header is not None
        or signs.are_placeholders(first)
        or all(
            letters(name) in ("", letters(cell)) for name, cell in zip(names, first, strict=True)
        )
    ):
        return replace(layout, headings=first, guess="")
    if not is_fact and signs.is_header(first, rest):
        return replace(layout, headings=first, guess=f"took line {line} for the header.")
    guess = (
        f"read line {line} ({shown(first)}) as data; "
        "if it is a header, name the columns by heading, as in columns='subject=Name'."
    )
    # A stray separator in the first row must not pass for one more column.
    headings = names[: max(named, usual_reach(sample.rows[at:]))]
    return replace(layout, has_header=False, headings=headings, guess="" if is_fact else guess)


def _unnamed_triples(sample: Sample) -> Layout | None:
    at = sample.first_place()
    margin = left_margin(sample.rows[at:])
    line, first = sample.rows[at]
    width = margin + len(TRIPLE)
    if reach(first) != width or usual_reach(sample.rows[at:]) != width:
        return None
    first, rest = first[margin:width], [cells[margin:] for cells in sample.below(at, width)]
    has_header = signs.are_placeholders(first)
    if not has_header and (sample.is_headed or not signs.is_fact(first, rest)):
        return None
    rows = rest if has_header else [first, *rest]
    if not rows or not signs.are_triples(rows):
        return None
    guess = (
        "no header names the columns, so they were read as subject, relation and object "
        f"({shown(rows[0])}); if that is wrong, use the columns option."
    )
    places = {part: margin + place for place, part in enumerate(TRIPLE)}
    return Layout(line, has_header, [""] * margin + list(TRIPLE), places, guess=guess)


def _unasked_wide(sample: Sample, edits: bool, is_allowed: bool) -> Layout:
    at = sample.header_place()
    headings = sample.headings(at)
    rows = sample.below(at, len(headings))
    is_headed = sample.is_headed or signs.is_header(headings, rows)
    if is_allowed and is_headed and not signs.are_placeholders(headings):
        try:
            layout = _wide(sample, at, {}, edits)
        except InputError:
            pass
        else:
            if is_surely_wide(layout, rows):
                return layout
    doubt = (
        "the columns could be those of triples or of a wide table"
        if is_headed
        else "that could be a header or data"
    )
    cause = (
        f"no header names the columns subject, relation and object: it starts with "
        f"{shown(headings)}, and {doubt}. Add a header; or name the columns, by position if "
        f"there is none and else by heading ({HOW}); "
        "or give the wide option if each column is a relation."
    )
    raise UnknownLayout(sample.file, 0, cause)


def _wide(sample: Sample, at: int, given: dict[str, int], edits: bool) -> Layout:
    headings = sample.headings(at)
    rows = sample.below(at, len(headings))
    return wide_layout(sample.rows[at][0], headings, rows, given, edits, sample.file)
