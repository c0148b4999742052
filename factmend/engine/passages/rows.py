"""Sentences that are rows of a table, as in "Ship: Petrel; Built: 1952." Readers mix them up."""

import re
from collections.abc import Sequence

from factmend.retrieval.words import stems

_FIELD = re.compile(r"(?P<label>[^:;,.]{1,40}): (?P<cell>.+)")
_NEXT_FIELD = re.compile(r"; (?=[^:;,.]{1,40}: )")


def is_other_row(one: str, other: str) -> bool:
    """Rows are told apart by their first cells, and single fields by their labels."""
    a, b = _fields(one), _fields(other)
    if not (a and b):
        return False
    return a[0] != b[0] if a[1:] and b[1:] else a[0][0] != b[0][0]


def unasked_rows(question: str, sentences: Sequence[str]) -> set[int]:
    """Where a question names a cell of a table, the places of its rows that have none such."""
    asked = stems(question)
    rows = {at: fields for at, text in enumerate(sentences) if len(fields := _fields(text)) > 1}
    named = {
        at
        for at, fields in rows.items()
        if any((own := stems(cell)) and own <= asked for _, cell in fields)
    }
    # A cell such as "Payments" may be named by chance, beside a row that is named in part.
    near = {at for at, fields in rows.items() if stems(fields[0][1]) & asked}
    tables = {rows[at][0][0] for at in named}
    return {at for at, fields in rows.items() if fields[0][0] in tables} - named - near


def _fields(sentence: str) -> list[tuple[str, str]]:
    found = [_FIELD.fullmatch(part) for part in _NEXT_FIELD.split(sentence)]
    return [(one["label"], one["cell"]) for one in found if one] if found[0] else []
