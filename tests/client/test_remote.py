"""A server's client gives what the knowledge base behind it does."""

import gzip
import inspect
import io
import subprocess
import sys
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pandas as pd
import pytest

import factmend
from factmend import Answer, FactmendError, KnowledgeBase, MergeConflict, StaleWrite
from factmend.errors import InputError
from factmend.graph.records import Entity
from factmend.graph.values import Kind, Literal
from tests.graph.histories import grow

OFFERED = {
    *("apply", "ask", "ask_many", "at", "branch", "branches", "close", "conflicts", "diff"),
    *("edit", "facts", "get", "head", "history", "load", "log", "revert"),
}
CSV = "subject,relation,object,desk\nNorland,capital,Ebb,3\nNorland,founded,03/04/1950,\n"
PAGE = "'''Norland''' is a country. Its capital is Ebb.{{Inconsistent|reason=See below}}\n"
QUOTING = "# Marks\n\nAn editor writes:\n\n```\nIt is Ebb.{{Inconsistent|reason=No}}\n```\n"
TURTLE = """@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:ebb rdfs:label "Ebb"@en ; :area 1.5e3 ; :motto "Onward"@en ; :in :sudland .
"""


class Echo:
    """A method that answers with the passages that it is given."""

    def __init__(self):
        self.batches, self.after_each = [], lambda: None

    def prepare(self, snapshot, llm):
        pass

    def answer(self, items):
        self.batches.append(len(items))
        self.after_each()
        return [Answer.to(item, repr(item.passages)) for item in items]


@pytest.fixture(scope="module")
def both(served_for_module, tmp_path_factory):
    """A graph with a little of everything, and a client of its server."""
    with factmend.connect(tmp_path_factory.mktemp("served") / "facts.db", method=Echo()) as kb:
        grow(kb)
        kb.load([{"title": "Norland", "text": "It is cold. It is far."}], name="notes")
        kb.load([("Tern", "berth", 1)], name="a")
        kb.load([("Tern", "berth", 2)], name="b")
        kb.load([("Tern", "berth", 3)], name="a")
        # Each has the other's id as its label.
        swapped = [("K2", "K9", "Asia"), ("K9", "K2", "Leeds")]
        kb.load([{"subject": s, "subject_id": i, "r": "in", "o": o} for s, i, o in swapped])
        with factmend.connect(served_for_module(kb)) as remote:
            yield kb, remote


def outcome(write):
    """Of a dry run, so that both ways start from one version."""
    try:
        commit = write()
    except FactmendError as error:
        return isinstance(error, InputError), str(error)
    return replace(commit, time=None), commit.diff, commit.diff.definitions


def test_every_read_is_equal(both):
    def reads(kb):
        (peak,) = both[0].get("K2")
        return [
            (kb.head, kb.branches(), kb.log(), kb.log(2), repr(kb)),
            (list(kb.facts()), list(kb.conflicts()), kb.get("norland"), kb.get("NO", "memb")),
            (kb.history("Tidewater", "author"), kb.history("Norland"), kb.history("x", "y")),
            (kb.diff("empty"), kb.diff("empty").definitions, kb.diff("draft", "v1")),
            (kb.get(peak.subject), kb.history(peak.subject, peak.relation, 1)),
        ]

    assert all(reads(both[0])[-1])
    for way in (lambda kb: kb, lambda kb: kb.at("main~5"), lambda kb: kb.branch("side")):
        assert reads(way(both[1])) == reads(way(both[0]))


