import json

import pytest

import factmend
from factmend import FactmendError
from factmend.engine.encoder.header import read_header

PLANTS = ["Alder", "Birch", "Cedar", "Damson", "Elder", "Fennel"]


@pytest.fixture
def kb(target, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTMEND_PLANNERS", str(tmp_path / "planners"))
    monkeypatch.setattr("factmend.training.adapt.DOMAINS_REPLAYED", 1)
    with factmend.connect(**target) as kb:
        kb.load([(name, code, f"{code} {name}") for name in PLANTS for code in ("xq7", "zz9")])
        yield kb


def test_training_on_ones_own_questions_teaches_words_that_no_label_has(
    kb, target, tmp_path, monkeypatch
):
    if "://" in target["target"]:
        pytest.skip("The training itself is the same on both stores, and takes a while.")
    monkeypatch.setattr("factmend.training.adapt.RATE", 1e-3)
    wordings = {"Who waters {}?": "xq7", "Who prunes {}?": "zz9"}
    lines = [
        {"question": wording.format(name), "answer": f"{code} {name}"}
        for wording, code in wordings.items()
        for name in PLANTS[:-1]
    ]
    lines.append({"question": "Who waters Alder?", "answer": "Nobody"})
    file = tmp_path / "questions.jsonl"
    file.write_text("\n".join(map(json.dumps, lines)))
    unseen, right = [w.format("Fennel") for w in wordings], ["xq7 Fennel", "zz9 Fennel"]
    assert [answer.text for answer in kb.ask_many(unseen)] != right
    done = kb.train(file, steps=50)
    assert (done.relations, done.questions, done.unused) == (2, 10, ["Who waters Alder?"])
    assert [answer.text for answer in kb.ask_many(unseen)] == right
    with factmend.connect(**target) as again:
        assert again.ask(unseen[0]).text == right[0]


def test_weights_can_go_to_a_file_and_leave_the_graphs_own_alone(kb, target, tmp_path):
    head, file = kb.head, tmp_path / "out" / "own.safetensors"
    assert kb.train(output=file, steps=1).path == file
    assert head in read_header(file).trained_on[-1]
    assert (kb.head, (tmp_path / "planners").exists()) == (head, False)
    with factmend.connect(**target, planner=file) as adapted:
        assert adapted.ask("What is the xq7 of Birch?").text == "xq7 Birch"


def test_bad_input_is_refused_before_any_training(kb, tmp_path):
    precious = tmp_path / "notes.txt"
    precious.write_text('{"question": "Who?", "answer": "Bo"}\n{"question": "Who?"}\n')
    with pytest.raises(FactmendError, match="is no planner"):
        kb.train(output=precious)
    with pytest.raises(FactmendError, match=r"notes\.txt, line 2: the answer is missing"):
        kb.train(precious)
    with pytest.raises(FactmendError, match="steps at least 1"):
        kb.train(steps=0)
    with pytest.raises(FactmendError, match="load some facts"):
        kb.at("empty").train()
