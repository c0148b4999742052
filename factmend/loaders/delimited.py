"""Splitting the lines of a CSV or TSV file into cells.

The `csv` module has two modes and neither will do. The strict one refuses a space after a closing
quote. The lenient one drops the quotes of `"Weird Al" Yankovic`, and takes the rest of the file
for a cell whose quote is never closed.
"""

import re
from collections.abc import Iterator
from functools import cache

from factmend.errors import InputError
from factmend.loaders.columns import MAX_COLUMNS
from factmend.loaders.text import MAX_TEXT
from factmend.loaders.textfile import MAX_LINE

# Rarest in a cell first, which settles a tie.
SEPARATORS = "\t;|,"

_INSIDE_QUOTES = re.compile(r'[^"]*+(?:""[^"]*+)*+')
_HOW_TO_QUOTE = 'put the whole cell in quotes, and write each quote inside it as "".'


def split_row(
    text: str, separator: str, more: Iterator[tuple[int, str]], file: str, line: int
) -> list[str]:
    """The cells of the row that starts with `text`. A quoted cell may take lines from `more`."""
    if '"' not in text:
        return text.rstrip("\n").split(separator)
    next_cell = _cell_pattern(separator).match
    cells = []
    at = 0
    while True:
        match = next_cell(text, at)
        assert match, "the pattern's last branch matches anywhere"
        inside, bare, end = match.groups()
        if inside is not None:
            cells.append(inside.replace('""', '"'))
        elif not bare.lstrip().startswith('"') or _starts_with_quoted_words(bare):
            cells.append(bare)
        elif _closes(text, opening := text.index('"', at) + 1):
            raise InputError(file, line, f"a cell goes on after its closing quote; {_HOW_TO_QUOTE}")
        else:
            text += _rest_of_cell(more, len(text) - opening, file, line)
            if len(text) > MAX_LINE or len(cells) > MAX_COLUMNS:
                cause = f"the row is over {MAX_LINE:,} characters or {MAX_COLUMNS:,} cells; cut it."
                raise InputError(file, line, cause)
            continue
        if end != separator:
            return cells
        at = match.end()


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    padding = rf"[^\S\n{mark}]*+"
    return re.compile(
        rf'(?:{padding}"({_INSIDE_QUOTES.pattern})"{padding}|([^\n{mark}]*+))({mark}|\n|\Z)'
    )


def _starts_with_quoted_words(cell: str) -> bool:
    """Whether this is a cell such as `"Weird Al" Yankovic`, whose quotes are part of it."""
    return cell.count('"') % 2 == 0 and '""' not in cell and not cell.rstrip().endswith('"')


def _closes(text: str, start: int) -> bool:
    return _INSIDE_QUOTES.fullmatch(text, start) is None


def _rest_of_cell(more: Iterator[tuple[int, str]], length: int, file: str, line: int) -> str:
    """The lines up to the one that closes an open quote."""
    taken = []
    for _, text in more:
        taken.append(text)
        if _closes(text, 0):
            return "".join(taken)
        length += len(text)
        if length > 2 * MAX_TEXT:
            break
    cause = f"a quote is not closed, or its cell is over {MAX_TEXT:,} characters; {_HOW_TO_QUOTE}"
    raise InputError(file, line, cause)
