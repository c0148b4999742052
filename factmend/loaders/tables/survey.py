"""What calamine does not tell of a sheet, found in one pass over its XML.

It holds a sheet as a full rectangle, with a copy of a shared text for each cell, so the size must
be known first. It also gives an error as an empty cell, and 7 for a number that shows as 007.
"""

import re
from array import array
from dataclasses import dataclass, field
from functools import lru_cache

from factmend.loaders.tables.cells import Unreadable
from factmend.loaders.tables.package import MAX_CELLS, TOO_LARGE, Package, Sheet

MAX_AREA = 10_000_000
MAX_CHARACTERS = 100_000_000
# A cell's key is its row times this, plus its column.
STRIDE = 1 << 15

_LAST_ROW = 1 << 20
_MARGIN = 26
_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")
_DIGITS = "0123456789"
_DECORATION = re.compile(r'\[[^\]]*\]|"[^"]*"|[\\_*].')
_PADDED = re.compile(r"[( ]*00[-0() ]*")
# Of Excel's own formats, those of a day, and the one of a month.
_BUILT_IN = {"14": "dmy", "15": "dmy", "16": "dm", "17": "my", "22": "dmy h"}
_DAY, MONTH, YEAR = "day", "month", "year"

_NOT_COMPUTED = Unreadable(
    "is a formula whose value was not saved; open the workbook in a spreadsheet and save it."
)
TOO_EARLY = Unreadable("is a date before the workbook's calendar; write it as text: 1850-03-11.")


@dataclass(slots=True)
class Survey:
    """Rows and columns count from 0, and `bottom` and `right` are just past the last."""

    top: int = _LAST_ROW
    left: int = STRIDE
    bottom: int = 0
    right: int = 0
    # Why a cell cannot be read, or how it is shown: as a `MONTH`, a `YEAR`, or such as `000`.
    marks: dict[int, Unreadable | str] = field(default_factory=dict)
    # Top, left, bottom and right.
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)

    def clip_merges(self) -> None:
        """To the cells that have values."""
        self.merges = [
            (top, left, min(bottom, self.bottom), min(right, self.right))
            for top, left, bottom, right in self.merges
            if self.top <= top < self.bottom and self.left <= left < self.right
        ]
        if sum(max(b - t, 1) * max(r - c, 1) for t, c, b, r in self.merges) > MAX_AREA:
            raise ValueError("merged cells overlap")


