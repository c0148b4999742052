"""JSON and JSON Lines: a table of records, or a data set that is known by its fields."""

import re
from collections.abc import Iterator
from itertools import chain

from factmend.graph.rows import AnyRow
from factmend.loaders import mquake
from factmend.loaders.format import ReadOptions
from factmend.loaders.jsonstream import json_objects
from factmend.loaders.records import record_rows
from factmend.loaders.textfile import TextFile

# More than a bracket, since a table's title or a Turtle statement may start with one too.
_START = re.compile(r'\s*(\{\s*["}]|\[\s*([{\["]|\]\s*\Z))')


def looks_like_json(head: str) -> bool:
    """Whether the text starts as an object or an array does."""
    return bool(_START.match(head))


def read_json(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Stream the rows of a file, whose first object decides what it holds."""
    objects = json_objects(file)
    if first := next(objects, None):
        rows = mquake.case_rows if mquake.is_case(first[1]) else record_rows
        yield from rows(chain([first], objects), file.name, edits)
