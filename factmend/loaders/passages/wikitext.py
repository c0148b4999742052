"""Wikitext without its markup, but with the tags by which editors mark a contradiction."""

import re
from collections.abc import Iterator
from typing import Any

from factmend.errors import InputError
from factmend.loaders.passages import templates
from factmend.loaders.passages.blocks import BREAK, MAX_NESTING, Block, Said, Tag, visible
from factmend.loaders.passages.markdown import looks_like_markdown
from factmend.loaders.passages.tags import LOST_LINE, without_tags
from factmend.loaders.passages.wikitables import table_rows

MAX_REASON = 1_000

# Unicode keeps these for a program's own use. A tag's number stands between two of the first.
_TAGGED, _FIELD, _LINE_BREAK = "\ufdd0", "\ufdd2", "\ufdd3"
_OWN = re.compile("[\ufdd0-\ufdd3]")
_PLACE = re.compile(f"{_TAGGED}(\\d+){_TAGGED}")

_TAG = re.compile(templates.TAG_NAMES, re.IGNORECASE)
_SURE_SIGNS = re.compile(
    r"\{\{\s*+(?:" + templates.TAG_NAMES + r"[|}]|infobox|cite |convert\||birth date)"
    r"|<ref(?:>| name)|^\{\| ?class",
    re.IGNORECASE | re.MULTILINE,
)
_SIGNS = re.compile(
    r"\[\[[^\W\d][^\[\]\n]*+\]\]|^==++ ?\w[^=\n]*+==++ *$|'''\w[^'\n]*+''' [a-z(]"
    r"|\{\{\w[\w -]*(?<! )\|",
    re.MULTILINE,
)
_BRACKETS = re.compile(r"\{\{|\}\}|\[\[|\]\]")
_EXTERNAL = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ ?([^\[\]\n]*+)\]")
# The parser goes to the end of the text and back for each of these that is not closed.
_UNPARSED = re.compile(r"<|(?<!\[)\[(?!\[)|(?<!\{)\{(?=\|)|^=", re.MULTILINE)
_STYLE = re.compile(r"'''''|'''|''|__[A-Z]{3,20}__")
_HIDDEN_LINK = re.compile(r"(?i:file|image|category) ?:|[a-z]{2,3}:\S")
_LEFT_OVER = re.compile(r" ?\([ ,;]*+\)|(?<=\()[ ,;]++| (?=(?:\ufdd0\d+\ufdd0){0,3}[,.](?: |\Z))")
_APPENDICES = ("references", "external links", "see also", "further reading", "bibliography")


def looks_like_wikitext(text: str) -> bool:
    return bool(_SURE_SIGNS.search(text) or (_SIGNS.search(text) and not looks_like_markdown(text)))


def wikitext_blocks(text: str, file: str) -> Iterator[Block]:
    """An infobox comes at the end of its section, so that an article starts with its lead."""
    if text.lstrip()[:9].upper() == "#REDIRECT":
        return
    page = _Page(text, file)
    fields: list[Block] = []
    appendix = 0
    for block in _blocks(page.lines()):
        if block.level:
            yield from _apart(fields)
            fields = []
            if not appendix or block.level <= appendix:
                appendix = block.level if block.text.strip().lower() in _APPENDICES else 0
        if block.text.startswith(_FIELD):
            fields.append(page.tagged(block))
        elif not appendix:
            yield page.tagged(block)
    yield from _apart(fields)


def wikitext_sentence(text: str, file: str, line: int) -> Said:
    """One that is already split."""
    try:
        page = _Page(text, file)
    except InputError as error:
        raise InputError(file, line, error.cause) from None
    block = page.tagged(Block(" ".join(part for _, part in page.lines()), line))
    return Said(block.text, line, tuple(tag[1:] for tag in block.tags))


def _apart(fields: list[Block]) -> list[Block]:
    return [Block("", fields[0].line, level=BREAK), *fields] if fields else []


def _blocks(lines: Iterator[tuple[int, str]]) -> Iterator[Block]:
    held: list[str] = []
    start = 0
    for number, line in lines:
        is_heading = line.startswith("=") and line.endswith("=")
        is_text = line and not (is_heading or line.startswith((*"*#:;", _FIELD, "{|", "----")))
        if held and not is_text:
            yield Block(" ".join(held), start)
            held = []
        if is_text:
            start = start if held else number
            held.append(line)
        elif is_heading:
            level = min(len(line) - len(line.lstrip("=")), BREAK - 1)
            yield Block(line.strip("="), number, level=level)
        elif line.lstrip(": ").startswith("{|"):
            yield from table_rows(lines)
        elif line:
            yield Block(line.lstrip("*#:;").removeprefix("----"), number, is_item=True)
    if held:
        yield Block(" ".join(held), start)


