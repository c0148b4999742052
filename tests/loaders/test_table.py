import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from factmend.graph.rows import IgnoredColumn, Name, Notice
from factmend.graph.values import Kind, Literal
from factmend.loaders import clean_text

HEADER = "subject,relation,object\n"
NOTED = "subject,relation,object,note\n"
CLEAN = HEADER + "Norland,leader,Zoë Quill\nNorland,area,1.50\n"

AS_SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "titles": '[Draft] Facts, by subject\n"March, 2024",,\n\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "comment": CLEAN + "# checked\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separator on one row": CLEAN.replace("1.50", "1.50,"),
    "padded": CLEAN.replace(",", " ,\xa0"),
    "padded quotes": CLEAN.replace("leader", ' "leader" '),
    "loud header": CLEAN.replace(HEADER, '"SUBJECT", Relation ,Object\n'),
    "reordered": "object,subject,relation\nZoë Quill,Norland,leader\n1.50,Norland,area\n",
    "empty cells left off": CLEAN.replace(HEADER, NOTED).rstrip(),
    "joined files": CLEAN.replace("Quill\n", "Quill\n\ufeff" + HEADER),
    "index column": "," + CLEAN.replace("\nN", "\n0,N"),
}


@pytest.mark.parametrize("how", AS_SAVED)
def test_a_table_gives_the_same_rows_however_it_was_saved(facts, how):
    assert [row[:3] for row in facts(AS_SAVED[how])] == [
        (Name("Norland"), Name("leader"), Name("Zoë Quill")),
        (Name("Norland"), Name("area"), Literal(Kind.NUMBER, "1.50")),
    ]


def test_a_row_has_the_line_on_which_it_starts(load):
    notice, first, second = load(f'Title\n\n{NOTED}a,b,c,"one\r\n\r\n""two"""\n\nd,e,f,\n')
    assert isinstance(notice, Notice)
    assert (first.line, first.note, second.line) == (4, 'one\n\n"two"', 8)


def test_other_columns_are_named_once(load):
    rows = load(",subject,Checked,relation,object,Checked\n0,a,x,b,c,y\n1,d,x,e,f,y\n")
    assert rows[:2] == [IgnoredColumn("column 1"), IgnoredColumn("Checked")]
    assert [row.subject.label for row in rows[2:]] == ["a", "d"]


@pytest.mark.parametrize("text", ['"Weird Al" Yankovic', '12" single', 'The "Tide"'])
def test_quotes_that_do_not_enclose_a_cell_are_part_of_it(load, text):
    (row,) = load(f"subject\trelation\tobject\n{text}\tis\t{text}\n", "facts.tsv")
    assert row.subject == row.object == Name(text)


def test_a_header_alone_gives_no_rows(load):
    assert load(HEADER) == []


def test_a_table_of_lifts_needs_no_object_column(load):
    (row,) = load("subject,relation,op\na,b,lift\n", edits=True)
    assert (row.op, row.object) == ("lift", None)


REFUSED = {
    "no header": ("a,b,c\n", 0, "no header"),
    "no object column": ("subject,relation,thing\n", 1, "no column named object"),
    "repeated column": ("subject,relation,object,Object\n", 1, "object twice"),
    "extra cell": (HEADER + "a,b,c\na,b,Tide, Norland\n", 3, "more cells"),
    "extra cell under no name": ("subject,relation,object,\na,b,Tide, Norland\n", 2, "more cells"),
    "cell pushed into the note": (NOTED + "a,b,Tide, Norland,\na,b,c,\n", 2, "more cells"),
    "open quote": (HEADER + 'a,b,"c\nd,e,f\n', 2, "not closed"),
    "open quote that meets another": (HEADER + 'a,b,"c\nd,e,"f"\n', 2, "after its closing quote"),
    "backslashed quote": (HEADER + 'a,b,"c \\"d\\""\n', 2, "after its closing quote"),
    "cut short": (NOTED + "a,b,c,d\na,b,Zo", 3, "cut short"),
    "other separator": (HEADER + "a;b;c\n", 2, "separated by ','"),
    "empty object": (HEADER + "a,b,c\n\na,b,\n", 4, "no object"),
    "long cell": (HEADER + "a,b," + "x" * 100_001, 2, "100,000"),
    "long quoted cell": (HEADER + 'a,b,"' + "x\n" * 200_000 + '"', 2, "100,000"),
    "long line": (HEADER + "x" * 1_000_001, 2, "1,000,000"),
    "many columns": (HEADER.strip() + ",x" * 1_000, 1, "1,000 columns"),
    "many multi-line cells": (HEADER + '"\n",' * 300_000, 2, "1,000 cells"),
}


@pytest.mark.parametrize("how", REFUSED)
def test_an_ambiguous_table_is_refused_with_line_and_cause(refusal, how):
    content, line, cause = REFUSED[how]
    error = refusal(content)
    assert cause in error.cause
    assert error.line == line


cells = st.text(' ,;\t"\n\r#éx\u2028').map(lambda text: text + "x" + text)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.tuples(cells, cells, cells), max_size=4),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(facts, rows, separator, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows([("subject", "relation", "object"), *rows])
    expected = [tuple(Name(clean_text(cell)) for cell in row) for row in rows]
    assert [row[:3] for row in facts(text.getvalue())] == expected
