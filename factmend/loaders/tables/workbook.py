"""Workbooks: choosing the sheet, and its cells as a person sees them."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from itertools import chain, islice, repeat
from pathlib import Path
from typing import BinaryIO
from xml.parsers.expat import ExpatError

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, Notice
from factmend.graph.values import Kind, Literal
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import letters
from factmend.loaders.tables.cells import Unreadable
from factmend.loaders.tables.finding import find_layout, known_header
from factmend.loaders.tables.grid import Cells, Grid
from factmend.loaders.tables.package import MAX_CELLS, TOO_LARGE, Package, Sheet
from factmend.loaders.tables.survey import MONTH, STRIDE, TOO_EARLY, YEAR, Survey, Surveyor
from factmend.loaders.tables.unsurveyed import loaded_sheets
from factmend.loaders.text import quoted
from factmend.loaders.textfile import explained

MAX_SHEETS = 20

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# The parts that tell xlsb and ods.
_OF_OTHERS = ("xl/workbook.bin", "content.xml")
_DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, LookupError, ValueError)

# A workbook's sheets, and what gives the rows of one.
_Opened = tuple[list[Sheet], Callable[[Sheet], Iterator[tuple[int, Cells]]]]


def is_workbook(head: bytes) -> bool:
    """Any zip archive may be one, as its list of parts is at its end."""
    return head.startswith((b"PK\x03\x04", _OLD_OFFICE))


def read_workbook(path: Path, name: str, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """The rows of one sheet. A row's line is its number in the sheet."""
    with explained(name), path.open("rb") as stream, _damage_explained(name):
        is_xlsx = _is_xlsx(stream)
        with _xlsx(stream, path, name) if is_xlsx else _other(path, name) as (sheets, cells):
            wanted = _wanted(sheets, options.get("sheet"), name)
            grids = ((sheet, Grid(cells(sheet), name)) for sheet in wanted)
            sheet, grid, others = _chosen(grids, edits, options, name)
    if not is_xlsx:
        yield Notice(
            f"{name}: in this format an error is read as an empty cell, a number without its "
            "leading zeros, and merged cells may count as one; if it has any, save it as xlsx."
        )
    others += [sheet.name for sheet in sheets if sheet.is_hidden and sheet not in wanted]
    if others and "sheet" not in options:
        yield Notice(
            f"{name}: read the sheet {quoted(sheet.name)}, and not {_listed(others)}; "
            "choose another with the sheet option."
        )
    yield from grid.rows(edits, options)


def _is_xlsx(stream: BinaryIO) -> bool:
    if stream.read(len(_OLD_OFFICE)) == _OLD_OFFICE:
        return False
    return set(zipfile.ZipFile(stream).namelist()).isdisjoint(_OF_OTHERS)


@contextmanager
def _xlsx(stream: BinaryIO, path: Path, file: str) -> Iterator[_Opened]:
    from python_calamine import CalamineWorkbook

    package = Package(zipfile.ZipFile(stream), file)
    sheets, surveyor = package.sheets(), Surveyor(package)

    def cells(sheet: Sheet) -> Iterator[tuple[int, Cells]]:
        if not (survey := surveyor.survey(sheet)).bottom:
            return iter(())
        loaded = workbook.get_sheet_by_name(sheet.name)
        # It starts at the first row, but at the first column that has a value.
        margin = (loaded.start or (0, 0))[1] - survey.left
        return _cells(loaded.iter_rows(), margin, survey, file)

    with path.open("rb") as again, CalamineWorkbook.from_filelike(again) as workbook:
        yield sheets, cells


@contextmanager
def _other(path: Path, file: str) -> Iterator[_Opened]:
    loaded = {
        Sheet(name, "", is_hidden): (rows, merges)
        for name, is_hidden, rows, merges in loaded_sheets(path)
    }

    def cells(sheet: Sheet) -> Iterator[tuple[int, Cells]]:
        rows, merges = loaded[sheet]
        if sum(map(len, rows)) > MAX_CELLS:
            raise InputError(file, 0, f"a sheet has over {MAX_CELLS:,} cells; {TOO_LARGE}")
        survey = Survey(0, 0, len(rows), max(map(len, rows), default=0))
        survey.merges = [(*first, bottom + 1, right + 1) for first, (bottom, right) in merges]
        survey.clip_merges()
        return _cells(rows, 0, survey, file)

    yield list(loaded), cells


def _wanted(sheets: list[Sheet], name: object, file: str) -> list[Sheet]:
    names = _listed([sheet.name for sheet in sheets])
    if name is None:
        shown = [sheet for sheet in sheets if not sheet.is_hidden]
        if len(shown) > MAX_SHEETS:
            cause = f"it has over {MAX_SHEETS} sheets ({names}); choose one with the sheet option."
            raise InputError(file, 0, cause)
        return shown
    found = [sheet for sheet in sheets if sheet.name == str(name)] or [
        sheet for sheet in sheets if letters(sheet.name) == letters(str(name))
    ]
    if len(found) != 1:
        cause = f"no sheet is named {quoted(str(name))}; give the sheet option one of {names}."
        raise InputError(file, 0, cause)
    return found


def _chosen(
    grids: Iterator[tuple[Sheet, Grid]], edits: bool, options: ReadOptions, file: str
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
        cause = "the sheet is empty; check that it was saved, or choose one with the sheet option."
        raise InputError(file, 0, cause)
    rivals = [name for name, merit in merits.items() if merit == merits[best[0].name]]
    if len(rivals) > 1:
        cause = f"the sheets {_listed(rivals)} have cells; choose one with the sheet option."
        raise InputError(file, 0, cause)
    return *best, [name for name in merits if name != best[0].name]


def _cells(
    loaded: Iterable[Cells], margin: int, survey: Survey, file: str
) -> Iterator[tuple[int, Cells]]:
    before, width = [""] * margin, survey.right - survey.left
    rows = islice(chain(loaded, repeat([])), survey.top, survey.bottom)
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
        raise InputError(file, 0, f"it is damaged or too large to hold; {TOO_LARGE}") from error
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported. zipfile raises a
        # RuntimeError for a password, or for a feature that it lacks.
        is_damage = isinstance(error, (*_DAMAGE, CalamineError, RuntimeError, OverflowError))
        if not is_damage and type(error).__name__ != "PanicException":
            raise
        cause = "it is damaged, cut short, locked or no workbook; save it again as xlsx or CSV."
        raise InputError(file, 0, cause) from error
