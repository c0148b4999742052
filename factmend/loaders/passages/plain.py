"""Plain text: paragraphs between blank lines, or one a line, and lists."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from factmend.loaders.passages.blocks import BREAK, Block
from factmend.loaders.text import MAX_TEXT

# No one wraps lines that are longer.
_WRAP = 130
_SHORT = 60
_ITEM = re.compile(r"\s*(?:(?:[-*+]|(?P<number>\d{1,3})[.)]|\(\w{1,3}\))\s+|[•‣◦▪]\s*)")
_HEADING = re.compile(r"(#{1,6}) +(?=\S)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_ENDED = re.compile(r"[.!?:。！？][\"'”’)\]]*\Z")
_GOES_ON = re.compile(r"(?:[,-]|\b(?:a|an|the|of|in|on|at|to|by|for|from|with|and|or|is|was))\Z")
_BARE_HEADING = re.compile(r"[A-ZÀ-Þ][\w'’&-]{0,20}(?: [\w'’&-]{1,20}){0,3}")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


def plain_blocks(lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
    """A few words alone, without a stop, are a heading if a paragraph follows them."""
    for block, following in pairwise(chain(_blocks(lines), [Block("", 0)])):
        is_before_text = len(following.text) > _SHORT and _ENDED.search(following.text[-9:])
        is_bare = not (block.level or block.is_item) and _BARE_HEADING.fullmatch(block.text)
        if is_bare and is_before_text and not following.level:
            yield block._replace(level=BREAK - 1)
        else:
            yield block


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
    held: list[str] = []
    start, size, is_item = 0, 0, False
    for number, raw in lines:
        line = raw.strip()
        is_rule = bool(_UNDERLINE.fullmatch(line))
        if is_rule and len(held) == 1 and not _ENDED.search(held[0][-9:]):
            yield Block(held.pop(), start, level=1 if line[0] == "=" else 2)
            continue
        item, heading = _ITEM.match(line), _HEADING.match(line)
        # A wrapped line may happen to start with the number that ends its sentence.
        if item and held and not is_item and item["number"] not in (None, "1"):
            item = item if _ENDED.search(held[-1][-9:]) else None
        # A text without blank lines is not held whole.
        is_over = not line or is_rule or item or heading or size > MAX_TEXT
        if held and (is_over or _is_whole(held[-1], line)):
            yield from _paragraph(held, start, is_item)
            held = []
        if heading:
            yield Block(line[heading.end() :].rstrip("# "), number, level=len(heading[1]))
        elif line and not is_rule:
            if not held:
                start, size, is_item = number, 0, bool(item)
            size += len(line)
            held.append(line[item.end() :] if item else line)
    if held:
        yield from _paragraph(held, start, is_item)


def _paragraph(lines: list[str], start: int, is_item: bool) -> Iterator[Block]:
    """Lines that each start with a capital were not wrapped, and are a list without bullets."""
    is_list = not is_item and all(map(_starts_anew, lines, lines[1:]))
    if is_list and (len(lines) > 2 or (len(lines) == 2 and not _ENDED.search(lines[1][-9:]))):
        yield from (Block(line, at, is_item=True) for at, line in enumerate(lines, start))
    else:
        yield Block(joined(lines), start, is_item=is_item)


def _starts_anew(line: str, following: str) -> bool:
    return following[:1].isupper() and not _GOES_ON.search(line[-9:])


def joined(lines: list[str]) -> str:
    """No space goes after a hyphen in a word, nor into a script that has none."""
    pieces = lines[:1]
    for line in lines[1:]:
        end = pieces[-1][-2:]
        is_hyphen = end[-1:] == "-" and end[0].isalnum()
        pieces.append(line if is_hyphen or _UNSPACED.match(end[-1:] + line[:1]) else f" {line}")
    return "".join(pieces)


def _is_whole(line: str, following: str) -> bool:
    """Whether a line is a paragraph in itself, or ends long before it would be wrapped."""
    if len(line) > _WRAP:
        return bool(_ENDED.search(line[-9:])) and not following[0].islower()
    return len(line) < min(_SHORT, len(following) // 2) and _starts_anew(line, following)
