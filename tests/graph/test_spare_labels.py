from itertools import permutations

import pytest

import factmend
from factmend.graph import mentions
from tests.graph.histories import copy_to

E = "http://e.org/"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
FILES = {
    "facts.nt": f"<{E}n1> <{E}p1> <{E}n2> .\n",
    "labels.nt": f'<{E}n1> {LABEL} "Norland" .\n<{E}p1> {LABEL} "leader" .\n',
    "aliases.csv": f"id,alias\n{E}p1,boss\n",
    "q.nt": "<{0}entity/Q1> <{0}prop/direct/P1> <{0}entity/Q2> .\n".format(
        "http://www.wikidata.org/"
    ),
    "property_labels.tsv": "node1\tnode2\nP1\t'leader'@en\nP2\t'capital'@en\nP3\t'port'@en\n",
    "property_aliases.tsv": "node1\tnode2\nP1\t'boss'@en\nP2\t'seat'@en\n",
}
UNDECLARED, PROPERTIES = list(FILES)[:3], list(FILES)[3:]


@pytest.fixture
def kb(target):
    with factmend.connect(**target) as kb:
        yield kb


@pytest.fixture
def load(kb, tmp_path):
    def load(name, into=kb):
        (tmp_path / name).write_text(FILES[name])
        return into.load(tmp_path / name)

    return load


def relations(kb):
    return [(relation.id, *relation.names) for relation in kb._view().relations()]


@pytest.mark.parametrize("order", list(permutations(UNDECLARED)), ids=" ".join)
def test_labels_that_do_not_say_what_they_name_reach_a_relation_in_any_order(kb, load, order):
    for name in order:
        load(name)
    assert [str(fact.object) for fact in kb.get("Norland", "boss")] == ["n2"]
    assert relations(kb) == [(f"{E}p1", "leader", "boss")]
    assert not kb._view().candidates(["leader", f"{E}p1"])
    assert not any(map(load, order))
    assert kb.verify()


@pytest.mark.parametrize("held", [600, mentions.HELD_BYTES])
def test_one_batch_may_hold_both(kb, tmp_path, monkeypatch, held):
    monkeypatch.setattr(mentions, "HELD_BYTES", held)
    (folder := tmp_path / "export").mkdir()
    for name in UNDECLARED:
        (folder / name).write_text(FILES[name])
    assert kb.load(folder).report.new_entities == 2
    assert relations(kb) == [(f"{E}p1", "leader", "boss")]


@pytest.mark.parametrize("order", list(permutations(PROPERTIES)), ids=" ".join)
def test_properties_that_no_fact_uses_are_no_relations(kb, load, order):
    reports = [load(name).report for name in order]
    assert relations(kb) == [("P1", "leader", "boss")]
    assert sum(len(report.new_relations) for report in reports) == 1
    assert not any(map(load, order))
    assert kb.verify()


def test_an_edit_by_label_makes_the_relation_and_a_revert_puts_it_back(kb, load):
    for name in PROPERTIES[1:]:
        load(name)
    commit = kb.edit("Norland", "Capital", "Tide")
    assert relations(kb) == [("P2", "capital", "seat")]
    kb.revert(commit)
    assert relations(kb) == []
    kb.edit("Norland", "P2", "Quay")
    assert [str(fact.object) for fact in kb.get("Norland", "seat")] == ["Quay"]


def test_an_edit_between_the_labels_and_the_facts_outranks_the_facts(kb, load):
    load("labels.nt")
    kb.edit("Norland", "leader", "Ada Quill")
    load("facts.nt")
    assert [str(fact.object) for fact in kb.get("Norland")] == ["Ada Quill"]


@pytest.mark.parametrize("id", ["x", "7"])
def test_an_entity_that_facts_use_keeps_its_label_to_itself(kb, id):
    kb.load([{"subject": "Norland", "subject_id": id, "relation": "port", "object": "Tide"}])
    kb.load([{"subject": "Tide", "relation_id": id, "object": "Quay"}])
    assert (id, id) in relations(kb)
    assert kb.get("Norland", "port")


def test_labels_are_merged_and_reverted_like_anything_else(kb, load):
    commit = load("property_labels.tsv")
    load("property_aliases.tsv", kb.branch("draft"))
    kb.edit("Norland", "port", "Tide")
    kb.merge("draft")
    load("q.nt")
    assert ("P1", "leader", "boss") in relations(kb)
    kb.revert(commit)
    assert kb.get("Norland", "port")
    assert kb.verify()


def test_a_relative_iri_is_named_from_its_last_part(kb, tmp_path):
    (tmp_path / "a.ttl").write_text("<#ada_quill> <leads> <../Norland> .")
    kb.load(tmp_path / "a.ttl")
    assert [str(fact.object) for fact in kb.get("Ada Quill", "leads")] == ["Norland"]


def test_wikidatas_property_labels_name_the_relations_of_an_export(shared_data, tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load(shared_data / "wikidata" / "property_labels.tsv.gz")
        kb.load(shared_data / "rdf" / "wikidata_Q42.ttl")
        facts = kb.get("Douglas Adams", "place of birth") + kb.get("Q42", "spouse")
        assert [fact.object.id for fact in facts] == ["Q350", "Q14623681"]
        assert len(relations(kb)) == len({fact.relation for fact in kb.facts()})


def test_a_copy_keeps_the_labels_that_no_fact_uses_yet(kb, load, target, tmp_path):
    labelled = load("property_labels.tsv")
    load("property_aliases.tsv")
    kb.edit("Norland", "port", "Tide")
    other = {**target, "graph": target["graph"] + "_copy"}
    # There and back, so that each store both gives and takes them.
    kb.copy(tmp_path / "between.db", graph="default")
    with factmend.connect(tmp_path / "between.db") as between:
        copy_to(between, other)
    with factmend.connect(**other) as twin:
        assert twin.verify().records == kb.verify().records
        assert twin.diff(labelled.id).definitions == kb.diff(labelled).definitions != []
        twin.edit("Norland", "Capital", "Quay")
        assert sorted(relations(twin)) == [("P2", "capital", "seat"), ("P3", "port")]
        assert twin.verify()


def test_a_revert_takes_labels_away_and_another_brings_them_back(kb, load):
    undone = kb.revert(load("property_labels.tsv"))
    tried = kb.branch("draft")
    tried.edit("Norland", "capital", "Tide")
    assert relations(tried) == [("name:capital", "capital")]
    kb.revert(undone)
    kb.edit("Norland", "capital", "Tide")
    assert relations(kb) == [("P2", "capital")]
    assert kb.verify()


@pytest.mark.parametrize("sides", list(permutations(PROPERTIES)), ids=" ".join)
def test_labels_aliases_and_facts_meet_through_a_merge_from_any_side(kb, load, sides):
    both, ours, theirs = sides
    load(both)
    load(theirs, kb.branch("draft"))
    load(ours)
    kb.merge("draft")
    assert relations(kb) == [("P1", "leader", "boss")]
    assert kb.edit("Q1", "boss", "Ada").report.replaced == 1
    assert kb.verify()


def test_both_sides_may_put_one_label_to_use(kb, load):
    load("property_labels.tsv")
    kb.branch("draft").edit("Norland", "capital", "Tide")
    kb.edit("Ebb", "capital", "Quay")
    merged = kb.merge("draft")
    assert relations(kb) == [("P2", "capital")]
    kb.revert(merged)
    assert [str(fact) for fact in kb.facts()] == ["Ebb — capital → Quay"]
    assert kb.verify()
