import shutil
import subprocess
import sys

import pytest

import factmend
from factmend.retrieval import index
from factmend.retrieval.linker import NearLinker, link_by_name

WORLD = [("Tidewater", "author", "Mara Voss")]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACTMEND_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def kb(target):
    with factmend.connect(**target) as kb:
        kb.load(WORLD)
        yield kb


@pytest.fixture
def vectorised(monkeypatch):
    """Every name that has been made a vector, queries too."""
    names, letter_vectors = [], index.letter_vectors

    def recording(page):
        names.extend(page)
        return letter_vectors(page)

    monkeypatch.setattr(index, "letter_vectors", recording)
    return names


def near(kb, name, linker=None):
    return [entity.label for entity in (linker or NearLinker()).link([(kb._view(), name)])[0]]


def test_neither_a_commit_nor_an_exact_name_indexes(kb, cache):
    assert link_by_name([(kb._view(), "Tidewater")])[0]
    assert not cache.exists()


def test_a_new_linker_indexes_only_what_was_committed_since(kb, cache, vectorised):
    near(kb, "Tidewatr")
    kb.edit("Tidewater", "author", "Idris Penhale")
    vectorised.clear()
    assert near(kb, "Idris Penhal") == ["Idris Penhale"]
    assert near(kb, "Tidewatr") == ["Tidewater"]
    assert vectorised == ["Idris Penhale", "Idris Penhal", "Tidewatr"]
    assert len(list(cache.iterdir())) == 1


def test_an_older_version_finds_a_name_that_had_gone_when_the_index_was_built(kb):
    commit = kb.edit("Idris Penhale", "author", "Mara Voss")
    kb.revert(commit)
    assert near(kb, "Idris Penhal") == []
    assert near(kb.at(commit), "Idris Penhal") == ["Idris Penhale"]


def test_it_catches_up_with_another_process(tmp_path):
    path, linker = tmp_path / "facts.db", NearLinker()
    with factmend.connect(path) as kb:
        kb.load(WORLD)
        assert near(kb, "Idris Penhal", linker) == []
        edit = ["edit", "Tidewater", "author", "Idris Penhale", "--db", path]
        subprocess.run([sys.executable, "-m", "factmend", *edit], check=True, capture_output=True)
        assert near(kb, "Idris Penhal", linker) == ["Idris Penhale"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"Tidewater", b"Tidewaxer"),
    ],
    ids=["emptied", "cut short", "one byte changed"],
)
def test_a_damaged_file_is_replaced(kb, cache, vectorised, damage):
    near(kb, "Tidewatr")
    (file,) = cache.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert near(kb, "Tidewatr") == ["Tidewater"]
    vectorised.clear()
    near(kb, "Tidewatr")
    assert (vectorised, list(cache.iterdir())) == (["Tidewatr"], [file])


def test_it_works_in_memory_if_the_folder_cannot_be_written(kb, cache):
    cache.write_text("a file, where the folder would be")
    assert near(kb, "Tidewatr") == ["Tidewater"]


def test_a_database_made_again_at_the_same_path_has_its_own_index(tmp_path):
    path, linker = tmp_path / "facts.db", NearLinker()
    for name in ("Tidewater", "Saltmarsh"):
        with factmend.connect(path) as kb:
            kb.load([(name, "author", "Mara Voss")])
            assert near(kb, name[:-1], linker) == near(kb, name[:-1]) == [name]
        path.unlink()


def test_copies_that_have_diverged_each_keep_their_own_index(tmp_path, cache):
    paths = {"Idris Penhale": tmp_path / "one.db", "Bo Lindqvist": tmp_path / "other.db"}
    with factmend.connect(tmp_path / "one.db") as kb:
        kb.load(WORLD)
        near(kb, "Tidewatr")
    shutil.copy(*paths.values())
    for name, path in [*paths.items()] * 2:
        with factmend.connect(path) as kb:
            kb.edit("Tidewater", "author", name)
            assert near(kb, name[:-1]) == [name]
    assert len(list(cache.iterdir())) == 2
