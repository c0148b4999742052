"""What a table's own cells tell of it, where its headings are not known.

Each test says yes only on evidence, so a table may pass none of them.
"""

import re
from collections import Counter
from collections.abc import Sequence

from factmend.loaders.headings import is_heading_word, names_things
from factmend.loaders.tables.nouns import is_common

Cells = Sequence[str]

_WORDS = ("lower", "upper")
_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"[\d/:@]")
# `works at`, `has part`, `born_in`, `birthPlace`, `P31`, `foaf:knows`
_PHRASE = re.compile(
    r"(?i:(is|has|was)[ _].+|.+[ _](of|in|at|by|to|for|on|with|from))|[a-z]+([A-Z][a-z]+)+"
    r"|P\d+|[a-z]+:[A-Za-z]+"
)
# What programs call columns that have no names.
_PLACEHOLDER = re.compile(r"(?i:(?:col|column|field|var|_c|[vxc])?[ _]?)(\d)")
_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean):?", re.IGNORECASE)
_VERB = re.compile(r"\s(is|are|was|were|has|have|had|became|will|now|no longer)\s")
_CLAUSE = re.compile(r"(an?|the|who|which|whose|and|but|or|not|in|on|at|as|since|from|after) ")
_FULL_STOP = re.compile(r"[.!?][\"')\u201d]?$")


def shape(text: str) -> str:
    """A value such as 1.5 or 03/04/2020, a code such as Q42, or the case of a word."""
    if not text:
        return ""
    if not _LETTER.search(text) or (text[0].isdigit() and text[-1].isdigit()):
        return "value"
    if _CODE.search(text):
        return "code"
    return "lower" if text[0].islower() else "upper" if text[0].isupper() else "other"


def are_placeholders(cells: Cells) -> bool:
    """Whether these are headings such as `0, 1, 2` or `Column1, Column2, Column3`."""
    digits = "".join(match[1] if (match := _PLACEHOLDER.fullmatch(cell)) else "?" for cell in cells)
    return len(cells) > 1 and digits in "0123456789"


def are_triples(rows: Sequence[Cells]) -> bool:
    """Whether nothing speaks against the middle one of three columns being the relation."""
    shapes = [shape(row[1]) for row in rows]
    if 2 * (shapes.count("value") + shapes.count("")) > len(rows):
        return False
    # Objects are the likelier to be numbers and dates.
    if are_mixed([row[0] for row in rows]) and "value" not in (shape(row[2]) for row in rows):
        return False
    if are_relations([row[1] for row in rows]):
        return True
    return not _may_be_wide(rows) and not any(
        are_phrases(cells := [row[place] for row in rows]) or are_relations(cells)
        for place in (0, 2)
    )


def is_fact(first: Cells, rest: Sequence[Cells]) -> bool:
    """Whether the first row of three cells is a triple like the rest, and so no header."""
    subject, relation, value = first
    subjects, relations, values = ({row[place] for row in rest} for place in range(3))
    if shape(relation) in ("value", ""):
        return False
    if relation in relations or subject in subjects:
        return True
    if is_heading_word(subject) or (is_heading_word(relation) and is_heading_word(value)):
        return False
    if not are_relations([relation, *relations]):
        return False
    if subject in values or value in subjects or value in values:
        return True
    if not _PHRASE.fullmatch(relation) and _may_be_headings(first, rest):
        return False
    # Headings are mostly written alike, and `Norland, capital, Tide` is not.
    is_mixed = len(set(map(shape, first))) > 1 or shape(subject) == "code"
    is_usual = not rest or shape(subject) in map(shape, subjects) or shape(subject) != "lower"
    return is_usual and (is_mixed or are_phrases([relation, *relations]))


def is_header(first: Cells, rest: Sequence[Cells]) -> bool:
    """Whether the first row stands out from the rest as a header does."""
    if any(_recurs(cell, place, rest) for place, cell in enumerate(first)):
        return False
    cells = list(filter(None, first))
    if names_things(cells[0]) or sum(map(is_heading_word, cells)) > 1:
        return True
    if len(cells) > 2 and all(map(is_common, cells)):
        return True
    styles = set(map(shape, cells))
    if not rest or "value" in styles or styles >= set(_WORDS):
        return False
    unlike = [place for place, cell in enumerate(first) if _stands_out(cell, place, rest)]
    # The objects of a few triples may well be a name and then numbers.
    enough = 1 if 0 in unlike or len(unlike) > 1 else 4 if unlike == [2] == [len(first) - 1] else 2
    return bool(unlike) and len(rest) >= enough


