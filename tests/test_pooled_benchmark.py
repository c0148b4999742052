import json

from benchmarks import pooled

CONTEXT = [
    ["Tidewater", ["Tidewater is a novel by Mara Voss."]],
    ["Mara Voss", ["Mara Voss is a poet.", " She comes from Ebbford."]],
    ["Ivo Brandt", ["Ivo Brandt is a director who never read Tidewater."]],
]
QUESTION = {
    "_id": "1",
    "question": "Where was the author of Tidewater born?",
    "answer": "Ebbford",
    "supporting_facts": [["Tidewater", 0], ["Mara Voss", 1]],
    "context": CONTEXT,
}


def test_recall_stands_beside_bm25_and_a_finished_run_asks_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("FACTMEND_CACHE", str(tmp_path))
    (data := tmp_path / "few.json").write_text(json.dumps([QUESTION]))
    arguments = [str(data), "--folder", str(tmp_path)]
    pooled.main(arguments)
    table = capsys.readouterr().out.splitlines()[:4]
    assert table[2].startswith("| Plain BM25 | 50.0 ")
    assert table[3].startswith("| factmend | 100.0 ")
    monkeypatch.delattr(pooled.PassageSearch, "chain")
    pooled.main(arguments)
    assert capsys.readouterr().out.splitlines()[:4] == table


def test_filler_is_distinct_and_as_long_as_the_real_paragraphs():
    made = list(pooled.filler(CONTEXT, 27))
    assert len({said for _, said in made}) == 27
    assert [len(sentence.split()) for sentence in made[1][1]] == [5, 4]
