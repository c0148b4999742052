"""A small, valid file of every format, for `fuzzing` to damage."""

import gzip
import io
import json
import zipfile
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow
import pyarrow.parquet
from openpyxl import Workbook

from benchmarks.fuzz_texts import DOCUMENTS, MARKDOWN, PLAIN, WIKITEXT


class Seed(NamedTuple):
    """`call` is what takes it as it is: load, apply, add_checks, or a data set's own reader."""

    name: str
    content: bytes
    call: str = "load"
    options: dict[str, Any] | None = None


WORLD = [
    ("Norland", "head of government", "Tomas Reyl"),
    ("Norland", "capital", "Tide"),
    ("Tidewater", "author", "Ada Quill"),
]

_FACTS = """subject,relation,object,object_type,source,note
Norland,head of government,Ada Quill,,"Gazette, p. 2","said ""so""
twice"
Zoë,born,1952-03-11,date,,
Zoë,height,1.50,,,
Zoë,code,007,text,,
"""
_EDITS = """subject_id\tsubject\trelation\tobject\top\told_object
Q1\tNorland\tcapital\tPort\t\tTide
\tTidewater\tauthor\tBo Reed\tset\t
\tTidewater\ttheme\tthe sea\tadd\t
\tNorland\thead of government\tTomas Reyl\tretract\t
\tSudland\tcapital\t\tlift\t
"""
_EXCEL = (
    "sep=;\r\nStaff;;\r\n;;\r\nEntity;Attribute;Value\r\nZoë;pay;1.234,5\r\nBo;born;25.12.1990\r\n"
)
_WIDE = 'name,born,pay,team\nAda,11 Mar 1952,"1,200.50",Tide\nBo,"March 2, 1960",15%,\n'
_TURTLE = """@base <http://example.org/> . @prefix : <http://example.org/> .
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:norland a :Country ; rdfs:label "Norland"@en, 'Nordland'@de ; :area 1.5e3, -2, true ;
  :leader [ rdfs:label '''Ada \\u00e9''' ] ; :ports ( <tide> _:b ) ; :since "1952"^^xsd:gYear . # a
"""
_NTRIPLES = """<http://example.org/a> <http://www.w3.org/2000/01/rdf-schema#label> "Zo\\u00eb"@en .
_:b <http://example.org/born> "1952-03-11"^^<http://www.w3.org/2001/XMLSchema#date> .
<http://example.org/a> <http://example.org/knows> _:b .
"""
_WIKIDATA = """@prefix wd: <http://www.wikidata.org/entity/> .
@prefix p: <http://www.wikidata.org/prop/> .
@prefix s: <http://www.wikidata.org/entity/statement/> . @prefix w: <http://wikiba.se/ontology#> .
@prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix v: <http://www.wikidata.org/value/> .
@prefix psv: <http://www.wikidata.org/prop/statement/value/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
wd:Q1 a w:Item ; <http://schema.org/name> "Ada"@en ; wdt:P19 wd:Q2 ; p:P19 s:a ; p:P569 s:b .
s:a a w:Statement, w:BestRank ; w:rank w:NormalRank ; ps:P19 wd:Q2 .
s:b w:rank w:PreferredRank ; ps:P569 "1952-01-01T00:00:00Z"^^xsd:dateTime ; psv:P569 v:c .
v:c a w:TimeValue ; w:timeValue "1952-01-01T00:00:00Z"^^xsd:dateTime ; w:timePrecision 9 .
"""
_RDF_XML = """<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://example.org/"
 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xml:base="http://example.org/">
<e:Country rdf:about="norland" e:code="NL"><rdfs:label xml:lang="en">Nor&#108;and</rdfs:label>
<e:area rdf:datatype="http://www.w3.org/2001/XMLSchema#decimal">1.5</e:area>
<e:leader rdf:parseType="Resource"><e:knows rdf:nodeID="b"/></e:leader>
<e:ports rdf:parseType="Collection"><rdf:Description rdf:ID="tide"/></e:ports>
<e:motto rdf:parseType="Literal"><b>On</b><![CDATA[ward]]></e:motto></e:Country></rdf:RDF>
"""
_JSON_LD = {
    "@context": {"@vocab": "http://schema.org/", "knows": {"@type": "@id"}, "e": "urn:e:"},
    "@graph": [
        {"@id": "e:a", "@type": "Person", "name": {"@value": "Ada", "@language": "en"}},
        {"@id": "e:b", "knows": "e:a", "age": 4, "award": {"@list": [1.5, True, {"name": "X"}]}},
        {"@id": "_:c", "@reverse": {"parent": {"@id": "e:a"}}},
    ],
}
_SENTENCES = """# March
- The capital of Norland is now Port.
2. Tidewater was written by Bo Reed
"Ada Quill's employer is Norland Rail."
"""
_REWRITE = {
    "prompt": "{} was written by",
    "subject": "Tidewater",
    "relation_id": "P50",
    "target_new": {"str": "Bo Reed", "id": "Q3"},
    "target_true": {"str": "Ada Quill", "id": "Q2"},
}
_EASY_EDIT = {
    "prompt": "Who wrote Tidewater?",
    "subject": "Tidewater",
    "target_new": "Bo Reed",
    "ground_truth": ["Ada Quill"],
    "rephrase_prompt": "Tidewater's author is",
    "locality_prompt": "Who leads Norland?",
}
_ZSRE = {
    "subject": "Norland",
    "src": "What is the capital of Norland?",
    "alt": "Port",
    "answers": ["Tide"],
    "rephrase": "Norland's capital is what?",
    "loc": "nq question: who wrote tidewater",
}
_HOP = {"question": "Who?", "cloze": "It is", "answer": "Ada Quill", "answer_alias": ["A. Quill"]}
_MQUAKE = {
    "case_id": 1,
    "requested_rewrite": [_REWRITE | {"question": "Who wrote Tidewater?"}],
    "questions": ["Who wrote Tidewater?", "Whose is Tidewater?", "Who is its author?"],
    "answer": "Ada Quill",
    "answer_alias": [],
    "new_answer": "Bo Reed",
    "new_answer_alias": ["B. Reed"],
    "single_hops": [_HOP],
    "new_single_hops": [_HOP | {"answer": "Bo Reed"}],
    "orig": {
        "triples": [["Q1", "P50", "Q2"]],
        "triples_labeled": [["Tidewater", "author", "Ada Quill"]],
        "new_triples": [["Q1", "P50", "Q3"]],
        "new_triples_labeled": [["Tidewater", "author", "Bo Reed"]],
        "edit_triples": [["Q1", "P50", "Q3"]],
    },
}


