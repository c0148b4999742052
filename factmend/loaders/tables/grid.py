"""A table whose cells come apart and typed: a sheet, a Parquet file, a data frame, tuples."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from factmend.errors import InputError
from factmend.graph.rows import AnyRow
from factmend.loaders.format import ReadOptions
from factmend.loaders.spellings import with_spelling_notice
from factmend.loaders.tables.cells import is_list, spelled
from factmend.loaders.tables.finding import find_layout
from factmend.loaders.tables.layout import Layout, Line
from factmend.loaders.tables.rows import table_rows
from factmend.loaders.tables.sample import FILLER, Sample, first_rows
from factmend.loaders.text import quoted

Cells = Sequence[object]


class Grid:
    """Takes the first rows at once. `headings` are for a source that keeps them apart."""

    def __init__(
        self, rows: Iterator[tuple[int, Cells]], file: str, headings: Cells | None = None
    ) -> None:
        first = first_rows(rows, len)
        self._rows, self._file = chain(first, rows), file
        shown = [(line, list(map(_shown, cells))) for line, cells in first]
        if headings is not None:
            names = list(map(_shown, headings))
            # Nameless columns are numbered, as pandas does, so that there is still a header.
            shown.insert(0, (0, names if any(names) else list(map(str, range(len(names))))))
        width = max((len(cells) for _, cells in shown), default=0)
        self.sample = Sample.of(shown, file, headings is not None, width)

    def rows(self, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
        return with_spelling_notice(self.unsettled_rows(edits, options), options)

    def unsettled_rows(self, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
        layout = find_layout(self.sample, edits, options)
        return table_rows(self.sample, layout, self._body(layout), edits)

    def _body(self, layout: Layout) -> Iterator[Line]:
        width, used = max(len(layout.headings), self.sample.width), layout.used
        header = dict(self.sample.rows)[layout.line] if layout.has_header else None
        names = {place: f"cell under {quoted(layout.name_of(place))}" for place in used}
        wide: set[int | None] = {column.place for column in layout.relations}
        of_objects = wide or {layout.places.get("object")}
        for line, values in self._rows:
            if line < layout.line + layout.has_header:
                continue
            if len(values) > width:
                cause = (
                    f"the row has {len(values):,} cells, and those before it {width:,}; mend it."
                )
                raise InputError(self._file, line, cause)
            cells = [""] * width
            lists: dict[int, Any] = {}
            for place, value in enumerate(values):
                if type(value) is str:
                    cells[place] = value
                elif place not in used:
                    cells[place] = _shown(value)
                elif place in of_objects and is_list(value):
                    lists[place] = value
                else:
                    cells[place] = spelled(value, names[place], self._file, line)
            if lists:
                yield from self._spread(cells, lists, layout, line)
            elif "".join(cells).strip(FILLER) and cells != header:
                yield line, cells

    def _spread(
        self, cells: list[str], lists: dict[int, Any], layout: Layout, line: int
    ) -> Iterator[Line]:
        """A row for each value of a list. In a wide table, one more has the other cells."""
        ids = {column.place: column.id_place for column in layout.relations}
        bare = cells.copy()
        for place in {*ids, *ids.values()} - {-1}:
            bare[place] = ""
        if ids:
            yield line, cells.copy()
        for place, values in lists.items():
            shared = (ids.get(place), *map(layout.places.get, ("object_id", "old_object")))
            if len(values) > 1 and any(cells[at] for at in shared if at not in (None, -1)):
                cause = "a list of objects cannot share an id or an old_object; give each a row."
                raise InputError(self._file, line, cause)
            what = f"list under {quoted(layout.name_of(place))}"
            for value in values if len(values) else [None]:
                row = bare.copy()
                row[place] = spelled(value, what, self._file, line)
                yield line, row


def _shown(value: object) -> str:
    """A cell as text, to judge its column by. Whether it can be read matters only later."""
    if is_list(value):
        value = next(iter(value), None)  # type: ignore[call-overload]
    try:
        return spelled(value, "", "", 0)
    except InputError:
        return "?"
