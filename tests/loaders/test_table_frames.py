from collections import namedtuple
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

from factmend.errors import InputError
from factmend.graph.rows import IgnoredColumn, Row
from factmend.loaders import read
from factmend.loaders.tables import arrow
from factmend.loaders.tables.frames import read_frame

FACTS = [("Norland", "leader", "Ada"), ("Sudland", "port", "Tide")]
LANDS = pd.DataFrame(
    {
        "founded": [1952, None],
        "area": np.array([0.1, np.nan], "float32"),
        "census": pd.to_datetime([None, "2020-04-03"]).as_unit("ns"),
        "seats": pd.array([None, 7], "Int64"),
        "coastal": [True, False],
        "port": [["Tide", "Ebb"], []],
        "code": pd.Categorical(["007", "NA"]),
    },
    pd.Index(["Norland", "Sudland"]),
)
OF_LANDS = {
    ("Norland", "founded", "1952"),
    ("Norland", "area", "0.1"),
    ("Norland", "coastal", "true"),
    ("Norland", "port", "Tide"),
    ("Norland", "port", "Ebb"),
    ("Norland", "code", "007"),
    ("Sudland", "census", "2020-04-03"),
    ("Sudland", "seats", "7"),
    ("Sudland", "coastal", "false"),
    ("Sudland", "code", "NA"),
}


def triples(rows):
    return [tuple(part.label for part in row[:3]) for row in rows if isinstance(row, Row)]


def given(source, **options):
    return triples(read_frame(source, edits=False, options=options))


@pytest.fixture
def parquet(tmp_path):
    def parquet(columns, **how):
        write_table(pa.table(columns), tmp_path / "facts", **how)
        return list(read(tmp_path / "facts", edits=False))

    return parquet


@pytest.mark.parametrize("index", [None, "country"])
def test_a_wide_frame_gives_the_same_facts_in_pandas_arrow_and_parquet(parquet, index):
    frame = LANDS.rename_axis(index)
    table = pa.Table.from_pandas(frame)
    for source in (frame, table, table.to_batches()[0], table.to_reader()):
        assert sorted(given(source)) == sorted(OF_LANDS)
    assert sorted(triples(parquet(table))) == sorted(OF_LANDS)


def test_an_index_counts_only_if_it_says_something():
    frame = pd.DataFrame(FACTS, columns=["head", "relation", "tail"])
    assert given(frame.set_index(["head", "relation"])) == FACTS
    assert given(frame.set_index("head", drop=False)) == FACTS
    assert len(list(read_frame(frame.iloc[[1]], edits=False))) == 1
    assert given(pd.DataFrame(FACTS)) == FACTS


def test_a_frame_is_known_by_its_methods():
    class Frame:
        columns = ("s", "p", "o")

        def iter_rows(self):
            return iter(FACTS)

    assert given(Frame()) == FACTS


def test_iterables_take_columns_and_wide():
    Fact = namedtuple("Fact", "value entity attribute")
    assert given(Fact(o, s, r) for s, r, o in FACTS) == FACTS
    assert given([["subject", "predicate", "object"], *map(list, FACTS)]) == FACTS
    assert given(((o, 1, s, r) for s, r, o in FACTS), columns="object,-,subject,relation") == FACTS
    dicts = [{"a": s, "b": r, "c": o} for s, r, o in FACTS]
    assert given(dicts, columns={"subject": "a", "relation": "b", "object": "c"}) == FACTS
    with pytest.raises(InputError, match="line 3: expected a dict"):
        given([*dicts, "text"], wide=True)


def test_a_key_of_wide_dicts_may_first_come_late():
    records = [{"name": "Norland", "leader": "Ada"}] * 1_001 + [{"port": "Tide", "name": "Sudland"}]
    assert given(iter(records), wide=True)[-2:] == FACTS


def test_parquet_columns_keep_their_types_and_others_may_be_anything(parquet):
    names = {"S": ["Norland"], "P": ["has"], "extra": [{"a": 1}]}
    for value, kind in [(Decimal("1.50"), "number"), (date(1952, 3, 4), "date")]:
        *others, row = parquet(names | {"O": [value]})
        assert (row.object.label, row.object.kind, row.line) == (str(value), kind, 1)
        assert IgnoredColumn("extra") in others
    with pytest.raises(InputError, match="'O' is a record"):
        parquet(names | {"O": [{"a": 1}]})


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_is_read_however_its_texts_are_encoded(parquet, encoding):
    columns = dict(zip("spo", zip(*FACTS, strict=True), strict=True))
    assert triples(parquet(columns, use_dictionary=False, column_encoding=encoding)) == FACTS


@pytest.mark.parametrize("limit", ["MAX_GROUP_BYTES", "MAX_VALUES", "MAX_LIST_VALUES"])
def test_parquet_past_a_limit_is_refused(parquet, monkeypatch, limit):
    monkeypatch.setattr(arrow, limit, 50)
    with pytest.raises(InputError, match="over"):
        parquet({"s": ["a"], "p": ["b"], "o": [list(range(60))]})


def test_parquet_that_is_cut_short_is_refused(parquet, refusal, tmp_path):
    parquet({"s": ["a"], "p": ["b"], "o": ["c"]})
    assert "cut short" in refusal((tmp_path / "facts").read_bytes()[:-9], "a.parquet").cause


def test_a_damaged_column_chunk_is_refused_and_does_not_abort_the_process(
    parquet, refusal, tmp_path
):
    parquet({"subject": ["a"], "relation": ["b"], "object": ["c"]})
    # The column is no longer optional, which its chunk's statistics contradict.
    damaged = (tmp_path / "facts").read_bytes().replace(b"%\x02\x18\x07sub", b"%\x00\x18\x07sub")
    assert "damaged" in refusal(damaged, "a.parquet").cause
