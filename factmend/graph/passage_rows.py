"""A batch's passages as they were read: checked, and spooled by document."""

from collections.abc import Iterator

from factmend.errors import InputError
from factmend.graph.documents import document, fingerprint, texts_of
from factmend.graph.passages import Mark, Passage
from factmend.graph.rows import PassageRow
from factmend.graph.spool import BLOCK, Item, Spool

# Passages are read and sent a page at a time, and a page must fit in memory.
MAX_CHARACTERS = 100_000


class PassageRows:
    """An item is (document, position, fingerprint, title, sentences, source, marks)."""

    def __init__(self, batch: str) -> None:
        self._batch = batch
        self._spool = Spool(sort=True)
        self._waiting: list[Item] = []
        self._last = ("", document(batch, ""))
        self.size = 0

    def __iter__(self) -> Iterator[Item]:
        self._flush()
        return iter(self._spool)

    def add(self, row: PassageRow) -> None:
        given = row.passage
        if flaw := passage_flaw(given):
            raise InputError(row.file, row.line, f"this passage {flaw}; mend it or leave it out")
        title, sentences, source = given.title, tuple(given.sentences), given.source or self._batch
        if (length := sum(map(len, texts_of(given)))) > MAX_CHARACTERS:
            cause = f"this passage has {length:,} characters; split it to {MAX_CHARACTERS:,}"
            raise InputError(row.file, row.line, cause)
        if title != self._last[0]:
            self._last = title, document(self._batch, title)
        marks = tuple(given.marks)
        print_ = fingerprint(Passage(title, sentences, source, marks))
        self.size += 1
        self._waiting.append((self._last[1], self.size, print_, title, sentences, source, marks))
        if len(self._waiting) >= BLOCK:
            self._flush()

    def close(self) -> None:
        self._spool.close()

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        self._spool.extend(waiting)


def passage_flaw(passage: Passage) -> str | None:
    """Why no store should hold it, if there is a reason."""
    places = range(len(passage.sentences))
    for mark in passage.marks:
        if not (isinstance(mark, Mark) and type(mark.sentence) is int and mark.sentence in places):
            return "has a mark on a sentence that it lacks"
    try:
        # Half of a surrogate pair is a string, but no text.
        "".join(texts_of(passage)).encode()
    except (TypeError, UnicodeError):
        return "has a field that is not text"
    if isinstance(passage.sentences, str):
        return "has one string in place of a list of sentences"
    return None if any(map(str.strip, passage.sentences)) else "has no text"
