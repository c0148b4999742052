"""A JSON list of objects, read one at a time."""

import json
import re
from collections.abc import Iterator
from io import TextIOWrapper
from typing import IO, Any

CHUNK = 1 << 16

_BETWEEN = re.compile(r"[\s,]*")
_decode = json.JSONDecoder().raw_decode


def items(file: IO[bytes]) -> Iterator[Any]:
    """It raises `ValueError` where the file holds something else, or ends early."""
    with TextIOWrapper(file, encoding="utf-8") as stream:
        text, at = stream.read(CHUNK).lstrip(), 1
        if not text.startswith("["):
            raise ValueError("not a list")
        while True:
            at = between.end() if (between := _BETWEEN.match(text, at)) else at
            if text.startswith("]", at):
                return
            try:
                item, at = _decode(text, at)
            except ValueError:
                # Twice as much each time, so that a huge item is not parsed over and over.
                if not (more := stream.read(max(CHUNK, len(text) - at))):
                    raise
                text, at = text[at:] + more, 0
            else:
                yield item
