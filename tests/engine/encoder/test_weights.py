import json
import subprocess
import sys
from dataclasses import asdict

import pytest

import factmend
from factmend.engine.encoder.header import read_header
from factmend.engine.planner_files import SHIPPED


def test_the_encoder_gives_the_vectors_of_sentence_transformers():
    from factmend.engine.encoder.bert import shared_bert
    from factmend.engine.encoder.matcher import text_features
    from factmend.retrieval.encoder import shared_encoder

    texts = ["owned by", "Who leads the country where Zoë was born?", "東京"]
    ours = text_features(shared_bert("cpu"), texts)[:, 0].numpy()
    assert ours == pytest.approx(shared_encoder().encode(texts), abs=1e-4)


def test_the_shipped_weights_are_small_and_agree_with_their_card():
    assert SHIPPED.stat().st_size <= 10_000_000
    card = json.loads(SHIPPED.with_name("card.json").read_text())
    assert card == asdict(read_header(SHIPPED))
    assert card["starts"]


@pytest.mark.parametrize(
    "content", [None, b"", b"not weights", SHIPPED.read_bytes()[:100_000]], ids=range(4)
)
def test_a_file_that_is_no_planner_is_refused(tmp_path, content):
    file = tmp_path / "own.safetensors"
    if content is not None:
        file.write_bytes(content)
    with (
        factmend.connect(tmp_path / "a.db", planner=file) as kb,
        pytest.raises(factmend.FactmendError, match="holds no planner"),
    ):
        kb.ask("Who wrote Ebb?")


def test_asking_without_an_llm_imports_no_transformers(tmp_path):
    program = (
        "import sys, factmend; kb = factmend.connect(sys.argv[1]); kb.edit('Ebb', 'author', 'Bo');"
        "print(kb.ask('Who wrote Ebb?'), 'transformers' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "a.db"], capture_output=True)
    assert done.stdout.split() == [b"Bo", b"False"]
