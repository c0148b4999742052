"""A graph as format 1 wrote it, from literal rows and nodes: no code of today has a hand in it."""

import json
import sqlite3
import uuid
from contextlib import closing
from hashlib import blake2b

import pytest

import factmend
from factmend.graph.neo4j.server import Server
from factmend.graph.sqlite.migrations import MIGRATIONS
from tests.graph.histories import everything, read

LOAD, EDIT = "8a5809b5d815", "984ef04b647a"
SLOT = "sN\x1fc"
BASE = f'[["eO","world","","","{LOAD}"]]'
RECORDS = [
    ("eN", 1, '["Norland",[],[],"world"]'),
    ("eO", 1, '["Osk",[],[],"world"]'),
    ("rc", 1, '["capital",[],[],"world",false,"",""]'),
    (SLOT, 1, f"[{BASE},[]]"),
    (SLOT, 2, f'[{BASE},[["n1952","","","","{EDIT}","set"]]]'),
]
TERMS = [
    ("edited", SLOT),
    ("hc\x1feO\x1f", SLOT),
    ("hc\x1fn1952\x1f", SLOT),
    ("nnorland", "eN"),
    ("nosk", "eO"),
]


def body(id, parent, kind, name, number, **report):
    counts = ("added", "replaced", "removed", "unchanged", "hidden", "conflicts", "new_entities")
    nothing = dict.fromkeys(counts, 0) | {"new_relations": [], "inferred": {}}
    report = nothing | {"ignored_columns": [], "warnings": [], "more_warnings": 0} | report
    return json.dumps(
        {"id": id, "parent": parent, "kind": kind, "name": name, "message": "", "author": "ada"}
        | {"time": "2026-12-25T14:49:06.940750+00:00", "report": report, "lanes": [[0, number]]}
    )


NEW = {"new_entities": 2, "new_relations": ["capital"], "inferred": {"capital": "one"}}
COMMITS = [
    (LOAD, 1, "world", body(LOAD, "empty", "load", "world", 1, added=1, **NEW)),
    (EDIT, 2, "", body(EDIT, LOAD, "edit", "", 2, replaced=1)),
]


def write_rows(path, graph):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        for statement in MIGRATIONS[0]:
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {int.from_bytes(b'FMND')}")
        db.execute("PRAGMA user_version = 1")
        db.execute("INSERT INTO graphs VALUES (1, ?)", (graph,))
        db.execute("INSERT INTO branches VALUES (1, 'main', 0, ?)", (EDIT,))
        db.executemany("INSERT INTO commits VALUES (1, ?, 0, ?, ?, ?)", COMMITS)
        db.executemany("INSERT INTO records VALUES (1, ?, 0, ?, ?)", RECORDS)
        db.executemany("INSERT INTO terms VALUES (1, ?, ?)", TERMS)


def hashed(text):
    return blake2b(text.encode(), digest_size=12).hexdigest()


def write_nodes(cypher, graph):
    g = hashed(graph)

    def at(key):
        return g + key[0] + "".join(map(hashed, key[1:].split("\x1f")))

    def create(label, /, **properties):
        cypher(f"CREATE (n:Factmend{label}) SET n = $properties", properties=properties)

    main = {"graph": graph, "name": "main", "lane": 0, "head": 2, "lock": True, "expires": 1}
    create("Branch", address=g + hashed("main"), commit=COMMITS[1][3], **main)
    for id, number, name, text in COMMITS:
        place = f"{number:016x}"
        batch = g + hashed(name) + place
        create("Commit", address=g + hashed(id), position=g + place, batch=batch, body=text)
    for key, number, state in RECORDS:
        place, names = f"{number:016x}", [at("eO")] if key == SLOT else None
        position = g + place + key[0] + hashed(key)
        create(
            "Record", address=at(key) + place, position=position, key=key, state=state, names=names
        )
    for term, key in TERMS:
        start, _, value = term.partition("\x1f")
        address = g + hashed(start) + (value and value + key) + hashed(key)
        create("Term", address=address, target=at(key))
    for id, label in [("N", "Norland"), ("O", "Osk")]:
        create("Entity", address=at(f"e{id}"), graph=graph, id=id, label=label)
    create("Value", address=g + hashed("n1952"), graph=graph, label="1952", type="number")
    for label, to, value, origin, source, since, until in [
        ("Entity", at("eO"), "eO", "graph", "world", 1, 2),
        ("Value", g + hashed("n1952"), "n1952", "edit", "", 2, 2**63 - 1),
    ]:
        cypher(
            f"MATCH (s:FactmendEntity {{address: $s}}), (o:Factmend{label} {{address: $o}}) "
            "CREATE (s)-[f:FACTMEND_FACT]->(o) SET f = $fact",
            s=at("eN"),
            o=to,
            fact={"relation": "capital", "relation_id": "c", "origin": origin, "source": source}
            | {"slot": at(SLOT), "value": g + hashed(value), "since": since, "until": until},
        )


@pytest.fixture
def old(target, request, monkeypatch):
    if not target["auth"]:
        write_rows(target["target"], target["graph"])
        yield target
        return
    # The server's own format node may be in use, so another stands in for it.
    cypher, label = request.getfixturevalue("cypher"), f"Test{uuid.uuid4().hex}"
    with factmend.connect(**target | {"graph": label}) as kb:
        kb.edit("a", "b", "c")
    write_nodes(cypher, target["graph"])
    cypher(f"CREATE (:{label} {{name: 'factmend', version: 1}})")

    def redirected(run):
        own = f"(f:{label}"
        return lambda self, query, **v: run(self, query.replace("(f:FactmendFormat", own), **v)

    for name in ("on_leader", "read_fresh"):
        monkeypatch.setattr(Server, name, redirected(getattr(Server, name)))
    yield target
    assert cypher(f"MATCH (f:{label}) WITH f, f.version AS v DELETE f RETURN v")[0][0] > 1


def test_it_opens_whole_verifies_branches_merges_and_copies(old, triples, tmp_path):
    with factmend.connect(**old) as kb:
        assert [(c.id, c.author, c.tally) for c in kb.log()] == [
            (id, "ada", None) for id in (EDIT, LOAD)
        ]
        assert triples(kb) == [("Norland", "capital", "1952")]
        assert [str(fact.object) for fact in kb.at(LOAD).get("norland", "capital")] == ["Osk"]
        found = kb.verify()
        assert (found.problems, found.commits, found.records) == ([], 2, len(RECORDS))

        kb.tag("old", LOAD)
        kb.branch("draft", LOAD).edit("Osk", "river", "Ell")
        kb.merge("draft")
        kb.revert(EDIT)
        assert triples(kb) == [("Norland", "capital", "Osk"), ("Osk", "river", "Ell")]
        assert kb.verify().problems == []

        kb.copy(tmp_path / "copy.db")
        assert read({"target": tmp_path / "copy.db", "graph": old["graph"]}) == everything(kb)


def test_a_loss_shows_even_with_no_tally(tmp_path):
    write_rows(tmp_path / "old.db", "default")
    with closing(sqlite3.connect(tmp_path / "old.db")) as db, db:
        db.execute("DELETE FROM records WHERE key = 'eO'")
    with factmend.connect(tmp_path / "old.db") as kb:
        assert "names the entity 'O', which does not exist" in kb.verify().problems[0]
        with pytest.raises(factmend.FactmendError, match="source is damaged"):
            kb.copy(tmp_path / "copy.db")