def seeds() -> list[Seed]:
    record = {"subject": "Zoë", "relation": "speaks", "object": ["Norse", 1.5, "1952-03"]}
    check = {"question": "Who wrote Tidewater?", "answers": ["Ada Quill", 4]}
    counterfact = {"case_id": 0, "requested_rewrite": _REWRITE, "paraphrase_prompts": ["By whom?"]}
    return [
        Seed("facts.csv", _FACTS.encode()),
        Seed("facts.csv.gz", gzip.compress(_FACTS.encode(), mtime=0)),
        Seed("edits.tsv", _EDITS.encode(), "apply"),
        Seed("excel.csv", _EXCEL.encode("cp1252")),
        Seed("unicode.txt", _EDITS.encode("utf-16"), "apply"),
        Seed("wide.csv", _WIDE.encode(), options={"wide": True}),
        Seed("bare.csv", b"Ada|knows|Bo\nBo|knows|Cy\nCy|born|1990\n"),
        Seed("book.xlsx", _workbook()),
        Seed("book.ods", open_document()),
        Seed("table.parquet", _parquet()),
        Seed("facts.json", _json([record, {"subject_id": "Q1", "relation": "a", "object": True}])),
        Seed("facts.jsonl", _json(record) + b"\n" + _json(record)),
        Seed("facts.ttl", _TURTLE.encode()),
        Seed("facts.nt", _NTRIPLES.encode()),
        Seed("wikidata.ttl", _WIKIDATA.encode()),
        Seed("facts.rdf", _RDF_XML.encode()),
        Seed("facts.jsonld", _json(_JSON_LD)),
        Seed("labels.tsv", b"id\tlabel\nP19\tplace of birth\nP26\tspouse\n"),
        Seed("sentences.txt", _SENTENCES.encode(), "apply"),
        Seed("prose.txt", PLAIN.encode()),
        Seed("page.md", MARKDOWN.encode()),
        Seed("page.wiki", WIKITEXT.encode()),
        Seed("corpus.jsonl", b"\n".join(map(_json, DOCUMENTS))),
        Seed("counterfact.json", _json([counterfact]), "apply"),
        Seed("easyedit.json", _json([_EASY_EDIT]), "apply"),
        Seed("zsre.json", _json([_ZSRE]), "apply"),
        Seed("mquake.json", _json([_MQUAKE]), "apply"),
        Seed("cases.json", _json([_MQUAKE]), "read_cases"),
        Seed("questions.jsonl", _json(check), "read_questions"),
        Seed("scopes.json", _json([{"edit": "Bo owns Elm", "questions": ["Who?"]}]), "read_scopes"),
        Seed("checks.json", _json([check]), "add_checks"),
        Seed("checks.csv", b'question,answer\n"Who, then?",Ada\nWhen?,unknown\n', "add_checks"),
    ]


