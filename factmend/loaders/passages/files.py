"""A file's passages, for a caller who asks with them and does not load them."""

from dataclasses import replace
from pathlib import Path

from factmend import loaders
from factmend.errors import InputError
from factmend.graph.passages import Passage
from factmend.graph.rows import PassageRow


def file_passages(path: Path) -> list[Passage]:
    rows = loaders.read(path, edits=False, options={"read_as": "passages"})
    found = [
        replace(row.passage, source=row.passage.source or Path(row.file).name)
        for row in rows
        if isinstance(row, PassageRow)
    ]
    if not found:
        raise InputError(str(path), 0, "it holds no passages; give text, or load it as facts.")
    return found
