"""Cells that could be several values, which the slot or its relation must settle.

Such a cell is the ids of the entities that it names, its key as a literal, and its bare label.
"""

from collections.abc import Callable, Collection

from factmend.errors import InputError
from factmend.graph.names import normalise
from factmend.graph.naming import listing
from factmend.graph.records import ENTITY, SEPARATOR, Entity, State, holder_term, literal_key
from factmend.graph.spool import Item
from factmend.graph.values import Kind, Literal
from factmend.graph.view import View

# So many of a relation's slots are asked whether it holds a kind of value.
_WITNESSES = 8
_TEXT, _DATE, _NUMBER = (literal_key(Literal(k, "")) for k in (Kind.TEXT, Kind.DATE, Kind.NUMBER))


def meanings(cell: Item, claimed: Collection[str]) -> tuple[str, ...]:
    """The values that a cell may stand for, the likeliest first. `claimed` are its slot's."""
    ids, literal, label = cell
    found = [literal, *(ENTITY + id for id in ids)]
    if label is not None:
        found += [letter + label for letter in (_TEXT, _DATE, _NUMBER)]
        if not any(value in claimed for value in found):
            name = normalise(label)
            found += sorted(v for v in claimed if v[0] == _TEXT and normalise(v[1:]) == name)
            found += sorted(
                v for v in claimed if v[0] == _NUMBER and _amount(v) == _amount(literal)
            )
    return tuple(dict.fromkeys(filter(None, found)))


def _amount(key: str) -> str:
    """A number's key without the zeros that end its fraction. A spreadsheet saves 1.50 as 1.5."""
    return key.rstrip("0").rstrip(".") if key.partition(".")[2].isdigit() else key


class Meanings:
    """Settles the objects of sorted rows. Each call takes a slot's key and its claims' values."""

    def __init__(
        self,
        view: View,
        read_names: Callable[[Collection[str]], dict[str, State]],
        warn: Callable[[str, Item, str], None],
    ) -> None:
        self._view = view
        self._read_names = read_names
        self._warn = warn
        self._held_by: dict[str, set[str]] = {}
        # A file of numeric ids would otherwise have a warning for each row.
        self._told: set[str] = set()

    def retracted(self, key: str, claimed: set[str], row: Item) -> str:
        possible = meanings(row[2], claimed)
        held = [value for value in possible if value in claimed]
        options = held or possible
        if options[0][0] == ENTITY:
            self._check_one([value for value in options if value[0] == ENTITY], row)
        if not held:
            self._warn(key, row, "does not hold the value to retract")
        return options[0]

    def given(self, key: str, claimed: set[str], row: Item) -> str:
        """A number or a date, unless it names an entity and entities are what belongs there."""
        ids, _, label = row[2]
        literal: str = row[2][1]
        if not ids or literal in claimed:
            return literal
        entities: list[str] = [ENTITY + id for id in ids]
        if held := [value for value in entities if value in claimed]:
            return self._check_one(held, row)
        if (relation_id := key.partition(SEPARATOR)[2]) not in self._held_by:
            self._held_by[relation_id] = self._kinds(relation_id)
        if self._held_by[relation_id] == {ENTITY}:
            value = self._check_one(entities, row)
            if relation_id not in self._told:
                self._told.add(relation_id)
                cause = f"takes {label} as the entity {value[1:]}, as its relation holds entities"
                self._warn(key, row, cause)
            return value
        if any(value[0] == ENTITY for value in claimed):
            advice = "if the entity of that name is meant, give its id as object_id"
            self._warn(key, row, f"takes {label} as a value; {advice}")
        return literal

    def _check_one(self, keys: list[str], row: Item) -> str:
        if len(keys) > 1:
            named = self._read_names(keys)
            namesakes = listing(e for key in keys if isinstance(e := named[key], Entity))
            cause = f"the object could be {namesakes}; give the id of the one that is meant"
            raise InputError(row[-2], row[-1], cause)
        return keys[0]

    def _kinds(self, relation_id: str) -> set[str]:
        """Which of entities, dates and numbers a relation holds."""
        letters, view = {ENTITY, _DATE, _NUMBER}, self._view
        terms = [holder_term(relation_id) + letter for letter in letters]
        listed = view.snapshot.fetch((), terms, _WITNESSES)
        keys = [key for keys in listed.values() for key in keys if key]
        keys += [key for key in view.overlay if key.endswith(SEPARATOR + relation_id)]
        held = (slot.current() for slot in view.read_slots(keys).values())
        return letters & {value[0] for values in held for value in values}
