import json

import numpy as np
import pytest
import torch
from transformers import DistilBertConfig, DistilBertModel, DistilBertTokenizer

import factmend
from factmend import FactmendError
from factmend.cli.process import run
from factmend.engine.detector_files import detector_for
from factmend.graph.history import History
from factmend.graph.opening import open_store
from factmend.retrieval.scope import ScopeDetector
from factmend.training.scope import stages

RELATIONS = ["owner", "port", "flag"]
EDITS = [(f"S{n}", RELATIONS[n % 3], f"O{n % 7}") for n in range(200)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A tiny DistilBERT with random weights, so all that it gets right was learnt here."""
    folder = tmp_path_factory.mktemp("base")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "of", "is", "what", "?"]
    words += sorted({word.lower() for edit in EDITS for word in edit})
    DistilBertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = DistilBertConfig(vocab_size=len(words), dim=48, hidden_dim=48, n_heads=2, n_layers=1)
    DistilBertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def data(tmp_path):
    records = [
        {"edit": f"The {r} of {s} is {o}", "questions": [f"What is the {r} of {s}?"]}
        for s, r, o in EDITS
    ]
    (file := tmp_path / "edits.json").write_text(json.dumps(records))
    return file


@pytest.fixture
def kb(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        yield kb


def test_training_finds_the_edits_of_new_subjects(kb, data, base, tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "BI_RATE", 5e-3)
    before = kb.train_detector(data, output=tmp_path / "out", base=base, steps=1)
    after = kb.train_detector(data, output=tmp_path / "out", base=base, steps=100)
    assert (after.trained_on, after.held_out, after.bank) == (160, 40, 190)
    assert before.stage_one.precision < 0.2
    assert min(after.stage_one.precision, after.stage_one.recall) > 0.7
    assert json.loads((after.path / "report.json").read_text())["steps"] == 100
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edits.json", "out"]


def test_the_default_models_load_as_they_were_trained(kb, tmp_path, monkeypatch):
    trained = []
    monkeypatch.setattr(stages, "FAMILIES", 2)
    monkeypatch.setattr(
        "factmend.training.scope.detector.ScopeDetector",
        lambda *both: trained.append(ScopeDetector(*both)) or trained[0],
    )
    kb.apply(EDITS[:10])
    loaded = ScopeDetector.load(kb.train_detector(output=tmp_path / "out", steps=1).path)
    sentence = "The capital of Norland is Port Ebb"
    pairs = [(sentence, "What is Norland's capital?"), (sentence, "Who founded Tidewater?")]
    assert np.allclose(*(each.vectors([sentence]) for each in (loaded, *trained)), atol=1e-5)
    right, wrong = chances = loaded.confirm(pairs)
    assert chances == pytest.approx(trained[0].confirm(pairs), abs=1e-5)
    assert right > 0.5 > wrong


def test_a_graphs_own_detector_is_found_after_later_commits(target, base):
    store = open_store(target["target"], target["graph"], None, target["auth"])
    with factmend.connect(**target) as kb:
        kb.apply(EDITS[:10])
        assert detector_for(History(store).head().snapshot) is None
        done = kb.train_detector(base=base, steps=1)
        kb.edit(*EDITS[10])
    assert detector_for(History(store).head().snapshot) == done.path
    store.close()


def test_the_command_needs_no_graph_for_a_file(data, base, tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("FACTMEND_DB", raising=False)
    command = ["train", "--scope-detector", "--data", str(data), "--base", base, "--steps", "1"]
    assert run(command) == 2
    assert "give both --data and --output" in capsys.readouterr().err
    assert run([word for word in command if word != "--scope-detector"]) == 1
    assert "add --scope-detector" in capsys.readouterr().err
    command += ["--output", str(tmp_path / "out")]
    assert run([*command, "--json"]) == 0
    recall = json.loads(capsys.readouterr().out)["both_stages"]["recall"]
    assert run(command) == 0
    assert f"recall {recall:.1%}" in capsys.readouterr().out.partition("Both stages")[2]


def test_bad_input_is_refused_before_any_training(kb, data, tmp_path):
    with pytest.raises(FactmendError, match="apply some edits"):
        kb.train_detector()
    with pytest.raises(FactmendError, match="steps at least 1"):
        kb.train_detector(data, steps=0)
    with pytest.raises(FactmendError, match="files that training did not write"):
        kb.train_detector(data, output=tmp_path)
    with pytest.raises(FactmendError, match="Cannot write"):
        kb.train_detector(data, output=data)
    with pytest.raises(FactmendError, match="cannot be loaded"):
        kb.train_detector(data, output=tmp_path / "out", base=str(tmp_path))
    kb.apply(EDITS[:9])
    with pytest.raises(FactmendError, match="at least 10 subjects, not 9"):
        kb.train_detector()


def test_a_failed_write_leaves_the_earlier_detector(kb, data, base, tmp_path, monkeypatch):
    out = kb.train_detector(data, output=tmp_path / "out", base=base, steps=1).path

    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(DistilBertTokenizer, "save_pretrained", full)
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(FactmendError, match=r"Cannot write .*No space"):
        kb.train_detector(data, output=out, base=base, steps=2)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == files
