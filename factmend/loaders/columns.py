"""The columns of a table, and how the cells of one row become a fact or an edit."""

from collections.abc import Sequence
from dataclasses import replace

from factmend.errors import InputError
from factmend.graph.rows import Name, Op, Row
from factmend.graph.values import Kind, Literal, as_literal
from factmend.loaders.cells import Typed, declared, guessed, typed_value
from factmend.loaders.details import DETAILS, detailed
from factmend.loaders.readings import Spelled
from factmend.loaders.text import MAX_TEXT, clean_cells, quoted

OF_A_FACT = (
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
# It lists the cells of its row that have an apostrophe put before them, to be no formula.
ESCAPED = "escaped_cells"
COLUMNS = (*OF_A_FACT, *DETAILS, ESCAPED)
MAX_COLUMNS = 1_000
TOO_MANY_COLUMNS = f"there are more than {MAX_COLUMNS:,} columns; remove the unused ones."
TOO_MANY_KEYS = f"there are more than {MAX_COLUMNS:,} different keys; remove the unused ones."

_OPS = {op.value: op for op in Op}
_KINDS = {kind.value: kind for kind in Kind}
# A named tuple's own constructor runs in Python, which shows when there are millions of rows.
_new = tuple.__new__
_FACT = len(OF_A_FACT)


def plain_row(subject: str, relation: str, text: str, file: str, line: int) -> Row | None:
    """A short cut for three cells with nothing unusual. Others must go to `row_from_cells`."""
    if type(text) is Typed:
        return None
    whole = f"{subject}{relation}{text}"
    subject, relation, text = subject.strip(), relation.strip(), text.strip()
    if not (subject and relation and text and len(whole) <= MAX_TEXT and whole.isprintable()):
        return None
    whose, which = _new(Name, (subject, "")), _new(Name, (relation, ""))
    value = guessed(text) or _new(Name, (text, ""))
    return _new(Row, (whose, which, value, None, None, "", "", file, line))


def row_from_cells(cells: Sequence[str], edits: bool, file: str, line: int) -> Row:
    """Validate one row, given as a cell for each of `COLUMNS`.

    What it means may rest on other rows, so `with_spelling_notice` must finish it.
    """
    if any(cells[_FACT:]):
        return _detailed_row(cells, edits, file, line)
    subject, relation, text, subject_id, relation_id, object_id, source, note, kind, op, old = (
        clean_cells(cells[:_FACT], OF_A_FACT, file, line)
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
        value = _declared_object(cells[2], text, object_id, kind, file, line)
        value = _fixed(value) if edits else value
    elif object_id:
        value = _new(Name, (text, object_id))
    elif type(given := cells[2]) is Typed:
        value = Literal(given.kind, text)
    else:
        value = guessed(text) or _new(Name, (text, ""))

    old_value = _old_object(cells[_FACT - 1], old, object_id, kind) if old else None
    whose, which = _new(Name, (subject, subject_id)), _new(Name, (relation, relation_id))
    return _new(Row, (whose, which, value, action, old_value, source, note, file, line))


def _detailed_row(cells: Sequence[str], edits: bool, file: str, line: int) -> Row:
    *cells, escaped = cells
    for column in escaped.split():
        if column in COLUMNS[:-1]:
            place = COLUMNS.index(column)
            cells[place] = cells[place].removeprefix("'")
    fact, details = cells[:_FACT], list(clean_cells(cells[_FACT:], DETAILS, file, line))
    if not any(details):
        return row_from_cells(fact, edits, file, line)
    subject, relation, text, subject_id, relation_id, object_id, *_, op, old = clean_cells(
        fact, OF_A_FACT, file, line
    )
    whose, which = Name(subject, subject_id), Name(relation, relation_id)
    if text or object_id or op or old or (any(whose) and any(which)):
        return detailed(row_from_cells(fact, edits, file, line), details)
    return detailed(Row(whose, which, None, file=file, line=line), details)


def _old_object(cell: str, text: str, object_id: str, kind: str) -> Name | Literal:
    """It is most likely of the new value's kind, but "unknown" may give way to a date."""
    if kind and (value := _as_kind(cell, text, _KINDS.get(kind.lower(), Kind.ENTITY))):
        return value
    if type(cell) is Typed:
        return Literal(cell.kind, text)
    return (as_literal if object_id else guessed)(text) or Name(text)


def _fixed(value: Name | Literal) -> Name | Literal:
    if isinstance(value, Spelled):
        return replace(value, readings={way: _fixed(v) for way, v in value.readings.items()})
    return replace(value, is_fixed=True) if isinstance(value, Literal) else value


def _as_kind(cell: str, text: str, kind: Kind) -> Name | Literal | None:
    return (typed_value if type(cell) is Typed else declared)(text, kind)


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


def _declared_object(
    cell: str, text: str, id: str, object_type: str, file: str, line: int
) -> Name | Literal:
    kind = _KINDS.get(object_type.lower())
    if kind is None:
        cause = f"{quoted(object_type)} is not an object_type; use entity, text, number or date."
    elif id and kind is Kind.ENTITY:
        return Name(text, id)
    elif id:
        cause = f"only an entity has an object_id, but object_type says {kind}; leave one empty."
    elif value := _as_kind(cell, text, kind):
        return value
    else:
        example = "1952, 1952-03 or 1952-03-11" if kind is Kind.DATE else "1234.5"
        cause = f"the object {quoted(text)} is not a {kind}; write it like {example}."
    raise InputError(file, line, cause)
