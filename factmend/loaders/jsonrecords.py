"""Where the records of a JSON file are."""

import re
from collections.abc import Iterator
from typing import Any

from factmend.errors import InputError
from factmend.loaders.columns import MAX_COLUMNS, TOO_MANY_KEYS
from factmend.loaders.data_sets import data_set_of
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import TRIPLE, columns_of, letters, parts_named
from factmend.loaders.jsonstream import MAX_NESTING, TOO_LONG, Cursor
from factmend.loaders.passages.documents import is_document, own_keys
from factmend.loaders.tables.choice import chosen
from factmend.loaders.tables.frames import is_laid_out
from factmend.loaders.text import clean_text, quoted

Records = Iterator[tuple[int, Any]]

_LIST_OF_RECORDS = re.compile(r"\[\s*[{\[]")
_EMPTY_LIST = re.compile(r"\[\s*\]")
# What data frames and web services call the header of their rows.
_HEADER_KEYS = ("columns", "header", "headers", "fields")
# A graph's nodes may have a name and a text too, so documents are looked for only under these.
_DOCUMENT_KEYS = ("documents", "docs", "passages", "articles", "pages", "corpus", "data", "records")


class Document:
    """Finds the records: at the top, in an array there, or in the array that an object wraps."""

    def __init__(self, cursor: Cursor, file: str, options: ReadOptions) -> None:
        self._cursor = cursor
        self._file = file
        self._is_wide = bool(options.get("wide"))
        self._choice = chosen(options.get("columns"), file)
        self._source = ""
        self.header: object = None
        self._has_bare_rows = False
        self._is_laid_out = is_laid_out(options)
        self.ignored: dict[str, None] = {}

    def records(self) -> Records:
        cursor = self._cursor
        if cursor.peek() == "{":
            line, first = cursor.line, cursor.preview()
            if isinstance(first, dict) and (columns := self._by_column(first)):
                cursor.take_value()
                yield from ((line, record) for record in columns)
            elif first is None or self._wraps(first):
                yield from self._unwrapped(0)
                if first is None and not self._source:
                    raise InputError(self._file, line, TOO_LONG)
            cursor.take(",")
        while mark := cursor.peek():
            if cursor.sees(_LIST_OF_RECORDS) or cursor.sees(_EMPTY_LIST):
                yield from self._listed()
            else:
                yield cursor.line, cursor.take_value() if mark == "[" else cursor.take_object()
                cursor.take(",")

    def _listed(self) -> Records:
        cursor = self._cursor
        for line in cursor.items("[", "]"):
            yield line, cursor.take_value() if cursor.peek() == "[" else cursor.take_object()

    def _unwrapped(self, depth: int) -> Records:
        cursor = self._cursor
        for line in cursor.items("{", "}"):
            if cursor.peek() != '"':
                raise cursor.unexpected("a key in double quotes")
            key = clean_text(str(cursor.take_value()), "key", self._file, line)
            if not cursor.take(":"):
                raise cursor.unexpected("a colon")
            if cursor.peek() == "{" and depth < MAX_NESTING and self._may_wrap(cursor.preview()):
                yield from self._unwrapped(depth + 1)
            elif cursor.sees(_LIST_OF_RECORDS) and self._is_record(
                cursor.preview(inside=True), key
            ):
                yield from self._wrapped(key, line)
            else:
                self._pass_over(key, line)

    def _wrapped(self, key: str, line: int) -> Records:
        if self._source:
            cause = f"both {quoted(self._source)} and {quoted(key)} list records; keep one a file."
            raise InputError(self._file, line, cause)
        self._source = key or " "
        self._has_bare_rows = isinstance(self._cursor.preview(inside=True), list)
        yield from self._listed()

    def _pass_over(self, key: str, line: int) -> None:
        cursor = self._cursor
        if letters(key) in _HEADER_KEYS and cursor.peek() == "[":
            if self._has_bare_rows and not isinstance(self._choice, list):
                cause = (
                    f"{quoted(key)} comes after its rows; put it first, or give the columns option."
                )
                raise InputError(self._file, line, cause)
            self.header = cursor.preview()
        elif not cursor.sees(_EMPTY_LIST):
            self.ignored[key] = None
        if len(self.ignored) > MAX_COLUMNS:
            raise InputError(self._file, line, TOO_MANY_KEYS)
        if cursor.peek() != "[":
            cursor.take_value()
            return
        # A graph's list of nodes may be as long as that of its edges.
        for _ in cursor.items("[", "]"):
            cursor.take_value()

    def _may_wrap(self, value: object) -> bool:
        return value is None or self._wraps(value)

    def _wraps(self, value: object) -> bool:
        if not isinstance(value, dict) or self._is_plainly_record(value):
            return False
        # A document's own lists of lists are its paragraphs and its marks.
        own = own_keys(value) if is_document(value) and not self._is_laid_out else ()
        return list(value.values()) == [[]] or any(
            self._is_record(inner[0], key) and not (key in own and isinstance(inner[0], list))
            if inner and isinstance(inner, list)
            else self._wraps(inner)
            for key, inner in value.items()
        )

    def _is_record(self, value: object, key: str) -> bool:
        if isinstance(value, list):
            return len(value) >= len(TRIPLE) or self._is_laid_out
        if not isinstance(value, dict):
            return False
        if letters(key) in _DOCUMENT_KEYS and is_document(value):
            return True
        return self._is_wide or isinstance(self._choice, list) or self._is_plainly_record(value)

    def _is_plainly_record(self, value: dict[str, object]) -> bool:
        if isinstance(self._choice, dict):
            return not set(map(letters, self._choice.values())).isdisjoint(map(letters, value))
        return bool(data_set_of(value)) or len(parts_named(columns_of(value))) > 1

    def _by_column(self, value: dict[str, object]) -> list[dict[str, object]]:
        """The records of {"subject": {"0": ...}, ...}, as pandas writes, or of parallel lists."""
        columns = list(value.values())
        if len(columns) < 2 or data_set_of(value):
            return []
        if not (self._is_laid_out or self._is_plainly_record(value)) or self._wraps(value):
            return []
        lists = [column for column in columns if isinstance(column, list)]
        indexed = [column for column in columns if isinstance(column, dict)]
        is_indexed = all(key.isdigit() for column in indexed[:1] for key in column)
        if is_indexed and len({tuple(column) for column in indexed}) == 1 and not lists:
            lists = [list(column.values()) for column in indexed]
        if len(lists) < len(columns) or len(set(map(len, lists))) > 1:
            return []
        return [dict(zip(value, cells, strict=True)) for cells in zip(*lists, strict=True)]
