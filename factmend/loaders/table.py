"""The formats that tables come in."""

from factmend.loaders.format import BinaryFormat, Format
from factmend.loaders.parquet import starts_as_parquet
from factmend.loaders.tables.arrow import read_parquet
from factmend.loaders.tables.sample import MAX_HEADER_LINE
from factmend.loaders.tables.separated import looks_like_table, read_table
from factmend.loaders.tables.workbook import is_workbook, read_workbook

__all__ = ["BINARY_FORMATS", "FORMATS", "MAX_HEADER_LINE"]

FORMATS = (Format((".csv", ".tsv", ".tab", ".psv"), looks_like_table, read_table),)
BINARY_FORMATS = (
    BinaryFormat((".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), is_workbook, read_workbook),
    BinaryFormat((".parquet", ".pq"), starts_as_parquet, read_parquet),
)
