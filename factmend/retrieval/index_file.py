"""An index as a cache file: a zip archive, whose checksums show any damage.

A file is named after its graph's first commit, and says which commit it has reached. Commit ids
are random, so a graph that was made again, or a copy that has diverged, lacks one or the other.
"""

import os
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

from factmend.graph.commits import Commit
from factmend.graph.snapshot import Snapshot

T = TypeVar("T")

_COMMIT = "commit"


class Saved(Protocol):
    def save(self, archive: zipfile.ZipFile) -> None: ...


def cache_folder() -> Path:
    if given := os.environ.get("FACTMEND_CACHE"):
        return Path(given).expanduser()
    usual = {"darwin": "~/Library/Caches", "win32": "~/AppData/Local"}.get(sys.platform, "~/.cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or usual).expanduser() / "factmend"


class IndexFile:
    """Neither reading nor writing fails: without the file, the index is built in memory."""

    def __init__(self, snapshot: Snapshot, kind: str) -> None:
        """`kind` says what the index is of, and in which format."""
        self._store = snapshot.store
        (first,) = snapshot.store.commits(snapshot.lanes[-1][0], 1)
        self._prefix = f"{kind}-{first.id}-"
        self._path: Path | None = None

    def read(self, load: Callable[[zipfile.ZipFile], T]) -> tuple[T, Commit] | None:
        paths: list[Path] = []
        with suppress(OSError, RuntimeError):
            paths = sorted(cache_folder().glob(f"{self._prefix}*.zip"))
        for path in paths:
            try:
                with zipfile.ZipFile(path) as archive:
                    if commit := self._store.commit(archive.read(_COMMIT).decode()):
                        index, self._path = load(archive), path
                        return index, commit
            # What damage raises depends on the byte that it hit.
            except Exception:
                self._path = path
        return None

    def write(self, index: Saved, version: str) -> None:
        with suppress(OSError, RuntimeError):
            self._path = self._path or cache_folder() / f"{self._prefix}{version}.zip"
            self._path.parent.mkdir(parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(".part", self._prefix, self._path.parent)
            try:
                with os.fdopen(handle, "wb") as file, zipfile.ZipFile(file, "w") as archive:
                    archive.writestr(_COMMIT, version)
                    index.save(archive)
                Path(draft).replace(self._path)
            finally:
                Path(draft).unlink(missing_ok=True)
