"""RDF/XML and JSON-LD."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import rdflib

from factmend.graph.rows import EntityRow, IgnoredColumn, Name, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders.rdf import jsonld

TURTLE = """
@prefix : <http://e.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:norland a :Country ; rdfs:label "Norland"@en, "Nordland"@de ; :leader :ada ;
    :motto "On & <on>"@en, "Weiter"@de ; :founded "1952-03"^^xsd:gYearMonth ; :ports 12 .
:leader rdfs:label "head of government" .
"""
NAMESPACES = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e.org/"'
VOCAB = {"@vocab": "http://e.org/"}


def xml(body, prolog=""):
    node = f'<rdf:Description rdf:about="http://e.org/a">\n{body}\n</rdf:Description>'
    return f"{prolog}<rdf:RDF {NAMESPACES}>{node}</rdf:RDF>"


def meaning(rows):
    return {row[:-2] for row in rows if isinstance(row, Row | EntityRow) or hasattr(row, "many")}


def objects(rows):
    return [row.object for row in rows if isinstance(row, Row)]


@pytest.mark.parametrize(
    ("syntax", "name"),
    [
        *(("xml", name) for name in ("a.rdf", "a.xml", "a")),
        ("pretty-xml", "a.owl"),
        *(("json-ld", name) for name in ("a.jsonld", "a.json", "a.txt")),
    ],
)
def test_every_syntax_gives_the_same_rows(load, syntax, name):
    text = rdflib.Graph().parse(data=TURTLE).serialize(format=syntax)
    expected = meaning(load(TURTLE, "a.ttl"))
    assert len(expected) == 7
    assert meaning(load(text, name)) == expected


def test_xml_keeps_spelling_lines_and_the_text_of_markup(load):
    decimal = 'rdf:datatype="http://www.w3.org/2001/XMLSchema#decimal"'
    body = (
        f'<p {decimal}>01.50</p>\n<q rdf:parseType="Literal">a <b>b</b></q>\n<r rdf:resource="#x"/>'
    )
    assert [(row.line, row.object) for row in load(xml(body), "a.rdf")] == [
        (2, Literal(Kind.NUMBER, "01.50")),
        (3, Literal(Kind.TEXT, "a b")),
        (4, Name(id="relative:/#x")),
    ]


@pytest.mark.parametrize(
    "text",
    [
        xml('<p rdf:parseType="Resource"><q rdf:nodeID="n"/></p>'),
        json.dumps({"@context": VOCAB, "@id": "a", "p": {"q": {"@id": "_:n"}}}),
    ],
)
def test_blank_nodes_are_the_same_at_each_load(facts, text):
    inner, outer = facts(text, "a")
    assert outer[2] == inner[0] != inner[2]
    assert facts(text, "b") == [inner, outer]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<p>open", "not valid XML"),
        ("<p>&nbsp;</p>", "undefined entity"),
        ("<no:p>x</no:p>", "not declared"),
        ("stray <p>x</p>", "stray"),
        ('<p rdf:resource="a" rdf:nodeID="b"/>', "cannot have both"),
        ("<p><A>" * 40, "nested"),
        ("<p>" + "x" * 1_100_000, "100,000"),
        ('<p a="' + "x" * 1_200_000, "longer than"),
    ],
    ids=range(8),
)
def test_bad_xml_is_refused_with_its_cause_and_line(refusal, body, cause):
    error = refusal(xml(body), "a.rdf")
    assert cause in error.cause
    assert error.line in (2, 3)


def test_other_xml_is_not_read_as_rdf(refusal):
    assert "not RDF/XML" in refusal(f"<Ontology {NAMESPACES}><Class/></Ontology>", "a.owl").cause


def test_jsonld_keeps_spelling_and_follows_its_context(load):
    text = """{"@context": {"@version": 1.1, "e": "http://e.org/", "@language": "en",
        "leads": {"@reverse": "e:leader", "@type": "@id"},
        "name": {"@id": "http://schema.org/name", "@container": "@language"},
        "born": {"@id": "e:born", "@type": "http://www.w3.org/2001/XMLSchema#gYear"}},
      "@graph": [{"@id": "e:ada", "e:height": 1.50, "born": 1952, "e:alive": true, "e:none": null,
        "leads": "e:norland", "name": {"de": "Adda", "en": "Ada"}, "colour": "red"}]}"""
    rows = load(text, "a.json")
    ada = Name(id="http://e.org/ada")
    values = Literal(Kind.NUMBER, "1.50"), Literal(Kind.DATE, "1952"), Literal(Kind.TEXT, "true")
    assert objects(rows) == [*values, ada]
    assert (rows[-2][:2], rows[-1]) == ((Name("Ada", ada.id), ()), IgnoredColumn("colour"))


@pytest.mark.parametrize("context", ["https://schema.org", ["http://schema.org/", {}]])
def test_the_context_of_schema_org_is_built_in(load, context):
    person = {"@context": context, "name": "Ada", "birthDate": "1952-03", "url": "http://a.org/"}
    *rows, entity = load(json.dumps(person), "a.json")
    assert objects(rows) == [Literal(Kind.DATE, "1952-03"), Literal(Kind.TEXT, "http://a.org/")]
    assert entity.name == Name("Ada", rows[0].subject.id)


def test_a_key_with_a_space_is_read_without_a_log_line(facts, caplog):
    (row,) = facts(json.dumps({"@context": VOCAB, "born in": "Tide"}), "a.json")
    assert row[1] == Name(id="http://e.org/born in")
    assert not caplog.records


def test_rows_that_have_an_id_key_stay_rows(facts):
    text = json.dumps([{"@id": "7", "subject": "Ada", "relation": "leads", "object": "Norland"}])
    assert facts(text, "a.json")[0][0] == Name("Ada")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"@id": "a",\n"p" 1}', "not valid JSON"),
        ('{"@id": "a", "@id": "b"}', "twice"),
        ('{"@id": "a", "@reverse": 1}', "not valid JSON-LD"),
        ('{"@context": {"a": "a:x"}}', "not valid JSON-LD"),
        ('{"@context": {"a": "a:' + "x" * 900 + '"}}', "expands"),
        ('{"@id": "a", "p": ' + "[" * 70 + "]" * 70 + "}", "nested"),
        ('{"@id": "a", "p": ' + "[" * 100_000, "nested"),
    ],
    ids=range(7),
)
def test_bad_jsonld_is_refused_with_its_cause(refusal, text, cause):
    assert cause in refusal(text, "a.jsonld").cause


@pytest.mark.parametrize("limit", ["MAX_JSONLD_BYTES", "MAX_VALUES"])
def test_jsonld_past_its_limit_points_to_ntriples(refusal, monkeypatch, limit):
    monkeypatch.setattr(jsonld, limit, 2)
    assert "N-Triples" in refusal('{"@id": "a", "p": [1, 2]}', "a.jsonld").cause


@pytest.fixture(scope="module")
def server():
    """The address of a context on this machine, and the requests that were made for it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"@context": VOCAB}).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{listening.server_port}/context"
        # Left to itself rdflib does fetch it, so the server would see a request.
        rdflib.Graph().parse(data=json.dumps({"@context": address, "p": 1}), format="json-ld")
        assert requests.pop() == "/context"
        yield address, requests
        listening.shutdown()


