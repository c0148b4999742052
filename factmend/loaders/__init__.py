"""Files and Python records, read as plain rows that know their file and line."""

from factmend.loaders.property_graph import is_url, read_graph
from factmend.loaders.records import make_row, read_records
from factmend.loaders.sources import batch_name, read
from factmend.loaders.text import clean_text

__all__ = ["batch_name", "clean_text", "is_url", "make_row", "read", "read_graph", "read_records"]
