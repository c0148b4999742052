"""Each invariant is broken in a real store, behind factmend's back, and must be named."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

import factmend
from factmend.graph import verify
from factmend.graph.neo4j.addresses import Addresses
from factmend.graph.records import Change, Entity, Slot
from tests.graph.histories import WORLD, grow

AUTHOR = "sTI\x1fauth"
MEMBER = "sNO\x1fmemb"


class Sql:
    def __init__(self, target):
        self._path = target["target"]

    def run(self, sql, *values):
        with closing(sqlite3.connect(self._path)) as db, db:
            return db.execute(sql, values).fetchall()

    def drop_commit(self, commit):
        self.run("DELETE FROM commits WHERE id = ?", commit.id)

    def set_commit(self, commit, body):
        self.run("UPDATE commits SET body = ? WHERE id = ?", body, commit.id)

    def set_record(self, commit, key, state):
        at = "WHERE lane = ? AND number = ? AND key = ?"
        if state is None:
            self.run(f"DELETE FROM records {at}", *commit.lanes[0], key)
        else:
            self.run(f"UPDATE records SET state = ? {at}", state, *commit.lanes[0], key)

    def drop_terms(self, key):
        self.run("DELETE FROM terms WHERE key = ?", key)

    def drop_ref(self, name):
        self.run("DELETE FROM refs WHERE name = ?", name)

    def add_record(self, lane, number):
        self.run("INSERT INTO records VALUES (1, 'eX', ?, ?, 'null')", lane, number)


class Cypher:
    def __init__(self, target, cypher):
        self._cypher, self._at = cypher, Addresses(target["graph"])

    def run(self, query, **values):
        return self._cypher(query, graph=self._at.name, start=self._at.graph, **values)

    def _change(self, label, address, change, **values):
        query = f"MATCH (n:Factmend{label} {{address: $address}}) {change} RETURN count(*)"
        assert self.run(query, address=address, **values)[0][0]

    def on_record(self, commit, key, change, **values):
        address = self._at.key(key) + self._at.commit(*commit.lanes[0])[24:]
        self._change("Record", address, change, **values)

    def on_commit(self, commit, change, **values):
        self._change("Commit", self._at.text(commit.id), change, **values)

    def on_ref(self, name, change):
        self._change("Branch", self._at.text(name), change)

    def on_fact(self, key, change):
        match = "MATCH (s)-[f:FACTMEND_FACT {slot: $slot}]->(o) WHERE f.until > 0"
        self.run(f"{match} {change}", slot=self._at.key(key))

    def drop_commit(self, commit):
        self.on_commit(commit, "DELETE n")

    def set_commit(self, commit, body):
        self.on_commit(commit, "SET n.body = $body", body=body)

    def set_record(self, commit, key, state):
        self.on_record(commit, key, "DELETE n" if state is None else "SET n.state = $s", s=state)

    def drop_terms(self, key):
        self.run(
            "MATCH (t:FactmendTerm {target: $key}) WHERE t.address STARTS WITH $start DELETE t",
            key=self._at.key(key),
        )

    def drop_ref(self, name):
        self.on_ref(name, "DELETE n")

    def add_record(self, lane, number):
        at = self._at.commit(lane, number)
        record = {"address": self._at.key("eX") + at[24:], "position": at + "e", "key": "eX"}
        self.run("CREATE (r:FactmendRecord) SET r = $r, r.state = 'null'", r=record)


@pytest.fixture
def raw(target, request):
    return Cypher(target, request.getfixturevalue("cypher")) if target["auth"] else Sql(target)


def assert_named(target, fault, made=None):
    """`{load}` in the pattern stands for the id of that commit."""
    with factmend.connect(**target) as kb:
        found = kb.verify()
    pattern = fault.format(**{name: commit.id for name, commit in (made or {}).items()})
    assert not found
    assert any(re.search(pattern, problem) for problem in found.problems), found.problems


def test_a_sound_graph_is_true_and_counted(kb):
    assert kb.verify() == verify.Verification()
    made = grow(kb)
    found, records = kb.at("v1").verify(), sum(commit.tally.records for commit in made.values())
    assert found
    assert str(found) == f"No problems in 9 commits, {records} records, 4 branches and 2 tags."


def rewrite(name, /, **fields):
    def damage(raw, made):
        raw.set_commit(made[name], json.dumps(json.loads(made[name].encode()) | fields))

    return damage


HISTORY_DAMAGE = [
    (lambda raw, made: raw.drop_commit(made["merge"]), "branch 'main' names commit {merge}"),
    (lambda raw, made: raw.drop_commit(made["gone"]), "tag 'lost' names commit {gone}"),
    (lambda raw, made: raw.drop_commit(made["gone"]), "deleted branch '~2' names commit"),
    (lambda raw, made: raw.drop_commit(made["revert"]), "number 3 of the branch 'main' is missing"),
    (lambda raw, made: raw.set_commit(made["edit"], "{"), "number 2 of the branch 'main' .*unread"),
    (lambda raw, made: raw.set_commit(made["side"], "[]"), "{side}"),
    (rewrite("edit", parent="0" * 12), "Commit {edit} names the parent 0+, but follows {load}"),
    (rewrite("draft", parent="0" * 12), "parent of commit {draft}, 0+, is missing"),
    (rewrite("draft", lanes=[[1, 1], [0, 2]]), "lanes of commit {draft}"),
    (rewrite("edit", generation=7), "Commit {edit} has the generation 7, not 2"),
    (rewrite("edit", generation="two"), "number 2 of the branch 'main'"),
    (rewrite("edit", merged="0" * 12), "Commit {edit} merged commit 0+, which is missing"),
    (rewrite("edit", name="other"), "Commit {edit} is filed under another"),
    (lambda raw, made: raw.drop_ref("side"), "lane 3, where no branch reaches"),
]


@pytest.mark.parametrize(("damage", "fault"), HISTORY_DAMAGE, ids=[f for _, f in HISTORY_DAMAGE])
def test_a_damaged_history_is_named(kb, target, raw, damage, fault):
    made = grow(kb)
    damage(raw, made)
    assert_named(target, fault, made)


def slot(base=(), edits=()):
    claims = [[value, "", "", "", None, *op] for value, *op in (*base, *edits)]
    return json.dumps([claims[: len(base)], claims[len(base) :]])


@pytest.mark.parametrize(
    ("key", "state", "fault"),
    [
        (AUTHOR, None, "Commit {load} has 12 records, but wrote 13"),
        ("eMA", '["Mara Moss",[],[],"world"]', "records of commit {load} have changed"),
        ("eMA", "[1", "{load}, the entity 'MA' cannot be read"),
        ("eMA", "[1,[],[],null]", "entity 'MA' has a field that is not text"),
        ("eMA", '["\\ud800",[],[],null]', "entity 'MA' has a field that is not text"),
        ("rauth", '["a",[],[],null,"yes","",""]', "relation 'auth' holds neither"),
        (MEMBER, slot([["eBE"], ["eAD"]]), r"slot \('NO', 'memb'\) has claims .* out of order"),
        (MEMBER, slot(edits=[["eAD", "set"], ["eBE", "set"]]), "'set' that does not lead"),
        (MEMBER, slot(edits=[["eAD", "add"], ["eBE", "set"]]), "'set' that does not lead"),
        (MEMBER, slot([["?"]]), "value of no known type"),
        (MEMBER, slot([[""]]), "value of no known type"),
        (MEMBER, slot(), "has no claims"),
        (MEMBER, slot([["eNobody"]]), "names the entity 'Nobody', which does not exist"),
        ("rmemb", "null", "names the relation 'memb', which does not exist"),
    ],
)
def test_a_damaged_record_is_named(kb, target, raw, key, state, fault):
    made = {"load": kb.load(WORLD, name="world")}
    raw.set_record(made["load"], key, state)
    assert_named(target, fault, made)


@pytest.mark.parametrize("key", ["eMA", "eTI", "rauth"])
def test_a_name_that_is_removed_while_a_slot_uses_it_is_named(kb, target, raw, key):
    kb.load(WORLD, name="world")
    renamed = {"subject": "Ebb", "relation": "writer", "object": "M. Voss"}
    made = {"rename": kb.branch("b").load([WORLD[0] | renamed], name="world")}
    raw.set_record(made["rename"], key, "null")
    assert_named(target, f"{{rename}} removes the .* '{key[1:]}', which the slot .'TI'", made)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda raw: raw.drop_terms("eMA"), "index lacks a term of the entity 'MA'"),
        (lambda raw: raw.drop_terms(AUTHOR), r"index lacks a term of the slot \('TI', 'auth'\)"),
        (lambda raw: raw.add_record(0, 2), "entity 'X' is at number 2 of lane 0, where no branch"),
        (lambda raw: raw.add_record(0, 3), "entity 'X' is at number 3 of lane 0, where no branch"),
        (lambda raw: raw.add_record(5, 1), "entity 'X' is at number 1 of lane 5, where no branch"),
    ],
)
def test_a_lost_term_and_a_stray_record_are_named(kb, target, raw, damage, fault):
    kb.load(WORLD)
    damage(raw)
    assert_named(target, fault)


def test_the_list_of_problems_is_capped(kb, raw, monkeypatch):
    monkeypatch.setattr(verify, "MAX_PROBLEMS", 2)
    kb.load(WORLD)
    for key in ("eMA", "eTI", "eNO"):
        raw.drop_terms(key)
    found = kb.verify()
    assert (len(found.problems), found.more_problems) == (2, 1)


def test_a_damaged_file_gives_problems_whichever_page_is_hit(tmp_path):
    path = tmp_path / "facts.db"
    with factmend.connect(path) as kb:
        grow(kb)
    whole = path.read_bytes()
    with closing(sqlite3.connect(path)) as db:
        roots = db.execute("SELECT rootpage FROM sqlite_master WHERE rootpage > 0").fetchall()
    for (page,) in roots:
        path.write_bytes(whole[: 4096 * (page - 1)] + b"\xa5" * 4096 + whole[4096 * page :])
        assert_named({"target": path}, "SQLite reports")


RECORD_TWICE = "CREATE (m:FactmendRecord) SET m = properties(n)"
NEO4J_DAMAGE = [
    (lambda raw, c: raw.on_record(c, "eMA", RECORD_TWICE), "entity 'MA' .* is there twice"),
    (lambda raw, c: raw.on_record(c, "eMA", "SET n.position = 'x'"), "'MA' .* a wrong position"),
    (lambda raw, c: raw.on_record(c, "eMA", "REMOVE n.address"), "'MA' .* a wrong address"),
    (lambda raw, c: raw.on_record(c, "eMA", "SET n.key = 'eBE'"), "'BE' .* a wrong address"),
    (lambda raw, c: raw.on_record(c, "eMA", "REMOVE n.key"), "has lost its key"),
    (lambda raw, c: raw.on_record(c, "eMA", "REMOVE n.state"), "entity 'MA' cannot be read"),
    (lambda raw, c: raw.on_record(c, AUTHOR, "SET n.names = []"), "'auth'.* lists other names"),
    (lambda raw, c: raw.on_commit(c, "SET n.batch = 'x'"), "Commit {load} is filed under"),
    (lambda raw, c: raw.on_commit(c, "SET n.staged = true"), "number 1 of lane 0 is still marked"),
    (lambda raw, c: raw.on_ref("main", "SET n.head = 4"), "branch 'main' has the head 4"),
    (lambda raw, c: raw.on_ref("main", "SET n.commit = '{'"), "branch 'main' cannot be read"),
    (lambda raw, c: raw.on_ref("main", "SET n.name = 'other'"), "'other' has a wrong address"),
    (lambda raw, c: raw.on_ref("draft", "SET n.lane = 0"), "shares the lane 0"),
    (lambda raw, c: raw.on_ref("draft", "SET n.lane = 9"), "a new branch could get too"),
    (
        lambda raw, c: raw.on_ref("draft", "SET n.commit = replace(n.commit, 'load', 'lord')"),
        "branch 'draft' names commit {load}, but its copy differs",
    ),
    (lambda raw, c: raw.on_fact(AUTHOR, "DELETE f"), "other facts for the slot .'TI'"),
    (lambda raw, c: raw.on_fact(AUTHOR, "SET f.origin = 'edit'"), "other facts for the slot"),
    (
        lambda raw, c: raw.on_fact(AUTHOR, "CREATE (s)-[g:FACTMEND_FACT]->(o) SET g = f{.*}"),
        "other facts for the slot",
    ),
    (lambda raw, c: raw.on_fact(AUTHOR, "SET f.slot = f.slot + '0'"), "where main has no slot"),
    (lambda raw, c: raw.on_fact(AUTHOR, "SET f.relation = 'x'"), "labels the relation 'auth'"),
    (lambda raw, c: raw.on_fact(AUTHOR, "SET o.label = 'x'"), "labels the entity 'MA' as 'x'"),
    (lambda raw, c: raw.on_fact(AUTHOR, "DETACH DELETE s"), "picture lacks the entity 'TI'"),
]


@pytest.mark.parametrize(("damage", "fault"), NEO4J_DAMAGE, ids=[f for _, f in NEO4J_DAMAGE])
def test_damage_to_what_only_neo4j_keeps_is_named(neo4j_kb, neo4j_target, cypher, damage, fault):
    made = {"load": neo4j_kb.load(WORLD, name="world")}
    neo4j_kb.branch("draft")
    neo4j_kb.edit("Norland", "founded", "1953")
    damage(Cypher(neo4j_target, cypher), made["load"])
    assert_named(neo4j_target, fault, made)


def test_what_a_neo4j_writer_has_staged_is_no_fault(neo4j_kb, monkeypatch):
    monkeypatch.setattr("factmend.graph.neo4j.writer.CHUNK", 1)
    commit, store = neo4j_kb.load(WORLD), neo4j_kb._history.store
    held = store.read(commit.lanes, ["eMA", AUTHOR], follow=False)
    assert isinstance(held[AUTHOR], Slot)
    with store.write("main") as writer:
        writer.put([Change("eMA", held["eMA"], Entity("MA", "Renamed"))])
        writer.put([Change(AUTHOR, held[AUTHOR], None), Change("eX", None, Entity("X", "X"))])
        assert next(store.changed(0, 1, 2))
        assert neo4j_kb.verify().problems == []
    assert neo4j_kb.verify().problems == []
