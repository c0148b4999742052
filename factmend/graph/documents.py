"""The keys of passages, which say whose document each is in, and where.

A key is a shelf, U+001F, hashes of the title and of the batch's name, and a place. A shelf holds
every document whose title normalises alike, so one seek lists them. Keys sort by title, and then
in a document's order.
"""

from collections.abc import Iterator
from hashlib import blake2b

from factmend.graph.names import normalise
from factmend.graph.passages import Passage
from factmend.graph.records import PASSAGE, SEPARATOR

_SHOWN_LENGTH = 32
_DIGEST = 12
_UNNAMED = "-"
# A place is a fraction in hex digits, so there is always room for another between two.
_PLACE_DIGITS = 8
_STEP = 16


def shelf(title: str) -> str:
    name = normalise(title)
    start = "".join(filter(str.isprintable, name[:_SHOWN_LENGTH]))
    return f"{PASSAGE}{start} {_digest(name)}"


def document(batch: str, title: str) -> str:
    """How the keys of a document's passages begin."""
    return f"{shelf(title)}{SEPARATOR}{_digest(title)}{_owner(batch)}"


def is_of(batch: str, key: str) -> bool:
    return document_of(key).endswith(_owner(batch))


def shelf_of(key: str) -> str:
    return key.partition(SEPARATOR)[0]


def document_of(key: str) -> str:
    return key[: key.index(SEPARATOR) + 1 + 2 * _DIGEST]


def place_of(key: str) -> str:
    return key[len(document_of(key)) :].partition(_UNNAMED)[0]


def is_unnamed(key: str) -> bool:
    """Whether batches with no name gave it. They only add, so it is no document of one piece."""
    return is_of("", key)


def unnamed_key(key: str, print_: str) -> str:
    """With the fingerprint in it, what two branches add at one place does not clash."""
    return f"{key}{_UNNAMED}{print_}"


def fingerprint_in(unnamed: str) -> str:
    return unnamed.rpartition(_UNNAMED)[2]


def texts_of(passage: Passage) -> list[str]:
    tags = (text for mark in passage.marks for text in (mark.tag, mark.reason))
    return [passage.title, passage.source, *passage.sentences, *tags]


def fingerprint(passage: Passage) -> str:
    """The same for passages that are equal."""
    parts = texts_of(passage)
    shape = f"{list(map(len, parts))}{[mark.sentence for mark in passage.marks]}"
    return blake2b("".join([shape, *parts]).encode(), digest_size=12).hexdigest()


def keys_between(document: str, after: str | None, before: str | None, count: int) -> Iterator[str]:
    """New keys in order, between two of a document's. None stands for its start, or its end."""
    low, high = (place_of(key) if key else "" for key in (after, before))
    if not (after or before):
        low = "8"
    digits = max(_PLACE_DIGITS, len(low), len(high))
    while True:
        start = int(low.ljust(digits, "0"), 16)
        end = int(high.ljust(digits, "0"), 16) if before else 16**digits
        if step := (end - start) // (count + 1):
            break
        digits += 1
    if not (after and before):
        # Documents grow at their ends, where short steps leave the most room.
        step = min(step, _STEP)
        start = end - step * (count + 1) if before else start
    for number in range(1, count + 1):
        yield document + f"{start + step * number:0{digits}x}".rstrip("0")


def _owner(batch: str) -> str:
    return _digest(batch) if batch else _UNNAMED * _DIGEST


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=_DIGEST // 2).hexdigest()
