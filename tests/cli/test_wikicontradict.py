import json
import re

import pytest

from factmend import Reply
from factmend.engine.llm.registry import DRIVERS
from factmend.engine.passages.reading import Finding
from factmend.errors import ModelError
from factmend.evaluation.wikicontradict.running import Run, respond
from factmend.graph.passages import Citation
from factmend.loaders.wikicontradict import read_rows

YEAR = re.compile(r"\d{4}")
ROWS = [
    {
        "question": f"When did {name} open?",
        "context1": f"{name} opened in 1952.",
        "context2": f"{name} opened in 1960.",
        "context1_self_contained": f"It was in 1952 that {name} opened.",
        "answer1": "1952",
        "answer2": second,
        "contradiction_type": kind,
    }
    for name, second, kind in [("Ebb", "1960", "Explicit"), ("Tidewater", "1961", "Implicit")]
]


class Model:
    """It gives the first year that it is shown, or every one if told of contradictions."""

    def __init__(self):
        self.asked, self.fails_after = [], 99

    def generate(self, prompts):
        if len(self.asked) >= self.fails_after:
            raise ModelError("The model is gone.")
        self.asked += prompts
        years = (YEAR.findall(p.text)[: 2 if "contradict" in p.text else 1] for p in prompts)
        return [Reply(" or ".join(found) or "I do not know.") for found in years]


class YearReader:
    """If it is `careless`, it answers from a passage on anything."""

    def __init__(self, careless=False):
        self.careless = careless

    def read(self, asked):
        return [self.first(*one) for one in asked]

    def first(self, question, passages):
        for passage in passages:
            if self.careless or any(
                name in passage.text for name in re.findall(r" ([A-Z]\w+)", question)
            ):
                year = YEAR.search(passage.text)
                text = year[0] if year and not self.careless else passage.text.split()[0]
                return Finding(text, (Citation(passage, 0),), 0.99)
        return None


@pytest.fixture
def model(monkeypatch):
    model = Model()
    monkeypatch.setitem(DRIVERS, "hf", lambda name: model)
    return model


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    return path


@pytest.fixture
def bench(run, data, model):
    start = ("bench", "wikicontradict", "--data", data, "--output", "out.json")
    return lambda *rest, llm="hf:one": run(*start, "--only", "prompts", "--llm", llm, *rest)


def answer_by(reader, data):
    rows = read_rows(data)
    respond(Run(data.with_name("out.json"), prompts=(), reader=reader), rows, rows, lambda n: None)


def right(shares):
    return {name: share["right"] for name, share in shares.items()}


def test_the_five_prompts_are_graded_and_score_gives_the_same(bench, run, data):
    found = bench("--json").json
    correct = [found["grades"][f"prompt {n}"]["all"]["correct"]["right"] for n in range(1, 6)]
    assert correct == [0, 2, 1, 0, 1]
    fifth = found["grades"]["prompt 5"]
    assert right(fifth["implicit"]) == {"correct": 0, "partially correct": 1, "incorrect": 0}
    assert run("score", data, "out.json", "--json").json == found
    assert "Prompt 4: both passages" in run("score", data, "out.json", "--part", "test").out


def test_a_run_resumes_and_is_never_mixed_with_another(bench, model, run, data):
    model.fails_after = 5
    assert bench("--batch", 1).status
    assert run("score", data, "out.json", "--json").json["unanswered"] == 1
    model.fails_after = 99
    assert bench("--json").json["questions"] == 2
    assert len(model.asked) == 10
    assert "--restart" in bench(llm="hf:two").err
    assert list(bench("--restart", "--prompt", "4", "--json", llm="hf:two").json["grades"]) == [
        "prompt 4"
    ]


def test_our_method_joins_the_prompts_with_its_strict_measure_and_controls(bench, run, data):
    bench()
    answer_by(YearReader(), data)
    found = run("score", data, "out.json", "--json").json
    assert len(found["grades"]) == 6
    assert right(found["conflicts"])["all"] == 2
    assert right(found["strict"]).items() >= {"explicit": 1, "implicit": 0}.items()
    alarms = {
        kind: (by["all"]["right"], by["all"]["total"]) for kind, by in found["false_alarms"].items()
    }
    assert alarms == {"rewrite": (0, 2), "unrelated": (0, 2)}


def test_a_careless_reader_raises_false_alarms(run, data):
    answer_by(YearReader(careless=True), data)
    found = run("score", data, "out.json", "--json").json
    assert found["false_alarms"]["rewrite"]["all"]["right"] == 2
    assert found["strict"]["all"]["right"] == 0


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--only", "prompts"], "--llm"),
        (["--reader", "llm"], "--llm"),
        (["--prompt", "0"], "from 1 to 5"),
        (["--part", "tuning"], "--part all"),
        (["--output", "questions.jsonl", "--restart"], "another --output"),
        (["--output", "."], "is a folder"),
        (["--only", "method", "--prompt", "4"], "leave one out"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_written(run, data, arguments, advice):
    before = data.read_bytes()
    result = run("bench", "wikicontradict", "--data", data, *arguments)
    assert result.status
    assert advice in result.err
    assert (list(data.parent.iterdir()), data.read_bytes()) == ([data], before)


@pytest.mark.parametrize(
    ("saved", "more", "advice"),
    [
        ({"answer": {}, "sp": {}}, [], "no responses to WikiContradict"),
        ({"responses": [{"question": "When?", "prompts": {"0": "1952"}}]}, [], "1 is damaged"),
        ({"responses": [{"question": "When?", "prompts": {"1": "1952"}}]}, [], "No response is"),
        ({}, ["--edit-num", "1"], "does not apply"),
        ({}, ["--part", "dev"], "no part 'dev'"),
    ],
)
def test_score_refuses_what_does_not_fit_the_data(run, data, saved, more, advice):
    data.with_name("out.json").write_text(json.dumps(saved))
    assert advice in run("score", data, "out.json", *more).err


def test_score_knows_hotpotqa_by_its_shape(run, tmp_path):
    context = [["Ebb", ["See context 1 and context 2."]]]
    question = {"_id": "a", "question": "Who?", "answer": "Mara Voss", "context": context}
    (data := tmp_path / "data").write_text(
        json.dumps([question | {"supporting_facts": [["Ebb", 0]]}])
    )
    (saved := tmp_path / "out").write_text('{"answer": {"a": "Voss"}, "sp": {"a": [["Ebb", 0]]}}')
    metrics = run("score", data, saved, "--json").json["metrics"]
    assert [round(metrics[name]["mean"], 2) for name in ("em", "f1", "sp_f1")] == [0, 0.67, 1]
    assert "joint" in run("score", data, saved).out
