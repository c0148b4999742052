import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import factmend
from factmend import FactmendError
from factmend.graph.records import Entity
from factmend.graph.values import Kind, Literal

FORMATS = ("csv", "jsonl", "nt", "ttl")


def picture(kb, *, whole=True):
    """All that an export must keep. Edits that only remove say nothing of sources."""

    def named(one):
        return (one.id, one.label, sorted(one.aliases)) if hasattr(one, "id") else one

    return sorted(
        repr(
            (
                *map(named, (fact.subject, fact.relation, fact.object)),
                (bool(fact.relation.many), fact.relation.question, fact.relation.statement),
                (fact.source, fact.note) if whole else (),
            )
        )
        for fact in kb.facts()
    )


def fact(subject, relation, value, **more):
    return {"subject": subject, "relation": relation, "object": value, **more}


@pytest.fixture
def kb(tmp_path):
    with factmend.connect(tmp_path / "facts.db") as kb:
        kb.load([("Zoë", "motto", "=1+1"), ("Zoë", "debt", -5), ("'Tis", "by", "Zoë")], name="a")
        yield kb


@pytest.fixture
def fresh(tmp_path):
    with factmend.connect(tmp_path / "fresh.db") as kb:
        yield kb


AWKWARD = (
    *("Paris", "paris", "007", "1984", "NA", "=A1", "'=A1", "-5", "+44", "@x", "03/04/2020", "1,5"),
    *("May 2020", "a|b", '["a"]', '"q"', "a,b;c\td", "one\ntwo", "# no", "subject", "Zoë 東京"),
)
texts = st.sampled_from(AWKWARD) | st.text(st.characters(categories="LNPS"), min_size=1, max_size=4)
ids = st.sampled_from(["", "", "Q1", "Q2", "=Q3", "http://example.org/a#b", "_:b", "a b"])
values = st.one_of(
    st.builds(
        lambda label, id: {"object": label, "object_id": id, "object_type": "entity"}, texts, ids
    ),
    st.one_of(
        st.builds(Literal, st.just(Kind.TEXT), texts),
        st.builds(
            Literal,
            st.just(Kind.NUMBER),
            st.sampled_from(["1.50", "1.234", "-0.0", "1e5", "007", ".5"]),
        ),
        st.builds(
            Literal,
            st.just(Kind.DATE),
            st.sampled_from(
                ["1952", "1952-03", "-0044-03-15", "1952-03-11T00:00:00", "1952-03-11T08:05Z"]
            ),
        ),
    ).map(lambda value: {"object": value}),
)
records = st.builds(
    lambda value, **cells: cells | value,
    values,
    subject=st.sampled_from(AWKWARD[:6]),
    subject_id=ids,
    relation=st.sampled_from(["capital", "member", "=sum", "label"]),
    source=st.sampled_from(["", "atlas", "=cmd"]),
    note=st.just("") | texts,
    subject_aliases=st.lists(texts, max_size=2),
)
steps = st.lists(
    st.tuples(
        st.sampled_from(["load", "load", "set", "add", "retract", "declare"]),
        st.lists(records, min_size=1, max_size=5),
    ),
    min_size=2,
    max_size=4,
)


def play(kb, steps):
    """The versions that the steps give. A step that the graph refuses is left out."""
    versions = [kb.head]
    for number, (step, rows) in enumerate(steps):
        try:
            if step == "load":
                kb.load(rows, name=f"load {number}")
            elif step == "declare":
                name, many = rows[0]["relation"], len(rows) > 2
                kb.relation(name, many=many, aliases=[f"{name}|2"], question="-{}?")
            else:
                kb.apply([row | {"op": step} for row in rows], name=f"edit {number}", wins="last")
        except FactmendError:
            continue
        versions.append(kb.head)
    return versions


