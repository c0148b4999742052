"""Other ways to write a name, tried where nothing goes by it exactly."""

from collections.abc import Iterable

from factmend.graph.names import label_from_id, normalise, relation_letters, unqualified
from factmend.graph.records import Named, Relation
from factmend.graph.remarks import plain_names
from factmend.graph.stray import typed_form, unspaced


def other_cases(name: str) -> set[str]:
    """The ids that a code such as q42 may be. A plain word is too likely to be only a name."""
    is_code = " " not in name and any(map(str.isdigit, name))
    return {name.upper(), name.lower()} - {name} if is_code else set()


def with_id(named: Named) -> str:
    """As messages list namesakes, and so as users may write one."""
    return f"{named.label} ({named.id})"


def is_guess(name: str, found: Named) -> bool:
    """Whether the name could well be another's: it lacks a qualifier, or is spaced otherwise."""
    if typed_form(name) in map(typed_form, found.names):
        return False
    return unspaced(name) in map(unspaced, (unqualified(found.label), *found.names))


def relation_handles(relation: Named) -> set[str]:
    texts = (*relation.names, *relation.ids, *map(label_from_id, relation.ids), with_id(relation))
    return set(map(relation_letters, texts))


def plain_handles(relation: Named) -> set[str]:
    return set(map(relation_letters, plain_names(relation)))


class LooseNames:
    """Entities or relations, under the looser forms of their names."""

    def __init__(self, among: Iterable[Named] = ()) -> None:
        self._ids: dict[tuple[str, str], set[str]] = {}
        for named in among:
            self.add(named)

    def add(self, named: Named) -> None:
        if isinstance(named, Relation):
            handles = [("letters", handle) for handle in relation_handles(named)]
            handles += [("plain", handle) for handle in plain_handles(named)]
        else:
            handles = [("id", id) for id in named.ids] + [("name", normalise(with_id(named)))]
            handles += [("label", unspaced(named.label))]
            handles += [("alias", unspaced(alias)) for alias in named.aliases]
            if (bare := unqualified(named.label)) != named.label:
                handles.append(("name", normalise(bare)))
        for handle in handles:
            self._ids.setdefault(handle, set()).add(named.id)

    def entity_ids(self, name: str) -> list[str]:
        """By an id in another case, a label with its id or less its qualifier, or a name that is
        spaced or typeset in another way."""
        by_id = {id for code in other_cases(name) for id in self._ids.get(("id", code), ())}
        handles = [("name", normalise(name)), ("label", unspaced(name)), ("alias", unspaced(name))]
        return sorted(by_id or next(filter(None, map(self._ids.get, handles)), set()))

    def relation_ids(self, name: str) -> list[str]:
        """By a name, an id or the end of an IRI, however its words are parted."""
        return sorted(self._ids.get(("letters", relation_letters(name)), ()))

    def remarked_ids(self, name: str) -> list[str]:
        """The relations whose names only add a remark in brackets to this one."""
        return sorted(self._ids.get(("plain", relation_letters(name)), ()))
