"""One thing that two sides of a merge each made, under different ids."""

from collections.abc import Iterator, Sequence

from factmend.graph.names import derived_id, normalise, relation_words
from factmend.graph.records import ENTITY, RELATION, Entity, Named
from factmend.graph.view import View


def twins(new: Sequence[Named], ours: View, theirs: View) -> Iterator[str]:
    """A warning for each. Had one side come after the other, the name would have found the id."""
    labels = [named.label for named in new if isinstance(named, Entity)]
    namesakes = ours.entities_named(labels) if labels else {}
    for named in new:
        is_entity = isinstance(named, Entity)
        known = namesakes[named.label] if is_entity else ours.relations_named(named.label)
        form, letter = (normalise, ENTITY) if is_entity else (relation_words, RELATION)
        for other in known:
            is_by_name = any(n.id == derived_id(form(n.label)) for n in (named, other))
            is_alike = not {*map(form, named.names)}.isdisjoint(map(form, other.names))
            if is_by_name and is_alike and not theirs.read([letter + other.id]):
                yield (
                    f"each side made its own {named.label!r} ({other.id} and {named.id}), "
                    "so facts about one do not reach the other"
                )
