"""Input past the limits is refused, in a process that has 1 GB and little time on the processor."""

import gzip
import io
import json
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from benchmarks.fuzz_seeds import parts_of, seeds, zipped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")

# RLIMIT_AS would also count what Arrow and the C library reserve and never touch.
CHILD = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
resource.setrlimit(resource.RLIMIT_FSIZE, (60 << 20, 60 << 20))
from factmend.errors import InputError
from factmend.loaders import read
for path in sys.argv[1:]:
    try:
        print(json.dumps(f"{sum(1 for _ in read(path, edits=False))} rows"), flush=True)
    except InputError as error:
        print(json.dumps(error.cause), flush=True)
"""

HEADER = b"subject,relation,object\n"
LONG, DEEP = b"x" * 200_000, 100_000
XML = b'<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:e:">%s</r:RDF>'
LAUGHS = b'<!DOCTYPE r [<!ENTITY a0 "ha">%s]>' % b"".join(
    b'<!ENTITY a%d "%s">' % (level + 1, b"&a%d;" % level * 10) for level in range(10)
)


def packed(start, piece, megabytes):
    """Members of a gzip file may follow each other, so one packed megabyte serves for all."""
    return gzip.compress(start) + gzip.compress(piece * ((1 << 20) // len(piece))) * megabytes


def workbook(old, new):
    parts = parts_of(next(seed.content for seed in seeds() if seed.name == "book.xlsx"))
    sheet = "xl/worksheets/sheet1.xml"
    assert old in parts[sheet]
    return zipped(parts | {sheet: parts[sheet].replace(old, new, 1)})


def parquet(value, rows):
    """A dictionary holds the value once, however many rows have it."""
    column = pyarrow.DictionaryArray.from_arrays([0] * rows, [value])
    table = pyarrow.table(dict.fromkeys(("subject", "relation", "object"), column))
    pyarrow.parquet.write_table(table, saved := io.BytesIO(), store_schema=False)
    return saved.getvalue()


def cell(place, text):
    row = b'<row r="%s"><c r="%s" t="inlineStr"><is><t>%s</t></is></c></row></sheetData>'
    return workbook(b"</sheetData>", row % (place.lstrip(b"CDFX"), place, text))


PAST_LIMITS = {
    "cell.csv": lambda: HEADER + b"a,b," + LONG,
    "line.csv.gz": lambda: packed(HEADER, b"x", 40),
    "quote.csv.gz": lambda: packed(HEADER + b'a,b,"', b"x\n", 40),
    "columns.csv": lambda: HEADER.strip() + b"".join(b",c%d" % n for n in range(5000)) + b"\na,b,c",
    "bomb.csv.gz": lambda: packed(HEADER, b"a,b,c\n", 1200),
    "string.json.gz": lambda: packed(b'[{"subject": "', b"x", 40),
    "deep.json": lambda: b'{"subject": ' + b"[" * DEEP + b"]" * DEEP + b"}",
    "deep.jsonld": lambda: b'{"@id": "urn:a", ' + b'"urn:p": {' * DEEP + b"}" * DEEP + b"}",
    "literal.nt": lambda: b'<urn:a> <urn:b> "%s" .\n' % LONG,
    "literal.ttl": lambda: b'@prefix e: <urn:e:> . e:a e:b """%s""" .' % LONG,
    "deep.ttl": lambda: b"@prefix e: <urn:e:> . e:a e:b " + b"[ e:b " * DEEP + b"1" + b"]" * DEEP,
    "deep.rdf": lambda: XML % (b"<e:a><e:b>" * DEEP + b"</e:b></e:a>" * DEEP),
    "laughs.rdf": lambda: LAUGHS + XML % b"<e:a><e:b>&a10;</e:b></e:a>",
    "line.txt.gz": lambda: packed(b"The capital of Norland is ", b"very ", 40),
    "long.md.gz": lambda: packed(b"# Norland\n", b"It is cold.\n\n", 40),
    "deep.md": lambda: b">" * DEEP + b" Tide",
    "deep.wiki": lambda: b"{{a|[[b|" * DEEP,
    "cell.xlsx": lambda: cell(b"C10", LONG),
    "corner.xlsx": lambda: cell(b"XFD1048576", b"x"),
    "bomb.xlsx": lambda: workbook(b"</row>", b"<c><v>1</v></c>" * 4_100_000 + b"</row>"),
    "cell.parquet": lambda: parquet(LONG.decode(), 1),
    "bomb.parquet": lambda: parquet("x" * 5_000_000, 2000),
}


def test_each_is_refused_for_its_size_or_depth(save):
    paths = [save(make(), name) for name, make in PAST_LIMITS.items()]
    command = [sys.executable, "-c", CHILD, *paths]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    causes = dict(zip(PAST_LIMITS, map(json.loads, done.stdout.splitlines()), strict=False))
    assert done.returncode == 0, (causes, done.stderr[-2000:])
    limits = ("characters", "columns", "times its size", "nest", "entit", "cells", "bytes")
    assert {name: it for name, it in causes.items() if not any(map(it.count, limits))} == {}
