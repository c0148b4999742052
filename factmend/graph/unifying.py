"""The commit that makes two entities, or two relations, one."""

from collections.abc import Iterator
from contextlib import closing

from factmend.errors import FactmendError
from factmend.graph.commits import MAX_WARNINGS, Report
from factmend.graph.conflicts import some_of
from factmend.graph.diff import distinct
from factmend.graph.proposals import Proposal
from factmend.graph.records import EMPTY_SLOT, Change, Relation, Slot, key_of, slot_parts
from factmend.graph.redirects import Redirects, absorbed
from factmend.graph.renaming import Thing, ThingKind, things_meant
from factmend.graph.snapshot import Snapshot
from factmend.graph.spool import Spool, pages
from factmend.graph.store import PAGE
from factmend.graph.usage import slots_using
from factmend.graph.view import View


def unify_proposal(name: str | Thing, into: str | Thing, kind: ThingKind | None) -> Proposal:
    def changes(head: Snapshot, _: str | None) -> Iterator[list[Change]]:
        view = View(head)
        gone, kept = things_meant(view, [name, into], kind)
        if gone.id != kept.id:
            yield from _Unification(view, gone, kept, proposal.report)

    proposal = Proposal("unify", changes, message=f"Unify {str(name)!r} into {str(into)!r}")
    return proposal


class _Unification:
    """Iterate once. Every slot is looked at before the first change comes out."""

    def __init__(self, view: View, gone: Thing, kept: Thing, report: Report) -> None:
        if isinstance(gone, Relation) and isinstance(kept, Relation):
            _check_kinds(gone, kept)
        self._view, self._gone, self._kept = view, gone, kept
        self._report = report
        self._after: Thing = absorbed(kept, gone)  # type: ignore[type-var]
        self._redirects = Redirects({key_of(gone): key_of(kept)})
        self._clashes: list[str] = []

    def __iter__(self) -> Iterator[list[Change]]:
        gone, kept = self._gone, self._kept
        with closing(Spool(self._slot_changes())) as slots:
            if self._clashes:
                raise FactmendError(
                    f"{gone.label!r} cannot be unified with {kept.label!r}, because edits would "
                    f"clash in {some_of(self._clashes, ', ')}: "
                    "lift the edits that are wrong, or make them agree."
                )
            yield [Change(key_of(kept), kept, self._after), Change(key_of(gone), gone, None)]
            yield from pages(map(Change._make, slots), PAGE)

    def _slot_changes(self) -> Iterator[Change]:
        redirects = self._redirects
        using = slots_using(self._view.snapshot, redirects.moved)
        for page in distinct(map(redirects.target, keys) for keys in using):
            sources = {key: redirects.sources(key) for key in page}
            states = self._view.uncached().read_slots([k for ks in sources.values() for k in ks])
            for key, keys in sources.items():
                own = states.get(key, EMPTY_SLOT)
                after, is_clash = redirects.joined([states[k] for k in keys if k in states])
                moved = [Change(k, states[k], None) for k in keys[1:] if k in states]
                if is_clash:
                    self._clashes.append(self._describe(key))
                elif moved or after != own:
                    self._note(key, own, after)
                    yield from moved + [Change(key, own or None, after)] * (after != own)

    def _note(self, key: str, own: Slot, after: Slot) -> None:
        report, values = self._report, after.current()
        report.moved += 1
        report.count(set(self._redirects.joined([own]).slot.current()), set(values), set())
        report.hidden += any(claim.value not in values for claim in after.base)
        if len(values) > 1 and not self._holds_many(key):
            report.conflicts += 1
            # A warning that is only counted is not worth reading labels for.
            slot = self._describe(key) if len(report.warnings) < MAX_WARNINGS else key
            report.warn(f"{slot} holds one value, but now has {len(values)}")

    def _holds_many(self, key: str) -> bool:
        relation = self._after
        if not isinstance(relation, Relation):
            relation = self._view.snapshot.relations()[slot_parts(key)[1]]
        return bool(relation.many)

    def _describe(self, key: str) -> str:
        subject, relation = self._view.slot_names(key)
        return f"({subject}, {relation})"


def _check_kinds(gone: Relation, kept: Relation) -> None:
    """A relation's kind never changes silently."""
    if gone.many and kept.many is False:
        raise FactmendError(
            f"{gone.label!r} holds many values and {kept.label!r} only one: "
            "declare them alike, and then unify them."
        )
