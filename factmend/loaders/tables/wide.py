"""Wide tables, which have one entity a row and one relation a column."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from factmend.errors import InputError
from factmend.loaders.headings import (
    NAMES,
    hints_at_triples,
    is_id,
    is_name,
    letters,
    names_things,
    own_column,
)
from factmend.loaders.tables import signs
from factmend.loaders.tables.layout import Layout, RelationColumn
from factmend.loaders.text import first_few, quoted

Rows = Sequence[Sequence[str]]

_COUNTERS = ("", "#", "no", "nr", "row", "index", "unnamed0")
_PARTS_OF_NAMES = ("firstname", "givenname", "lastname", "familyname")
# What a caller may pick out. Unasked, `source` is a relation like any other: a river has one.
_OF_A_ROW = ("subject", "subject_id", "source", "note", "op")


def wide_layout(
    line: int, headings: list[str], rows: Rows, given: Mapping[str, int], edits: bool, file: str
) -> Layout:
    """`given` has the places that the caller chose."""
    if other := next((column for column in given if column not in _OF_A_ROW), None):
        cause = (
            f"a wide table has no {other} column; "
            "leave it out of the columns option, or drop the wide option."
        )
        raise InputError(file, 0, cause)
    places = dict(given)
    free = [
        place
        for place, heading in enumerate(headings)
        if place not in given.values() and (heading or any(row[place] for row in rows))
    ]
    if free and letters(headings[free[0]]) in _COUNTERS and _are_numbers(rows, free[0]):
        del free[0]
    for place in free:
        column = own_column(headings[place])
        if column == "subject_id" or (column == "op" and edits):
            places.setdefault(column, place)
    free = [place for place in free if place not in places.values()]
    if "subject" not in places and (name := _name_place(headings, free, places)) is not None:
        places["subject"] = name
        free.remove(name)
    numbering = None
    if "subject_id" not in places and (id := _id_place(headings, free, places)) is not None:
        free.remove(id)
        # The 1 of one table is not the 1 of the next, so it is an id only where one is needed.
        if "subject" in places and _are_numbers(rows, id) and _differ(rows, [places["subject"]]):
            numbering = id
        else:
            places["subject_id"] = id

    relations = _relations(headings, free)
    if not (relations and places.keys() & {"subject", "subject_id"}):
        cause = "a wide table needs a column of names, and a column with a heading for a relation."
        raise InputError(file, line, cause)
    layout = Layout(line, True, headings, places, relations, numbering)
    return replace(layout, guess=_guess(layout))


def is_surely_wide(layout: Layout, rows: Rows) -> bool:
    """Whether this cannot well be a table of triples under unknown headings."""
    keys = [layout.places[key] for key in ("subject", "subject_id") if key in layout.places]
    columns = [[row[place] for row in rows] for place, _, _ in layout.relations]
    hints = sum(map(hints_at_triples, layout.headings))
    if not rows or not _differ(rows, keys) or hints > (len(columns) > 3):
        return False
    if any(map(signs.are_phrases, columns[:2])):
        return False
    heading = layout.headings[keys[0]]
    # `subject` heads triples more often than it does a wide table.
    is_known = names_things(heading) and letters(heading) != "subject"
    if letters(heading) in _PARTS_OF_NAMES:
        return False
    if len(columns) == 1:
        return is_known or (names_things(heading) and not signs.are_relations(columns[0]))
    if signs.are_relations(columns[0]):
        # They are either relations, or values such as `engineer`.
        is_plain = is_name(heading) or is_id(heading) or len(columns) > 2
        return is_known and is_plain and not signs.are_mixed(columns[1])
    if len(columns) > 2 or signs.are_values(columns[0]):
        return True
    return not signs.are_mixed(columns[1]) and (is_known or len(set(columns[0])) == len(rows))


def _name_place(headings: list[str], free: list[int], places: Mapping[str, int]) -> int | None:
    keys = {letters(headings[place]): place for place in reversed(free)}
    if "subject" in keys and not any(letters(headings[place]) in NAMES[1:] for place in free[:1]):
        return keys["subject"]
    first = next((place for place in free if not is_id(headings[place])), None)
    if first is None or (names_things(headings[first]) and "name" not in keys):
        return first
    if named := [keys[name] for name in NAMES[1:4] if name in keys]:
        return named[0]
    # After an id, `salary` is a relation and not the name.
    return None if "subject_id" in places or first != free[0] else first


def _id_place(headings: list[str], free: list[int], places: Mapping[str, int]) -> int | None:
    name = places.get("subject")
    stem = "" if name is None else letters(headings[name]).removesuffix("name")
    keys = set(map(letters, headings))
    for place in free:
        key = letters(headings[place])
        # Further on, or beside `manager`, `manager id` is that of another entity.
        leads = place == free[0] and (name is None or place < name) and key[:-2] not in keys
        if is_id(headings[place]) and (leads or key in ("id", "qid", "entityid", f"{stem}id")):
            return place
    return None


def _relations(headings: list[str], free: list[int]) -> list[RelationColumn]:
    keys = {letters(headings[place]): place for place in free}
    columns = [
        RelationColumn(place, " ".join(heading.split()), keys.get(f"{letters(heading)}id", -1))
        for place in free
        if (heading := headings[place])
    ]
    ids = {column.id_place for column in columns}
    return [column for column in columns if column.place not in ids]


def _guess(layout: Layout) -> str:
    places = layout.places
    subjects = " and ".join(
        quoted(layout.name_of(places[key])) for key in _OF_A_ROW[:2] if key in places
    )
    relations = first_few((quoted(column.relation) for column in layout.relations), 5)
    return (
        f"read as a wide table, with subjects from {subjects} and the relations {relations}; "
        "if that is wrong, use the columns option."
    )


def _are_numbers(rows: Rows, place: int) -> bool:
    return all(row[place].isdigit() and len(row[place]) < 10 for row in rows if row[place])


def _differ(rows: Rows, places: list[int]) -> bool:
    """Whether each row is about another entity. A row that is simply repeated does not count."""
    distinct = set(map(tuple, rows))
    return len({tuple(row[place] for place in places) for row in distinct}) == len(distinct)
