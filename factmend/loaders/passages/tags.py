"""Taking HTML's tags and comments out of wikitext and Markdown, in one pass."""

import re
from collections.abc import Iterator

# Stands for a line end that was taken out, so that lines can still be counted.
LOST_LINE = "\ufdd1"

_HIDDEN = (
    "ref|references|gallery|imagemap|timeline|graph|score|mapframe|maplink|templatedata|"
    "templatestyles|includeonly|script|style|svg"
)
_LITERAL = "nowiki|pre|math|chem|syntaxhighlight|source"
_BREAKING = "br|hr|p|div|li|ul|ol|dl|dt|dd|tr|table|caption|blockquote|details|summary|h[1-6]"
_INLINE = (
    "a|abbr|b|big|center|cite|code|del|em|font|i|img|ins|kbd|mark|noinclude|onlyinclude|poem|q|s|"
    "section|small|span|strong|sub|sup|tbody|thead|time|tt|u|var|wbr"
)
# Other words in angle brackets, as in "<your name>", are text.
_TAG = re.compile(
    rf"<!--|<(?P<end>/?)(?:(?P<hidden>{_HIDDEN})|(?P<literal>{_LITERAL})|(?P<breaking>{_BREAKING})"
    rf"|(?P<cell>t[dh])|{_INLINE})(?=[\s/>])[^<>]*+>",
    re.IGNORECASE,
)
# No character has such a number, and Python refuses to read a very long one.
_NO_ENTITY = re.compile(r"&#\d{9,};?")
_SYNTAX = {ord(mark): f"&#{ord(mark)};" for mark in "<>[]{}|="}


def without_tags(text: str, line_break: str) -> str:
    """`line_break` takes the place of the tags that end a line. Entities are left as they are."""
    return "".join(_pieces(_NO_ENTITY.sub("", text), line_break))


def _pieces(text: str, line_break: str) -> Iterator[str]:
    at = 0
    never_closed: set[str] = set()
    while tag := _TAG.search(text, at):
        yield text[at : tag.start()]
        at, lost_from = tag.end(), tag.start()
        name = (tag["hidden"] or tag["literal"] or "").lower()
        if tag[0] == "<!--" or (name and not tag["end"] and not tag[0].endswith("/>")):
            closer = re.compile(rf"</{name}\s*+>" if name else "-->", re.IGNORECASE)
            if name not in never_closed and (end := closer.search(text, at)):
                if tag["literal"]:
                    yield text[at : end.start()].translate(_SYNTAX)
                    lost_from = end.start()
                at = end.end()
            else:
                never_closed.add(name)
        yield LOST_LINE * text.count("\n", lost_from, at)
        yield line_break if tag["breaking"] else "; " if tag["cell"] and tag["end"] else ""
    yield text[at:]
