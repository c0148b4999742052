import json
import re
from dataclasses import replace

import pytest

import factmend
from factmend.engine.passages.reading import Finding
from factmend.evaluation import hotpotqa
from factmend.evaluation.hotpotqa import Run, Setting, run_hotpotqa
from factmend.evaluation.hotpotqa_scoring import match_answer, mean, score_file
from factmend.graph.passages import Citation
from factmend.loaders.hotpotqa import read_examples


def example(id, novel, author, town):
    return {
        "_id": id,
        "question": f"The 1950 novel {novel} is by a poet who was born in what town?",
        "answer": town,
        "type": "bridge",
        "supporting_facts": [[novel, 0], [author, 2]],
        "context": [
            [author, ["", "Bees are a hobby.", f" {author}, a poet, was born in {town}."]],
            [novel, [f"{novel} is a 1950 novel by {author}.", " It is long. It sold well."]],
        ],
    }


EXAMPLES = [
    example("a", "Tidewater", "Mara Voss", "Ebb"),
    example("b", "Salt &amp; Stone", "Ivo Lund", "Wick"),
]


class Births:
    name = "births"

    def __init__(self, fails_at=None):
        self.fails_at, self.asked = fails_at, []

    def read(self, asked):
        self.asked += [one.question for one in asked]
        if self.fails_at and any(self.fails_at in one.question for one in asked):
            raise KeyboardInterrupt
        return [next(self._findings(one.passages), None) for one in asked]

    def _findings(self, passages):
        for passage in passages:
            for at, sentence in enumerate(passage.sentences):
                if found := re.search(r"born in (\w+)", sentence):
                    yield Finding(found[1], (Citation(passage, at),), 0.9)


def written(path, document):
    path.write_text(json.dumps(document))
    return path


@pytest.fixture
def run(tmp_path):
    data = written(tmp_path / "dev.json", EXAMPLES)
    return Run(data, tmp_path / "out" / "predictions.json", reader=Births())


def check_predictions(run):
    saved = json.loads(run.output.read_text())
    assert saved.keys() == {"answer", "sp"}
    assert saved["answer"] == {"a": "Ebb", "b": "Wick"}
    for one in EXAMPLES:
        assert all(fact in saved["sp"][one["_id"]] for fact in one["supporting_facts"])


@pytest.mark.parametrize("setting", [Setting.DISTRACTOR, Setting.POOLED])
def test_predictions_have_the_files_own_titles_and_sentence_indexes(run, setting):
    result = run_hotpotqa(replace(run, setting=setting))
    check_predictions(run)
    assert (result.reader, result.questions, result.unknown.mean) == ("births", 2, 0)
    assert result.scores == score_file(run.data, run.output)


def test_fullwiki_answers_a_test_file_from_a_corpus_or_a_graph(run, target, tmp_path):
    corpus = tmp_path / "wiki.jsonl"
    lines = [{"title": t, "text": text} for one in EXAMPLES for t, text in one["context"]]
    corpus.write_text("\n".join(map(json.dumps, lines)))
    written(run.data, [{"_id": one["_id"], "question": one["question"]} for one in EXAMPLES])
    run = replace(run, setting=Setting.FULLWIKI, **target)
    assert run_hotpotqa(replace(run, corpus=(corpus,))).scores is None
    check_predictions(run)
    with factmend.connect(**target) as kb:
        assert list(kb.passages()) == []
        kb.load(corpus)
    run_hotpotqa(replace(run, restart=True))
    check_predictions(run)


def test_an_interrupted_run_resumes_and_asks_only_the_rest(run, monkeypatch):
    monkeypatch.setattr(hotpotqa, "BATCH", 1)
    with pytest.raises(KeyboardInterrupt):
        run_hotpotqa(replace(run, reader=Births(fails_at="Salt")))
    assert json.loads(run.output.read_text())["answer"] == {"a": "Ebb"}
    run_hotpotqa(run)
    check_predictions(run)
    assert not any("Tidewater" in question for question in run.reader.asked)


def test_other_answers_are_neither_mixed_in_nor_overwritten(run):
    run_hotpotqa(replace(run, limit=1))
    with pytest.raises(factmend.FactmendError, match="differs in setting"):
        run_hotpotqa(replace(run, setting=Setting.POOLED))
    with pytest.raises(factmend.FactmendError, match="is no run's output"):
        run_hotpotqa(replace(run, output=run.data, restart=True))
    run.output.with_name("predictions.json.run").write_text('{"run": {}, "entries": {"a": 1}}')
    with pytest.raises(factmend.FactmendError, match="damaged"):
        run_hotpotqa(run)


@pytest.mark.parametrize(
    ("given", "gold", "em", "f1"),
    [
        ("The  Tide-water!", "tidewater", 1, 1),
        ("Ebb Ebb Norland", "Ebb", 0, 0.5),
        ("no", "no idea", 0, 0),
        ("yes, both", "yes", 0, 0),
        ("noanswer", "noanswer yet", 0, 0),
        ("", "Ebb", 0, 0),
        ("a", "the", 1, 0),
    ],
)
def test_answers_are_matched_as_the_official_script_does(given, gold, em, f1):
    found = match_answer(given, gold)
    assert (found.em, found.f1) == (em, pytest.approx(f1))


def test_joint_scores_are_products_and_what_is_missing_is_wrong(run, tmp_path):
    predicted = {"answer": {"a": "Ebb town", "b": "Wick"}, "sp": {"a": [["Tidewater", 0]] * 2}}
    scores = score_file(run.data, written(tmp_path / "theirs.json", predicted))
    assert scores.missing == 1
    assert {name: one.mean for name, one in scores.metrics.items()} == pytest.approx(
        {"em": 1 / 2, "f1": 5 / 6, "prec": 3 / 4, "recall": 1}
        | {"sp_em": 0, "sp_f1": 1 / 3, "sp_prec": 1 / 2, "sp_recall": 1 / 4}
        | {"joint_em": 0, "joint_f1": 1 / 4, "joint_prec": 1 / 4, "joint_recall": 1 / 4}
    )


def test_the_interval_of_marks_of_0_and_1_is_wilsons():
    assert str(mean([1.0] * 81 + [0.0] * 182)) == "30.8 (25.5 to 36.6)"


def test_the_hubs_columns_read_as_the_authors_pairs(run, tmp_path):
    def columns(pairs, second):
        return {"title": [title for title, _ in pairs], second: [other for _, other in pairs]}

    rows = [
        {"id": one["_id"], **{name: one[name] for name in ("question", "answer", "type")}}
        | {"context": columns(one["context"], "sentences")}
        | {"supporting_facts": columns(one["supporting_facts"], "sent_id")}
        for one in EXAMPLES
    ]
    assert list(read_examples(written(tmp_path / "hub.json", rows))) == [*read_examples(run.data)]


@pytest.mark.parametrize(
    ("document", "problem"),
    [
        ([], "holds no question"),
        ([EXAMPLES[0]] * 2, "given twice"),
        ([{"_id": "a"}], "question is missing"),
        ([EXAMPLES[0] | {"context": [["Ebb", "text"]]}], "context must be"),
        ([EXAMPLES[0] | {"supporting_facts": [["Ebb", -1]]}], "supporting facts must be"),
        ([EXAMPLES[0] | {"context": []}], "have no context"),
    ],
)
def test_a_faulty_file_is_refused_before_anything_is_written(run, document, problem):
    written(run.data, document)
    with pytest.raises(factmend.FactmendError, match=problem):
        run_hotpotqa(run)
    assert not run.output.parent.exists()
