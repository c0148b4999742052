import gzip
import io
import os
import random
import sys
import tempfile
import threading

import pytest

from factmend.errors import InputError
from factmend.graph.rows import Notice, Row
from factmend.loaders import batch_name, read, unpacking

HEADER = "subject,relation,object\n"
CSV = f"{HEADER}Ada,knows,Zoë\n"


@pytest.fixture(autouse=True)
def copies(tmp_path_factory, monkeypatch):
    """The folder of temporary copies, which every test must leave empty."""
    folder = tmp_path_factory.mktemp("copies")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


@pytest.fixture
def pipe_in(monkeypatch):
    return lambda content: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def subjects(source):
    return [row.subject.label for row in read(source, edits=False) if isinstance(row, Row)]


@pytest.mark.parametrize("name", ["facts.csv.gz", "FACTS.CSV.GZ", "facts.gz", "facts.csv", "facts"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_gzip_is_known_by_its_content(facts, name, encoding):
    assert facts(gzip.compress(CSV.encode(encoding)), name) == facts(CSV)


def test_joined_gzip_files_and_one_that_a_browser_unpacked_are_read(facts):
    joined = gzip.compress(HEADER.encode()) + gzip.compress("Ada,knows,Zoë\n".encode())
    assert facts(joined, "a.csv.gz") == facts(CSV, "b.csv.gz") == facts(CSV)


def test_a_fault_within_gzip_is_told_by_the_inner_suffix_and_at_its_line(refusal):
    assert refusal(gzip.compress(f"{CSV}Ada,knows,\n".encode()), "a.csv.gz").line == 3
    assert refusal(gzip.compress(b"12"), "a.json.gz").cause == refusal("12", "a.json").cause


def test_gzip_that_is_cut_anywhere_or_damaged_is_refused(refusal):
    packed = gzip.compress(CSV.encode())
    damaged = [packed[:end] for end in range(2, len(packed))]
    for content in (*damaged, packed[:-8] + bytes(8), packed + b"more"):
        assert "damaged or cut short" in refusal(content, "a.csv.gz").cause


def test_gzip_that_unpacks_past_the_limit_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1000)
    assert "more than 1,000 bytes" in refusal(gzip.compress(random.Random(1).randbytes(1001))).cause


def test_rows_that_are_left_unread_leave_no_copy(save, copies):
    rows = read(save(gzip.compress(CSV.encode())), edits=False)
    assert list(copies.iterdir())
    rows.close()


def test_a_copy_that_cannot_be_made_is_explained(refusal, copies, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(copies / "absent"))
    assert "TMPDIR" in refusal(gzip.compress(CSV.encode())).cause


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_is_read_and_names_no_batch(pipe_in, pack):
    pipe_in(pack(CSV.encode()))
    assert [(row.file, row.line) for row in read("-", edits=False)] == [("standard input", 2)]
    assert batch_name("-") == batch_name("/dev/stdin") == batch_name("/dev/fd/63") == ""


def test_standard_input_with_nothing_or_too_much_is_refused(pipe_in, monkeypatch):
    pipe_in(b"")
    with pytest.raises(InputError, match="standard input: it is empty"):
        read("-", edits=False)
    pipe_in(CSV.encode())
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(InputError, match="more than 10 bytes"):
        read("-", edits=False)
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="nothing is piped in"):
        read("-", edits=False)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_a_named_pipe_is_read_and_names_no_batch(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    threading.Thread(target=pipe.write_bytes, args=[CSV.encode()], daemon=True).start()
    assert subjects(pipe) == ["Ada"]
    assert batch_name(pipe) == ""


def test_a_folder_gives_its_files_in_name_order(save, tmp_path, monkeypatch):
    save('{"subject": "4", "relation": "r", "object": "o"}', "data/d.jsonl")
    save(f"{HEADER}3,r,o", "data/C.txt")
    save(gzip.compress(f"{HEADER}2,r,o".encode()), "data/b/deep/x.csv.gz")
    save(f"{HEADER}1,r,o", "data/a")
    assert subjects(tmp_path / "data") == ["1", "2", "3", "4"]
    monkeypatch.chdir(tmp_path / "data")
    assert {batch_name(name) for name in (".", "../data/", "b/..")} == {"data"}


@pytest.mark.parametrize(
    "name", [".a.csv", ".git/a.csv", "~$a.xlsx", "README.txt", "readme", "a.csv.bak", "README.md"]
)
def test_what_is_kept_beside_data_is_skipped_with_a_notice(save, name):
    save(f"{HEADER}Old,r,o", f"data/{name}")
    row, notice = read(save(CSV, "data/facts.csv").parent, edits=False)
    assert row.subject.label == "Ada"
    assert isinstance(notice, Notice)
    assert name.partition("/")[0] in notice.text


def test_a_vague_suffix_is_skipped_where_the_content_is_no_format(save):
    for name, content in [("_SUCCESS", ""), ("tool", bytes(range(256))), ("pom.xml", "<a/>")]:
        save(content, f"data/{name}")
    save("These files came from the old system.", "data/NOTES")
    row, notice = read(save(CSV, "data/readme_facts.csv").parent, edits=False)
    assert row.subject.label == "Ada"
    assert "'_SUCCESS', 'NOTES', 'pom.xml', 'tool'" in notice.text


def test_links_are_followed_but_nothing_is_read_twice(save):
    folder = save(CSV, "data/a.csv").parent
    (folder / "loop").symlink_to(folder)
    (folder / "self").symlink_to(folder / "self")
    (folder / "b.csv").symlink_to(folder / "a.csv")
    (folder / "more").symlink_to(save(f"{HEADER}Bo,r,o", "elsewhere/c.csv").parent)
    assert subjects(folder) == ["Ada", "Bo"]
    (folder / "gone.csv").symlink_to(folder / "absent")
    with pytest.raises(InputError, match=r"gone\.csv: there is no such file"):
        subjects(folder)


def test_a_fault_in_a_folder_names_its_file(save):
    bad = save(gzip.compress(f"{CSV}Ada,knows,\n".encode()), "data/sub/b.csv.gz")
    with pytest.raises(InputError) as caught:
        subjects(save(CSV, "data/a.csv").parent)
    assert (caught.value.file, caught.value.line) == (str(bad), 3)


def test_a_choice_of_nodes_is_not_silently_dropped_for_a_file(save):
    with pytest.raises(InputError, match="labels is only for a Neo4j URL"):
        read(save(CSV), edits=False, options={"labels": ["Person"]})


def test_a_folder_with_nothing_to_read_is_refused(save):
    with pytest.raises(InputError, match=r"no file to read \(only 'a.pdf'\)"):
        subjects(save("%PDF-", "data/a.pdf").parent)
