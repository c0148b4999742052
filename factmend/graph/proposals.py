"""Writes that have not happened yet. Each is a function from a version to the records that change,
so a commit and its dry run are the same code."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from factmend.errors import FactmendError
from factmend.graph.ancestry import common_ancestors, leads_to
from factmend.graph.batch import Batch
from factmend.graph.changes import Changes
from factmend.graph.commits import Commit, Report
from factmend.graph.conflicts import Conflict, Settlement, some_of
from factmend.graph.merge_base import Base
from factmend.graph.merging import Merge
from factmend.graph.records import Change
from factmend.graph.refs import resolve
from factmend.graph.snapshot import Snapshot
from factmend.graph.view import View


@dataclass(slots=True)
class Proposal:
    """`changes` takes the head and the new commit's id, and fills the report as it is iterated.

    If `merged` is set when it ends, there is a commit even where no record changes.
    """

    kind: str
    changes: Callable[[Snapshot, str | None], Iterable[list[Change]]]
    report: Report = field(default_factory=Report)
    name: str = ""
    message: str = ""
    merged: Commit | None = None


def batch_proposal(batch: Batch, kind: str = "") -> Proposal:
    kind = kind or ("apply" if batch.options.edits else "load")
    return Proposal(
        kind, lambda head, id: Changes(batch, View(head), id), batch.report, batch.options.name
    )


def merge_proposal(source: str, theirs: Commit | None, settlement: Settlement) -> Proposal:
    def refusal(conflicts: list[Conflict]) -> str:
        return (
            f"{source!r} cannot be merged, because both sides changed {some_of(conflicts, '. ')}. "
            "Choose 'ours' or 'theirs' for each, or for all as the strategy."
        )

    def changes(head: Snapshot, _: str | None) -> Iterable[list[Change]]:
        store = head.store
        bases = common_ancestors(store, [head.commit], [theirs]) if head.commit and theirs else []
        if not theirs or [base.id for base in bases] == [theirs.id]:
            return ()
        proposal.merged = theirs
        other = Snapshot(store, theirs)
        return Merge(Base(store, bases), head, other, settlement, proposal.report, refusal)

    proposal = Proposal("merge", changes, message=f"Merge {source}")
    return proposal


def revert_proposal(commit: Commit, name: str) -> Proposal:
    """It merges the version before the commit, with the commit as the base.

    `name` is what the caller called the commit.
    """
    title = f"Commit {commit.id}" + ("" if name == commit.id else f" ({name!r})")

    def refusal(conflicts: list[Conflict]) -> str:
        names = some_of([conflict.name for conflict in conflicts], ", ")
        return (
            f"{title} cannot be reverted, because later commits changed {names} "
            "again: revert those first, or edit the slots."
        )

    def changes(head: Snapshot, _: str | None) -> Iterable[list[Change]]:
        store = head.store
        if not leads_to(store, commit, head.commit):
            raise FactmendError(
                f"{title} is not in this branch's history: revert it on its own branch."
            )
        is_merged_in = commit.lanes[0][0] not in dict(head.lanes)
        if is_merged_in and (named := store.ref(name)) and named.lane is not None:
            proposal.report.warn(
                f"only the last commit of {name!r} is reverted: to undo all that the branch "
                "brought, revert its merge"
            )
        before = Snapshot(store, resolve(store, commit.parent))
        return Merge(Base(store, [commit]), head, before, Settlement(), proposal.report, refusal)

    proposal = Proposal("revert", changes, message=f"Revert {commit.id}")
    return proposal
