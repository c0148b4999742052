"""The columns that describe a row's entities and its relation, and how they are spelled."""

import json
from collections.abc import Sequence

from factmend.errors import InputError
from factmend.graph.rows import EntityRow, Name, RelationRow, Row
from factmend.loaders.text import clean_text, quoted

DETAILS = (
    "subject_aliases",
    "object_aliases",
    "relation_aliases",
    "relation_holds",
    "relation_question",
    "relation_statement",
)
HOLDS = {"one": False, "many": True}


class Detailed(Row):
    """A row, and what its cells say of its names. With no object and no op it is no fact."""

    names: tuple[EntityRow | RelationRow, ...]


def aliases_cell(aliases: Sequence[str]) -> str:
    """Separated by bars. Where that would be misread, or there are none, a JSON array."""
    cell = "|".join(aliases)
    is_plain = cell.count("|") < len(aliases) and not cell.startswith("[")
    return cell if is_plain else json.dumps(aliases, ensure_ascii=False)


def detailed(row: Row, details: Sequence[str]) -> Detailed:
    """`details` has a trimmed cell for each of `DETAILS`."""
    of_subject, of_object, of_relation, holds, question, statement = details
    file, line = row.file, row.line
    if holds and holds.lower() not in HOLDS:
        raise InputError(file, line, f"relation_holds is {quoted(holds)}; write one or many.")
    for template in (question, statement):
        if template and "{}" not in template:
            cause = f"the template {quoted(template)} needs {{}} where the subject goes."
            raise InputError(file, line, cause)
    names: list[EntityRow | RelationRow] = []
    for part, name, cell in (("subject", row[0], of_subject), ("object", row[2], of_object)):
        if not cell:
            continue
        if not (isinstance(name, Name) and any(name)):
            cause = f"the row has {part}_aliases, but no entity as its {part}; give one."
            raise InputError(file, line, cause)
        names.append(EntityRow(name, _aliases(cell, row), file, line))
    if of_relation or holds or question or statement:
        if not any(row.relation):
            raise InputError(file, line, "the row describes a relation, but names none; give one.")
        many, aliases = HOLDS.get(holds.lower()), _aliases(of_relation, row)
        names.append(RelationRow(row.relation, aliases, many, question, statement, file, line))
    found = Detailed(*row)
    found.names = tuple(names)
    return found


def _aliases(cell: str, row: Row) -> tuple[str, ...]:
    try:
        aliases = json.loads(cell) if cell.startswith(('["', "[]")) else cell.split("|")
    except (ValueError, RecursionError):
        aliases = None
    if aliases is None or not all(isinstance(alias, str) for alias in aliases):
        cause = f'{quoted(cell)} is no list of aliases; write a|b or ["a", "b"].'
        raise InputError(row.file, row.line, cause)
    return tuple(filter(None, (clean_text(a, "alias", row.file, row.line) for a in aliases)))
