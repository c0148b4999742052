"""Files and Python records, read as plain rows that know their file and line."""

from factmend.loaders.formats import read
from factmend.loaders.records import make_row, read_records
from factmend.loaders.text import clean_text

__all__ = ["clean_text", "make_row", "read", "read_records"]
