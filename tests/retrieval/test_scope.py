"""The checkpoints here have the layout of PokeMQA's authors', with random weights."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import (
    AutoTokenizer,
    DistilBertConfig,
    DistilBertForSequenceClassification,
    DistilBertModel,
)

from factmend import FactmendError
from factmend.retrieval.scope import RADIUS, ScopeDetector

PAIRS = [
    ("The capital of the Kingdom of Norland is Port Ebb", "What is the capital of Norland?"),
    ("Mara Voss is married to Bo", "Who wrote Tidewater?"),
]


@pytest.fixture(scope="module")
def models():
    torch.manual_seed(0)
    config = DistilBertConfig(
        vocab_size=28996, dim=16, hidden_dim=16, n_heads=2, n_layers=1, initializer_range=0.5
    )
    return DistilBertModel(config).eval(), DistilBertForSequenceClassification(config).eval()


@pytest.fixture
def folder(models, tmp_path):
    for name, model in zip(("detector-ckpt", "dis-ckpt"), models, strict=True):
        model.save_pretrained(tmp_path / name)
    return tmp_path


def pickle_in_place(stage, weights):
    (stage / "model.safetensors").unlink()
    torch.save(weights, stage / "pytorch_model.bin")


@pytest.mark.parametrize("pickled", [False, True])
def test_the_authors_layout_gives_what_their_procedure_does(models, folder, pickled):
    if pickled:
        pickle_in_place(folder / "detector-ckpt", models[0].state_dict())
        pickle_in_place(folder / "dis-ckpt", models[1].state_dict())
    detector = ScopeDetector.load(folder)
    tokenizer = AutoTokenizer.from_pretrained("distilbert/distilbert-base-cased")

    def run(model, text):
        with torch.no_grad():
            return model(torch.tensor([tokenizer.encode(text)]))[0][0]

    for texts in zip(*PAIRS, strict=True):
        found = detector.vectors(texts)
        assert found.dtype == np.float32
        assert np.allclose(found, [run(models[0], text)[0].numpy() for text in texts], atol=1e-4)
    chances = [run(models[1], "[SEP]".join(pair)).softmax(0)[0].item() for pair in PAIRS]
    assert detector.confirm(PAIRS) == pytest.approx(chances, abs=1e-4)
    assert (detector.vectors([]).shape, detector.confirm([])) == ((0, 16), [])
    assert np.exp(-RADIUS) == pytest.approx(0.5)


def test_a_pickle_that_holds_more_than_tensors_is_not_run(models, folder):
    class Marker:
        def __reduce__(self):
            return Path.touch, (folder / "ran",)

    pickle_in_place(folder / "detector-ckpt", {**models[0].state_dict(), "extra": Marker()})
    with pytest.raises(FactmendError, match="cannot be loaded"):
        ScopeDetector.load(folder)
    assert not (folder / "ran").exists()


def test_a_stage_with_no_classifier_is_not_given_a_random_one(folder):
    shutil.copytree(folder / "detector-ckpt", folder / "dis-ckpt", dirs_exist_ok=True)
    with pytest.raises(FactmendError, match="does not hold that stage"):
        ScopeDetector.load(folder)


def test_another_vocabulary_is_not_read_with_the_authors_tokenizer(models, folder):
    settings = json.loads(models[0].config.to_json_string()) | {"vocab_size": 30522}
    DistilBertModel(DistilBertConfig(**settings)).save_pretrained(folder / "detector-ckpt")
    with pytest.raises(FactmendError, match="has no tokenizer"):
        ScopeDetector.load(folder)


def test_a_folder_without_both_stages_names_the_command(folder):
    with pytest.raises(FactmendError, match="factmend train --scope-detector"):
        ScopeDetector.load(folder / "dis-ckpt")
