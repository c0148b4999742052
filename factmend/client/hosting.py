"""What a server needs of a knowledge base that it holds for others, and a program does not."""

from collections.abc import Hashable
from contextlib import closing
from pathlib import Path
from typing import Unpack

from factmend.client import arguments
from factmend.client.intake import Intake
from factmend.client.knowledge_base import KnowledgeBase
from factmend.client.read_options import BatchOptions, split_options
from factmend.client.wire import rows
from factmend.errors import InputError
from factmend.graph.commits import Commit
from factmend.graph.editing import Winner
from factmend.graph.history import History
from factmend.loaders.formats import file_rows
from factmend.loaders.passages.documents import NOT_EDITS
from factmend.loaders.unpacking import plain_file


def on_branch(kb: KnowledgeBase, name: str) -> KnowledgeBase:
    """Unlike `kb.branch`, it never starts one: a reader must leave nothing behind."""
    history = kb._history
    return KnowledgeBase(kb._connection, History(history.store, name, history.author))


def branch_of(kb: KnowledgeBase) -> str:
    return kb._history.branch


def graph_of(kb: KnowledgeBase) -> str:
    return kb._history.store.identity().graph


def is_pinned(kb: KnowledgeBase) -> bool:
    return kb._pinned is not None


def preload(kb: KnowledgeBase) -> None:
    kb._connection.answerer.preload(kb._view())


def reading_key(kb: KnowledgeBase) -> Hashable:
    """Equal for two knowledge bases that always read the same version."""
    pinned = kb._pinned
    return id(kb._connection), pinned.version if pinned else None, kb._open_history.branch


def take_upload(
    kb: KnowledgeBase,
    path: Path,
    filename: str,
    *,
    edits: bool,
    name: str | None = None,
    replace: bool = False,
    strict: bool = False,
    wins: Winner | None = None,
    **how: Unpack[BatchOptions],
) -> Commit:
    """`load` or `apply` of a file that goes by `filename`, in errors, warnings and titles alike."""
    writing, reading = split_options(how)
    write = kb._write(writing)
    if edits and reading.get("read_as") == "passages":
        raise InputError(filename, 0, NOT_EDITS)
    if name is None:
        name = arguments.with_sheet(filename, reading)
    name = arguments.text(name, "batch's name")
    kind = "load" if not edits else "edit" if filename == rows.EDIT else "apply"
    with plain_file(path, filename) as plain:
        if filename in (rows.BATCH, rows.EDIT):
            found = rows.read_rows(plain, filename)
        else:
            found = file_rows(plain, filename, edits, reading)
        with closing(given := Intake(found, name, reading=reading)):
            return kb._take(kind, given, write, replace=replace, strict=strict, wins=wins)
