"""Where an export's text goes: a file that is replaced whole, or the caller's stream."""

import gzip
import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, TextIO, cast

from factmend.errors import FactmendError


@contextmanager
def text_file(path: Path, encoding: str) -> Iterator[TextIO]:
    """Until the block ends well, the path is as it was. The suffix `.gz` packs the text."""
    try:
        with _replacing(path) as raw:
            is_packed = path.suffix.lower() == ".gz"
            # With no name and no time in it, the same facts give the same bytes.
            packing = gzip.GzipFile("", "wb", 6, raw, 0) if is_packed else nullcontext(raw)
            with packing as stream, text_stream(cast(IO[bytes], stream), encoding) as text:
                yield text
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise FactmendError(
            f"{path} cannot be written ({reason}): check the path, its folder and the disk."
        ) from None


@contextmanager
def text_stream(stream: IO[Any], encoding: str) -> Iterator[TextIO]:
    """The stream stays open. One that takes text has its own encoding."""
    try:
        stream.write("")
    except TypeError:
        pass
    except ValueError as error:
        raise _unwritable(error) from None
    else:
        try:
            yield cast(TextIO, stream)
        except UnicodeEncodeError as error:
            raise FactmendError(
                f"The stream's encoding, {error.encoding}, lacks some characters: open it as UTF-8."
            ) from None
        return
    try:
        stream.write(b"")
    except ValueError as error:
        raise _unwritable(error) from None
    sink = _Sink(stream)
    text = io.TextIOWrapper(io.BufferedWriter(sink, 1 << 16), encoding, newline="")
    try:
        yield text
        text.flush()
    finally:
        # After a failure, what is still buffered must not be written when it is collected.
        sink.close()


def _unwritable(error: ValueError) -> FactmendError:
    return FactmendError(f"The stream cannot be written ({error}): open it for writing.")


class _Sink(io.RawIOBase):
    """A text wrapper closes what it wraps, and asks more of it than `write`."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        written = self._stream.write(bytes(data))
        return written if isinstance(self._stream, io.RawIOBase) else len(data)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced, and a folder fails here.
        with path.open("wb") as stream:
            yield stream
        return
    # A link stays, and leads to the new file.
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".factmend-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            # Before any text is in it, as the old file may be private.
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
