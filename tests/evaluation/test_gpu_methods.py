"""`bench gpu --llm`. The GPU, the model and the scope detector are all stand-ins."""

import json
import re
from types import SimpleNamespace

import faiss
import pytest
from typer.testing import CliRunner

from factmend import FactmendError, Reply
from factmend.cli.app import app
from factmend.engine.llm.registry import DRIVERS
from factmend.evaluation import contract, gpu_methods
from factmend.retrieval.encoder import shared_encoder
from factmend.retrieval.scope import ScopeDetector


class Model:
    """It follows each question's first hop, and knows nothing itself."""

    name = "vllm:stand-in"

    def generate(self, prompts):
        return [Reply(self._reply(prompt)) for prompt in prompts]

    def _reply(self, prompt):
        book = re.search(r"author of (.*)\?|$", prompt.text)[1]
        if prompt.choices:
            return book or ""
        if " X" in prompt.text:
            return "capital(country_of_citizenship(author(X)))"
        if prompt.lead.endswith("\n"):
            first = f"Subquestion: Who is the author of {book}?"
            return "Final answer: Oslo" if "Subquestion" in prompt.lead else first
        return "unknown"


@pytest.fixture(autouse=True)
def copies(monkeypatch):
    """The indexes that were sent to a pretended GPU."""
    copies = []

    def copy(resources, number, index, options):
        copies.append(faiss.clone_index(index))
        return copies[-1]

    encode = shared_encoder().encode
    detector = SimpleNamespace(vectors=encode, confirm=lambda pairs: [1.0] * len(pairs))
    monkeypatch.setattr(ScopeDetector, "load", lambda folder: detector)
    monkeypatch.setattr(gpu_methods, "holds_detector", lambda folder: folder.is_dir())
    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 1)
    monkeypatch.setattr(faiss, "StandardGpuResources", object, raising=False)
    monkeypatch.setattr(faiss, "GpuClonerOptions", type("Options", (), {}), raising=False)
    monkeypatch.setattr(faiss, "index_cpu_to_gpu", copy, raising=False)
    monkeypatch.setattr(gpu_methods, "BOOKS", 4)
    monkeypatch.setattr(contract, "CHECKS", {"anything": lambda llm: None})
    monkeypatch.setitem(DRIVERS, "vllm", lambda name: Model())
    return copies


def bench(*options):
    return CliRunner().invoke(app, ["bench", "gpu", "--llm", "vllm:stand-in", *map(str, options)])


def test_both_methods_pass_on_a_copy_that_agrees(copies, tmp_path):
    result = bench("--detector", tmp_path, "--json")
    report = json.loads(result.stdout)
    compared = [(one["method"], one["same"], one["used_an_edit"]) for one in report["methods"]]
    assert compared == [("gwalk", 4, 4), ("pokemqa", 4, 4)]
    assert (result.exit_code, report["not_run"], len(copies)) == (0, [], 2)


def test_both_fail_on_a_copy_that_differs(monkeypatch, tmp_path):
    def reversed_copy(index):
        copy = faiss.IndexFlatL2(index.d)
        copy.add(index.reconstruct_n()[::-1].copy())
        return copy

    monkeypatch.setattr(faiss, "clone_index", reversed_copy)
    result = bench("--detector", tmp_path)
    assert (result.exit_code, result.stdout.count("FAILED")) == (1, 2)


def test_answers_that_used_no_edit_prove_nothing(monkeypatch):
    monkeypatch.setattr(Model, "_reply", lambda self, prompt: "")
    result = bench()
    assert result.exit_code == 1
    assert "0 used an edit" in result.stdout
    assert "Not run: pokemqa" in result.stdout


def test_a_breach_of_the_contract_fails_the_run(monkeypatch):
    def breach(llm):
        raise contract.Breach("Expected better.")

    monkeypatch.setitem(contract.CHECKS, "anything", breach)
    result = bench()
    assert result.exit_code == 1
    assert re.search("FAILED +anything.*Expected better", result.stdout)


def test_without_a_gpu_for_faiss_the_contract_is_still_reported(monkeypatch):
    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 0)
    result = bench()
    assert result.exit_code == 1
    assert re.search("passed +anything.*\nNot run: .*faiss-gpu", result.stdout)


def test_a_missing_detector_is_refused_before_the_model_loads(monkeypatch, tmp_path):
    monkeypatch.setitem(DRIVERS, "vllm", None)
    with pytest.raises(FactmendError, match="train --scope-detector"):
        gpu_methods.check_with_model("vllm:stand-in", tmp_path / "missing")
