"""Markdown without its markup."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import unescape
from typing import TYPE_CHECKING

from factmend.errors import InputError
from factmend.loaders.passages.blocks import BREAK, MAX_NESTING, Block, table_row
from factmend.loaders.passages.plain import joined
from factmend.loaders.passages.tags import LOST_LINE, without_tags
from factmend.loaders.text import MAX_TEXT

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_SIGNS = re.compile(
    r"\A\s*+# \S|\A(?:---|\+\+\+)\n\w++ ?[:=]|^#{2,6} \w|^```|^\|? ?:?-{3,}+:? ?\|"
    r"|\w\]\([\w./#][^\s()]*+\)|(?<![\w*])\*\*\w[^*\n]*+\*\*|</(?:[abip]|div|li|h\d)>|&nbsp;",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(
    r"\n*+(---|\+\+\+) *\n(?=[\w-]++ *[:=])(.*?)\n(?:\1|\.\.\.) *$", re.S | re.M
)
_TITLE = re.compile(r"^title *[:=] *(?:[>|]-?\n +)?(.*)", re.IGNORECASE | re.MULTILINE)
# What common dialects add: task boxes, callouts, footnotes, anchors and links between notes.
_EXTRAS = re.compile(
    r"\A\[[ xX]\] |\A\[!\w++\]|\[\^[\w-]++\]:?|\{#[\w-]++\}"
    r"|\[\[(?:[^\[\]|]*+\|)?(?P<shown>[^\W\d][^\[\]]*+)\]\]"
)
_DRAWINGS = ("mermaid", "plantuml", "dot", "math", "svg")
# A level of a list is two of the parser's, which drops what lies below its limit.
_DEEPEST = 2 * MAX_NESTING


def looks_like_markdown(text: str) -> bool:
    return bool(_SIGNS.search(text))


@cache
def _parsers() -> tuple["MarkdownIt", "MarkdownIt"]:
    """Of blocks, and of what is in one: so a block's size is checked before it is parsed."""
    from markdown_it import MarkdownIt

    blocks = MarkdownIt("commonmark", {"maxNesting": _DEEPEST + 4})
    return blocks.enable("table").disable("inline"), MarkdownIt().enable("strikethrough")


def markdown_blocks(text: str, file: str) -> Iterator[Block]:
    """A title in the front matter is the only heading of the first level."""
    below = 0
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
        if (title := _TITLE.search(front[2])) and (name := _unquoted(title[1].strip())):
            yield Block(name, 1, level=1)
            below = 1
    links: dict[str, object] = {}
    tokens = _parsers()[0].parse(text, links)
    line, items = 1, 0
    headings: list[str] = []
    cells: list[str] = []
    for place, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        if token.level > _DEEPEST + 1:
            cause = f"lists or quotes are nested more than {MAX_NESTING} levels deep; flatten them."
            raise InputError(file, line, cause)
        kind = token.type
        if kind == "inline":
            words, opening = _words(token.content, links, file, line), tokens[place - 1]
            if opening.type == "heading_open":
                yield Block(words, line, level=int(opening.tag[1]) + below)
            elif opening.type == "paragraph_open":
                yield Block(words, line, is_item=items > 0)
            else:
                (headings if opening.tag == "th" else cells).append(words)
        elif kind in ("list_item_open", "list_item_close"):
            items += token.nesting
        elif kind == "table_open":
            headings = []
        elif kind == "tr_close" and cells:
            yield Block(table_row(headings, cells), line, is_item=True)
            cells = []
        elif kind == "hr":
            yield Block("", line, level=BREAK)
        elif kind == "html_block":
            shown = without_tags(token.content.replace("\n", " "), "\n").split("\n")
            yield from (Block(unescape(part).strip(" ;"), line) for part in shown)
        elif kind in ("fence", "code_block") and token.info.strip() not in _DRAWINGS:
            # A setting or a command may be the answer to a question.
            yield Block(token.content, line)


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return value[1:-1].replace("''" if value[0] == "'" else '\\"', value[0])
    return value.partition(" #")[0]


def _words(content: str, links: dict[str, object], file: str, line: int) -> str:
    if len(content) > MAX_TEXT:
        cause = f"the paragraph has more than {MAX_TEXT:,} characters; split it with blank lines."
        raise InputError(file, line, cause)
    (inline,) = _parsers()[1].parseInline(content, links)
    lines = "".join(_shown(inline.children or ())).split("\n")
    return _EXTRAS.sub(r"\g<shown>", joined([text for text in map(str.strip, lines) if text]))


def _shown(tokens: Sequence["Token"]) -> Iterator[str]:
    """Pictures go, and so does what was struck out, as it no longer holds."""
    struck = 0
    for token in tokens:
        if token.tag == "s":
            struck += token.nesting
        elif struck:
            continue
        elif token.type in ("text", "code_inline"):
            yield token.content
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "html_inline":
            yield without_tags(token.content, "\n").replace(LOST_LINE, "")