SOURCES = {
    "tuples": lambda: [("Tern", "length", Decimal("1.500")), ("Tern", "built", date(1952, 3, 1))],
    "a generator": lambda: (("Skua", "mark", value) for value in ["007", 7, "7", True, 2.5]),
    "a doubt": lambda: [("Tern", "built", "03/04/1950")],
    "dicts": lambda: [
        {"subject": "Norlund", "relation": "code", "object": "12", "object_type": "text", "x": 1},
        {"subject": "Auk", "relation": "crew", "object": ["Ada", "Bo"], "relation_holds": "many"},
        {"subject": "Auk", "subject_aliases": ["Razorbill"]},
    ],
    "edits": lambda: [
        {"subject": "Norland", "relation": "member", "object": "Cy", "old_object": "Ben Oake"},
        {"subject": "Tidewater", "relation": "author", "op": "lift"},
    ],
    "a frame": lambda: pd.DataFrame({"name": ["Ebb", "Ore"], "area": [5.0, None]}),
    "passages": lambda: [{"title": "Norland", "text": PAGE}, {"title": "Sudland", "text": ""}],
    "sentences": lambda: ["The owner of Petrel is Ada Quill.", "Who owns Tern?"],
    "a bad row": lambda: [("a", "b", "c"), ("a", "b")],
    "nothing": list,
}


@pytest.mark.parametrize("call", ["load", "apply"])
@pytest.mark.parametrize("source", SOURCES)
def test_what_is_no_file_means_the_same(both, call, source):
    local, remote = (
        outcome(lambda kb=kb: getattr(kb, call)(SOURCES[source](), dry_run=True)) for kb in both
    )
    assert remote == local


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("all/länder.csv", {"dates": "dmy"}),
        ("all/länder.csv", {}),
        ("all/länder.csv", {"dates": "mdy", "name": "world", "replace": True, "strict": True}),
        ("all/länder.csv", {"dates": "dmy", "columns": {"note": "desk"}}),
        ("packed.csv.gz", {"dates": "dmy", "message": "Für März & 100%"}),
        ("all", {"dates": "dmy"}),
        ("-", {"dates": "dmy"}),
    ],
)
def test_so_do_files_folders_and_pipes(both, source, options, tmp_path, monkeypatch):
    (tmp_path / "all").mkdir()
    for name, text in {"länder.csv": CSV, "Norland.wiki": PAGE, "ebb.ttl": TURTLE}.items():
        (tmp_path / "all" / name).write_text(text)
    (tmp_path / "all" / "marks.md").write_text(QUOTING)
    (tmp_path / "packed.csv.gz").write_bytes(gzip.compress(CSV.encode()))
    folder, _, source = source.rpartition("/")
    monkeypatch.chdir(tmp_path / folder)
    found = []
    for kb in both:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
        found.append(outcome(lambda kb=kb: kb.load(source, dry_run=True, **options)))
    assert found[1] == found[0]
    assert found[0][0] is not True or not options


@pytest.mark.parametrize(
    "value", [Entity("1984", "Nineteen"), Literal(Kind.TEXT, "12"), Decimal("1.234"), "1952-03"]
)
def test_an_edit_keeps_its_value_s_kind_and_id(both, value):
    local, remote = (
        outcome(lambda kb=kb: kb.edit("Norland", "mark", value, note="n", dry_run=True))
        for kb in both
    )
    assert remote == local
    assert remote[0].kind == "edit"


@pytest.mark.parametrize(
    "line",
    [
        '["Row",["a",""],["b",""],["number","twelve",false],null,null,"","","",1]',
        '["Row",["",""],["b",""],["c",""],null,null,"","","",1]',
        '["Row",["a\\u0000",""],["b",""],["c",""],null,null,"","","",1]',
        '["Row",["a",""],["b",""],null,null,null,"","","",1]',
        '["Row",["a",""],["b",""],["c",""],"put",null,"","","",1]',
        '["Row",["a",""],["b",""],["c",""],[],null,"","","",1]',
        '["RelationRow",["b",""],[],null,"Who?","","",1]',
        '["PassageRow",["T",["A."],"",[[5,"x",""]]],"",1]',
        '["Notice",5]',
        '["Row",["a",',
    ],
)
def test_damaged_rows_are_refused(both, line, tmp_path):
    (path := tmp_path / "batch.factmend-rows").write_text(f'{{"factmend rows": 1}}\n{line}\n')
    with pytest.raises(InputError):
        both[1].load(path)


