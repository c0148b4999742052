import gzip
import io
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.fuzz_seeds import seeds
from factmend.errors import InputError
from factmend.graph.rows import AnyRow
from factmend.loaders import read

SAMPLES = {
    "csv": 'subject,relation,object\nAda,knows,"Zoë, R."\n',
    "tsv": "subject\trelation\tobject\nAda\tknows\t1.5\n",
    "json": '[{"subject": "Ada", "relation": "knows", "object": [1.5]}]\n',
    "ndjson": '{"subject": "Ada", "relation": "knows", "object": "Zo\\u00eb"}\n',
    "nt": '# people\n<http://e.org/ada> <http://e.org/knows> "Zo\\u00eb"@en .\n',
    "ttl": '@prefix e: <http://e.org/> .\ne:ada e:knows """Zoë"""^^e:name . [] a e:p, ( 1 ) .\n',
}


@pytest.mark.parametrize("suffix", SAMPLES)
@pytest.mark.parametrize("name", ["facts", "facts.txt", "F.CSV", "f.json", "f.nt", "f.ttl"])
def test_the_content_decides_where_the_suffix_is_missing_or_wrong(facts, suffix, name):
    expected = facts(SAMPLES[suffix], f"right.{suffix}")
    assert expected
    assert facts(SAMPLES[suffix], name) == expected


@pytest.mark.parametrize("suffix", SAMPLES)
def test_rows_carry_the_path_as_it_was_given(save, monkeypatch, suffix):
    monkeypatch.chdir(save(SAMPLES[suffix], f"a.{suffix}").parent)
    assert {row.file for row in read(f"./a.{suffix}", edits=False)} == {f"./a.{suffix}"}


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.csv", "is empty"),
        ("\ufeff\n \n", "a.jsonl", "is empty"),
        ("Dear Ada,\n", "a", "format is not known"),
        ("<html><body>Sign in</body></html>", "a", "format is not known"),
    ],
)
def test_a_file_with_no_facts_in_it_is_refused(refusal, content, name, cause):
    assert cause in refusal(content, name).cause


def test_what_is_not_a_file_is_refused_before_any_row_is_asked_for(tmp_path):
    for path, cause in [
        (tmp_path / "absent.csv", "no such file"),
        (os.devnull, "not a file, a folder or a pipe"),
        (tmp_path / ("x" * 300), "cannot be read"),
        ("", "not a file's name"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(path, edits=False)


@pytest.mark.parametrize(
    ("start", "row"),
    [
        ("subject,relation,object\n", "a,b,X\n"),
        ("", '{"subject": "a", "relation": "b", "object": "X"}\n'),
        ("", '<e:a> <e:b> "X" .\n'),
    ],
    ids=["csv", "jsonl", "nt"],
)
def test_a_large_file_is_never_held_whole(save, start, row):
    next(read(save(start + row, "small"), edits=False))  # Imports are not what is measured.
    path = save(start + row.replace("X", "x" * 10_000) * 4_000, "large")
    tracemalloc.start()
    try:
        count = sum(1 for _ in read(path, edits=False))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 4_000
    assert peak < path.stat().st_size / 2


def test_reading_a_table_imports_no_heavy_library(save):
    code = (
        "import sys; from factmend.loaders import read; list(read(sys.argv[1], edits=False));"
        "print(sorted({'rdflib', 'charset_normalizer'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", code, save(SAMPLES["csv"])]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[2]).strip() == b"[]"


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    suffix=st.sampled_from(sorted(SAMPLES)),
    at=st.integers(0, 90),
    cut=st.integers(0, 90),
    put=st.binary(max_size=3) | st.text('"\\,:[]{}()<>@^?_.u \n', max_size=4).map(str.encode),
)
def test_a_damaged_file_gives_rows_or_an_input_error(load, suffix, at, cut, put):
    sample = SAMPLES[suffix].encode()
    try:
        rows = load(sample[:at] + put + sample[at + cut :], f"a.{suffix}")
    except InputError as error:
        assert error.file.endswith(f"a.{suffix}")
    else:
        assert all(isinstance(row, AnyRow) for row in rows)


@pytest.mark.parametrize(
    "seed", [seed for seed in seeds() if seed.call in ("load", "apply")], ids=lambda seed: seed.name
)
def test_every_format_reads_alike_packed_piped_and_in_a_folder(save, monkeypatch, seed):
    def rows(source):
        found = read(source, edits=seed.call == "apply", options=seed.options)
        # A passage may be titled and sourced by its file.
        return [
            (row.passage.sentences, row.passage.marks, row.line)
            if hasattr(row, "passage")
            else row._replace(file="")
            for row in found
            if hasattr(row, "file")
        ]

    expected = rows(save(seed.content, f"data/{seed.name}"))
    assert expected
    assert rows(save("", "data/.keep").parent) == expected
    packed = seed.content if seed.name.endswith(".gz") else gzip.compress(seed.content)
    assert rows(save(packed, f"{seed.name}.gz")) == expected
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(seed.content)))
    assert rows("-") == expected


@pytest.mark.parametrize(("own", "usual"), [("facts.jsonld", "a.json"), ("labels.tsv", "a.csv")])
def test_a_particular_kind_of_json_or_table_is_found_under_the_usual_suffix(load, own, usual):
    content = next(seed.content for seed in seeds() if seed.name == own)
    assert [row[:2] for row in load(content, usual) if hasattr(row, "file")] == [
        row[:2] for row in load(content, own) if hasattr(row, "file")
    ]
