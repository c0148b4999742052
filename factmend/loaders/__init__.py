"""Files and Python records, read as plain rows that know their file and line."""

from factmend.loaders.records import make_row, read_records
from factmend.loaders.sources import batch_name, read
from factmend.loaders.text import clean_text

__all__ = ["batch_name", "clean_text", "make_row", "read", "read_records"]
