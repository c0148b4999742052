"""A caller's arguments, checked and turned into what the graph takes."""

import os
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path

from factmend import loaders
from factmend.errors import FactmendError
from factmend.graph.commits import Commit
from factmend.graph.records import Entity, Named, Relation
from factmend.graph.rows import AnyRow, Name, RelationRow, Row
from factmend.graph.values import Literal

Source = str | os.PathLike[str] | Iterable[object]
Object = str | int | float | Decimal | date | Entity | Literal

MAX_QUESTION = 2000


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise FactmendError(f"The {what} must be a string, not {type(value).__name__}.")
    return loaders.clean_text(value, what)


def question(value: object) -> str:
    asked = " ".join(text(value, "question").split())
    if not asked:
        raise FactmendError("The question is empty: write one.")
    if len(asked) > MAX_QUESTION:
        raise FactmendError(
            f"The question has {len(asked):,} characters: shorten it to at most {MAX_QUESTION:,}."
        )
    return asked


def version(value: str | Commit) -> str:
    """A commit that changed nothing stands for the version that it left as it was."""
    return (value.id or value.parent) if isinstance(value, Commit) else text(value, "version")


def batch(source: Source, name: str | None, *, edits: bool) -> tuple[Iterator[AnyRow], str]:
    """A batch's rows and its name."""
    if not isinstance(source, str | os.PathLike):
        return loaders.read_records(source, edits=edits), text(name or "", "batch's name")
    if name is None:
        # A file's name may hold bytes that are not text.
        name = os.fsencode(Path(source).name).decode(errors="replace")
    return loaders.read(source, edits=edits), text(name, "batch's name")


def edit_row(cells: dict[str, object]) -> Row:
    """The row for one edit. An entity or relation from the graph is named by its id."""
    record = dict(cells)
    for column in ("subject", "relation", "object"):
        if isinstance(named := record[column], Named):
            record |= {column: named.label, f"{column}_id": named.id}
    if isinstance(old := record["old_object"], Named):
        record["old_object"] = old.id or old.label
    return loaders.make_row(record, edits=True)


def relation_row(
    relation: str | Relation,
    many: bool | None,
    aliases: Iterable[str],
    question: str,
    statement: str,
) -> RelationRow:
    if isinstance(relation, Relation):
        name = Name(relation.label, relation.id)
    else:
        name = Name(text(relation, "relation"))
    if not name.label:
        raise FactmendError("The relation's name is empty: give one.")
    if not isinstance(many, bool | None):
        raise FactmendError(f"many must be True or False, not {many!r}.")
    question, statement = text(question, "template"), text(statement, "template")
    for template in (question, statement):
        if template and "{}" not in template:
            raise FactmendError(f"The template {template!r} needs {{}} where the subject goes.")
    names = [text(alias, "alias") for alias in ([aliases] if isinstance(aliases, str) else aliases)]
    return RelationRow(name, tuple(filter(None, names)), many, question, statement)
