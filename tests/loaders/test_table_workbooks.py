import io
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook

from factmend.errors import InputError
from factmend.graph.rows import IgnoredColumn, Name, Notice, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders import read
from factmend.loaders.tables import package

HEADER = ["subject", "relation", "object"]
FACT = ["Norland", "leader", "Ada"]
SHEET = "xl/worksheets/sheet1.xml"


def book(**sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def packed(workbook):
    workbook.save(stream := io.BytesIO())
    return stream.getvalue()


def rewritten(workbook, old, new, **added):
    """As a spreadsheet, or a worse writer, would have saved it."""
    source, stream = zipfile.ZipFile(io.BytesIO(packed(workbook))), io.BytesIO()
    parts = {name: source.read(name).decode() for name in source.namelist()}
    assert old in parts[SHEET]
    parts[SHEET] = parts[SHEET].replace(old, new)
    parts |= {f"xl/{name}.xml": text for name, text in added.items()}
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return stream.getvalue()


@pytest.fixture
def rows(save):
    def rows(workbook, **options):
        content = workbook if isinstance(workbook, bytes) else packed(workbook)
        return list(read(save(content, "facts.xlsx"), edits=False, options=options))

    return rows


def triples(rows):
    return [[part.label for part in row[:3]] for row in rows if isinstance(row, Row)]


def test_a_row_has_its_number_in_the_sheet(rows):
    table = [[None, None, *row] for row in (["Lands"], [], HEADER, [], FACT)]
    notice, row = rows(book(Facts=[[], *table]))
    assert isinstance(notice, Notice)
    assert (triples([row]), row.line) == ([FACT], 6)


@pytest.mark.parametrize(
    ("value", "shown", "expected"),
    [
        (1952, None, Literal(Kind.NUMBER, "1952")),
        (1.234, None, Literal(Kind.NUMBER, "1.234")),
        (-5, "#,##0.00", Literal(Kind.NUMBER, "-5")),
        (1e-7, None, Literal(Kind.NUMBER, "0.0000001")),
        (date(1952, 3, 4), "dd/mm/yyyy", Literal(Kind.DATE, "1952-03-04")),
        (date(1952, 3, 1), "mmm-yy", Literal(Kind.DATE, "1952-03")),
        (date(1952, 3, 4), "mmm-yy", Literal(Kind.DATE, "1952-03-04")),
        (datetime(1952, 3, 4, 8, 5), None, Literal(Kind.DATE, "1952-03-04T08:05:00")),
        (time(8, 5), None, Name("08:05")),
        (timedelta(hours=30), None, Name("30:00:00")),
        (True, None, Name("true")),
        (7, "000", Name("007")),
        (21340001, "00000\\-0000", Name("02134-0001")),
        ("007", None, Name("007")),
        ("NA", None, Name("NA")),
    ],
)
def test_a_typed_cell_keeps_its_meaning(rows, value, shown, expected):
    workbook = book(Facts=[HEADER, ["Norland", "has", value]])
    if shown:
        workbook["Facts"]["C2"].number_format = shown
    (row,) = rows(workbook)
    assert row.object == expected


def test_a_formula_gives_the_value_that_was_saved_with_it(rows):
    workbook = book(Facts=[HEADER, ["Norland", "area", "=0.1+0.2"]])
    (row,) = rows(rewritten(workbook, "<v />", "<v>0.30000000000000004</v>"))
    assert row.object.label == "0.3"


@pytest.mark.parametrize(
    ("value", "cause"),
    [("#N/A", "error #N/A"), ("=1+1", "not saved"), (date(1850, 3, 11), "write it as text")],
)
def test_a_cell_with_no_sound_value_is_refused_only_if_its_column_is_read(rows, value, cause):
    with pytest.raises(InputError, match=f"line 3: .*'founded'.*{cause}"):
        rows(book(Facts=[["name", "founded"], ["Norland", 1], ["Sudland", value]]))
    assert triples(rows(book(Facts=[[*HEADER, "Check"], [*FACT, value]]))) == [FACT]


def test_merged_cells_all_have_the_value(rows):
    header = ["name", "capital", "port"]
    workbook = book(Facts=[["Lands"], header, ["Norland", "Tide"], ["Sudland", "Ebb", "Quay"]])
    workbook["Facts"].append(["Eastland", "Dawn"])
    for cells in ("A1:C1", "B3:C3", "C4:C5"):
        workbook["Facts"].merge_cells(cells)
    ports = [value for _, relation, value in triples(rows(workbook)) if relation == "port"]
    assert ports == ["Tide", "Quay", "Quay"]


def test_a_remark_beside_the_table_is_named_however_far_down(rows):
    found = rows(book(Facts=[HEADER, *[FACT] * 1_001, [*FACT, None, "check"]]))
    assert found[-1] == IgnoredColumn("column 5")


def test_the_one_sheet_of_facts_is_read_and_the_others_are_named(rows):
    workbook = book(About=[["Read me"]], Facts=[HEADER, FACT], Blank=[], Old=[HEADER, FACT])
    workbook["Old"].sheet_state = "hidden"
    notice, row = rows(workbook)
    assert "'Facts', and not 'About', 'Old'" in notice.text
    assert triples([row]) == [FACT]


def test_of_two_sheets_of_facts_one_must_be_chosen(rows):
    workbook = book(March=[HEADER], April=[HEADER, FACT])
    with pytest.raises(InputError, match=r"'March', 'April'.*the sheet option"):
        rows(workbook)
    with pytest.raises(InputError, match="no sheet is named 'May'"):
        rows(workbook, sheet="May")
    assert triples(rows(workbook, sheet="april")) == [FACT]


def test_a_small_file_that_would_fill_memory_is_refused(rows):
    workbook = book(Facts=[HEADER, FACT])
    shared = f"<sst><si><t>{'x' * 100_000}</t></si></sst>"
    cells = "<row>" + '<c t="s"><v>0</v></c>' * 2_000 + "</row></sheetData>"
    with pytest.raises(InputError, match="100,000,000 characters"):
        rows(rewritten(workbook, "</sheetData>", cells, sharedStrings=shared))
    with pytest.raises(InputError, match="document type"):
        rows(rewritten(workbook, "<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'))
    with pytest.raises(InputError, match="nested"):
        rows(rewritten(workbook, "</sheetData>", "<a>" * 20_000))
    workbook["Facts"]["XFD1048576"] = "stray"
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        rows(workbook)


def test_the_unpacked_size_is_measured_and_not_believed(rows, monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 100_000)
    content = rewritten(book(Facts=[HEADER]), "</sheetData>", " " * 200_000 + "</sheetData>")
    size = zipfile.ZipFile(io.BytesIO(content)).getinfo(SHEET).file_size
    with pytest.raises(InputError, match="unpacked"):
        rows(content.replace(size.to_bytes(4, "little"), (500).to_bytes(4, "little")))


def test_a_damaged_workbook_or_another_archive_is_refused(rows):
    workbook = book(Facts=[HEADER, FACT])
    for content in (packed(workbook)[:-30], rewritten(workbook, 'r="A2"', 'r="2A"')):
        with pytest.raises(InputError, match="damaged"):
            rows(content)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("facts.csv", "a,b,c")
    with pytest.raises(InputError, match="unpack it"):
        rows(stream.getvalue())


@pytest.mark.parametrize("empty", ["<row/>", '<c s="0"/>', '<c t="str"/>', "<c><v></v></c>"])
def test_many_empty_tags_are_refused_and_as_many_with_values_are_not(rows, monkeypatch, empty):
    monkeypatch.setattr(package, "MAX_EMPTY_TAGS", 1_000)
    assert len(rows(book(Facts=[HEADER, *[FACT] * 500]))) == 500
    with pytest.raises(InputError, match="empty cells or tags"):
        rows(rewritten(book(Facts=[HEADER, FACT]), "</sheetData>", empty * 2_000 + "</sheetData>"))