class _Page:
    """Templates and links are worked out first, since they may span lines or make them."""

    def __init__(self, text: str, file: str) -> None:
        import mwparserfromhell

        text = without_tags(_OWN.sub("", text), _LINE_BREAK)
        text = _UNPARSED.sub(lambda found: f"&#{ord(found[0])};", _EXTERNAL.sub(r"\1", text))
        _check_nesting(text, file)
        self._tags: list[tuple[str, str]] = []
        pieces = []
        for node in mwparserfromhell.parse(_STYLE.sub("", text), skip_style_tags=True).nodes:
            written, shown = str(node), self._shown(node)
            pieces += [shown, LOST_LINE * (_lines_in(written) - _lines_in(shown))]
        self._text = "".join(pieces)

    def lines(self) -> Iterator[tuple[int, str]]:
        number = 1
        for line in self._text.split("\n"):
            text, *fields = line.replace(LOST_LINE, "").split(_FIELD)
            yield from ((number, _FIELD + field) for field in fields[::2])
            yield number, (text + "".join(fields[1::2])).strip()
            number += 1 + line.count(LOST_LINE)

    def tagged(self, block: Block) -> Block:
        """With its tags taken out of its text."""
        text = visible(block.text.replace(_FIELD, "").replace(_LINE_BREAK, " "))
        pieces = _PLACE.split(_LEFT_OVER.sub("", text))
        tags, seen = [], 0
        for before, number in zip(pieces[::2], pieces[1::2], strict=False):
            seen += len(before) - before.count(" ")
            tags.append(Tag(seen, *self._tags[int(number)]))
        return block._replace(text=visible(_OWN.sub("", "".join(pieces[::2]))), tags=tuple(tags))

    def _all(self, code: Any) -> str:
        return "".join(map(self._shown, code.nodes))

    def _shown(self, node: Any) -> str:
        match type(node).__name__:
            case "Template":
                return self._template(node)
            case "Wikilink":
                target = self._all(node.title).strip()
                if _HIDDEN_LINK.match(target) and not (node.text and target[0].islower()):
                    return self._only_tags(self._all(node.text)) if node.text else ""
                return self._all(node.text) if node.text else target.lstrip(":")
            case "HTMLEntity":
                character: str = node.normalize()
                return character if character.isprintable() else " "
            case "Argument":
                return self._all(node.default) if node.default else ""
        return str(node)

    def _template(self, node: Any) -> str:
        written = visible(_OWN.sub("", self._all(node.name)).replace("_", " "))
        name = written.lower().removeprefix("template:")
        values: list[str] = []
        named: dict[str, str] = {}
        for parameter in node.params:
            key = _OWN.sub("", str(parameter.name)).strip().lower()
            value = self._all(parameter.value).replace(LOST_LINE, "").replace(_LINE_BREAK, "\n")
            if key.isdecimal():
                values.append(value.strip())
            else:
                named[key] = value.strip()
        if _TAG.fullmatch(name):
            reason = named.get("reason") or named.get("about") or named.get("article")
            reason = _PLACE.sub("", reason or "".join(values[:1]))
            self._tags.append((written, visible(_OWN.sub(" ", reason))[:MAX_REASON]))
            return f"{_TAGGED}{len(self._tags) - 1}{_TAGGED}"
        if templates.is_infobox(name):
            # One infobox may hold another, whose fields are its own.
            split = {key: value.split(_FIELD) for key, value in named.items()}
            fields = templates.infobox_fields({key: "".join(v[::2]) for key, v in split.items()})
            fields += [field for parts in split.values() for field in parts[1::2]]
            return "".join(f"{_FIELD}{field}{_FIELD}" for field in fields)
        shown = templates.shown(name, values, named)
        given = self._only_tags("".join([*values, *named.values()]))
        return shown if _TAGGED in shown else shown + given

    @staticmethod
    def _only_tags(text: str) -> str:
        return "".join(found[0] for found in _PLACE.finditer(text))


def _lines_in(text: str) -> int:
    return text.count("\n") + text.count(LOST_LINE)


def _check_nesting(text: str, file: str) -> None:
    closers: list[str] = []
    for bracket in _BRACKETS.finditer(text):
        if bracket[0] in ("{{", "[["):
            closers.append("}}" if bracket[0] == "{{" else "]]")
        elif closers[-1:] == [bracket[0]]:
            closers.pop()
        if len(closers) > MAX_NESTING:
            cause = (
                f"templates and links are nested more than {MAX_NESTING} levels deep; "
                "close each {{ and [[."
            )
            raise InputError(file, 1 + _lines_in(text[: bracket.start()]), cause)
