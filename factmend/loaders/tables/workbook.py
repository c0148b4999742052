"""Excel workbooks: choosing the sheet, and its cells as a person sees them."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from itertools import chain, islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING
from xml.parsers.expat import ExpatError

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, Notice
from factmend.graph.values import Kind, Literal
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import letters
from factmend.loaders.tables.cells import Unreadable
from factmend.loaders.tables.finding import find_layout, known_header
from factmend.loaders.tables.grid import Cells, Grid
from factmend.loaders.tables.package import TOO_LARGE, Package, Sheet
from factmend.loaders.tables.survey import MONTH, STRIDE, TOO_EARLY, YEAR, Survey, Surveyor
from factmend.loaders.text import quoted
from factmend.loaders.textfile import explained

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

MAX_SHEETS = 20

_DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, LookupError, ValueError)


def is_workbook(head: bytes) -> bool:
    """Any zip archive may be one, as its list of parts is at its end."""
    return head.startswith(b"PK\x03\x04")


def read_workbook(path: Path, name: str, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """The rows of one sheet. A row's line is its number in the sheet."""
    from python_calamine import CalamineWorkbook

    with explained(name), path.open("rb") as stream, _damage_explained(name):
        package = Package(zipfile.ZipFile(stream), name)
        sheets, surveyor = package.sheets(), Surveyor(package)
        wanted = _wanted(sheets, options.get("sheet"), package)
        with path.open("rb") as again, CalamineWorkbook.from_filelike(again) as workbook:
            grids = (
                (sheet, Grid(_cells(workbook, sheet, surveyor.survey(sheet), name), name))
                for sheet in wanted
            )
            sheet, grid, others = _chosen(grids, edits, options, package)
    others += [sheet.name for sheet in sheets if sheet.is_hidden and sheet not in wanted]
    if others and "sheet" not in options:
        yield Notice(
            f"{name}: read the sheet {quoted(sheet.name)}, and not {_listed(others)}; "
            "choose another with --sheet."
        )
    yield from grid.rows(edits, options)


def _wanted(sheets: list[Sheet], name: object, package: Package) -> list[Sheet]:
    names = _listed([sheet.name for sheet in sheets])
    if name is None:
        shown = [sheet for sheet in sheets if not sheet.is_hidden]
        if len(shown) > MAX_SHEETS:
            package.refuse(f"it has over {MAX_SHEETS} sheets ({names}); choose one with --sheet.")
        return shown
    found = [sheet for sheet in sheets if sheet.name == str(name)] or [
        sheet for sheet in sheets if letters(sheet.name) == letters(str(name))
    ]
    if len(found) != 1:
        package.refuse(f"no sheet is named {quoted(str(name))}; give --sheet one of {names}.")
    return found


def _chosen(
    grids: Iterator[tuple[Sheet, Grid]], edits: bool, options: ReadOptions, package: Package
) -> tuple[Sheet, Grid, list[str]]:
    """The one sheet that is likeliest to hold facts, and the names of the others with cells."""
    best: tuple[Sheet, Grid] | None = None
    merits: dict[str, int] = {}
    for sheet, grid in grids:
        if not grid.sample.rows:
            continue
        merit = 0
        with suppress(InputError):
            find_layout(grid.sample, edits, options)
            merit = 1
        if known_header(grid.sample) is not None and not options.get("wide"):
            merit = 2
        if merit > max(merits.values(), default=-1):
            best = sheet, grid
        merits[sheet.name] = merit
    if best is None:
        package.refuse("the sheet is empty; check that it was saved, or choose one with --sheet.")
    rivals = [name for name, merit in merits.items() if merit == merits[best[0].name]]
    if len(rivals) > 1:
        package.refuse(f"the sheets {_listed(rivals)} have cells; choose one with --sheet.")
    return *best, [name for name in merits if name != best[0].name]


def _cells(
    workbook: "CalamineWorkbook", sheet: Sheet, survey: Survey, file: str
) -> Iterator[tuple[int, Cells]]:
    if not survey.bottom:
        return
    loaded = workbook.get_sheet_by_name(sheet.name)
    # It starts at the first row, but at the first column that has a value.
    before = [""] * ((loaded.start or (0, 0))[1] - survey.left)
    width = survey.right - survey.left
    rows = islice(chain(loaded.iter_rows(), repeat([])), survey.top, survey.bottom)
    merges = _Merges(survey)
    with _damage_explained(file):
        for row, values in enumerate(rows, survey.top):
            cells: list[object] = [*before, *map(_rounded, values)]
            cells += [""] * (width - len(cells))
            if survey.marks:
                for place, value in enumerate(cells):
                    if mark := survey.marks.get(row * STRIDE + survey.left + place):
                        cells[place] = _as_shown(value, mark)
            if survey.merges:
                merges.fill(row, cells)
            if cells.count("") < width:
                yield row + 1, cells


class _Merges:
    """Gives the value of merged cells to each of them, as the file has it only in the first."""

    def __init__(self, survey: Survey) -> None:
        self._starting: dict[int, list[tuple[int, range]]] = defaultdict(list)
        for top, left, bottom, right in survey.merges:
            self._starting[top].append((bottom, range(left - survey.left, right - survey.left)))
        self._open: list[tuple[int, range, object]] = []
        self._is_below_header = False

    def fill(self, row: int, cells: list[object]) -> None:
        self._open = [merge for merge in self._open if merge[0] > row]
        self._open += [
            (end, places, cells[places.start]) for end, places in self._starting.pop(row, ())
        ]
        for _, places, value in self._open:
            cells[places.start] = value
        # A title or a heading that spans columns is still one.
        if len(cells) - cells.count("") > 1:
            for _, places, value in self._open if self._is_below_header else ():
                cells[places.start : places.stop] = [value] * len(places)
            self._is_below_header = True


def _rounded(value: object) -> object:
    """A spreadsheet shows 15 digits, and saves the noise that its sums leave after them."""
    return float(f"{value:.15g}") if type(value) is float and not value.is_integer() else value


def _as_shown(value: object, mark: Unreadable | str) -> object:
    if isinstance(mark, Unreadable):
        return value if mark is TOO_EARLY and isinstance(value, int | float) else mark
    if mark in (MONTH, YEAR):
        # Typing "March 1952" stores its first day. Any other day was meant.
        if isinstance(value, date) and not isinstance(value, datetime) and value.day == 1:
            is_year = mark == YEAR and value.month == 1
            return Literal(Kind.DATE, value.isoformat()[: 4 if is_year else 7])
        return value
    if not (isinstance(value, int | float) and value >= 0 and float(value).is_integer()):
        return value
    digits = f"{int(value):0{mark.count('0')}}"
    spare = len(digits) - mark.count("0")
    return digits[:spare] + mark.replace("0", "{}").format(*digits[spare:])


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:MAX_SHEETS])) + ", ..." * (len(names) > MAX_SHEETS)


@contextmanager
def _damage_explained(file: str) -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except MemoryError as error:
        raise InputError(file, 0, f"it does not fit in memory; {TOO_LARGE}") from error
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported. zipfile raises a
        # RuntimeError for a password, or for a feature that it lacks.
        is_damage = isinstance(error, (*_DAMAGE, CalamineError, RuntimeError, OverflowError))
        if not is_damage and type(error).__name__ != "PanicException":
            raise
        cause = "this workbook is damaged, cut short or locked; save it again as xlsx or CSV."
        raise InputError(file, 0, cause) from error
