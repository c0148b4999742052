"""The first rows of a table, and where among them its titles end."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from factmend.errors import InputError
from factmend.loaders.columns import MAX_COLUMNS, TOO_MANY_COLUMNS
from factmend.loaders.headings import names_things
from factmend.loaders.tables.layout import Line
from factmend.loaders.text import PADDING, clean_text, quoted

MAX_HEADER_LINE = 100
SAMPLE_ROWS = 1_000
# With the end-of-file mark that DOS tools append.
FILLER = PADDING + "\x1a"

_SAMPLE_SIZE = 200_000
_Content = TypeVar("_Content")


def first_rows(
    rows: Iterator[tuple[int, _Content]], size: Callable[[_Content], int]
) -> list[tuple[int, _Content]]:
    """Take enough rows to judge a table by: fewer where they are long."""
    taken, total = [], 0
    for row in rows:
        taken.append(row)
        total += size(row[1])
        if len(taken) >= SAMPLE_ROWS or (total > _SAMPLE_SIZE and len(taken) > 10):
            break
    return taken


@dataclass(frozen=True, slots=True)
class Sample:
    """The first rows that hold something, trimmed. If `is_headed`, the first is the header."""

    rows: Sequence[Line]
    file: str
    is_headed: bool = False
    # How many cells each row has, where the source fixes that.
    width: int = 0

    @classmethod
    def of(cls, rows: Iterable[Line], file: str, is_headed: bool = False, width: int = 0) -> Self:
        trimmed = (
            (line, [cell.strip(FILLER) for cell in cells[: MAX_COLUMNS + 1]])
            for line, cells in rows
        )
        return cls([row for row in trimmed if any(row[1])], file, is_headed, width)

    @property
    def top(self) -> Sequence[Line]:
        """The rows that may be the header."""
        return self.rows[: 1 if self.is_headed else MAX_HEADER_LINE]

    def below(self, at: int, width: int) -> list[list[str]]:
        """The rows after this one, but for its repeats and for remarks, each with `width` cells."""
        first = self.rows[at][1]
        return [
            fitted(cells, width)
            for _, cells in self.rows[at + 1 :]
            if cells != first and not (filled(cells) == 1 and cells[0].startswith(("#", "```")))
        ]

    def headings(self, at: int) -> list[str]:
        line, cells = self.rows[at]
        if (width := reach(cells)) > MAX_COLUMNS:
            raise InputError(self.file, line, TOO_MANY_COLUMNS)
        return [clean_text(cell, "heading", self.file, line) for cell in cells[:width]]

    def first_place(self) -> int:
        """Which row is the first that is not plainly a title."""
        usual = usual_reach(self.rows)
        for at, (line, cells) in enumerate(self.top):
            next_line, below = self.rows[min(at + 1, len(self.rows) - 1)]
            is_apart = next_line > line + 1 and reach(cells) not in (usual, reach(below))
            is_marked = _lead(cells).startswith("# ") or _lead(cells).endswith(":")
            if filled(cells) > 1 and not is_marked and (not is_apart or names_things(_lead(cells))):
                return at
        return 0

    def header_place(self) -> int:
        """Which row is the header, if there is one. It reaches as far as the rows below it do."""
        first, usual = self.first_place(), usual_reach(self.rows)
        # More than a few shorter rows above it are the table itself.
        full = [at for at in range(len(self.top))[first : first + 3] if self._reach(at) >= usual]
        if len(full) > 1:
            (line, above), (next_line, below) = self.rows[full[0]], self.rows[full[1]]
            # A title with commas in it, or headings of groups of columns.
            is_title = next_line > line + 1 or filled(above) < filled(below)
            if names_things(_lead(below)) and (
                _lead(above) == _lead(below) or (is_title and not names_things(_lead(above)))
            ):
                return full[1]
        return full[0] if full else first

    def _reach(self, at: int) -> int:
        return reach(self.rows[at][1])


def reach(cells: list[str]) -> int:
    """How many cells there are up to the last that holds something."""
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1]), 0)


def usual_reach(rows: Sequence[Line]) -> int:
    counts = Counter(reach(cells) for _, cells in rows if filled(cells) > 1)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def left_margin(rows: Sequence[Line]) -> int:
    """How many columns on the left are empty."""
    return min(cells.index(_lead(cells)) for _, cells in rows)


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def fitted(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def shown(cells: list[str]) -> str:
    texts = list(filter(None, cells))
    return ", ".join(map(quoted, texts[:6])) + ", ..." * (len(texts) > 6)


def _lead(cells: list[str]) -> str:
    return next(filter(None, cells))