class Surveyor:
    """Holds what the sheets of one workbook share."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._styles = _styles(package)
        self._lengths = _text_lengths(package)

    def survey(self, sheet: Sheet) -> Survey:
        scan = _Scan(self._package, sheet, self._styles, self._lengths)
        self._package.parse(sheet.part, scan.start, scan.text)
        scan.close_cell()
        found = scan.found
        # A few empty columns are kept, so that the others count as they do on the screen.
        found.left = found.left if found.left > _MARGIN else 0
        found.clip_merges()
        return found


class _Scan:
    def __init__(
        self, package: Package, sheet: Sheet, styles: dict[str, str], lengths: "array[int]"
    ) -> None:
        self.found = Survey()
        self._package, self._sheet, self._styles, self._lengths = package, sheet, styles, lengths
        self._row = self._column = -1
        self._cell: dict[str, str] | None = None
        self._tag = self._value = ""
        self._has_formula = False
        self._cells = self._characters = 0

    def start(self, tag: str, keys: dict[str, str]) -> None:
        self._tag = tag = tag.rpartition(":")[2]
        if tag == "c":
            self.close_cell()
            self._cell = keys
        elif tag == "f":
            self._has_formula = True
        elif tag == "is":
            # Even with no text in it, calamine makes room for the cell.
            self._cell = self._cell and self._cell | {"t": "inlineStr"}
        elif tag == "row":
            self.close_cell()
            self._row, self._column = int(keys.get("r", self._row + 2)) - 1, -1
        elif tag == "mergeCell":
            first, _, last = keys["ref"].partition(":")
            (top, left), (bottom, right) = _place(first), _place(last or first)
            self.found.merges.append((top, left, bottom + 1, right + 1))
            self._count(0)
        elif tag in ("extLst", "headerFooter", "conditionalFormatting", "dataValidations"):
            # These have formulas and texts of their own.
            self.close_cell()

    def text(self, text: str) -> None:
        if self._tag in ("v", "t") and self._cell is not None:
            self._value = self._value or text
            self._characters += len(text)

    def close_cell(self) -> None:
        cell, value, has_formula = self._cell, self._value.strip(), self._has_formula
        is_blank = not self._value
        self._cell, self._value, self._has_formula = None, "", False
        if cell is None:
            return
        row, column = _place(cell["r"]) if "r" in cell else (self._row, self._column + 1)
        self._column, kind = column, cell.get("t", "n")
        if is_blank and not has_formula and kind == "n":
            return
        self._package.values += not is_blank or has_formula
        self._hold(row, column)
        self._count(self._lengths[int(value)] if kind == "s" and value else 0)
        mark: Unreadable | str | None = None
        if kind == "e":
            mark = _error(value[:20])
        elif not value:
            # A formula's empty text is a value.
            mark = _NOT_COMPUTED if has_formula and kind != "str" else None
        elif kind == "n" and (mark := self._styles.get(cell.get("s", "0"))):
            is_date = mark in (_DAY, MONTH, YEAR)
            if is_date and (value[0] == "-" or value == "0"):
                mark = TOO_EARLY
            elif mark == _DAY:
                mark = None
        if mark:
            self.found.marks[row * STRIDE + column] = mark

    def _hold(self, row: int, column: int) -> None:
        found = self.found
        if found.top <= row < found.bottom and found.left <= column < found.right:
            return
        if not (0 <= row < _LAST_ROW and column < STRIDE):
            raise ValueError("a cell is outside the sheet")
        found.top, found.bottom = min(found.top, row), max(found.bottom, row + 1)
        found.left, found.right = min(found.left, column), max(found.right, column + 1)
        if (found.bottom - found.top) * (found.right - found.left) > MAX_AREA:
            self._package.refuse(
                f"the sheet {self._sheet.name!r} spans over {MAX_AREA:,} cells, as far as row "
                f"{row + 1:,} and column {column + 1:,}; clear stray cells, or {TOO_LARGE}"
            )

    def _count(self, characters: int) -> None:
        self._cells += 1
        self._characters += characters
        if self._cells > MAX_CELLS or self._characters > MAX_CHARACTERS:
            self._package.refuse(
                f"the sheet {self._sheet.name!r} has over {MAX_CELLS:,} cells or "
                f"{MAX_CHARACTERS:,} characters; {TOO_LARGE}"
            )


@lru_cache(maxsize=32)
def _error(shown: str) -> Unreadable:
    return Unreadable(f"holds the error {shown or 'of a formula'}; mend or clear the cell.")


def _place(reference: str) -> tuple[int, int]:
    letters = reference.rstrip(_DIGITS)
    return int(reference[len(letters) :]) - 1, _column(letters)


@lru_cache(maxsize=2048)
def _column(letters: str) -> int:
    if not (match := _REFERENCE.fullmatch(f"{letters}1")):
        raise ValueError("not a cell's reference")
    digits = (ord(letter) - ord("A") + 1 for letter in reversed(match[1].upper()))
    return int(sum(digit * 26**power for power, digit in enumerate(digits))) - 1


def _styles(package: Package) -> dict[str, str]:
    """How each style that matters shows a number, by the style's number."""
    codes, is_of_cells = dict(_BUILT_IN), False
    shown: list[str] = []
    for tag, keys in package.elements("xl/styles.xml"):
        if tag == "numFmt" and not shown:
            codes[keys["numFmtId"]] = keys.get("formatCode", "")
        elif tag in ("cellXfs", "cellStyleXfs"):
            is_of_cells = tag == "cellXfs"
        elif tag == "xf" and is_of_cells:
            shown.append(_shown_as(codes.get(keys.get("numFmtId", ""), "")[:255]))
    return {str(style): how for style, how in enumerate(shown) if how}


@lru_cache(maxsize=256)
def _shown_as(code: str) -> str:
    code = code.partition(";")[0]
    if _PADDED.fullmatch(plain := code.replace("\\", "").replace('"', "")):
        return plain
    letters = set(_DECORATION.sub("", code).lower())
    if "y" not in letters or letters & set("dh"):
        return _DAY if letters & set("dy") else ""
    return MONTH if "m" in letters else YEAR


def _text_lengths(package: Package) -> "array[int]":
    lengths = array("I")

    def start(tag: str, keys: dict[str, str]) -> None:
        if tag == "si" or tag.endswith(":si"):
            lengths.append(0)
        if max(len(lengths), int(keys.get("uniqueCount", 0))) > MAX_CELLS:
            package.refuse(f"the workbook has over {MAX_CELLS:,} texts; {TOO_LARGE}")

    def text(text: str) -> None:
        if lengths:
            package.values += not text.isspace()
            lengths[-1] += len(text)

    package.parse("xl/sharedstrings.xml", start, text)
    return lengths
