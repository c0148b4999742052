import pytest
import rdflib

from factmend.graph.rows import EntityRow, Name, Notice, RelationRow, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders import read
from factmend.loaders.rdf import turtle
from factmend.loaders.rdf.vocabulary import ADDRESSES

A, B, P = (f"<http://e.org/{name}>" for name in "abp")
XSD = "http://www.w3.org/2001/XMLSchema#"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
ALT_LABEL = "<http://www.w3.org/2004/02/skos/core#altLabel>"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
PREFIX = "@prefix : <http://e.org/> .\n"

in_both = pytest.mark.parametrize("name", ["facts.nt", "facts.ttl"])


def triples(*lines):
    return "".join(f"{line} .\n" for line in lines)


def named(iri, label=""):
    return Name(label, iri.strip("<>"))


@in_both
def test_an_iri_is_an_id_with_no_label(load, name):
    (row,) = load("# a comment\n\n" + triples(f"{A} {P} {B}"), name)
    assert (*row[:4], row.line) == (named(A), named(P), named(B), None, 3)


@in_both
@pytest.mark.parametrize(
    ("written", "kind", "label"),
    [
        ('"12"', Kind.TEXT, "12"),
        ('"Zo\\u00EB \\"Z\\""@en', Kind.TEXT, 'Zoë "Z"'),
        (f'"+1.50"^^<{XSD}decimal>', Kind.NUMBER, "1.50"),
        (f'"1.0E3"^^<{XSD}double>', Kind.NUMBER, "1.0E3"),
        (f'"-0044"^^<{XSD}gYear>', Kind.DATE, "-0044"),
        (f'"1952-03"^^<{XSD}gYearMonth>', Kind.DATE, "1952-03"),
        (f'"1952-03-11+02:00"^^<{XSD}date>', Kind.DATE, "1952-03-11"),
        (f'"1952-03-11T00:00:00Z"^^<{XSD}dateTime>', Kind.DATE, "1952-03-11T00:00:00Z"),
        (f'"1952-13-11"^^<{XSD}date>', Kind.TEXT, "1952-13-11"),
        (f'"INF"^^<{XSD}double>', Kind.TEXT, "INF"),
    ],
)
def test_a_literal_keeps_its_type_and_spelling(load, name, written, kind, label):
    (row,) = load(triples(f"{A} {P} {written}"), name)
    assert row.object == Literal(kind, label)


@in_both
@pytest.mark.parametrize("step", [1, -1])
def test_the_label_is_english_or_untagged_whatever_the_order(load, name, step):
    lines = [
        f'{A} {LABEL} "Nordland"@de',
        f'{B} <http://schema.org/name> "Bé"@fr',
        f'{A} {ALT_LABEL} "North"@en',
        f'{B} {LABEL} "Bee"',
        f'{A} {LABEL} "Norland"@en',
        f'{A} {LABEL} "Norland"@nl',
    ]
    rows = load(triples(*lines[::step]), name)
    assert {type(row) for row in rows} == {EntityRow}
    assert [row[:2] for row in rows] == [
        (named(A, "Norland"), ("North",)),
        (named(B, "Bee"), ()),
    ]


@in_both
@pytest.mark.parametrize(
    "use", [f"{A} {P} {B}", f"{P} {TYPE} <http://www.w3.org/2002/07/owl#ObjectProperty>"]
)
def test_a_label_names_a_relation_if_the_iri_is_later_used_or_declared_as_one(load, name, use):
    row = load(triples(f'{P} {LABEL} "leader"', use), name)[-1]
    assert (type(row), row.name) == (RelationRow, named(P, "leader"))


@in_both
def test_blank_nodes_follow_the_content_of_a_file_and_not_its_place(facts, name):
    text = triples(f"{A} {P} _:x", f"_:x {P} _:y")
    first, second = facts(text, name)
    assert first[2] == second[0] != second[2]
    assert facts(text.replace("\n", "\r\n"), f"moved/{name}") == [first, second]
    assert facts(triples(f"{B} {P} _:x"), name)[0][2] != first[2]


@in_both
def test_an_empty_literal_is_skipped_and_counted(load, name):
    (notice,) = load(triples(f'{A} {P} ""', f'{A} {LABEL} " "'), name)
    assert isinstance(notice, Notice)
    assert "skipped 2" in notice.text


@in_both
@pytest.mark.parametrize(
    "bad",
    [f"{A} {P} .", f"{A} {P} {B}", f'{A} {P} "open', f'"x" {P} {B} .', f'{A} {P} "\\u0000" .'],
)
def test_a_bad_statement_is_refused_at_its_line(refusal, name, bad):
    assert refusal(triples(f'{A} {P} "x"', f"{A} {P} {B}") + bad, name).line == 3


def test_turtle_gives_each_object_its_line_and_spelling(load):
    rows = load(PREFIX + ':a :p\n  """x\ny""",\n  1.50 ;\n\n  :q true, [\n :r 2e3 ] .', "a.ttl")
    assert sorted((row.line, row.object.label) for row in rows) == [
        (3, "x\ny"),
        (5, "1.50"),
        (7, ""),
        (7, "true"),
        (8, "2e3"),
    ]


def test_a_relative_iri_does_not_depend_on_where_the_file_lies(facts):
    (row,) = facts("<#a> <p> <../b> .", "a.ttl")
    assert [name.id for name in row[:3]] == ["relative:/#a", "relative:/p", "relative:/b"]
    (row,) = facts("@base <http://e.org/> . <a> <p> <b> .", "a.ttl")
    assert row[:3] == (named(A), named(P), named(B))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (":a no:p :b .", '"no:" not bound'),
        (":a :p " + "[ :p " * 5_000, "nested too deeply"),
        (f"@prefix x: <e:{'x' * 90_000}> . :a :p " + "x:b, " * 5_000, "split it"),
        (":a :p '" + "\\n" * 600_000 + "' .", "over 100,000"),
        (":a :p :" + "x" * 200_000 + " .", "over 100,000"),
    ],
    ids=["prefix", "nesting", "size", "literal", "name"],
)
def test_bad_turtle_is_refused_with_its_cause(refusal, text, cause):
    error = refusal(PREFIX + text, "a.ttl")
    assert cause in error.cause
    assert error.line == 2


def test_turtle_past_its_limit_points_to_ntriples(refusal, monkeypatch):
    monkeypatch.setattr(turtle, "MAX_TURTLE_BYTES", 10)
    assert "convert it to N-Triples" in refusal(PREFIX, "a.ttl").cause


@in_both
def test_the_address_of_a_page_is_a_text(facts, name):
    (row,) = facts(triples(f"{A} <http://xmlns.com/foaf/0.1/homepage> {B}"), name)
    assert row[2] == Literal(Kind.TEXT, B.strip("<>"))


def test_a_real_file_gives_the_links_that_rdflib_finds(shared_data):
    path = shared_data / "rdf" / "dbpedia_125_entities.nt"
    expected = {
        tuple(str(term).removeprefix("http://www.wikidata.org/entity/") for term in triple)
        for triple in rdflib.Graph().parse(path)
        if isinstance(triple[2], rdflib.URIRef) and str(triple[1]) not in ADDRESSES
    }
    rows = (row for row in read(path, edits=False) if isinstance(row, Row))
    assert len(expected) > 3000
    assert expected == {
        tuple(part.id for part in row[:3]) for row in rows if isinstance(row.object, Name)
    }
