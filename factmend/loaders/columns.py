"""The columns of a table, and how the cells of one row become a fact or an edit."""

import re
from collections.abc import Sequence
from functools import lru_cache

from factmend.errors import InputError
from factmend.graph.rows import Name, Op, Row
from factmend.graph.values import Kind, Literal, as_date, as_literal
from factmend.loaders.text import MAX_TEXT, clean_cells, quoted

COLUMNS = (
    "subject",
    "relation",
    "object",
    "subject_id",
    "relation_id",
    "object_id",
    "source",
    "note",
    "object_type",
    "op",
    "old_object",
)
MAX_COLUMNS = 1_000

_BY_LETTERS = {column.replace("_", ""): column for column in COLUMNS}
_SPACING = re.compile(r"[\s_\-\ufeff\u200b]+")
_OPS = {op.value: op for op in Op}
_KINDS = {kind.value: kind for kind in Kind}
# A named tuple's own constructor runs in Python, which shows when there are millions of rows.
_new = tuple.__new__
_DECLARED_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?")


@lru_cache(maxsize=MAX_COLUMNS)
def column_named(heading: str) -> str | None:
    """The column that a heading or key stands for, whatever its case and spacing."""
    return _BY_LETTERS.get(_SPACING.sub("", heading).lower())


def typed_value(text: str, kind: Kind) -> Name | Literal | None:
    """Read `text` as the kind that it is declared to be. None means that it is not one."""
    if kind is Kind.ENTITY:
        return Name(text)
    if kind is Kind.DATE:
        return as_date(text)
    if kind is Kind.NUMBER:
        return Literal(kind, text.removeprefix("+")) if _DECLARED_NUMBER.fullmatch(text) else None
    return Literal(kind, text)


def plain_row(subject: str, relation: str, text: str, file: str, line: int) -> Row | None:
    """A short cut for three cells with nothing unusual. Others must go to `row_from_cells`."""
    whole = f"{subject}{relation}{text}"
    subject, relation, text = subject.strip(), relation.strip(), text.strip()
    if not (subject and relation and text and len(whole) <= MAX_TEXT and whole.isprintable()):
        return None
    whose, which = _new(Name, (subject, "")), _new(Name, (relation, ""))
    value = as_literal(text) or _new(Name, (text, ""))
    return _new(Row, (whose, which, value, None, None, "", "", file, line))


def row_from_cells(cells: Sequence[str], edits: bool, file: str, line: int) -> Row:
    """Validate one row, given as a cell for each of `COLUMNS`."""
    subject, relation, text, subject_id, relation_id, object_id, source, note, kind, op, old = (
        clean_cells(cells, COLUMNS, file, line)
    )
    if not (subject or subject_id):
        raise InputError(file, line, "the row has no subject; fill in subject or subject_id.")
    if not (relation or relation_id):
        raise InputError(file, line, "the row has no relation; fill in relation or relation_id.")
    action = _op(op, old, edits, file, line) if op or old else None

    value: Name | Literal | None
    if action is Op.LIFT:
        value = None
    elif not (text or object_id):
        raise InputError(file, line, "the row has no object; fill in object or object_id.")
    elif kind:
        value = _declared_object(text, object_id, kind, file, line)
    elif object_id:
        value = _new(Name, (text, object_id))
    else:
        value = as_literal(text) or _new(Name, (text, ""))

    old_value = None
    if old:
        # The old value is most likely of the new one's kind, but "unknown" may give way to a date.
        declared = typed_value(old, _KINDS[kind.lower()]) if kind else None
        old_value = declared or as_literal(old) or Name(old)
    whose, which = _new(Name, (subject, subject_id)), _new(Name, (relation, relation_id))
    return _new(Row, (whose, which, value, action, old_value, source, note, file, line))


def _op(op: str, old: str, edits: bool, file: str, line: int) -> Op | None:
    if not edits:
        column = "op" if op else "old_object"
        cause = f"the row has an {column}, so it is an edit; use `apply` for edits, not `load`."
        raise InputError(file, line, cause)
    action = _OPS.get(op.lower())
    if op and action is None:
        cause = f"{quoted(op)} is not an op; use set, add, retract or lift, or leave it empty."
        raise InputError(file, line, cause)
    if old and action not in (None, Op.SET):
        cause = f"old_object names a value to replace, which {action} does not do; leave one empty."
        raise InputError(file, line, cause)
    return action


def _declared_object(text: str, id: str, declared: str, file: str, line: int) -> Name | Literal:
    kind = _KINDS.get(declared.lower())
    if kind is None:
        cause = f"{quoted(declared)} is not an object_type; use entity, text, number or date."
    elif id and kind is Kind.ENTITY:
        return Name(text, id)
    elif id:
        cause = f"only an entity has an object_id, but object_type says {kind}; leave one empty."
    elif value := typed_value(text, kind):
        return value
    else:
        example = "1952, 1952-03 or 1952-03-11" if kind is Kind.DATE else "1234.5"
        cause = f"the object {quoted(text)} is not a {kind}; write it like {example}."
    raise InputError(file, line, cause)
