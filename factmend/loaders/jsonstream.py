"""Streaming the objects of a JSON or JSON Lines file, each with the line on which it starts.

ijson streams too, but reports no lines and does not keep a number's spelling.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import TextIO, cast

from factmend.errors import InputError
from factmend.graph.values import Kind, Literal
from factmend.loaders.text import quoted
from factmend.loaders.textfile import TextFile

MAX_OBJECT = 1_000_000
MAX_NESTING = 32

_SPACE = re.compile(r"[\s\ufeff\x1a]+")
_CUT_SHORT = "the file ends in the middle of its JSON; check that it was saved whole."
_TOO_DEEP = f"the JSON is nested more than {MAX_NESTING} levels deep; flatten it."
TOO_LONG = (
    f"one JSON object is longer than {MAX_OBJECT:,} characters; "
    "give an array with one object for each row."
)


def json_objects(file: TextFile) -> Iterator[tuple[int, dict[str, object]]]:
    """The objects at the top of a file or in an array there. A number is a `Literal`."""
    with file.open() as stream:
        cursor = Cursor(stream, file.name)
        while mark := cursor.peek():
            if mark == "[":
                yield from ((line, cursor.take_object()) for line in cursor.items("[", "]"))
            else:
                yield cursor.line, cursor.take_object()
                cursor.take(",")


class _RepeatedKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return found


def _number(spelling: str) -> Literal:
    return Literal(Kind.NUMBER, spelling)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=_number, parse_float=_number)


class Cursor:
    """A place in the text, with more than the longest allowed object in memory ahead of it."""

    def __init__(self, stream: TextIO, file: str) -> None:
        self._stream = stream
        self._file = file
        self._text = ""
        self._at = 0
        self._ended = False
        self.line = 1

    def peek(self) -> str:
        """Move to the next character that is not a space, and give it. At the end, give ''."""
        while True:
            if not self._ended and len(self._text) - self._at < 2 * MAX_OBJECT:
                more = self._stream.read(2 * MAX_OBJECT)
                self._text, self._at, self._ended = self._text[self._at :] + more, 0, not more
            space = _SPACE.match(self._text, self._at)
            if not space:
                return self._text[self._at : self._at + 1]
            self._move(space.end())

    def take(self, mark: str) -> bool:
        """Step over `mark` if it comes next."""
        found = self.peek() == mark
        self._at += found
        return found

    def sees(self, pattern: re.Pattern[str]) -> bool:
        """Whether what comes next starts so."""
        self.peek()
        return bool(pattern.match(self._text, self._at))

    def items(self, opening: str, closing: str) -> Iterator[int]:
        """Stop at each item of an array or an object, for the caller to take. It gives the line."""
        self.take(opening)
        while not self.take(closing):
            yield self.line
            if not self.take(",") and self.peek() != closing:
                raise self.unexpected(f"a comma or {closing}")

    def take_object(self) -> dict[str, object]:
        """Parse the object that comes next."""
        if self.peek() != "{":
            raise self.unexpected('an object such as {"subject": ...}')
        return cast(dict[str, object], self.take_value())

    def take_value(self) -> object:
        """Parse whatever comes next."""
        self.peek()
        found, end = self._parsed()
        self._move(end)
        return found

    def preview(self, *, inside: bool = False) -> object:
        """What comes next, or its first item, without moving. None if it is too long."""
        self.peek()
        place = self._at, self.line
        try:
            if inside:
                self._at += 1
                if space := _SPACE.match(self._text, self._at):
                    self._move(space.end())
            return self._parsed()[0]
        except InputError as error:
            if error.cause != TOO_LONG:
                raise
            return None
        finally:
            self._at, self.line = place

    def _parsed(self) -> tuple[object, int]:
        text, start = self._text, self._at
        try:
            found, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise self._invalid(error) from None
        except RecursionError:
            raise self._error(_TOO_DEEP) from None
        except _RepeatedKeyError as error:
            raise self._error(f"the key {quoted(str(error))} is given twice; remove one.") from None
        if end - start > MAX_OBJECT:
            raise self._error(TOO_LONG)
        brackets = text.count("{", start, end) + text.count("[", start, end)
        if brackets > MAX_NESTING and _deeper_than(found, MAX_NESTING):
            raise self._error(_TOO_DEEP)
        return found, end

    def unexpected(self, expected: str) -> InputError:
        """The error for finding something else here."""
        found = self._text[self._at : self._at + 20].partition("\n")[0]
        return self._error(f"expected {expected}, but found {found!r}." if found else _CUT_SHORT)

    def _invalid(self, error: json.JSONDecodeError) -> InputError:
        reached = len(self._text) if error.msg.startswith("Unterminated") else error.pos
        if reached - self._at > MAX_OBJECT:
            return self._error(TOO_LONG)
        if not self._text[reached:].strip():
            return self._error(_CUT_SHORT)
        start = self.line
        self._move(error.pos)
        reason = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        near = self._text[error.pos : error.pos + 20].partition("\n")[0]
        place = repr(near) if near else "the end of the line"
        within = f", in the object that starts on line {start}" if start != self.line else ""
        return self._error(f"this is not valid JSON: {reason} at {place}{within}.")

    def _error(self, cause: str) -> InputError:
        return InputError(self._file, self.line, cause)

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inside = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(item, levels - 1) for item in inside)
