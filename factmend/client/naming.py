"""Changing what entities and relations are called, and making two of them one."""

from typing import Unpack, get_args

from factmend.client import arguments
from factmend.client.handle import Handle, WriteOptions
from factmend.errors import FactmendError
from factmend.graph.commits import Commit
from factmend.graph.records import Entity, Relation
from factmend.graph.renaming import Thing, ThingKind, alias_proposal, rename_proposal
from factmend.graph.unifying import unify_proposal


class Naming(Handle):
    """Each call is one commit. `kind` settles a name that an entity and a relation both have."""

    def alias(
        self,
        name: str | Entity | Relation,
        *aliases: str,
        remove: bool = False,
        kind: ThingKind | None = None,
        **how: Unpack[WriteOptions],
    ) -> Commit:
        """Give an entity or a relation further names, or with `remove` take some away."""
        if not aliases:
            raise FactmendError("No alias is given: put one or more after the name.")
        names = list(dict.fromkeys(_name(alias, "alias") for alias in aliases))
        remove = arguments.flag(remove, "remove")
        proposal = alias_proposal(_thing(name), names, _kind(kind), remove=remove)
        return self._commit(proposal, self._write(how))

    def rename(
        self,
        name: str | Entity | Relation,
        label: str,
        *,
        kind: ThingKind | None = None,
        **how: Unpack[WriteOptions],
    ) -> Commit:
        """Give an entity or a relation a new label. The old one stays as an alias."""
        proposal = rename_proposal(_thing(name), _name(label, "label"), _kind(kind))
        return self._commit(proposal, self._write(how))

    def unify(
        self,
        name: str | Entity | Relation,
        into: str | Entity | Relation,
        *,
        kind: ThingKind | None = None,
        **how: Unpack[WriteOptions],
    ) -> Commit:
        """Merge an entity or a relation into another, which takes its facts, names and ids."""
        proposal = unify_proposal(_thing(name), _thing(into), _kind(kind))
        return self._commit(proposal, self._write(how))


def _thing(value: object) -> str | Thing:
    return value if isinstance(value, Entity | Relation) else _name(value, "name")


def _name(value: object, what: str) -> str:
    if not (name := arguments.text(value, what).strip()):
        raise FactmendError(f"The {what} is empty: give one.")
    return name


def _kind(value: ThingKind | None) -> ThingKind | None:
    if value not in (None, *get_args(ThingKind)):
        raise FactmendError(f"kind must be 'entity' or 'relation', not {value!r}.")
    return value
