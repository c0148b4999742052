"""Which column each heading of a table, or key of a record, stands for."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

from factmend.loaders.columns import COLUMNS, MAX_COLUMNS

TRIPLE = COLUMNS[:3]

_SPACING = re.compile(r"[\s_\-.:?*\ufeff\u200b]+")
_OWN = {column.replace("_", ""): column for column in COLUMNS}
_NEW = "newvalue newobject targetnew newtarget correctvalue correctedvalue updatedvalue"
# Best first. Two headings of one rank are a tie, and both get the column.
_SYNONYMS = {
    "subject": ("subject", "subj head headentity entity s h entity1 node1", "subjects"),
    "relation": (
        "relation",
        "predicate pred rel relationship relationtype relationshiptype p r",
        "property prop attribute attr",
        "relations predicates",
    ),
    "object": (
        _NEW,
        "object",
        "obj tail tailentity o t entity2 node2",
        "value val",
        "new",
        "objects",
    ),
    "old_object": ("oldvalue old targettrue previousvalue formervalue wrongvalue",),
    "op": ("operation",),
    "note": ("notes", "comment", "comments"),
}
# These mean other things too, so they count only where they complete the triple.
_LOOSE = {
    "subject": ("item", "name"),
    "relation": ("field", "key", "edge edgetype", "verb"),
    "object": ("target", "correction"),
}
_ENDS = (("source", "target"), ("src", "dst"), ("from", "to"), ("start", "end"))
# What an edge list calls its relation. Gephi's `Type` only says "Directed".
_OF_AN_EDGE = ("label", "type")
_CURRENT = ("object", "value", "currentvalue", "current")

# What heads the subjects of a wide table, best first.
NAMES = ("subject", "entity", "name", "fullname", "label")
_IDS = ("id", "qid", "uri", "iri", "uuid", "identifier")
_ENDS_IN_NAME = re.compile(r"[ _.-](?i:name)$|[a-z]Name$")
_ENDS_IN_ID = re.compile(r"[ _.-](?i:id)$|[a-z]I[dD]$")
_THING_WORDS = """
    who item thing title person people employee staff member customer client user author artist
    player student patient company firm business organisation organization team club department
    office supplier vendor brand product service project country nation state region city town
    place location site book film movie album song work species element planet
"""
_TRIPLE_WORDS = """
    field key edge verb link fact what aspect trait metric measure indicator variable question
    prompt answer correction src rephrase
