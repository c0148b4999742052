from pathlib import Path

import pytest

from benchmarks.fuzz_seeds import open_document
from factmend.graph.rows import Notice, Row
from factmend.loaders.tables import unsurveyed

# Written by xlwt. Its second sheet starts at B2, and Zoë's cell is merged over two rows.
XLS = Path(__file__).with_name("facts.xls").read_bytes()


def told(rows):
    return [(*(part.label for part in row[:3]), row.line) for row in rows if isinstance(row, Row)]


def test_an_xls_file_is_read_as_any_workbook_is(load):
    found = load(XLS, "facts.xls")
    assert told(found) == [
        ("Zoë", "born", "1952-03-04", 3),
        ("Zoë", "height", "1.234", 4),
        ("Norland", "code", "007", 5),
    ]
    said = " ".join(row.text for row in found if isinstance(row, Notice))
    assert "'Facts', and not 'About'" in said
    assert "an error is read as an empty cell" in said


def test_an_ods_file_is_known_by_its_content(load):
    assert told(load(open_document(), "facts")) == [("Zoë", "born", "1952-03-04", 2)]


@pytest.mark.parametrize("content", [XLS[:3000], XLS[:8] + bytes(5000)], ids=["cut", "other"])
def test_an_office_file_that_is_no_sound_workbook_is_refused(refusal, content):
    assert "damaged" in refusal(content, "facts.xls").cause


def test_a_small_ods_file_that_would_fill_memory_is_refused(refusal):
    assert "too large" in refusal(open_document(rows=900_000, columns=30), "facts.ods").cause


def test_a_workbook_that_takes_too_long_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(unsurveyed, "MAX_SECONDS", 0)
    assert "too large" in refusal(XLS, "facts.xls").cause
