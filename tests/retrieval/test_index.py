"""The kinds of index. The GPU here is a stand-in, which tests only this project's side."""

import json
from io import BytesIO
from itertools import product
from zipfile import ZipFile

import faiss
import pytest
from typer.testing import CliRunner

from factmend.cli.app import app
from factmend.errors import FactmendError
from factmend.evaluation import gpu
from factmend.retrieval import vectors
from factmend.retrieval.index import NameIndex


@pytest.fixture
def device(monkeypatch):
    """The copies that were sent to a pretended GPU."""
    copies = []

    def copy(resources, number, index, options):
        copies.append(faiss.clone_index(index))
        return copies[-1]

    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 1)
    monkeypatch.setattr(faiss, "StandardGpuResources", object, raising=False)
    monkeypatch.setattr(faiss, "GpuClonerOptions", type("Options", (), {}), raising=False)
    monkeypatch.setattr(faiss, "index_cpu_to_gpu", copy, raising=False)
    monkeypatch.setattr(gpu, "NAMES", 2000)
    monkeypatch.setattr(gpu, "QUERIES", 100)
    return copies


def test_a_growing_index_changes_its_kind_and_keeps_its_names_when_saved():
    index = NameIndex()
    index.add(["Mara Voss"])
    assert index._search.lists == 0
    index.add(
        f"{kind} {n}" for kind, n in product(["Ward", "Invoice"], range(vectors.LARGEST_FLAT))
    )
    index.add(["Priya Nair"])
    with ZipFile(BytesIO(), "w") as archive:
        index.save(archive)
        saved = NameIndex.load(archive)
    assert saved._search.lists > 0
    nearest = [names[0] for names in saved.near(["Mara Vos", "Priya Niar", "Invocie 2041"])]
    assert nearest == ["Mara Voss", "Priya Nair", "Invoice 2041"]
    assert saved.using("nair", 8) == ["Priya Nair"]


def test_the_copy_on_a_gpu_follows_the_index(device):
    index = NameIndex()
    index.add(["Mara Voss"])
    index.add(["Priya Nair"])
    assert [copy.ntotal for copy in device] == [2]
    assert index.near(["Priya Niar"]) == [["Priya Nair"]]


def test_a_full_gpu_leaves_the_search_to_the_cpu(device, monkeypatch):
    def refuse(*_):
        raise RuntimeError("out of memory")

    monkeypatch.setattr(faiss, "index_cpu_to_gpu", refuse)
    index = NameIndex()
    index.add(["Mara Voss"])
    assert index.near(["Mara Vos"]) == [["Mara Voss"]]


def test_the_gpu_benchmark_says_when_there_is_no_gpu(monkeypatch):
    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 0)
    with pytest.raises(FactmendError, match="FAISS sees no GPU"):
        gpu.compare_with_gpu()


def test_the_gpu_benchmark_passes_a_copy_that_agrees(device):
    result = CliRunner().invoke(app, ["bench", "gpu", "--json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["agreement"], report["gpu"]["found"]) == (0, 1, 1)


def test_the_gpu_benchmark_fails_a_copy_that_differs(device, monkeypatch):
    monkeypatch.setattr(faiss, "clone_index", lambda index: faiss.IndexFlatL2(index.d))
    result = CliRunner().invoke(app, ["bench", "gpu"])
    assert (result.exit_code, "FAILED" in result.stdout) == (1, True)