def round_trip(connect, folder, steps, format):
    with connect() as kb, connect() as copy:
        versions = play(kb, steps)
        old, new = kb.at(versions[len(versions) // 2]), kb.at(versions[-1])
        whole, change = folder / f"whole.{format}", folder / f"change.{format}"
        old.export(whole)
        copy.load(whole)
        assert picture(copy) == picture(old)

        done = new.export(change, since=old.head)
        for start in (copy, old.branch("redone")):
            if done.warnings:
                with pytest.raises(FactmendError, match="holds only one"):
                    start.apply(change)
            else:
                start.apply(change)
                assert picture(start, whole=False) == picture(new, whole=False)


quick = settings(phases=[Phase.generate], suppress_health_check=list(HealthCheck))


@pytest.mark.parametrize("format", FORMATS)
def test_versions_and_diffs_load_back_to_the_same_facts(new_target, tmp_path, format):
    is_embedded = new_target(tmp_path)["auth"] is None

    @settings(quick, max_examples=12 if is_embedded else 2)
    @given(steps)
    def check(steps):
        round_trip(lambda: factmend.connect(**new_target(tmp_path)), tmp_path, steps, format)

    check()


@pytest.mark.parametrize("format", FORMATS)
def test_conflicts_namesakes_and_unused_relations_survive(kb, fresh, tmp_path, format):
    kb.relation("capital", many=False)
    kb.relation("member", many=True, aliases=["staff"], statement="{} employs")
    kb.load([fact("Norland", "capital", "Tide", object_id=id) for id in ("Q1", "Q2")], name="b")
    kb.export(path := tmp_path / f"all.{format}.gz")
    assert fresh.load(path).report.conflicts == 1
    assert picture(fresh) == picture(kb)
    fresh.edit("Norland", "staff", "Ada")
    assert fresh.get("Norland", "member")[0].relation.statement == "{} employs"


@pytest.mark.parametrize("format", FORMATS)
def test_a_diff_keeps_a_new_namesake_apart(kb, tmp_path, format):
    old = kb.head
    twins = [fact("Zoë", "born", year, subject_id=f"Q{year}") for year in (1950, 1960)]
    kb.load(twins, name="b")
    kb.edit(Entity("Q1960", "Zoë"), "born", 1960, op="retract")
    kb.export(path := tmp_path / f"diff.{format}", since=old)
    (redone := kb.branch("redone", old)).apply(path)
    assert picture(redone) == picture(kb)


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_to_export_is_a_file_that_changes_nothing(kb, tmp_path, format):
    assert kb.export(path := tmp_path / f"none.{format}", since=kb.head).rows == 0
    assert not kb.apply(path)


def test_a_diff_lists_only_what_changed_and_also_runs_backwards(kb):
    old = kb.head
    kb.edit("Zoë", "debt", 7)
    kb.edit("Zoë", "pet", "Rex")

    def edits(view, since):
        view.export(stream := io.StringIO(), format="jsonl", since=since)
        return [(r["op"], r["object"]) for r in map(json.loads, stream.getvalue().splitlines())]

    assert edits(kb, old) == [("set", 7), ("set", "Rex")]
    assert edits(kb.at(old), kb.head) == [("set", -5), ("retract", "Rex")]


def test_a_diff_warns_of_a_rename(kb):
    kb.load([fact("Tide", "in", "Norland", subject_id="Q1")], name="b")
    old = kb.head
    kb.load([fact("Ebb", "in", "Norland", subject_id="Q1")], name="b")
    assert "'Tide' (Q1) was renamed" in kb.export(io.StringIO(), since=old).warnings[0]


def test_a_diff_carries_what_unifying_did_and_warns_of_its_undoing(kb, tmp_path):
    old = kb.head
    kb.unify("'Tis", "Zoë")
    path = tmp_path / "diff.csv"
    assert not kb.export(path, since=old).warnings
    (redone := kb.branch("redone", old)).apply(path)
    assert picture(redone) == picture(kb)
    assert "or split" in kb.at(old).export(path, since=kb.head).warnings[0]


def test_a_spreadsheet_gets_accents_and_no_formula(kb, fresh, tmp_path):
    kb.export(path := tmp_path / "facts.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfsubject,relation,object,")
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [row["object"] for row in rows] == ["Zoë", "-5", "'=1+1"]
    fresh.load([("a", "b", "'=1+1")])
    assert str(fresh.get("a", "b")[0].object) == "'=1+1"


def test_streams_and_packed_files_get_the_same_text(kb, tmp_path):
    kb.export(text := io.StringIO())
    kb.export(raw := io.BytesIO())
    kb.export(packed := tmp_path / "facts.CSV.gz")
    assert gzip.decompress(packed.read_bytes()) == raw.getvalue()
    assert raw.getvalue().decode("utf-8-sig") == text.getvalue()


def test_a_failure_leaves_the_old_file_and_nothing_else(kb, tmp_path, monkeypatch):
    (folder := tmp_path / "out").mkdir()
    (path := folder / "facts.csv").write_text("old")
    path.chmod(0o600)

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(FactmendError, match="no space left"):
        patch.setattr("os.fsync", full)
        kb.export(path)
    assert [(file, file.read_text()) for file in folder.iterdir()] == [(path, "old")]
    kb.export(path)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("facts.db", {"format": "csv"}, "the database itself"),
        ("facts.db-wal", {"format": "csv"}, "the database itself"),
        ("link.csv", {}, "the database itself"),
        ("facts.xlsx", {}, "does not say which format"),
        ("facts.csv", {"format": "xml"}, "must be csv, jsonl"),
        ("facts.csv", {"since": "nowhere"}, "nowhere"),
        ("absent/facts.csv", {}, "cannot be written"),
        (".", {"format": "csv"}, "cannot be written"),
        ("", {}, "not a file's name"),
        (5, {}, "path or an open stream"),
    ],
)
def test_a_bad_destination_is_refused(kb, tmp_path, monkeypatch, target, options, cause):
    monkeypatch.chdir(tmp_path)
    Path("link.csv").symlink_to("facts.db")
    with pytest.raises(FactmendError, match=cause):
        kb.export(target, **options)
    assert kb.verify()
    assert not Path("facts.csv").exists()
