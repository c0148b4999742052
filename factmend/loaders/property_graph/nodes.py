"""What a node is called, what may identify it, and what it says."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from factmend.graph.names import normalise, relation_words
from factmend.graph.values import Literal
from factmend.loaders.format import ReadOptions
from factmend.loaders.property_graph.values import values_of
from factmend.loaders.text import clean_text

# Whatever their case and underscores. {} is one of the node's labels.
_NAME_KEYS = ("name", "title", "fullname", "displayname", "{}name", "preflabel", "label")
_ID_KEYS = ("id", "uuid", "uid", "guid", "{}id", "identifier", "uri", "iri")
_NAME_PARTS = (("firstname", "givenname"), ("lastname", "familyname", "surname"))
_WORLDWIDE = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|\w+://.+|urn:.+")
_SHAPES_KEPT = 10_000


class Node(NamedTuple):
    """`keys` are the ids that it may have been given before, the one for a new node first."""

    element: str
    name: str
    label: str
    keys: list[str]
    facts: list[tuple[str, Literal]]


class _Shape(NamedTuple):
    """What follows from a node's labels and keys. The keys for each role are in order of choice."""

    labels: list[str]
    names: list[str]
    ids: list[str]
    name_parts: list[str]


class NodeReader:
    """It also counts what the report must tell."""

    def __init__(self, label_counts: Mapping[str, int], options: ReadOptions) -> None:
        self._counts = label_counts
        self._options = options
        self._shape = lru_cache(_SHAPES_KEPT)(self._shape_of)
        self.keys: set[str] = set()
        self.skipped = Counter[str]()
        self.unnamed = Counter[str]()
        self.without_id = Counter[str]()

    def node(self, element: str, labels: list[str], keys: list[str], given: list[Any]) -> Node:
        shape = self._shape(tuple(labels), tuple(keys))
        values = {}
        for key, value in zip(keys, given, strict=True):
            if (found := values_of(key, value)) is None:
                self.skipped[key] += 1
            elif found:
                values[key] = found
        name_key = next((key for key in shape.names if key in values), None)
        id_key = next((key for key in shape.ids if len(values.get(key, ())) == 1), None)
        id = "" if id_key is None else values[id_key][0].label
        parts = shape.name_parts if name_key is None else [name_key]
        name = " ".join(values[key][0].label for key in parts if key in values)
        facts = [
            (relation, value)
            for key, held in values.items()
            if (key not in (name_key, id_key) or len(held) > 1) and (relation := words(key))
            for value in held
        ]

        label, ids = shape.labels[0], []
        if id:
            ids = [id] if _WORLDWIDE.fullmatch(id) else [f"{each}:{id}" for each in shape.labels]
        else:
            self.without_id[label] += 1
        if name:
            ids += [f"{each}:{normalise(name)}" for each in shape.labels]
        elif id:
            self.unnamed[label] += 1
            is_a_name = any(map(str.isalpha, id)) and not _WORLDWIDE.fullmatch(id)
            name = id if is_a_name else f"{label} {id}"
        else:
            # Not its element id, which Neo4j gives to another node once this one is deleted.
            self.unnamed[label] += 1
            said = sorted((relation, value.label) for relation, value in facts)
            digest = blake2b(ascii(said).encode(), digest_size=6).hexdigest()
            name, ids = f"{label} {digest}", [f"{each}:{digest}" for each in shape.labels]
        return Node(element, name, label, ids, facts)

    def _shape_of(self, labels: tuple[str, ...], keys: tuple[str, ...]) -> _Shape:
        self.keys.update(keys)
        chosen = self._options.get("labels", ())
        # The commonest label is the one that a node is least likely to lose: Person, not Manager.
        ranked = sorted(labels, key=lambda it: (it not in chosen, -self._counts.get(it, 0), it))
        by_form = {_form(key): key for key in sorted(keys)}

        def among(given: str | None, usual: tuple[str, ...]) -> list[str]:
            forms = (form.format(_form(label)) for form in usual for label in ranked or [""])
            return [*filter(None, [given]), *(by_form[form] for form in forms if form in by_form)]

        return _Shape(
            [clean_text(label, "label") for label in ranked] or ["Node"],
            among(self._options.get("name_property"), _NAME_KEYS),
            among(self._options.get("id_property"), _ID_KEYS),
            [key for part in _NAME_PARTS for key in among(None, part)[:1]],
        )


@lru_cache(maxsize=_SHAPES_KEPT)
def words(name: str) -> str:
    """`WORKS_FOR` and `worksFor` are "works for"."""
    return relation_words(clean_text(name, "name of a property or a type"))


def _form(name: str) -> str:
    return normalise(name).replace(" ", "")
