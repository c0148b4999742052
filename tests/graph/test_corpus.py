"""Passages are versioned like facts."""

import json
import sqlite3
from contextlib import closing
from random import Random

import pytest

import factmend
from factmend.graph.corpus import has_passages, marked_passages
from factmend.graph.passages import Mark, Passage

MARKED = Passage("Osk", ('It\'s `old`; $x \\ "é".', "It is new."), "wiki", (Mark(1, "Odd", "age"),))


def document(words, title="Norland"):
    return [{"title": title, "sentences": [word]} for word in words]


def texts(kb, title=None):
    return "".join(passage.text for passage in kb.passages(title))


def test_a_document_is_replaced_within_its_batch(kb):
    first = kb.load(document("abc") + document("x", "Sel"), name="one")
    kb.load(document("z"), name="two")
    assert not kb.load(document("abc"), name="one")
    report = kb.load(document("ad"), name="one").report
    assert str(report) == "passages: 0 added, 1 replaced, 1 unchanged, 1 removed"
    assert texts(kb) in ("adzx", "zadx")
    assert {p.commit for p in kb.passages("norland") if p.text == "a"} == {first.id}
    kb.load(document("y", "Tor"), name="one", replace=True)
    assert (texts(kb), texts(kb.at(first))) == ("zy", "abcx")
    assert [len(entry.passages) for entry in kb.history("Norland")] == [2, 2, 1, 3]


def test_any_change_keeps_the_order_and_one_paragraph_is_one_record(kb):
    chance, words, fresh = Random(0), list("abc"), map(chr, range(0x4E00, 0x4F00))
    kb.load(document(words), name="one")
    for turn in range(24):
        at = chance.randrange(len(words))
        if turn % 4 == 3:
            words = chance.sample([*words, next(fresh), next(fresh)], len(words))
        else:
            words[at : at + turn % 2] = [next(fresh)]
        commit = kb.load(document(words), name="one")
        assert texts(kb) == "".join(words)
        assert turn % 4 == 3 or commit.tally.records == 1


def test_an_unnamed_batch_adds_and_apply_refuses(kb):
    kb.load(document("ab"))
    kb.load(document("bc"))
    assert not kb.load(document("a"))
    with pytest.raises(factmend.FactmendError, match="load"):
        kb.apply(document("d"))
    assert texts(kb) == "abc"


def test_a_dry_run_a_revert_a_copy_and_an_export(kb, tmp_path):
    (shown,) = kb.load([MARKED], dry_run=True).diff.passages
    assert (shown.after, has_passages(kb._view())) == (MARKED, False)
    commit = kb.load([MARKED])
    assert (commit.report.marked, marked_passages(kb._view())) == (1, [MARKED])
    assert "left out" in kb.export(tmp_path / "facts.csv").warnings[0]
    kb.export(tmp_path / "text.jsonl", passages=True)
    kb.revert(commit)
    assert (has_passages(kb._view()), kb.verify().problems) == (False, [])
    kb.copy(tmp_path / "copy.db", graph="default")
    with factmend.connect(tmp_path / "copy.db") as copy:
        copy.load(tmp_path / "text.jsonl")
        assert list(copy.at(commit).passages()) == list(copy.passages()) == [MARKED]


@pytest.mark.parametrize(
    ("ours", "theirs", "side", "merged"),
    [
        ("xabc", "aby", None, "xaby"),
        ("axc", "aycd", "ours", "axcd"),
        ("axc", "ayc", "both", "axyc"),
        ("", "abcd", "theirs", "abcd"),
    ],
)
def test_a_merge(kb, ours, theirs, side, merged):
    kb.load(document("abc"), name="one")
    kb.branch("draft").load(document(theirs), name="one")
    kb.load(document(ours) + document("z", "Sel"), name="one", replace=True)
    if side:
        with pytest.raises(factmend.MergeConflict, match="the document 'Norland' of one"):
            kb.merge("draft")
    kb.merge("draft", strategy=side)
    assert (texts(kb, "Norland"), kb.verify().problems) == (merged, [])


def test_format_2_is_read_untouched_until_it_is_written(tmp_path, triples):
    def sql(statement, *values):
        with closing(sqlite3.connect(path)) as db, db:
            return db.execute(statement, values).fetchall()

    with factmend.connect(path := tmp_path / "old.db") as kb:
        kb.edit("a", "b", "c")
    body = json.loads(sql("SELECT body FROM commits")[0][0])
    del body["passage_count"]
    body["report"] = {k: v for k, v in body["report"].items() if not k.startswith(("pass", "mark"))}
    sql("UPDATE commits SET body = ?", json.dumps(body))
    sql("PRAGMA user_version = 2")
    with factmend.connect(path) as kb:
        assert (triples(kb), kb.verify().problems) == ([("a", "b", "c")], [])
        assert sql("PRAGMA user_version") == [(2,)]
        kb.load(document("a"))
    assert sql("PRAGMA user_version")[0][0] > 2
