"""The files of a folder, in the order in which they are read."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from factmend.loaders.textfile import explained

# What is kept beside data and is not data: hidden files, Office's locks, and words about it.
_BESIDE_DATA = re.compile(
    r"\.|~\$|(read_?me|licen[cs]e|changelog|copying)(\.[\w.]+)?\Z", re.IGNORECASE
)


class Entry(NamedTuple):
    """`name` is for messages, and begins as the folder's was given."""

    name: str
    path: Path
    may_hold_data: bool


def entries(folder: Path, name: str) -> Iterator[Entry]:
    """By name, each subfolder's at its own place. What links lead to again is not read again."""
    seen: set[tuple[int, int]] = set()
    waiting = [Entry(name, folder, True)]
    while waiting:
        entry = waiting.pop()
        if not entry.may_hold_data:
            yield entry
            continue
        try:
            status = entry.path.stat()
        except OSError:
            # A broken link is a fault only if its name is that of a file to read.
            yield entry
            continue
        # Some network drives give every file the number 0.
        is_new = not status.st_ino or (status.st_dev, status.st_ino) not in seen
        seen.add((status.st_dev, status.st_ino))
        if is_new and stat.S_ISDIR(status.st_mode):
            with explained(entry.name):
                children = sorted(entry.path.iterdir(), key=_order, reverse=True)
            waiting += [_child(entry.name, child) for child in children]
        else:
            yield entry._replace(may_hold_data=is_new and stat.S_ISREG(status.st_mode))


def _order(path: Path) -> tuple[str, str]:
    return path.name.casefold(), path.name


def _child(folder: str, path: Path) -> Entry:
    name = os.path.join(folder, path.name)  # noqa: PTH118 (Path would drop a leading ./)
    return Entry(name, path, not _BESIDE_DATA.match(path.name))
