"""Finding a model's reply among the words of a text, however it has respelt them."""

import re
import unicodedata

from factmend.engine.number_words import in_digits
from factmend.engine.passages.evidence import Evidence, Line
from factmend.engine.passages.reading import Finding

# A reply may leave out so many words in a row, as a middle name.
MOST_SKIPPED = 2
SHORT_WORDS = 10

_UNACCENTED = str.maketrans("łŁđĐøØıħðþ’‘“”", "lLdDoOihdt''\"\"")
# Chinese and Japanese have no spaces. A figure is one word with its commas and its point.
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[\u3040-\u9fff]|(?:[^\W\d_\u3040-\u9fff]|[\u0300-\u036f])+")
_BEFORE = re.compile(r"(?:(?<!\S)[-−]|[$€£¥#]|(?<!\S)\.)*$")
_AFTER = re.compile(r"[%°+#]*")
_ASIDE = re.compile(r"[,;] (?=(?:an?|which|who|where|but|while|and (?:this|it|is|was)) )| \(|: ")
_CLOSING = {"(": ")", "[": "]", "“": "”"}


def plain_letter(letter: str) -> str:
    """Without its accent. A letter of another script stays as it is."""
    plain = unicodedata.normalize("NFKD", letter.translate(_UNACCENTED))
    return "".join(part for part in plain if not unicodedata.combining(part))


def located(reply: str, evidence: Evidence, chance: float) -> Finding | None:
    """The reply in the text's spelling, from the sentence with it that is nearest the question."""
    if not (wanted := _keys(_shortened(reply))):
        return None
    for skipped in (0, MOST_SKIPPED):
        spans = {line: _span(wanted, line.text, skipped) for line in evidence.lines}
        if lines := evidence.nearest([line for line in spans if spans[line]]):
            return Finding(_spelling(spans[lines[0]], reply, lines[0]), (lines[0].cited,), chance)
        for line in evidence.lines:
            if span := _span(wanted, line.title, skipped):
                return Finding(span, (line.cited,), chance)
    return None


def _shortened(reply: str) -> str:
    return _ASIDE.split(reply)[0] if len(reply.split()) > SHORT_WORDS else reply


def _keys(text: str) -> list[str]:
    return [_key(word) for word in _WORD.findall(text)]


def _key(word: str) -> str:
    plain = word if word.isascii() else "".join(map(plain_letter, word))
    return in_digits(plain.casefold()).replace(",", "")


def _span(wanted: list[str], text: str, skipped: int) -> str:
    words = list(_WORD.finditer(text))
    keys = [_key(word[0]) for word in words]
    for start in (at for at, key in enumerate(keys) if key == wanted[0]):
        end = start
        for key in wanted[1:]:
            if key not in (onward := keys[end + 1 : end + 2 + skipped]):
                break
            end += 1 + onward.index(key)
        else:
            return _whole(text, words[start].start(), words[end].end())
    return ""


def _whole(text: str, start: int, end: int) -> str:
    """With its signs, and with the bracket or the quote that it opens closed."""
    before, after = _BEFORE.search(text, max(start - 3, 0), start), _AFTER.match(text, end)
    start, end = before.start() if before else start, after.end() if after else end
    for mark in text[end : end + 2]:
        span = text[start:end]
        is_open = any(mark == b and span.count(a) > span.count(b) for a, b in _CLOSING.items())
        if not (is_open or (mark in "\"'" and span.count(f" {mark}") > span.count(f"{mark} "))):
            break
        end += 1
    return text[start:end]


def _spelling(span: str, reply: str, line: Line) -> str:
    """A mark that ends a name, as in "D.C." and "Yahoo!", is kept."""
    is_abbreviated = re.search(r"(\.[^\W\d]|\b(Inc|Ltd|Co|Jr|Sr))$", span)
    mark = "." if is_abbreviated else "!" if reply.endswith("!") else ""
    return span + mark if span + mark in line.text else span
