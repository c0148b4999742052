import json

import pytest

QUESTION = {
    "_id": "a",
    "question": "Which film came out first, Ebb or Wick?",
    "answer": "Wick",
    "supporting_facts": [["Ebb", 0], ["Wick", 0]],
    "context": [["Ebb", ["Ebb is a 1976 film."]], ["Wick", ["Wick is a 1950 film."]]],
}


@pytest.fixture
def bench(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dev.json").write_text(json.dumps([QUESTION]))
    return lambda *rest: run("bench", "hotpotqa", "--data", "dev.json", *rest)


def test_it_gives_every_metric_and_a_file_that_scores_alike(bench, run):
    result = bench("--reader", "google/flan-t5-small", "--json").json
    assert [one["mean"] for one in result["scores"]["metrics"].values()] == [1] * 12
    shown = bench("--reader", "google/flan-t5-small").out
    assert "read by google/flan-t5-small" in shown
    assert run("score", "dev.json", result["output"]).out in shown


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--limit", "0"], "at least 1"),
        (["--setting", "fullwiki"], "give --corpus"),
        (["--setting", "fullwiki", "--db", "none.db"], "no database"),
        (["--corpus", "dev.json"], "--setting fullwiki"),
    ],
)
def test_a_wrong_option_says_what_to_do(bench, options, advice):
    result = bench(*options)
    assert result.status != 0
    assert advice in result.err
