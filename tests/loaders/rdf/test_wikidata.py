"""Wikidata's and DBpedia's exports."""

import random

import pytest
import rdflib

from factmend.graph.rows import EntityRow, Name, RelationRow, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders import read

PREFIXES = "".join(
    f"@prefix {prefix}: <http://{path}> .\n"
    for prefix, path in {
        "wd": "www.wikidata.org/entity/",
        "s": "www.wikidata.org/entity/statement/",
        "v": "www.wikidata.org/value/",
        "ref": "www.wikidata.org/reference/",
        "p": "www.wikidata.org/prop/",
        "wdt": "www.wikidata.org/prop/direct/",
        "ps": "www.wikidata.org/prop/statement/",
        "psv": "www.wikidata.org/prop/statement/value/",
        "pq": "www.wikidata.org/prop/qualifier/",
        "wdno": "www.wikidata.org/prop/novalue/",
        "wikibase": "wikiba.se/ontology#",
        "schema": "schema.org/",
        "prov": "www.w3.org/ns/prov#",
        "owl": "www.w3.org/2002/07/owl#",
        "xsd": "www.w3.org/2001/XMLSchema#",
        "dbo": "dbpedia.org/ontology/",
        "dbp": "dbpedia.org/property/",
    }.items()
)
EXPORT = """
wd:Q1 a wikibase:Item ; schema:name "Ada"@en ; schema:version 7 ; wdt:P1 wd:Q2 ; wdt:P7 _:some ;
    wdt:P8 <https://a.org/Ada> ; p:P1 s:a, s:b ; p:P2 s:c, s:d, s:e ; p:P3 s:f ; p:P4 s:g, s:h ;
    p:P5 s:i .
s:a a wikibase:Statement ; wikibase:rank wikibase:PreferredRank ; ps:P1 wd:Q2 ; pq:P9 wd:Q9 ;
    prov:wasDerivedFrom ref:r .
ref:r a wikibase:Reference .
s:b wikibase:rank wikibase:NormalRank ; ps:P1 wd:Q3 .
s:c wikibase:rank wikibase:NormalRank ; ps:P2 "007" .
s:d wikibase:rank wikibase:NormalRank ; ps:P2 "+1.50"^^xsd:decimal .
s:e wikibase:rank wikibase:DeprecatedRank ; ps:P2 "wrong" .
s:f wikibase:rank wikibase:DeprecatedRank ; ps:P3 wd:Q4 .
s:g wikibase:rank wikibase:PreferredRank ; a wdno:P4 .
s:h wikibase:rank wikibase:NormalRank ; ps:P4 wd:Q5 .
s:i wikibase:rank wikibase:NormalRank ; ps:P5 <http://www.wikidata.org/.well-known/genid/x> .
<https://en.wikipedia.org/wiki/Ada> a schema:Article ; schema:about wd:Q1 ; schema:name "Ada"@en .
wd:P1 a wikibase:Property ; schema:name "employer"@en ; schema:description "whom for"@en ;
    wikibase:directClaim wdt:P1 .
wdt:P1 a owl:ObjectProperty .
wdno:P4 a owl:Class ; owl:complementOf [ a owl:Restriction ; owl:onProperty wdt:P4 ] .
"""


def triples(rows):
    return sorted((r.subject.id, r.relation.id, r.object) for r in rows if isinstance(r, Row))


@pytest.mark.parametrize("seed", range(3))
def test_an_export_gives_its_best_ranked_statements_in_any_order(load, seed):
    lines = rdflib.Graph().parse(data=PREFIXES + EXPORT).serialize(format="nt").splitlines()
    random.Random(seed).shuffle(lines)
    rows = load("\n".join(lines), "a.nt")
    assert triples(rows) == [
        ("Q1", "P1", Name(id="Q2")),
        ("Q1", "P2", Literal(Kind.NUMBER, "1.50")),
        ("Q1", "P2", Literal(Kind.TEXT, "007")),
        ("Q1", "P8", Literal(Kind.TEXT, "https://a.org/Ada")),
    ]
    others = {(type(row), row[0]) for row in rows if not isinstance(row, Row)}
    assert others == {(EntityRow, Name("Ada", "Q1")), (RelationRow, Name("employer", "P1"))}


@pytest.mark.parametrize(
    ("precision", "kind", "label"),
    [
        (11, Kind.DATE, "1952-03-01"),
        (10, Kind.DATE, "1952-03"),
        (9, Kind.DATE, "1952"),
        (8, Kind.TEXT, "1950s"),
        (7, Kind.TEXT, "20th century"),
        (6, Kind.TEXT, "about 1952"),
    ],
)
def test_a_date_has_the_precision_of_its_value_node(load, precision, kind, label):
    time = '"1952-03-01T00:00:00Z"^^xsd:dateTime'
    text = f"""wd:Q1 wdt:P1 {time} ; p:P1 s:a . s:a ps:P1 {time} ; psv:P1 v:x .
        v:x a wikibase:TimeValue ; wikibase:timePrecision {precision} ."""
    assert triples(load(PREFIXES + text, "a.ttl")) == [("Q1", "P1", Literal(kind, label))]


def test_a_wikipedia_page_that_is_no_sitelink_is_a_thing(load):
    page = "https://en.wikipedia.org/wiki/Ada"
    fact, entity = load(PREFIXES + f'<{page}> a schema:Person ; schema:name "Ada" .', "a.ttl")
    assert (fact.subject.id, entity.name) == (page, Name("Ada", page))


def test_the_statements_of_a_real_export_give_what_its_truthy_triples_do(shared_data, load):
    path = shared_data / "rdf" / "wikidata_Q42.ttl"
    lines = rdflib.Graph().parse(path).serialize(format="nt").splitlines()
    full = load("\n".join(line for line in lines if "/prop/direct/" not in line), "full.nt")
    truthy = load("\n".join(line for line in lines if "/prop/direct/" in line), "truthy.nt")

    def links(rows):
        return {row[:3] for row in rows if isinstance(row, Row) and isinstance(row.object, Name)}

    rows = list(read(path, edits=False))
    assert links(full) == links(truthy) == links(rows)
    assert (Name(id="Q42"), Name(id="P19"), Name(id="Q350")) in links(rows)
    assert {row.subject.id for row in rows if isinstance(row, Row)} == {"Q42"}


def test_an_infobox_only_fills_what_dbpedias_ontology_leaves_empty(load):
    text = """<e:a> dbp:birthPlace "Tide, Norland" ; dbo:birthPlace <e:tide> ; dbo:wikiPageID 7 .
        <e:b> dbp:birthPlace <e:quay> ; dbp:hat <e:cap> ."""
    assert triples(load(PREFIXES + text, "a.ttl")) == [
        ("e:a", "http://dbpedia.org/ontology/birthPlace", Name(id="e:tide")),
        ("e:b", "http://dbpedia.org/ontology/birthPlace", Name(id="e:quay")),
        ("e:b", "http://dbpedia.org/property/hat", Name(id="e:cap")),
    ]
