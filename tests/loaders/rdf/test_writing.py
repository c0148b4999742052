import io

import pytest
import rdflib

from factmend.graph.rows import EntityRow, Name, Op, RelationRow, Row
from factmend.graph.values import Kind, Literal
from factmend.loaders.rdf.writing import write_rdf

ADA, NAMESAKE = Name("Ada Quill", "name:ada quill"), Name("Ada Quill", "Q42")
KNOWS = Name("knows", "http://e.org/knows")

pytestmark = pytest.mark.parametrize("syntax", ["nt", "ttl"])


@pytest.fixture
def again(load, syntax):
    """Rows as they are read back, once rdflib too has read them."""

    def again(*rows):
        stream = io.StringIO()
        write_rdf(rows, stream, syntax)
        assert rdflib.Graph().parse(data=stream.getvalue(), format=syntax)
        return load(stream.getvalue(), f"out.{syntax}")

    return again


def bare(value):
    return Name(id=value.id) if isinstance(value, Name) else value


def facts_in(rows):
    return [(*map(bare, r[:5]), r.source, r.note) for r in rows if isinstance(r, Row)]


def test_values_keep_their_kind_and_spelling(again):
    texts = ['"a" \\ b\n\tc\u2028\x85\x01é😀', "12", "<e:a>"]
    dates = ["-0044", "1952-03", "1952-03-11", "1952-03-11T08:05", "1952-03-11T08:05:00.50+01:00"]
    kinds = {Kind.TEXT: texts, Kind.DATE: dates, Kind.NUMBER: ["1.50", "-3", "2E5", "1952"]}
    rows = [Row(ADA, KNOWS, Literal(kind, text)) for kind in kinds for text in kinds[kind]]
    assert facts_in(again(*rows)) == facts_in(rows)


@pytest.mark.parametrize(
    "id",
    [
        *("P19", "a b%20<c>", "_:b1", "urn:factmend:entity:x", "http://e.org/é"),
        "http://www.wikidata.org/entity/Q42",
        "http://www.w3.org/2000/01/rdf-schema#label",
        "http://www.w3.org/2002/07/owl#sameAs",
        "http://dbpedia.org/property/name",
    ],
)
def test_any_id_serves_for_an_entity_and_a_relation_at_once(again, id):
    row = Row(Name("thing", id), Name("link", id), Name("other", "http://e.org/b"))
    rows = again(row)
    assert facts_in(rows) == facts_in([row])
    named = {(type(one), one.name) for one in rows[1:]}
    assert named == {(EntityRow, row.subject), (RelationRow, row.relation), (EntityRow, row.object)}


def test_namesakes_aliases_and_declarations_come_back(again):
    declared = RelationRow(KNOWS, ("has met",), False, "Whom does {} know?", "{} knows")
    _, declaration, *named = again(declared, EntityRow(ADA, ("AQ",)), Row(ADA, KNOWS, NAMESAKE))
    assert declaration[2:5] == declared[2:5]
    assert {row[:2] for row in named} == {(ADA, ("AQ",)), (NAMESAKE, ()), declared[:2]}


def test_sources_and_ops_come_back_once(again):
    one = Literal(Kind.NUMBER, "1")
    rows = [
        Row(ADA, KNOWS, NAMESAKE, source="diary", note="p. 3"),
        Row(ADA, KNOWS, one, source="diary"),
        Row(ADA, KNOWS, ADA, Op.RETRACT),
        Row(ADA, KNOWS, one, old_object=NAMESAKE),
        Row(NAMESAKE, KNOWS, None, Op.LIFT),
    ]
    assert facts_in(again(*rows)) == facts_in(rows)