FETCHING = [
    '{"@context": "URL", "p": 1}',
    '{"@context": [{}, "URL"], "p": 1}',
    '{"@context": {"@context": "URL"}, "p": 1}',
    '{"@context": {"@import": "URL"}, "p": 1}',
    '{"@context": {"p": {"@id": "e:p", "@context": "URL"}}, "p": {"q": 1}}',
    '{"@context": null, "e:p": {"@context": "URL", "q": 1}}',
    xml("<p>x</p>", '<!DOCTYPE rdf:RDF SYSTEM "URL">'),
    xml("<p>&x;</p>", '<!DOCTYPE rdf:RDF [<!ENTITY x SYSTEM "URL">]>'),
    xml("<p>x</p>", '<!DOCTYPE rdf:RDF [<!ENTITY % x SYSTEM "URL"> %x;]>'),
    xml("<p>&x;</p>", '<!DOCTYPE rdf:RDF [<!ENTITY x "URL">]>'),
]


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph")
@pytest.mark.parametrize("text", FETCHING, ids=range(len(FETCHING)))
def test_nothing_is_fetched_from_a_server_or_a_file_and_no_entity_expands(
    refusal, save, server, text
):
    address, requests = server
    beside = save(json.dumps({"@context": VOCAB}), "context.jsonld")
    for place in (address, beside.as_uri(), beside.name):
        assert "fetched" in refusal(text.replace("URL", place), "facts").cause
    assert not requests


def test_an_import_of_an_ontology_is_a_fact_and_is_not_followed(load, server):
    address, requests = server
    imports = f'<imports xmlns="http://www.w3.org/2002/07/owl#" rdf:resource="{address}"/>'
    assert objects(load(xml(imports), "a.owl")) == [Name(id=address)]
    assert not requests


def test_an_iri_with_a_space_is_read_without_a_word_in_the_log(facts, caplog):
    document = (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e/">'
        '<rdf:Description rdf:about="http://e/Ada Quill"><e:age>30</e:age></rdf:Description>'
        "</rdf:RDF>"
    )
    assert [row[0].id for row in facts(document, "facts.rdf")] == ["http://e/Ada Quill"]
    assert not caplog.records
