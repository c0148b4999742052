"""A file on disk, opened as text whatever its encoding and line ends."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self, TextIO

from factmend.errors import InputError
from factmend.loaders.encoding import Encoding, detect_encoding

MAX_LINE = 1_000_000
_HEAD = 1 << 16


@dataclass(frozen=True, slots=True)
class TextFile:
    """A file that is known to decode. `name` is its path as the user gave it."""

    name: str
    path: Path
    size: int
    encoding: Encoding

    @classmethod
    def at(cls, path: str | os.PathLike[str], name: str = "") -> Self:
        """Check that `path` is a readable text file, and find its encoding."""
        found = located(os.fspath(path))
        name = name or os.fspath(path)
        with explained(name):
            status = found.stat()
            if stat.S_ISDIR(status.st_mode):
                raise InputError(name, 0, "this is a folder; name one of the files in it.")
            if not stat.S_ISREG(status.st_mode):
                raise InputError(name, 0, "this is a pipe or a device; save it to a file first.")
            with found.open("rb") as stream:
                return cls(name, found, status.st_size, detect_encoding(stream, name))

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """The text, in which every line end is a line feed."""
        with explained(self.name), self.path.open(encoding=self.encoding.name) as stream:
            yield stream

    def head(self) -> str:
        """Enough of the start to tell the format."""
        with self.open() as stream:
            return stream.read(_HEAD).lstrip("\ufeff")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number. A line keeps its line feed, if it has one."""
        with self.open() as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE and line[-1] != "\n":
                    cause = f"the line is longer than {MAX_LINE:,} characters; shorten it."
                    raise InputError(self.name, number, cause)
                yield number, line


def located(name: str) -> Path:
    """Rows are read lazily, by when the working directory may be another."""
    try:
        is_name = b"\0" not in os.fsencode(name) and bool(name)
    except UnicodeError:
        is_name = False
    if not is_name:
        raise InputError("", 0, f"{name!r} is not a file's name; give the path of a file.")
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's raises on ~typo)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """What goes wrong in reading a file, as an error that names it."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(name, 0, "there is no such file; check the path.") from None
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(name, 0, f"the file cannot be read ({reason}).") from None
    except UnicodeDecodeError:
        raise InputError(name, 0, "the file changed while it was read; try again.") from None
