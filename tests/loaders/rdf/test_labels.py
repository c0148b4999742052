import gzip

import pytest

from factmend import FactmendError
from factmend.graph import spool
from factmend.graph.rows import EntityRow, Name, Notice, RelationRow, Row
from factmend.loaders import read

PREFIXES = """
@prefix : <http://e.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
"""
NORLAND = (
    PREFIXES
    + """
:a rdfs:label "Nordland"@de, "Norland"@en, "Norlande"@fr, "Norlândia"@pt, "Northland"@en-GB ;
   skos:altLabel "Norden"@de, "North"@en, "NL" ;
   :motto "Onward"@en, "Ever on"@en, "Onwards"@en-GB, "Vorwärts"@de .
"""
)


def rows_of(path, **options):
    return list(read(path, edits=False, options=options))


def names(rows):
    return [(type(row), *row[:2]) for row in rows if isinstance(row, EntityRow | RelationRow)]


@pytest.mark.parametrize(
    ("language", "label", "aliases", "mottoes"),
    [
        ("en", "Norland", {"Northland", "North", "NL"}, {"Onward", "Ever on"}),
        ("DE", "Nordland", {"Norden", "NL"}, {"Vorwärts"}),
        ("pt_BR", "Norlândia", {"NL"}, {"Onward", "Ever on"}),
        ("ja", "Norland", {"North", "NL"}, {"Onward", "Ever on"}),
        ("ja,fr,de", "Norlande", {"Nordland", "Norden", "NL"}, {"Vorwärts"}),
    ],
)
def test_names_and_texts_follow_the_language(save, language, label, aliases, mottoes):
    rows = rows_of(save(NORLAND, "a.ttl"), language=language)
    ((_, name, others),) = names(rows)
    assert (name.label, set(others)) == (label, aliases)
    assert {row.object.label for row in rows if isinstance(row, Row)} == mottoes
    assert f"skipped {4 - len(mottoes)} " in rows[-1].text


def test_a_language_must_be_a_tag(save):
    with pytest.raises(FactmendError, match="such as 'en'"):
        rows_of(save(NORLAND, "a.ttl"), language="German")


def test_labels_are_chosen_alike_however_many_went_to_disk(save, monkeypatch):
    lines = (f':n{n} rdfs:label "{tag}{n}"@{tag} .' for tag in ("de", "en") for n in range(700))
    path = save(PREFIXES + "\n".join(lines), "a.ttl")
    held = rows_of(path)
    monkeypatch.setattr(spool, "RUN", 100)
    assert rows_of(path) == held
    assert {row.name.label for row in held} == {f"en{n}" for n in range(700)}


def test_a_foaf_name_labels_a_thing_and_stays_a_fact(load):
    fact, entity = load(PREFIXES + ':a foaf:name "Ada Quill" .', "a.ttl")
    assert fact.object.label == entity.name.label == "Ada Quill"


def test_what_describes_a_property_is_no_fact(load):
    rows = load(
        PREFIXES + ':p rdfs:comment "x"; rdfs:label "leader"; rdfs:range :Person .', "a.ttl"
    )
    assert names(rows) == [(RelationRow, Name("leader", "http://e.org/p"), ())]
    assert not any(isinstance(row, Row) for row in rows)


KGTK = "node1\tnode2\nP1\t'Mohs\\' hardness'@en\nP1\t'Mohshärte'@de\nQ2\t'Earth'@en\n"


def test_kgtk_labels_name_properties_and_items(load):
    assert names(load(gzip.compress(KGTK.encode()), "labels.tsv.gz")) == [
        (RelationRow, Name("Mohs' hardness", "P1"), ()),
        (EntityRow, Name("Earth", "Q2"), ()),
    ]


def test_kgtk_aliases_are_known_by_the_name_of_the_file_or_by_repeated_ids(load):
    assert names(load(KGTK, "aliases.tsv"))[1] == (EntityRow, Name("", "Q2"), ("Earth",))
    notice, *rows = load(KGTK + "Q2\t'Terra'@en\n", "more.tsv")
    assert "read as aliases" in notice.text
    assert names(rows)[1] == (EntityRow, Name("", "Q2"), ("Earth", "Terra"))


def test_kgtk_descriptions_are_not_taken_for_labels(load):
    (notice,) = load(KGTK, "property_descriptions.tsv")
    assert isinstance(notice, Notice)


@pytest.mark.parametrize(
    ("text", "name", "kind", "label", "aliases"),
    [
        ('id,label\nP1,"Quill, Ada"\n', "a.csv", EntityRow, "Quill, Ada", ()),
        ("sep=;\r\nAlias;ID;\r\nboss;P1;\r\n\r\n", "a.txt", EntityRow, "", ("boss",)),
        ("Our words\n\nid,label\nP1,boss\n", "properties.csv", RelationRow, "boss", ()),
        ("Relation ID\tlabel\tlang\nP1\tChef\tde\nP1\tboss\ten", "a", RelationRow, "boss", ()),
        ("iri,name\nhttp://www.wikidata.org/entity/P1,boss", "a.csv", RelationRow, "boss", ()),
    ],
)
def test_a_table_of_ids_and_names_is_labels(load, text, name, kind, label, aliases):
    assert names(load(text, name)) == [(kind, Name(label, "P1"), aliases)]


@pytest.mark.parametrize("bad", ["b,Quill, Ada", ",Ada", "b"])
def test_a_bad_row_of_labels_is_refused_at_its_line(refusal, bad):
    assert refusal(f"id,label\na,Norland\n{bad}\n").line == 3
