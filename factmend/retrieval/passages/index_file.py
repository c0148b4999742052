"""A passage index as a cache file: plain arrays in a zip archive, whose checksums show damage.

It is named, and matched to a graph, as the name index's file is.
"""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from factmend.graph.commits import Commit
from factmend.graph.snapshot import Snapshot
from factmend.retrieval.index_file import cache_folder
from factmend.retrieval.passages.index import PassageIndex

# It changes with the encoder, and with how a text is made into terms.
FORMAT = 1


class PassageFile:
    """Neither reading nor writing fails: without the file, the index is built in memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        (first,) = snapshot.store.commits(snapshot.lanes[-1][0], 1)
        self._prefix = f"passages{FORMAT}-{first.id}-"
        self._path: Path | None = None

    def read(self, snapshot: Snapshot) -> tuple[PassageIndex, Commit] | None:
        paths: list[Path] = []
        with suppress(OSError, RuntimeError):
            paths = sorted(cache_folder().glob(f"{self._prefix}*.npz"))
        for path in paths:
            try:
                with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                    if commit := snapshot.store.commit(str(arrays["commit"])):
                        index, self._path = PassageIndex(arrays), path
                        return index, commit
            # What damage raises depends on the byte that it hit.
            except Exception:
                self._path = path
        return None

    def write(self, index: PassageIndex, version: str) -> None:
        with suppress(OSError, RuntimeError):
            self._path = self._path or cache_folder() / f"{self._prefix}{version}.npz"
            self._path.parent.mkdir(parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(".part", self._prefix, self._path.parent)
            try:
                with os.fdopen(handle, "wb") as file:
                    np.savez(file, commit=np.array(version), **index.arrays())
                Path(draft).replace(self._path)
            finally:
                Path(draft).unlink(missing_ok=True)
