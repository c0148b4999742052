"""Bytes as a plain file on disk: readers go back to the start, which a pipe or gzip cannot."""

import gzip
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from factmend.errors import InputError
from factmend.loaders.textfile import explained

MAX_UNPACKED_BYTES = 2_000_000_000
# Tables and RDF pack 5 to 30 times, and a file made to fill a disk 1,000 times.
MAX_RATIO = 200
# Below this size any ratio is harmless.
ANY_RATIO_BYTES = 50_000_000

_GZIP = b"\x1f\x8b"
_GZIP_SUFFIXES = (".gz", ".gzip")
_CHUNK = 1 << 20


def inner_suffix(path: Path) -> str:
    """`.csv` for both facts.CSV and facts.csv.gz."""
    return (Path(path.stem) if path.suffix.lower() in _GZIP_SUFFIXES else path).suffix.lower()


@contextmanager
def plain_file(path: Path | None, name: str) -> Iterator[Path]:
    """A regular file that is not packed, with what `path` holds. None is standard input.

    A copy ends in the inner suffix, and is deleted on leaving.
    """
    with ExitStack() as copies:
        if path is None:
            suffix = ""
            path = copies.enter_context(_copy(_piped(_standard_input(name), name), name, suffix))
        else:
            suffix = inner_suffix(path)
            with explained(name):
                mode = path.stat().st_mode
                if stat.S_ISFIFO(mode):
                    with path.open("rb") as pipe:
                        path = copies.enter_context(_copy(_piped(pipe, name), name, suffix))
                elif not stat.S_ISREG(mode):
                    raise InputError(name, 0, "this is not a file, a folder or a pipe; name one.")
        with explained(name), path.open("rb") as stream:
            if stream.read(len(_GZIP)) == _GZIP:
                # The first pass writes nothing, so a file that is refused takes no room.
                size = sum(map(len, _unpacked(stream, name)))
                path = copies.enter_context(_copy(_unpacked(stream, name), name, suffix, size))
        yield path


def _standard_input(name: str) -> IO[bytes]:
    stream: IO[bytes] | None = getattr(sys.stdin, "buffer", None)
    if stream is None or stream.closed or stream.isatty():
        raise InputError(name, 0, "nothing is piped in; pipe a file to it, or give a file's path.")
    return stream


def _piped(stream: IO[bytes], name: str) -> Iterator[bytes]:
    size = 0
    with explained(name):
        for chunk in iter(partial(stream.read, _CHUNK), b""):
            if (size := size + len(chunk)) > MAX_UNPACKED_BYTES:
                cause = f"it gives more than {MAX_UNPACKED_BYTES:,} bytes; save it to a file first."
                raise InputError(name, 0, cause)
            yield chunk
    if not size:
        raise InputError(name, 0, "it is empty; check the command that writes to it.")


def _unpacked(stream: IO[bytes], name: str) -> Iterator[bytes]:
    by_ratio = max(ANY_RATIO_BYTES, MAX_RATIO * stream.seek(0, os.SEEK_END))
    stream.seek(0)
    size = 0
    try:
        with gzip.GzipFile(fileobj=stream) as packed:
            for chunk in iter(partial(packed.read, _CHUNK), b""):
                if (size := size + len(chunk)) > min(by_ratio, MAX_UNPACKED_BYTES):
                    limit = (
                        f"{MAX_RATIO} times its size"
                        if by_ratio < MAX_UNPACKED_BYTES
                        else f"{MAX_UNPACKED_BYTES:,} bytes"
                    )
                    cause = f"it unpacks to more than {limit}; if you trust it, unpack it first."
                    raise InputError(name, 0, cause)
                yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error):
        cause = "this gzip file is damaged or cut short; download or pack it again."
        raise InputError(name, 0, cause) from None


@contextmanager
def _copy(chunks: Iterable[bytes], name: str, suffix: str, size: int = 0) -> Iterator[Path]:
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="factmend-"))
            if size > shutil.disk_usage(folder).free:
                raise OSError(f"it needs {size:,} bytes")
            path = Path(folder, f"copy{suffix[:20]}")
            with path.open("wb") as copy:
                copy.writelines(chunks)
        except OSError as error:
            cause = (
                "it is read from a temporary copy, which cannot be made "
                f"({(error.strerror or str(error)).lower()}); set TMPDIR to a folder with room."
            )
            raise InputError(name, 0, cause) from None
        yield path