def test_a_stale_write_and_a_clashing_revert_keep_their_classes(both):
    errors = []
    for kb in both:
        with pytest.raises(StaleWrite) as stale:
            kb.edit("a", "b", "c", expect="v1")
        with pytest.raises(MergeConflict) as clash:
            kb.revert(kb.history("Tern", "berth")[-1].commit)
        errors.append((str(stale.value), str(clash.value), clash.value.conflicts))
    assert errors[1] == errors[0]
    assert errors[1][2]


def test_passages_reach_the_method_as_they_would(both):
    given = ["Plain text. More.", "", ("Norland", PAGE), ("Norland", ["Split.", "", "So."])]
    dated = {"title": date(1952, 3, 1), "text": PAGE}
    for passages in (given, [{"markdown": QUOTING}], [dated], dict([given[2]]), PAGE):
        local, remote = (kb.ask("Why?", passages=passages) for kb in both)
        assert remote == local
        assert "Inconsistent" in remote.text


def test_an_existing_branch_is_written_to_and_no_other_is_started(both):
    kb, remote = both
    head, commit = kb.head, remote.branch("idle").edit("Auk", "berth", 4)
    assert (kb.head, kb.branches()["idle"]) == (head, commit.id)
    with pytest.raises(FactmendError, match="no branch 'new', and starting one is not offered"):
        remote.branch("new")
    with pytest.raises(FactmendError, match="there already"):
        remote.branch("idle", "v1")
    assert "new" not in kb.branches()


def test_a_batch_is_split_to_the_server_s_limits_and_keeps_its_version(served, tmp_path):
    method = Echo()
    with factmend.connect(tmp_path / "facts.db", method=method) as kb:
        first = kb.edit("a", "b", 0)
        method.after_each = lambda: kb.edit("a", "b", len(method.batches))
        with factmend.connect(served(kb, max_questions=3, max_body=2000)) as remote:
            answers = remote.ask_many(asked := [f"Who is {n}?" for n in range(10)])
            with pytest.raises(FactmendError, match=r"too much.*2,000 bytes"):
                remote.ask("Who?", passages=["Word. " * 1000])
        assert kb.head != first.id
    assert [(a.question, a.version) for a in answers] == [(q, first.id) for q in asked]
    assert sum(method.batches) == 10


def test_each_call_has_the_same_signature_or_says_where_to_make_it(both):
    remote = both[1]
    assert isinstance(remote, KnowledgeBase)
    for name in (name for name in dir(KnowledgeBase) if name[0] != "_" and name != "head"):
        own, usual = (inspect.signature(getattr(kb, name)).parameters for kb in both)
        assert own == usual
        if name not in OFFERED:
            with pytest.raises(FactmendError, match=f"`{name}` is not offered.*file or Neo4j URL"):
                getattr(remote, name)()
    for call in (
        lambda: remote.diff("v1", checks=True),
        lambda: remote.edit("a", "b", "c", checks=True),
        lambda: both[0].merge(remote),
    ):
        with pytest.raises(FactmendError, match="not offered"):
            call()


def test_a_client_imports_no_model_and_no_store(served, tmp_path):
    script = """
import sys, factmend
with factmend.connect(sys.argv[1]) as kb:
    kb.load([("Tern", "owner", "Bo")])
    kb.edit("The owner of Tern is Ada.")
    print(kb.get("Tern")[0].object, kb.ask("Who?", passages=["Some text."]).status, len(kb.log()))
print({"torch", "transformers", "faiss", "neo4j", "fastapi"} & sys.modules.keys())
"""
    with factmend.connect(tmp_path / "facts.db", method=Echo()) as kb:
        command = [sys.executable, "-c", script, served(kb)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.stdout, done.stderr) == ("Ada answered 2\nset()\n", "")
