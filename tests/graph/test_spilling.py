"""A batch that does not fit in memory does exactly what it would do if it fitted."""

import gc
import json
import random
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from factmend import FactmendError
from factmend.graph.batch import Options
from factmend.graph.history import History, preview
from factmend.graph.names import fold, squeezed
from factmend.graph.records import Claim, Entity, Slot, encode
from factmend.graph.rows import EntityRow, Name, Op, RelationRow, Row
from factmend.graph.spool import Spool
from factmend.graph.sqlite import scratch
from factmend.graph.sqlite.store import SqliteStore
from factmend.graph.values import Kind, Literal
from factmend.loaders.columns import plain_row, row_from_cells

# Few enough to meet often: spellings of one name, and labels that are also ids.
LABELS = ["Paris", "PARIS", "Ann", "ann_", "Bo", "Zoë", "Zoe", "Q1", "q1", "name:bo", "1984"]
IDS = ["Q1", "Q2", "Q3", "Q4", "Q5", "name:ann", "Bo"]
RELATIONS = [Name("home"), Name("Home"), Name("knows"), Name("knows", "P1"), Name("", "P2")]


def random_batches(seed):
    rng = random.Random(seed)
    labels = rng.sample(LABELS, rng.randint(2, len(LABELS))) + [f"N{n}" for n in range(seed % 20)]
    with_id = rng.choice([0.1, 0.5, 0.9])

    def name():
        if rng.random() > with_id:
            return Name(rng.choice(labels))
        return Name(rng.choice([*labels, "", ""]), rng.choice(IDS))

    def value():
        return Literal(Kind.NUMBER, rng.choice(["1984", "7"])) if rng.random() < 0.2 else name()

    def row(line, edits):
        if rng.random() < 0.1:
            return EntityRow(name(), (rng.choice(labels),), "f", line)
        if rng.random() < 0.05:
            return RelationRow(
                rng.choice(RELATIONS), (), rng.choice([None, True]), "", "", "f", line
            )
        op = rng.choice([None, Op.SET, *Op]) if edits else None
        old = value() if edits and op is None and rng.random() < 0.3 else None
        given = None if op is Op.LIFT else value()
        return Row(name(), rng.choice(RELATIONS), given, op, old, rng.choice("ab"), "", "f", line)

    for _ in range(6):
        edits, batch = rng.random() < 0.5, rng.choice(["", "x", "y"])
        options = Options(
            edits, batch, bool(batch) and rng.random() < 0.4, rng.choice([None, "last"])
        )
        yield [row(line, edits) for line in range(1, rng.choice([4, 10, 30]))], options


def outcome(path, seed):
    """Each batch's report or refusal, and all that was stored, with commits as their numbers."""
    told, ids = [], []
    with closing(SqliteStore(path, str(seed))) as store:
        view = History(store).head()
        for rows, options in random_batches(seed):
            try:
                # Overlays pile up unwritten, so later batches are matched against them.
                view = preview(view, rows, options)
                told.append(sorted(view.overlay.items()))
            except FactmendError as error:
                told.append(str(error))
            try:
                commit = History(store).commit(rows, options)
            except FactmendError as error:
                told.append(str(error))
            else:
                told.append(commit.report)
                ids += [commit.id] if commit else []
    with closing(sqlite3.connect(path)) as db:
        for columns in ("key, number, state FROM records", "term, key FROM terms"):
            mine = "graph = (SELECT id FROM graphs WHERE name = ?)"
            told += db.execute(f"SELECT {columns} WHERE {mine} ORDER BY 1, 2", (str(seed),))
    lines = "\n".join(map(repr, told))
    for number, id in enumerate(ids):
        lines = lines.replace(id, str(number))
    return lines.split("\n")


def test_spilling_changes_no_record_report_or_refusal(tmp_path, request):
    held = [outcome(tmp_path / "held.db", seed) for seed in range(40)]
    for sign in ("could be", "became an alias", "nothing to lift", "contradicts", "'many'"):
        assert sign in str(held)
    request.getfixturevalue("small_pages")
    for seed, expected in enumerate(held):
        assert outcome(tmp_path / "spilled.db", seed) == expected


@pytest.mark.parametrize("with_ids", [False, True])
def test_memory_does_not_grow_with_the_names_of_a_batch(tmp_path, monkeypatch, with_ids):
    monkeypatch.setattr("factmend.graph.mentions.HELD_BYTES", 1 << 20)
    monkeypatch.setattr("factmend.graph.spool.RUN_BYTES", 1 << 19)
    monkeypatch.setattr("factmend.graph.spool.PAGE_BYTES", 1 << 16)
    monkeypatch.setattr("factmend.graph.spool.BLOCK", 50)
    monkeypatch.setattr("factmend.graph.sqlite.store.PAGE", 50)

    def name(n):
        return Name(f"{n * 7919 % 10007} " + "x" * 4000, f"Q{n}" if with_ids else "")

    def peak(count):
        """Of a load, and of the same again over it."""
        with closing(SqliteStore(tmp_path / f"{count}.db", "g")) as store:
            tracemalloc.start()
            try:
                for added in (count, 0):
                    rows = (Row(name(n), Name("r"), name(count + n)) for n in range(count))
                    commit = History(store).commit(rows, Options(False, "f", replace=True))
                    assert commit.report.added == added
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    # The second has 2.4 MB more of labels, which a batch that held them would hold several times.
    assert peak(450) - peak(150) < 1 << 20


def test_a_spool_sorts_items_of_any_length_and_with_repeats(monkeypatch):
    monkeypatch.setattr("factmend.graph.spool.RUN_BYTES", 3000)
    monkeypatch.setattr("factmend.graph.spool.RUN", 100)
    monkeypatch.setattr("factmend.graph.spool.BLOCK", 20)
    rng = random.Random(0)
    items = [(rng.randrange(50), "x" * rng.choice([0, 1, 400])) for _ in range(1000)]
    with closing(Spool(items[:500], sort=True)) as spool:
        assert list(spool) == sorted(items[:500])
        spool.extend(items[500:])
        assert list(spool) == sorted(items)


@pytest.mark.usefixtures("small_pages")
def test_a_full_disk_under_the_names_says_what_to_do(kb, monkeypatch, triples):
    monkeypatch.setattr(scratch, "_SETUP", scratch._SETUP + "PRAGMA max_page_count = 4;")
    before = gc.get_threshold()
    with pytest.raises(FactmendError, match=r"disk is full.*TMPDIR"):
        kb.load([(f"City {n} {'x' * 200}", "mayor", f"Person {n}") for n in range(60)])
    assert (triples(kb), gc.get_threshold()) == ([], before)


def test_the_short_cuts_give_what_is_stored():
    rng = random.Random(0)
    pieces = ["the ", "A", "1", "000", ",", ".", " ", "-", "_", "é", "\u0345", "’", '"', "\\", "\n"]
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 6)))
        assert squeezed(text) == fold(text).replace(".", "")
        if row := plain_row(text, "r", text, "f", 1):
            assert row == row_from_cells([text, "r", text, *[""] * 8], False, "f", 1)
        base, edit = Claim(text, text, text, text), Claim(text, op=Op.SET, commit=text)
        for state, stored in [
            (Entity("e", text), [text, [], [], None]),
            (Slot((base,)), [[[text] * 4 + [None]], []]),
            (Slot((), (edit, edit)), [[], [[text, "", "", "", text, "set"]] * 2]),
        ]:
            assert encode(state) == json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
