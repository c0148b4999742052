"""Reading a team's own Neo4j. The server is shared, so each test reads only labels of its own."""

import uuid
from functools import partial

import pytest
from neo4j import GraphDatabase

import factmend
from benchmarks.property_graph import SHARES, Team, steps
from factmend import FactmendError


class Source:
    """In its Cypher, `:_Person` is the test's own label for people."""

    def __init__(self, server, driver):
        self.server, self.driver, self.prefix = server, driver, f"T{uuid.uuid4().int % 10**12}"

    def run(self, cypher, **values):
        return self.driver.execute_query(cypher.replace(":_", f":{self.prefix}"), values).records

    def labels(self):
        return [name for (name,) in self.run("CALL db.labels()") if name.startswith(self.prefix)]

    def into(self, kb, *labels, **options):
        chosen = [self.prefix + label for label in labels or ["Person"]]
        return kb.load(self.server.url, labels=chosen, source_auth=self.server.auth, **options)


@pytest.fixture
def source(neo4j_server):
    with GraphDatabase.driver(neo4j_server.url, auth=neo4j_server.auth) as driver:
        source = Source(neo4j_server, driver)
        yield source
        for label in source.labels():
            source.run(f"MATCH (n:`{label.replace('`', '``')}`) DETACH DELETE n")