"""
_THINGS = frozenset(_THING_WORDS.split())
_OF_TRIPLES = frozenset(_TRIPLE_WORDS.split()).union(
    *(rank.split() for column in ("relation", "object", "old_object") for rank in _SYNONYMS[column])
)
_OFTEN_MISSPELT = ("relation", "object", "predicate", "attribute")
_OTHER_HEADINGS = ("source", "target", "from", "to", "type", "detail", "note", "head", "s")


def letters(heading: str) -> str:
    """A heading without its case and spacing."""
    return _SPACING.sub("", heading).casefold()


def own_column(heading: str) -> str | None:
    """The column whose own name this is."""
    return _OWN.get(letters(heading))


def columns_of(headings: Iterable[str], edits: bool = False) -> list[str | None]:
    """The column of each heading, or None. A column that is named twice comes twice.

    Synonyms count only where the columns' own names do not give a whole triple.
    """
    return list(_columns_of(tuple(headings), edits))


def parts_named(columns: Iterable[str | None]) -> set[str]:
    """Which of subject, relation and object these columns give, by label or by id."""
    return {column.removesuffix("_id") for column in columns if column}.intersection(TRIPLE)


def name_a_triple(headings: Iterable[str]) -> bool:
    """Whether these headings give a subject, a relation and an object."""
    return len(parts_named(columns_of(headings))) == len(TRIPLE)


@lru_cache(maxsize=64)
def _columns_of(headings: tuple[str, ...], edits: bool) -> tuple[str | None, ...]:
    keys = list(map(letters, headings))
    columns = list(map(_OWN.get, keys))
    if len(keys) > MAX_COLUMNS:
        return tuple(columns)
    # Beside a new value, the plain one is what an edit replaces.
    if edits and "old_object" not in columns and set(keys) & set(_NEW.split()):
        olds = set(keys) & set(_SYNONYMS["old_object"][0].split())
        for place, key in enumerate(keys):
            if key in _CURRENT:
                columns[place] = None if olds else "old_object"
                keys[place] = ""
            elif key == "objectid" and "old_object" in columns:
                columns[place], keys[place] = None, ""
    if len(parts_named(columns)) == len(TRIPLE):
        return tuple(columns)
    for column, ranks in _SYNONYMS.items():
        _assign(column, ranks, keys, columns)
    return tuple(_completed(keys, columns) or columns)


def _completed(keys: list[str], named: list[str | None]) -> list[str | None] | None:
    columns = named.copy()
    if not parts_named(columns) & {"subject", "object"}:
        for start, end in _ENDS:
            if {start, f"{start}id"} & set(keys) and {end, f"{end}id"} & set(keys):
                columns = [None if column == start else column for column in columns]
                _assign("subject", (start,), keys, columns)
                _assign("object", (end,), keys, columns)
                # With more columns, `from` and `to` are as likely to be dates or places.
                if start in ("source", "src") or len(keys) == len(TRIPLE):
                    _assign("relation", _OF_AN_EDGE, keys, columns)
                elif len(keys) > len(TRIPLE) + 2:
                    return None
                break
    # `name, field, target` could head any table.
    missing = set(TRIPLE) - parts_named(columns)
    if len(missing) < len(TRIPLE):
        for column in missing:
            _assign(column, _LOOSE[column], keys, columns)
    return columns if len(parts_named(columns)) == len(TRIPLE) else None


def _assign(column: str, ranks: Iterable[str], keys: list[str], columns: list[str | None]) -> None:
    """Give `column`, and its id, to the free headings of the best rank that has any."""
    if column in columns:
        return
    free = {key for key, taken in zip(keys, columns, strict=True) if not taken}
    for rank in ranks:
        found = {}
        for word in rank.split():
            found[word] = column
            if column in TRIPLE and len(word) > 1:
                labels = free & {f"{word}label", f"{word}name"}
                found |= dict.fromkeys(labels, column)
                if f"{column}_id" not in columns:
                    # As SPARQL results have them, `item` beside `itemLabel` is the id.
                    is_id = labels and f"{word}id" not in free
                    found[word if is_id else f"{word}id"] = f"{column}_id"
        if free & found.keys():
            for place, key in enumerate(keys):
                columns[place] = columns[place] or found.get(key)
            return


def names_things(heading: str) -> bool:
    """Whether this heads a column of entities, as `Name`, `Country` or `Employee ID` does."""
    return letters(heading) in _THINGS or is_name(heading) or is_id(heading)


def is_name(heading: str) -> bool:
    """Whether this is `name` or the like, or ends in it."""
    return letters(heading) in NAMES or bool(_ENDS_IN_NAME.search(heading))


def is_id(heading: str) -> bool:
    """Whether this is `id`, or ends in it."""
    return letters(heading) in _IDS or bool(_ENDS_IN_ID.search(heading))


def is_heading_word(cell: str) -> bool:
    """Whether this is likelier to be a heading than a name."""
    return names_things(cell) or hints_at_triples(cell) or letters(cell) in _OTHER_HEADINGS


def hints_at_triples(heading: str) -> bool:
    """Whether this may well head a column of relations, or of the objects of any relation."""
    key = letters(heading)
    if key in _OF_TRIPLES or key.removesuffix("id") in _OF_TRIPLES:
        return True
    # A slip of the hand, or a kindred language.
    return len(key) < 12 and bool(get_close_matches(key, _OFTEN_MISSPELT, 1, 0.8))
