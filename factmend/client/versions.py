"""Version control: the log, diffs, reverts, branches, tags and merges."""

from collections.abc import Iterator
from typing import Self, Unpack, overload

from factmend.client import arguments
from factmend.client.handle import Handle, WriteOptions
from factmend.errors import FactmendError
from factmend.graph import refs
from factmend.graph.commits import Commit
from factmend.graph.conflicts import Choices, Settlement
from factmend.graph.corpus import passages_in, passages_titled
from factmend.graph.differences import Diff
from factmend.graph.history import History
from factmend.graph.passages import Passage
from factmend.graph.proposals import merge_proposal, revert_proposal
from factmend.graph.records import Entity, Relation
from factmend.graph.revisions import Revision, TextRevision, revisions, text_revisions
from factmend.graph.snapshot import version_of
from factmend.graph.three_way import Side


class Versions(Handle):
    """A version is a commit, its id, a branch, a tag or "empty". `main~2` is two commits back."""

    @property
    def head(self) -> str:
        """The id of the newest commit, or "empty" before the first."""
        return self._view().version

    def at(self, version: str | Commit) -> Self:
        """A read-only view of one version, which later commits do not change."""
        return type(self)(self._connection, self._history, self._given(version))

    def log(self, limit: int | None = None) -> list[Commit]:
        """The commits, newest first. A merge stands for the commits that it took in."""
        return self._history.log(self._view(), arguments.limit(limit))

    def passages(self, title: str | None = None) -> Iterator[Passage]:
        """This version's passages, or those of one title: by title, and in their documents' order.

        They are read in pages, from the version at the time of the call.
        """
        if title is None:
            return (passage for _, passage in passages_in(self._view()))
        return iter(passages_titled(self._view(), arguments.text(title, "title")))

    @overload
    def history(
        self, subject: str | Entity, relation: str | Relation, limit: int | None = None
    ) -> list[Revision]: ...

    @overload
    def history(
        self, subject: str | Entity, relation: None = None, limit: int | None = None
    ) -> list[TextRevision]: ...

    def history(
        self,
        subject: str | Entity,
        relation: str | Relation | None = None,
        limit: int | None = None,
    ) -> list[Revision] | list[TextRevision]:
        """What each commit did to one slot, newest first: who, when, why and from which source.

        With no relation, what each did to the passages that have the subject as their title.
        """
        if relation is None:
            title = str(subject) if isinstance(subject, Entity) else subject
            title, limit = arguments.text(title, "title"), arguments.limit(limit)
            return text_revisions(self._view(), title, limit)
        if not isinstance(subject, Entity):
            subject = arguments.text(subject, "subject")
        if not isinstance(relation, Relation):
            relation = arguments.text(relation, "relation")
        limit = arguments.limit(limit)
        return revisions(self._view(), subject, relation, limit) if subject and relation else []

    def diff(
        self, old: str | Commit, new: str | Commit | None = None, *, checks: bool = False
    ) -> Diff:
        """The slots whose facts differ between two versions. `new` is by default this one.

        Its `passages` are those that differ. With `checks`, the result's `answers` are the checks
        whose answers differ.
        """
        return self._diff(self._given(old), self._view(new), arguments.flag(checks, "checks"))

    def revert(self, commit: str | Commit, **how: Unpack[WriteOptions]) -> Commit:
        """Undo a commit with a new one. It is refused if later ones changed the same slots."""
        check_revertible(commit)
        write = self._write(how)
        if not (found := self._given(commit).snapshot.commit):
            raise FactmendError(f"There is no commit {commit!r} to revert: see the log.")
        return self._commit(revert_proposal(found, arguments.version(commit)), write)

    def branch(self, name: str, start: str | Commit | None = None) -> Self:
        """A knowledge base that writes to a branch. A new one starts at `start`, or else here."""
        name, history = arguments.text(name, "branch's name"), self._history
        view = self._view(start)
        is_new = refs.add_branch(history.store, name, view.snapshot.commit)
        branch = History(history.store, name, history.author)
        is_start_given = start is not None or self._pinned
        if is_start_given and not is_new and branch.head().version != view.version:
            raise branch_elsewhere(name, view.version)
        return type(self)(self._connection, branch)

    def branches(self) -> dict[str, str]:
        """Each branch's name, with its version."""
        return refs.listing(self._history.store, tags=False)

    def delete_branch(self, name: str) -> str:
        """Free a branch's name. Its commits stay, and this gives the id of the last."""
        last = refs.delete_branch(self._writable().store, arguments.text(name, "branch's name"))
        return version_of(last)

    def tag(self, name: str, version: str | Commit | None = None) -> str:
        """Name a version for good, by default this one. It gives the commit's id."""
        name, view = arguments.text(name, "tag's name"), self._view(version)
        refs.add_tag(self._history.store, name, view.snapshot.commit)
        return view.version

    def tags(self) -> dict[str, str]:
        """Each tag's name, with its version."""
        return refs.listing(self._history.store, tags=True)

    def delete_tag(self, name: str) -> str:
        """Free a tag's name. It gives the id of the commit that it named."""
        last = refs.delete_tag(self._writable().store, arguments.text(name, "tag's name"))
        return version_of(last)

    def merge(
        self,
        source: "str | Commit | Versions",
        *,
        strategy: Side | None = None,
        resolve: Choices | None = None,
        **how: Unpack[WriteOptions],
    ) -> Commit:
        """Take in what a branch, or any version, has changed since the two last met.

        Where both changed a slot it raises `MergeConflict`, unless `resolve` or else `strategy`
        says "ours", "theirs" or "both". `resolve`'s keys are conflicts or (subject, relation).
        """
        write, settlement = self._write(how), Settlement(strategy, resolve)
        if isinstance(source, Versions):
            name, version = source.head if source._pinned else source._history.branch, source.head
        else:
            name = version = arguments.version(source)
        theirs = self._view(version).snapshot.commit
        return self._commit(merge_proposal(name, theirs, settlement), write)


def check_revertible(commit: str | Commit) -> None:
    if isinstance(commit, Commit) and not commit:
        raise FactmendError("That batch changed nothing, so there is no commit to revert.")


def branch_elsewhere(name: str, version: str) -> FactmendError:
    return FactmendError(
        f"The branch {name!r} is there already, and not at {version}: "
        "choose another name, or open it with no start."
    )