@pytest.fixture
def kb(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        yield kb


def triples(kb):
    return {(str(fact.subject), str(fact.relation), str(fact.object)) for fact in kb.facts()}


def said(commit):
    return " ".join(commit.report.warnings)


def test_a_graph_is_read_corrected_changed_and_read_again(source, target, tmp_path):
    team = Team(source.driver, 120, source.prefix)
    with factmend.connect(**target) as kb:
        # A label that is only `Country` would give this alias by itself.
        kb.relation("located in", aliases=["country"])
        assert steps(kb, team, partial(source.into, kb, *SHARES), 3, tmp_path) == []


def test_properties_become_typed_values(source, kb):
    source.run(
        """CREATE (:_Person {id: 1, name: 'Ada', birthDate: date('1952-03-11'), code: '007',
        founded: date({year: -500, month: 4, day: 21}), height: 1.5, age: 40, active: true,
        seen: datetime('2020-01-02T03:04:05+01:00[Europe/Berlin]'), joined: '2019-05-01',
        starts: localtime('09:30'), term: duration('P2Y'), skills: ['Go', 'Rust'], none: [],
        days: [date('2020-01-01')], home: point({latitude: 52.5, longitude: 13.4}), blank: ' '})"""
    )
    assert not source.into(kb).report.warnings
    assert {(str(f.relation), str(f.object), f.object.kind) for f in kb.facts()} == {
        ("birth date", "1952-03-11", "date"),
        ("founded", "-0500-04-21", "date"),
        ("seen", "2020-01-02T03:04:05+01:00", "date"),
        ("joined", "2019-05-01", "date"),
        ("days", "2020-01-01", "date"),
        ("height", "1.5", "number"),
        ("age", "40", "number"),
        ("code", "007", "text"),
        ("active", "true", "text"),
        ("starts", "09:30:00", "text"),
        ("term", "P2Y", "text"),
        ("skills", "Go", "text"),
        ("skills", "Rust", "text"),
        ("home", "52.5, 13.4", "text"),
    }


def test_what_is_no_fact_is_skipped_and_reported(source, kb):
    skipped = {
        "features": [0.5] * 384,
        "embedding": [0.1, 0.2],
        "photo": b"\x01\x02",
        "essay": "x" * 100_001,
        "visits": list(range(1001)),
        "ratio": float("nan"),
        "broken": "a\0b",
    }
    cypher = "CREATE (n:_Person {id: 1, name: 'Ada'})-[:KNOWS {since: 2019}]->(n) SET n += $more"
    source.run(cypher, more=skipped)
    commit = source.into(kb)
    assert triples(kb) == {("Ada", "knows", "Ada")}
    assert [key for key in skipped if key not in said(commit)] == []
    assert commit.report.ignored_columns == ["KNOWS.since"]


def test_labels_types_and_properties_can_be_chosen(source, kb):
    source.run(
        """CREATE (a:_Person {login: 'ada', staffNo: 7, name: 'A.'})-[:WORKS_FOR]->(:_Firm {id: 7,
        title: 'Tide'}), (a)-[:LIKES]->(a), (a)-[:WORKS_FOR]->(:_Secret {name: 'Plan'})"""
    )
    choice = {"types": ["WORKS_FOR"], "name_property": "login", "id_property": "staffNo"}
    commit = source.into(kb, "Person", "Firm", **choice)
    assert triples(kb) == {("ada", "works for", "Tide"), ("ada", "name", "A.")}
    (fact,) = kb.get("ada", "works for")
    assert (fact.subject.id, fact.object.id) == tuple(
        f"{source.prefix}{label}:7" for label in ("Person", "Firm")
    )
    assert source.server.auth[1] not in commit.name


def test_another_selection_leaves_the_first_alone_and_shares_its_entities(source, kb):
    source.run("CREATE (:_Person:_Pilot {id: 1, name: 'Ada', age: 4}), (:_Person {id: 2, age: 5})")
    source.into(kb)
    assert source.into(kb, "Pilot").report.new_entities == 0
    assert len(triples(kb)) == 2


def test_a_vague_type_is_also_known_by_the_label_that_it_leads_to(source, kb):
    source.run(
        """CREATE (a:_Person {name: 'Ada'})-[:PART_OF]->(:_Team {name: 'Red'}),
        (a)-[:BELONGS_TO]->(:_Club {name: 'Chess'}), (a)-[:BELONGS_TO]->(:_Team {name: 'Blue'})"""
    )
    source.into(kb, "Person", "Team", "Club")
    aliases = {str(fact.relation): fact.relation.aliases for fact in kb.facts()}
    assert aliases == {"part of": (f"{source.prefix.lower()}team",), "belongs to": ()}


def test_nodes_with_no_name_are_still_told_apart(source, kb):
    source.run(
        """CREATE (:_Person {firstName: 'Ada', last_name: 'Quill', age: 1}), (:_Person {id: 'Bo',
        age: 2}), (:_Person {id: 3, age: 3}), (:_Person {age: 4}), (:_Person {age: 5})"""
    )
    assert "name_property" in said(source.into(kb))
    names = {age: name for name, relation, age in triples(kb) if relation == "age"}
    assert [names[age] for age in "123"] == ["Ada Quill", "Bo", f"{source.prefix}Person 3"]
    assert names["4"] != names["5"]
    assert not source.into(kb)


def test_edits_stay_with_their_nodes_as_namesakes_come_and_go(source, kb):
    def rebuild(*towns):
        source.run("MATCH (n:_Person|_Town) DETACH DELETE n")
        cypher = "CREATE (:_Person {name: 'Ada'})-[:LIVES_IN]->(:_Town {name: town})"
        source.run(f"UNWIND $towns AS town {cypher}", towns=towns)
        source.into(kb, "Person", "Town")
        homes = {str(fact.object): fact.subject for fact in kb.get("Ada", "lives in")}
        assert sorted(homes) == sorted(towns)
        return homes

    first = rebuild("Oslo")["Oslo"]
    homes = rebuild("Bergen", "Oslo", "Tromso")
    assert homes["Oslo"] == first
    assert len(set(homes.values())) == 3
    kb.edit(homes["Tromso"], "role", "pilot")
    assert rebuild("Tromso", "Oslo", "Bergen") == homes
    assert rebuild("Tromso")["Tromso"] == kb.get("Ada", "role")[0].subject


def test_a_node_keeps_its_id_when_it_gets_a_commoner_label_or_an_id(source, kb):
    source.run("CREATE (:_Person {id: 1, name: 'Ada', age: 4}), (:_Person {name: 'Bo', age: 5})")
    source.into(kb, name="staff")
    source.run("MATCH (n:_Person) SET n:_Active, n.id = coalesce(n.id, 2)")
    assert not source.into(kb, "Person", "Active", name="staff")


def test_a_label_is_only_ever_text(source, kb):
    odd = "x`) DETACH DELETE n //"
    source.run(f"CREATE (:`{source.prefix}{odd.replace('`', '``')}` {{name: 'Ada', age: 4}})")
    source.into(kb, odd)
    assert triples(kb) == {("Ada", "age", "4")}
    assert not source.into(kb, odd)


def test_factmends_own_nodes_are_not_read(source, neo4j_server):
    source.run(
        """CREATE (:_Person {id: 1, name: 'Ada', age: 4})-[:KNOWS]->
        (:_Person:FactmendNote {name: 'Own', age: 1})"""
    )
    with factmend.connect(neo4j_server.url, graph=source.prefix, auth=neo4j_server.auth) as kb:
        source.into(kb)
        assert triples(kb) == {("Ada", "age", "4")}
        with pytest.raises(FactmendError, match="no relationship of the type"):
            source.into(kb, types=["FACTMEND_FACT"])


def test_a_mistyped_choice_is_refused_with_what_there_is(source, kb):
    source.run("CREATE (a:_Person {name: 'Ada', staffNo: 7})-[:WORKS_FOR]->(a)")
    for labels, options, hint in [
        (["Persn"], {}, f"choose from '{source.prefix}Person'"),
        ([], {"types": ["works_for"]}, "choose from 'WORKS_FOR'"),
        ([], {"id_property": "staffno"}, "choose from 'staffNo', 'name'"),
        ([], {"source_database": "absent"}, "no database 'absent'"),
    ]:
        with pytest.raises(FactmendError, match=hint):
            source.into(kb, *labels, **options)
    assert kb.log() == []


def test_the_source_has_credentials_of_its_own(source, kb, monkeypatch):
    source.run("CREATE (:_Person {id: 1, name: 'Ada', age: 4})")
    load = partial(kb.load, source.server.url, labels=source.labels())
    monkeypatch.delenv("NEO4J_PASSWORD", raising=False)
    monkeypatch.delenv("FACTMEND_FROM_PASSWORD", raising=False)
    with pytest.raises(FactmendError, match=r"FACTMEND_FROM_PASSWORD, or pass source_auth\."):
        load()
    monkeypatch.setenv("FACTMEND_FROM_USERNAME", source.server.auth[0])
    monkeypatch.setenv("FACTMEND_FROM_PASSWORD", source.server.auth[1])
    assert load()


@pytest.mark.parametrize("scheme", ["neo4j://", "neo4j:/", "https://"])
def test_a_url_that_cannot_be_read_is_refused_without_its_password(kb, neo4j_server, scheme):
    with pytest.raises(FactmendError, match="URL") as caught:
        kb.load(f"{scheme}ada:s3cret@{neo4j_server.url.partition('://')[2]}")
    assert "s3cret" not in str(caught.value)


def test_a_graph_is_no_batch_of_edits(kb, neo4j_server):
    with pytest.raises(FactmendError, match="use load"):
        kb.apply(neo4j_server.url)