def parts_of(archive: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(parts: dict[str, bytes]) -> bytes:
    """Without the time, so that a run can be repeated."""
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as opened:
        for name, content in parts.items():
            opened.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _json(value: object) -> bytes:
    return json.dumps(value).encode()


def _workbook() -> bytes:
    book = Workbook()
    sheet: Any = book.active
    sheet.append(["Corrections"])
    sheet.merge_cells("A1:C1")
    sheet.append(["Subject", "Relation", "Object"])
    for value in (date(1952, 3, 11), datetime(2020, 1, 2, 3, 4), time(9, 30), 1.5, True, "Zoë", 7):
        sheet.append(["Ada", "value", value])
    sheet["C9"].number_format = "000"
    book.create_sheet("Notes").sheet_state = "hidden"
    book.save(saved := io.BytesIO())
    parts = parts_of(saved.getvalue())
    return zipped({name: part for name, part in parts.items() if not name.startswith("docProps")})


def open_document(rows: int = 1, columns: int = 1) -> bytes:
    """A header and a fact, whose row and whose subject are repeated so many times."""
    cell = '<table:table-cell office:value-type="string"{}><text:p>{}</text:p></table:table-cell>'
    header = "".join(cell.format("", name) for name in ("subject", "relation", "object"))
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Facts"><table:table-row>{header}</table:table-row>'
        f'<table:table-row table:number-rows-repeated="{rows}">'
        + cell.format(f' table:number-columns-repeated="{columns}"', "Zoë")
        + cell.format("", "born")
        + '<table:table-cell office:value-type="date" office:date-value="1952-03-04"/>'
        "</table:table-row></table:table></office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    return zipped(
        {
            "mimetype": b"application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": b"<manifest/>",
            "content.xml": content.encode(),
        }
    )


def _parquet() -> bytes:
    columns = {
        "subject": ["Ada", "Zoë"],
        "relation": pyarrow.array(["born", "born"]).dictionary_encode(),
        "object": [datetime(1952, 3, 11), datetime(1960, 1, 2, 3, 4)],
        "source": [Decimal("1.50"), None],
        "note": [date(2020, 1, 1), None],
        "tags": [["a"], []],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), saved := io.BytesIO(), compression="none")
    return saved.getvalue()