def are_sentences(rows: Sequence[Cells], is_spaced: bool) -> bool:
    """Whether these are lines of prose, cut at their commas. `is_spaced` if spaces follow those."""

    def is_prose(cells: Cells) -> bool:
        if _VERB.search(f"{cells[0]} "):
            return True
        return (
            is_spaced
            and bool(
                _CLAUSE.match(cells[1])
                or _CLAUSE.match(cells[-1])
                or _VERB.search(cells[-1])
                or (_FULL_STOP.search(cells[-1]) and len(" ".join(cells).split()) > len(cells) + 1)
                # `Ada lives in Tide, Norland, Europe` has no cell that could be a relation.
                or (len(cells[0].split()) > 2 and not are_relations(cells[1:2]))
            )
        )

    return 2 * sum(map(is_prose, rows)) >= len(rows)


def are_relations(cells: Cells) -> bool:
    """Whether most are written as relations are: in lower case, or as `Works at` or `P31`."""
    alike = sum(
        (cell.lstrip("/_")[:1].islower() and "@" not in cell) or bool(_PHRASE.fullmatch(cell))
        for cell in cells
    )
    return 2 * alike > len(cells)


def are_phrases(cells: Cells) -> bool:
    """Whether many could be little else than relations."""
    return 3 * sum(bool(_PHRASE.fullmatch(cell)) for cell in cells) > len(cells)


def is_total(cells: Cells) -> bool:
    """Whether this is a row of sums."""
    texts = list(filter(None, map(str.strip, cells)))
    return bool(texts and _TOTAL.fullmatch(texts[0])) and are_values(texts[1:])


def are_values(cells: Cells) -> bool:
    """Whether they are all numbers or dates, as no relations are."""
    return set(map(shape, cells)) - {""} == {"value"}


def are_mixed(cells: Cells) -> bool:
    """Whether both names and numbers are common, as among the objects of several relations."""
    shapes = list(map(shape, cells))
    return 4 * min(shapes.count("value"), shapes.count("upper")) >= len(cells)


def _may_be_wide(rows: Sequence[Cells]) -> bool:
    """Whether the middle cells may be values, as in `Ada, Sales, 100` above `Bob, Legal, 200`."""
    subjects, middles, values = ([row[place] for row in rows] for place in range(3))
    if len(set(subjects)) < len(set(map(tuple, rows))) or are_mixed(values):
        return False
    if len(set(middles)) == 1 and len(rows) > 3:
        return False
    # A script without letter case gives no sign either way.
    return 2 * sum(shape(cell) == "upper" and not is_common(cell) for cell in middles) > len(rows)


def _may_be_headings(first: Cells, rest: Sequence[Cells]) -> bool:
    """Whether a row that is written as a fact, such as `Ship, flag, Owner`, may be the header."""
    subject, _, value = first
    # Above others like it, a common noun is what a fact is about.
    if is_common(subject) and not any(is_common(row[0]) for row in rest[:20]):
        return True
    if len(rest) < 2:
        return False
    if _stands_out(value, 2, rest) and (is_common(value) or _stands_out(subject, 0, rest)):
        return shape(value) != "value"
    # Where next to every relation comes again, one that does not is hardly a relation.
    uses = Counter(row[1] for row in rest)
    is_odd = len(rest) >= 10 and 20 * list(uses.values()).count(1) < len(rest)
    return is_odd and shape(subject) in _WORDS and shape(value) in _WORDS


def _recurs(cell: str, place: int, rest: Sequence[Cells]) -> bool:
    return shape(cell) not in ("", "value") and any(row[place] == cell for row in rest)


def _stands_out(cell: str, place: int, rest: Sequence[Cells]) -> bool:
    below = {shape(row[place]) for row in rest} - {""}
    return bool(cell and below) and shape(cell) not in below
