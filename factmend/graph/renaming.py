"""Commits that change what an entity or a relation is called."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, get_args

from factmend.errors import FactmendError
from factmend.graph.commits import Report
from factmend.graph.loose import with_id
from factmend.graph.names import derived_id, is_derived, name_form
from factmend.graph.naming import listing
from factmend.graph.proposals import Proposal
from factmend.graph.records import Change, Entity, Relation, key_of
from factmend.graph.redirects import BY_HAND
from factmend.graph.snapshot import Snapshot
from factmend.graph.view import View

Thing = Entity | Relation
ThingKind = Literal["entity", "relation"]


def things_meant(view: View, names: Sequence[str | Thing], kind: ThingKind | None) -> list[Thing]:
    """One for each name, all of one kind. If that is not given, it is the one that fits all."""
    kinds: Sequence[str] = [kind] if kind else get_args(ThingKind)
    found = {each: [_fitting(view, name, each) for name in names] for each in kinds}
    for at, name in enumerate(names):
        if not any(fits[at] for fits in found.values()):
            raise FactmendError(f"There is no {' or '.join(kinds)} {str(name)!r}: check the name.")
    whole = [fits for fits in found.values() if all(fits)]
    if not whole:
        raise FactmendError("One is an entity and the other a relation: give two of a kind.")
    if len(whole) > 1:
        raise FactmendError(
            f"{str(names[0])!r} is both an entity and a relation: "
            "say which is meant, with kind='entity' or 'relation'."
        )
    for name, fits in zip(names, whole[0], strict=True):
        if len(fits) > 1:
            raise FactmendError(
                f"{str(name)!r} could be {listing(fits)}: give the id of the one that is meant."
            )
    return [fits[0] for fits in whole[0]]


def alias_proposal(
    name: str | Thing, aliases: Sequence[str], kind: ThingKind | None, *, remove: bool
) -> Proposal:
    def changes(head: Snapshot, _: str | None) -> Iterator[list[Change]]:
        view = View(head)
        (thing,) = (after,) = things_meant(view, [name], kind)
        for alias in aliases:
            after = _without(after, alias) if remove else _with(view, after, alias, proposal.report)
        yield [Change(key_of(thing), thing, after)] * (after != thing)

    what = "Remove from the aliases of {!r}: {}" if remove else "Add to the aliases of {!r}: {}"
    proposal = Proposal("alias", changes, message=what.format(str(name), ", ".join(aliases)))
    return proposal


def rename_proposal(name: str | Thing, label: str, kind: ThingKind | None) -> Proposal:
    def changes(head: Snapshot, _: str | None) -> Iterator[list[Change]]:
        view = View(head)
        (thing,) = things_meant(view, [name], kind)
        if label == thing.label:
            return
        form = name_form(isinstance(thing, Relation))
        if form(label) != form(thing.label):
            _check_label(view, thing, label, proposal.report)
        # A stand-in was made from the id, which still finds it.
        old = thing.aliases if thing.named_by is None else thing.names
        aliases = tuple(other for other in old if form(other) != form(label))
        after = replace(thing, label=label, aliases=aliases, named_by=BY_HAND)
        yield [Change(key_of(thing), thing, after)]

    proposal = Proposal("rename", changes, message=f"Rename {str(name)!r} to {label!r}")
    return proposal


def _fitting(view: View, name: str | Thing, kind: str) -> Sequence[Thing]:
    if not isinstance(name, str):
        found = view.present(name) if isinstance(name, Entity) == (kind == "entity") else None
        return [found] if found else []
    fits: Sequence[Thing] = (
        view.entities_meant(name) if kind == "entity" else view.relations_meant(name)
    )
    # After a merge of branches, one's id may also be another's further id, or its label.
    return [thing for thing in fits if thing.id == name] or fits


def _with(view: View, thing: Thing, alias: str, report: Report) -> Thing:
    form = name_form(isinstance(thing, Relation))
    if form(alias) in map(form, thing.names):
        return thing
    for other in _others(view, thing, alias):
        # A label and an id are tried before aliases, so this one would never be reached.
        if form(other.label) == form(alias) or alias in other.ids:
            raise _taken(alias, other)
        report.warn(f"{alias!r} is also an alias of {with_id(other)}, so edits must use ids")
    return replace(thing, aliases=(*thing.aliases, alias))


def _without(thing: Thing, alias: str) -> Thing:
    form = name_form(isinstance(thing, Relation))
    kept = tuple(other for other in thing.aliases if form(other) != form(alias))
    if kept == thing.aliases:
        held = ", ".join(map(repr, kept))
        advice = f"choose from {held}" if kept else "it has none, so check the name"
        raise FactmendError(f"{alias!r} is not an alias of {thing.label!r}: {advice}.")
    if (id := derived_id(form(alias))) in thing.ids:
        raise FactmendError(
            f"{thing.label!r} has the id {id!r} from {alias!r}, so that name always finds it: "
            "to free the name, revert the commit that made it an alias."
        )
    return replace(thing, aliases=kept)


def _check_label(view: View, thing: Thing, label: str, report: Report) -> None:
    """Namesakes are allowed where ids of their own tell them apart."""
    form = name_form(isinstance(thing, Relation))
    for other in _others(view, thing, label):
        is_namesake = form(other.label) == form(label)
        lacks_id = any(all(map(is_derived, named.ids)) for named in (thing, other))
        if derived_id(form(label)) in other.ids or (is_namesake and lacks_id):
            raise _taken(label, other)
        effect = "edits must use ids" if is_namesake else "edits by that name no longer reach it"
        report.warn(f"{with_id(other)} also goes by {label!r}, so {effect}")


def _others(view: View, thing: Thing, name: str) -> list[Thing]:
    """Those of its kind that go by a name exactly."""
    is_relation = isinstance(thing, Relation)
    form = name_form(is_relation)
    among: Sequence[Thing] = (
        view.relation_candidates([name]) if is_relation else view.candidates([name])
    )
    found = (n for n in among if form(name) in map(form, n.names) or name in n.ids)
    return sorted((named for named in found if named.id != thing.id), key=lambda named: named.id)


def _taken(name: str, other: Thing) -> FactmendError:
    return FactmendError(
        f"{name!r} already means {with_id(other)}: if the two are one, unify them, "
        "and otherwise choose another name."
    )
