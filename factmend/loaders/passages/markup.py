"""Which markup a text is in, and the checks that come before it is parsed."""

import re
from collections.abc import Iterable

from factmend.errors import InputError
from factmend.loaders.passages.blocks import Block
from factmend.loaders.passages.markdown import looks_like_markdown, markdown_blocks
from factmend.loaders.passages.plain import plain_blocks
from factmend.loaders.passages.wikitext import looks_like_wikitext, wikitext_blocks
from factmend.loaders.text import clean_text

# MediaWiki's own limit on a page is about the same.
MAX_DOCUMENT = 2_000_000

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def checked(text: str, file: str, line: int = 1) -> str:
    """Refuse what no store can keep, and make every line end a line feed."""
    if len(text) > MAX_DOCUMENT:
        cause = f"the text is longer than {MAX_DOCUMENT:,} characters; split it into several."
        raise InputError(file, line + text.count("\n", 0, MAX_DOCUMENT), cause)
    if bad := _UNSTORABLE.search(text):
        clean_text(bad[0], "text", file, line + text.count("\n", 0, bad.start()))
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def blocks_by_look(text: str, file: str, markup: str = "") -> Iterable[Block]:
    """`markup` may say "wikitext" or "markdown"."""
    if markup == "wikitext" or (markup != "markdown" and looks_like_wikitext(text)):
        return wikitext_blocks(text, file)
    if markup == "markdown" or looks_like_markdown(text):
        return markdown_blocks(text, file)
    return plain_blocks(enumerate(text.split("\n"), 1))
