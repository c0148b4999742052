"""A document's paragraphs, items and rows, without their markup, and the passages they make."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from math import ceil
from typing import NamedTuple

from factmend.graph.passages import Mark, Passage
from factmend.graph.rows import PassageRow
from factmend.loaders.passages.splitting import split_sentences

PASSAGE_WORDS = 150
SHORT_WORDS = 40
MAX_HEADING = 200
MAX_NESTING = 32
# The level of a heading without words, which only ends a passage.
BREAK = 9
_BYTES_A_WORD = 7

# A terminal's colour codes, control characters, soft hyphens and spaces of no width.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\0-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]")
_CLOSED = re.compile(r"[.!?…:;,。！？।؟][\"'”’»)\]」』]*\Z")


class Tag(NamedTuple):
    """An editor's tag, after so many of its block's characters that are not space."""

    after: int
    name: str
    reason: str


class Block(NamedTuple):
    """A heading has a `level` from 1. An item of a list or a row of a table `is_item`."""

    text: str
    line: int
    level: int = 0
    is_item: bool = False
    tags: tuple[Tag, ...] = ()


class Said(NamedTuple):
    """A sentence, with the name and the reason of each tag on it."""

    text: str
    line: int
    tags: tuple[tuple[str, str], ...] = ()


def visible(text: str) -> str:
    """On one line, without what does not print."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def table_row(headings: Sequence[str], cells: Sequence[str]) -> str:
    """As in "Port: Ebb; Opened: 1952"."""
    named = zip(chain(headings, repeat("")), cells, strict=False)
    return "; ".join(f"{name[:MAX_HEADING]}: {c}" if name else c for name, c in named if c)


def passage_rows(
    blocks: Iterable[Block], title: str, source: str, file: str, default_title: str = ""
) -> Iterator[PassageRow]:
    """Each passage of a section starts with the section's headings, as a sentence of their own.

    With no `title`, a heading of the first level is the title of what follows it.
    """
    for headings, group in _groups(blocks):
        own = title or headings.pop(1, default_title)
        heading = " / ".join(name for name in headings.values() if name != own)
        lead = [Said(f"{heading.rstrip(':')}:", group[0].line)] if heading else []
        for part in parts(group):
            yield PassageRow(passage_of([*lead, *part], own, source), file, part[0].line)


def passage_of(said: Sequence[Said], title: str, source: str) -> Passage:
    marks = (Mark(place, *tag) for place, one in enumerate(said) for tag in one.tags)
    return Passage(title, tuple(one.text for one in said), source, tuple(dict.fromkeys(marks)))


def words(said: Iterable[Said]) -> int:
    """Scripts without spaces are counted by their length."""
    return sum(max(s.text.count(" ") + 1, len(s.text.encode()) // _BYTES_A_WORD) for s in said)


def parts(said: Sequence[Said]) -> Iterator[Sequence[Said]]:
    """Of about one size, so that no last sentence is left alone."""
    sizes = [words([one]) for one in said]
    aim = sum(sizes) / ceil(sum(sizes) / PASSAGE_WORDS)
    start = filled = 0
    for place, size in enumerate(sizes):
        if filled and (filled >= aim or filled + size > PASSAGE_WORDS):
            yield said[start:place]
            start, filled = place, 0
        filled += size
    yield said[start:]


def _groups(blocks: Iterable[Block]) -> Iterator[tuple[dict[int, str], list[Said]]]:
    """A paragraph stands alone unless it, or what it follows in its section, is short."""
    headings: dict[int, str] = {}
    group: list[Said] = []
    filled = 0
    waiting: tuple[Tag, ...] = ()
    for block in blocks:
        text = visible(block.text)
        if block.level or not any(map(str.isalnum, text)):
            # A tag that stands alone, as over a section, goes to the next sentence.
            waiting += tuple(tag._replace(after=0) for tag in block.tags)
            if not block.level:
                continue
            if group:
                yield dict(headings), group
            headings = {level: name for level, name in headings.items() if level < block.level}
            if text:
                headings[block.level] = text[:MAX_HEADING]
            group, filled = [], 0
            continue
        said = _sentences(block._replace(text=text, tags=waiting + block.tags))
        size, waiting = words(said), ()
        is_wanted = block.is_item or min(size, filled) < SHORT_WORDS
        if group and not (is_wanted and filled + size <= PASSAGE_WORDS):
            yield dict(headings), group
            group, filled = [], 0
        group += said
        filled += size
    if group:
        last = group.pop()
        yield headings, [*group, last._replace(tags=last.tags + tuple(tag[1:] for tag in waiting))]


def _sentences(block: Block) -> list[Said]:
    # Without a stop, an item would run into the next.
    is_open = block.is_item and not _CLOSED.search(block.text[-9:])
    sentences = split_sentences(block.text + "." * is_open)
    said, seen, tags = [], 0, list(reversed(block.tags))
    for place, sentence in enumerate(sentences, 1):
        seen += len(sentence) - sentence.count(" ")
        own = []
        while tags and (tags[-1].after <= seen or place == len(sentences)):
            own.append(tags.pop()[1:])
        said.append(Said(sentence, block.line, tuple(own)))
    return said
