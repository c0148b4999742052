"""Workbooks other than xlsx: xls, xlsb and ods.

calamine holds a sheet as a full rectangle and ends the process if that does not fit. Their size
cannot be told first, so it reads them in a process of their own, which runs this file.
"""

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

MAX_BYTES = 500_000_000
MAX_SECONDS = 20

# A sheet's name, whether it is hidden, its rows from A1 on, and its merged cells' corners.
Loaded = tuple[str, bool, list[list[object]], list[tuple[tuple[int, int], tuple[int, int]]]]

_UNREADABLE = 3


def loaded_sheets(path: Path) -> list[Loaded]:
    """Raises ValueError if the file is no sound workbook, and MemoryError past the limits."""
    command = [sys.executable, "-P", __file__, str(path), *sys.path]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise MemoryError from error
    if done.returncode:
        raise ValueError("not a workbook") if done.returncode == _UNREADABLE else MemoryError
    sheets: list[Loaded] = pickle.loads(done.stdout)
    return sheets


def _load(path: str) -> list[Loaded]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    # Windows has no such limit, and a lower one may be in force.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    sheets: list[Loaded] = []
    with Path(path).open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name)
                rows: list[list[object]] = [
                    list(row) if row.count("") < len(row) else []
                    for row in sheet.to_python(skip_empty_area=False)
                ]
                is_hidden = about.visible != SheetVisibleEnum.Visible
                sheets.append((about.name, is_hidden, rows, sheet.merged_cell_ranges or []))
    return sheets


if __name__ == "__main__":
    sys.path[:] = sys.argv[2:]
    try:
        sys.stdout.buffer.write(pickle.dumps(_load(sys.argv[1])))
    except MemoryError:
        raise
    # A panic in Rust is no Exception.
    except BaseException:
        sys.exit(_UNREADABLE)
