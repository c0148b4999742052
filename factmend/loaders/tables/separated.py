"""CSV and TSV: finding the separator, and holding each row to the table's width."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile

from factmend.errors import InputError
from factmend.graph.rows import AnyRow
from factmend.loaders.columns import MAX_COLUMNS
from factmend.loaders.delimited import SEPARATORS, split_row
from factmend.loaders.format import ReadOptions
from factmend.loaders.headings import TRIPLE, name_a_triple, names_things
from factmend.loaders.spellings import with_spelling_notice
from factmend.loaders.tables import signs
from factmend.loaders.tables.finding import find_layout, known_header
from factmend.loaders.tables.layout import Layout, Line
from factmend.loaders.tables.rows import table_rows
from factmend.loaders.tables.sample import FILLER, MAX_HEADER_LINE, Sample, first_rows
from factmend.loaders.textfile import TextFile

Lines = Iterator[tuple[int, str]]

_HINT = re.compile(r'\ufeff*"?sep=([^"\n])', re.IGNORECASE)
# JSON, XML and RDF have separators too.
_OTHER_FORMAT = re.compile(r'\s*(\{|\[\s*([{\["]|$)|<|_:|@?(prefix|base)\s)', re.IGNORECASE | re.M)
_THREE_WORDS = re.compile(r'"?(\w+)"?([^\w"])"?(\w+)"?\2"?(\w+)"?')
_COMMENTS = re.compile(r"(\s*#.*\n)*")
_MARKDOWN_RULE = re.compile(r"[|:\s]*---[-|:\s]*|\|(?: ?:?--?:? ?\|){2,}\s*")


def _sampled(head: str) -> tuple[str, Sample]:
    lines = enumerate(head.split("\n")[: 2 * MAX_HEADER_LINE], 1)
    return _separated([(line, f"{text}\n") for line, text in lines], "")


def has_header(head: str) -> bool:
    """Whether a line names the columns of facts."""
    return known_header(_sampled(head)[1]) is not None


def looks_like_table(head: str) -> bool:
    """Whether there is a header, or rows of cells that are not the clauses of sentences."""
    separator, sample = _sampled(head)
    if known_header(sample) is not None:
        return True
    comments = _COMMENTS.match(head)
    if _OTHER_FORMAT.match(head, comments.end() if comments else 0):
        return False
    width, count = _commonest_width(sample.rows)
    rows = [cells for _, cells in sample.rows if len(cells) == width]
    # A few lines may be titles.
    titles = max(min(3, count - 1), min(sample.first_place(), count))
    if not rows or count < 0.8 * (len(sample.rows) - titles):
        return False
    if len(rows) > 1 and names_things(rows[0][0]) and not signs.are_sentences(rows[:1], True):
        return True
    is_spaced = separator in ",;" and head.count(f"{separator} ") >= count
    return width >= len(TRIPLE) and not signs.are_sentences(rows, is_spaced)


def read_table(file: TextFile, edits: bool, options: ReadOptions) -> Iterator[AnyRow]:
    """Stream the rows of a table."""
    lines = file.lines()
    start = first_rows(lines, len)
    separator, sample = _separated(start, file.name)
    layout = find_layout(sample, edits, options)
    rest = chain(dropwhile(lambda line: line[0] < layout.line, start), lines)
    rows = table_rows(sample, layout, _body(rest, layout, separator, file.name), edits)
    return with_spelling_notice(rows, options)


def _separated(lines: Sequence[tuple[int, str]], file: str) -> tuple[str, Sample]:
    """The separator is the one that makes a header, or else the most rows of one width."""
    hints = [(line, hint[1]) for line, text in lines[:3] if (hint := _HINT.match(text))]
    lines = [pair for pair in lines if pair[0] not in dict(hints)]
    hinted = [separator for _, separator in hints] or _of_bare_header(lines)
    top = lines[:MAX_HEADER_LINE]
    text = "".join(text for _, text in top)
    present = [separator for separator in (*hinted, *SEPARATORS) if separator in text] or [","]

    def merit(separator: str) -> tuple[int, bool, int]:
        sample = Sample.of(_split(top, separator), file)
        at = known_header(sample)
        earliness = 0 if at is None else 2 * MAX_HEADER_LINE - sample.rows[at][0]
        return earliness, separator in hinted, _commonest_width(sample.rows)[1]

    separator = max(present, key=merit) if len(present) > 1 else present[0]
    return separator, Sample.of(_split(lines, separator), file)


def _of_bare_header(lines: Sequence[tuple[int, str]]) -> list[str]:
    """Any other separator, such as a space, where the first line is three headings and it."""
    match = _THREE_WORDS.fullmatch(lines[0][1].strip(FILLER)[:200]) if lines else None
    # Above a table with a usual separator, `Entity-Attribute-Value` is a title.
    if not match or any(text.count(mark) > 1 for _, text in lines[:4] for mark in SEPARATORS):
        return []
    return [match[2]] if name_a_triple(match.group(1, 3, 4)) else []


def _split(lines: Sequence[tuple[int, str]], separator: str) -> Iterator[Line]:
    """Without complaint: a title need not be a sound row, and a row is judged when it is read."""
    at = 0
    while at < len(lines):
        line, text = lines[at]
        following = iter(range(at + 1, len(lines)))
        more = map(lines.__getitem__, following)
        try:
            cells = split_row(text.lstrip("\ufeff"), separator, more, "", line)
        except InputError:
            cells, at = [text], at + 1
        else:
            at = next(following, len(lines))
        if not _MARKDOWN_RULE.fullmatch(text[:MAX_COLUMNS]):
            yield line, cells


def _commonest_width(rows: Iterable[Line]) -> tuple[int, int]:
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))


def _body(lines: Lines, layout: Layout, separator: str, file: str) -> Iterator[Line]:
    """The rows that hold something, each with at least a cell for every heading."""
    line, text = next(lines)
    header = split_row(text.lstrip("\ufeff"), separator, lines, file, line)
    width = len(layout.headings)
    usual, last = max(len(header), width), header[-1] if layout.has_header else None
    rows: Iterable[tuple[int, str]] = lines
    if not layout.has_header:
        if "".join(header[width:]).strip():
            raise InputError(file, line, _too_many(separator))
        yield line, header + [""] * (width - len(header))
    elif separator == "|":
        rows = dropwhile(lambda line: _MARKDOWN_RULE.fullmatch(line[1][:MAX_COLUMNS]), lines)
    # Where the last column may be empty, an unquoted separator in a cell also gives a row that
    # ends in spare empty cells. Only a habit of the whole file shows that they are harmless.
    last_is_optional = bool(layout.relations) or width - 1 not in map(layout.places.get, TRIPLE)
    first_usual, first_long, first_short, passed = 0 if layout.has_header else line, 0, 0, 0
    for line, text in rows:
        cells = split_row(text, separator, lines, file, line)
        count = len(cells)
        # Nearly every row is like one that has passed all the tests below.
        if count == passed and cells[-1] != last and cells[0].strip(FILLER):
            yield line, cells
            continue
        blank = not cells[0].strip(FILLER) and not "".join(cells).strip(FILLER)
        if blank or (cells[-1] == last and _repeats(cells, header)):
            continue
        if count < width:
            if count == 1 and text.lstrip().startswith(("#", "```")):
                continue
            if count == 1 or (text[-1] != "\n" and first_usual and not first_short):
                raise InputError(file, line, _too_few(count, width, separator))
            first_short = first_short or line
            cells += [""] * (width - count)
        elif count > width and "".join(cells[width:]).strip():
            raise InputError(file, line, _too_many(separator))
        elif count > usual:
            first_long = first_long or line
        else:
            first_usual = first_usual or line
            passed = width
        if first_long and first_usual and last_is_optional:
            raise InputError(file, first_long, _too_many(separator))
        yield line, cells


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Whether this is the header again, as it is where files were joined."""
    return [cells[0].lstrip("\ufeff"), *cells[1:]] == header


def _too_many(separator: str) -> str:
    return (
        "the row has more cells than the table has columns; "
        f"put quotes around a cell that holds {separator!r}, or remove the extra cells."
    )


def _too_few(count: int, width: int, separator: str) -> str:
    return (
        f"the row has {count} of the table's {width} cells; check that it is not cut short "
        f"and that its cells are separated by {separator!r}."
    )
