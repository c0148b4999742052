"""Facts written as sentences, one a line. What they say is worked out later, against a graph."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from factmend.errors import InputError
from factmend.graph.rows import AnyRow, Sentence
from factmend.loaders.format import Format, ReadOptions
from factmend.loaders.text import clean_text
from factmend.loaders.textfile import TextFile

MAX_SENTENCE = 1_000
_LINES_JUDGED = 50

# "1948. " would be a year, and "50 Cent" has no mark after its number.
_MARKER = re.compile(r"(([-*+•‣◦▪·–—>]|\(?\d{1,3}[.)]|\d+\)|\(?[a-z]\)|\[[ xX]\])\s+|[•‣◦▪])+")
_NUMBERED = re.compile(r"(\d+)\.\s+")
# Comments, headings, rules and fences.
_NO_SENTENCE = re.compile(r"#|//|<!--.*-->$|```|[\W_]*$")
_EMPHASIS = re.compile(r"\*\*(.+?)\*\*|(?<!\S)\*(\S.*?)\*(?!\w)")
_QUOTED = re.compile(r'"([^"]*)"[.,]?|“([^“”]*)”[.,]?|\'([^\']*)\'[.,]?|‘([^‘]*)’[.,]?')
_CELLS = re.compile(r"\S\t+\S.*\t\S|[,;|](?=[^\s\d])|\|.*\||;.*;|^[<{\[@]")
_SMALL_WORD = re.compile(r"\S\s+[a-z]+\s+\S")


def looks_like_sentences(head: str) -> bool:
    """Whether most of the first lines are words in a row, and not cells."""
    texts = list(islice(filter(None, map(_bare, head.split("\n"))), _LINES_JUDGED))
    worded = [text for text in texts if _SMALL_WORD.search(text) and not _CELLS.search(text)]
    commas = {text.count(",") for text in texts}
    is_table = len(texts) > 1 and len(commas) == 1 and min(commas) > 1
    return 2 * len(worded) >= len(texts) > 0 and not is_table


def read_sentences(lines: Iterable[tuple[int, object]], file: str) -> Iterator[Sentence]:
    """The sentences among numbered lines, without their bullets and quotes."""
    count = 0
    for line, raw in lines:
        if not isinstance(raw, str):
            found = type(raw).__name__
            cause = f"expected a sentence like those before it, but found a {found}."
            raise InputError(file, line, cause)
        text = clean_text(raw, "sentence", file, line)
        # A long list's numbers reach those of years.
        if (number := _NUMBERED.match(text)) and number[1] == str(count + 1):
            text = text[number.end() :]
        text = _bare(text)
        if len(text) > MAX_SENTENCE:
            cause = f"the line has {len(text):,} characters; write one short sentence a line."
            raise InputError(file, line, cause)
        # What ends in a colon leads in to a list.
        if text and not text.endswith(":"):
            count += 1
            yield Sentence(" ".join(text.split()), file, line)


def _read(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    is_empty = True
    for sentence in read_sentences(file.lines(), file.name):
        is_empty = False
        yield sentence
    if is_empty:
        raise InputError(file.name, 0, "the file has no sentence; write one fact a line.")


def _bare(line: str) -> str:
    text = line.strip()
    if marker := _MARKER.match(text):
        text = text[marker.end() :]
    if _NO_SENTENCE.match(text):
        return ""
    if len(text) > MAX_SENTENCE:
        return text
    text = _EMPHASIS.sub(lambda found: found[1] or found[2], text)
    whole = _QUOTED.fullmatch(text)
    return "".join(whole.groups("")).strip() if whole else text


FORMAT = Format((".txt", ".md"), looks_like_sentences, _read)
