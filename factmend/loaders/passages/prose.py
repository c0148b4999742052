"""Files of prose: how one is known, and its passages."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePath

from factmend.errors import InputError
from factmend.graph.rows import AnyRow
from factmend.loaders.format import Format, ReadOptions
from factmend.loaders.passages.blocks import Block, passage_rows, visible
from factmend.loaders.passages.markdown import looks_like_markdown
from factmend.loaders.passages.markup import MAX_DOCUMENT, blocks_by_look, checked
from factmend.loaders.passages.plain import plain_blocks
from factmend.loaders.passages.wikitext import looks_like_wikitext
from factmend.loaders.tables.separated import has_header, looks_like_table
from factmend.loaders.textfile import TextFile
from factmend.loaders.unpacking import inner_suffix

MARKUP = {".md": "markdown", ".markdown": "markdown"}
MARKUP |= dict.fromkeys((".wiki", ".wikitext", ".mediawiki"), "wikitext")
SUFFIXES = (".txt", *MARKUP)

_LINES_JUDGED = 200
# A table's title and notes are shorter than this.
_NOTES = 400
_LONG_LINE = 150
_WORDS_A_STOP = 80
_CELLS = re.compile(r"\S\t|\"[,;]\"|[,;|](?=[^\s\d\"'”’\[<{])|\d,\d++,\d{4}|\|.*\||^[<{@]")
_STOP = re.compile(r"(?:[^\W_]{3}|\d|[)\]*])[.!?][\"'”’]?(?:\s|\Z)|[。！？]")
_HEADING_OR_ROW = re.compile(r"^[#|].*", re.MULTILINE)
_PIPE = re.compile(r"standard input\Z|/dev/|/proc/")


def is_prose(head: str) -> bool:
    """Whether it is, even if its commas or its own tables make it look like a table."""
    worded, others = _sorted_lines(head)
    if has_header(head):
        # Only a table that is drawn with bars can be part of a page.
        return others.count("\n|") > 1 and len(worded) > max(_NOTES, len(others))
    # A table's cells may hold wikitext too.
    is_page = len(worded) > len(others) or "\n{{" in f"\n{head}"
    if looks_like_wikitext(head) and (is_page or not looks_like_table(head)):
        return True
    # A table may be drawn as in Markdown, under a comment that looks like a heading.
    if looks_like_markdown(head) and may_be_prose(_HEADING_OR_ROW.sub("", head)):
        return True
    stops = len(_STOP.findall(worded))
    is_worded = len(worded) > len(others) and stops * _WORDS_A_STOP > worded.count(" ")
    return is_worded and not _has_columns(worded)


def is_markdown_page(head: str) -> bool:
    """Of a file that is named as Markdown. One that only holds a table is that table."""
    is_bare_table = all(line.startswith("|") for line in head.strip().split("\n"))
    return is_prose(head) or not (is_bare_table or has_header(head))


def may_be_prose(head: str) -> bool:
    worded, others = _sorted_lines(head)
    return len(worded) > len(others)


def _sorted_lines(head: str) -> tuple[str, str]:
    """The first lines that have no cells, and those that have."""
    lines: tuple[list[str], list[str]] = [], []
    for line in islice(filter(None, map(str.strip, head.split("\n"))), _LINES_JUDGED):
        # In a long line, one comma without its space is a slip.
        slips = len(line) > _LONG_LINE and "\t" not in line
        lines[len(_CELLS.findall(line[:_NOTES])) > slips].append(line)
    return "\n".join(lines[0]), "\n".join(lines[1])


def _has_columns(text: str) -> bool:
    """Whether nearly all lines have as many commas, as in "Ada, born in, Tide Co."."""
    lines = text.split("\n")
    counts = [line.count(",") + line.count(";") for line in lines]
    usual = max(set(counts), key=counts.count)
    is_terse = len(text.split()) < 4 * (usual + 1) * len(lines)
    return usual > 0 and counts.count(usual) >= max(2 if is_terse else 3, 0.8 * len(lines))


def title_of(name: str) -> str:
    """A file's name without its suffixes, and with spaces for underscores. A pipe has none."""
    if _PIPE.match(name) and not PurePath(name).suffix:
        return ""
    stem = os.fsencode(PurePath(name).name).decode(errors="replace")
    stem = re.sub(r"(?i)(\.[a-z]{2,9})?(\.gz)?\Z", "", stem)
    return visible(stem.replace("_", " "))


def read_prose(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Plain text is streamed. Markup is read whole, since its end can change its start."""
    is_empty = True
    for row in passage_rows(_blocks(file), "", "", file.name, title_of(file.name)):
        is_empty = False
        yield row
    if is_empty:
        raise NoText(file.name, 0, "the file has no text outside its markup; check the path.")


class NoText(InputError):
    """A page of only headings or pictures, or a redirect. A folder of pages may well have one."""


def _blocks(file: TextFile) -> Iterable[Block]:
    markup = MARKUP.get(inner_suffix(file.path), "")
    with file.open() as stream:
        text = stream.read(MAX_DOCUMENT + 1)
    if markup or len(text) <= MAX_DOCUMENT or looks_like_wikitext(file.head()):
        return blocks_by_look(checked(text, file.name), file.name, markup)
    return plain_blocks((number, checked(line, file.name, number)) for number, line in file.lines())


PLAINLY = Format(SUFFIXES, is_prose, read_prose)
PAGE = Format(SUFFIXES, is_markdown_page, read_prose)
PERHAPS = Format(SUFFIXES, may_be_prose, read_prose)
