"""A named graph's history: reading any version, and adding commits. The same on every store."""

import getpass
import secrets
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from factmend.errors import FactmendError
from factmend.graph.batch import Batch, Options, Progress
from factmend.graph.changes import Changes
from factmend.graph.commits import Commit, Report
from factmend.graph.facts import Difference, Fact
from factmend.graph.records import SLOT, Change, Entity
from factmend.graph.revert import Reversal
from factmend.graph.rows import AnyRow
from factmend.graph.snapshot import EMPTY, Snapshot
from factmend.graph.spool import pages
from factmend.graph.store import MAIN, PAGE, Store
from factmend.graph.view import View


class History:
    """One branch of one named graph."""

    def __init__(self, store: Store, branch: str = MAIN) -> None:
        self.store = store
        self._branch = branch
        self._latest = Snapshot(store, None)

    def head(self) -> View:
        return View(self._snapshot(self.store.head(self._branch)))

    def at(self, version: str) -> View:
        if version == self._branch:
            return self.head()
        return View(Snapshot(self.store, None if version == EMPTY else self._commit(version)))

    def log(self, view: View, limit: int | None = None) -> list[Commit]:
        """The commits that lead to a view, newest first."""
        commits: list[Commit] = []
        for lane, last in view.snapshot.lanes:
            rest = None if limit is None else limit - len(commits)
            commits += self.store.commits(lane, last, limit=rest)
        return commits

    def commit(
        self,
        rows: Iterable[AnyRow],
        options: Options,
        *,
        kind: str = "",
        message: str = "",
        progress: Progress | None = None,
    ) -> Commit:
        """Write a batch: all of it or none."""
        with Batch(rows, options, progress) as batch:

            def changes(head: Snapshot, id: str) -> Changes:
                return Changes(batch, View(head), id)

            kind = kind or ("apply" if options.edits else "load")
            return self._write(changes, kind, options.name, message, batch.report)

    def revert(self, version: str, message: str = "") -> Commit:
        commit, report = self._commit(version), Report()
        before, after = self.at(commit.parent).snapshot, Snapshot(self.store, commit)
        return self._write(
            lambda head, _: Reversal(before, after, head, report),
            "revert",
            "",
            message or f"Revert {version}",
            report,
        )

    def _write(
        self,
        changes: Callable[[Snapshot, str], Iterable[list[Change]]],
        kind: str,
        name: str,
        message: str,
        report: Report,
    ) -> Commit:
        id = secrets.token_hex(6)
        with self.store.write(self._branch) as writer:
            head = self._snapshot(writer.head)
            changed = False
            for page in changes(head, id):
                writer.put(page)
                changed = True
            facts = (head.version, kind, name, message, _author(), datetime.now(UTC), report)
            if not changed:
                return Commit(None, *facts, head.lanes)
            commit = Commit(id, *facts, writer.lanes)
            writer.publish(commit)
        return commit

    def _commit(self, id: str) -> Commit:
        if commit := self.store.commit(id):
            return commit
        raise FactmendError(f"This graph has no commit {id!r}: its log lists those that it has.")

    def _snapshot(self, head: Commit | None) -> Snapshot:
        """While the head stands still its snapshot is kept, and with it what it has cached."""
        latest = self._latest
        if latest.version != (head.id if head else EMPTY):
            latest = self._latest = Snapshot(self.store, head)
        return latest


def preview(view: View, rows: Iterable[AnyRow], options: Options) -> View:
    """A view with a batch as its overlay. Nothing is written."""
    with Batch(rows, options) as batch:
        return view.after(change for page in Changes(batch, view, None) for change in page)


def diff(old: View, new: View) -> list[Difference]:
    """The slots whose values, or the ranks that they come from, differ between two views."""
    keys = {key for page in new.snapshot.changed_since(old.snapshot) for key in page}
    keys.update(old.overlay, new.overlay)
    differences = []
    for page in pages(sorted(key for key in keys if key[0] == SLOT), PAGE):
        was, now = old.slots(page), new.slots(page)
        for key in page:
            before, after = was.get(key, ()), now.get(key, ())
            if _essence(before) != _essence(after):
                fact = (after or before)[0]
                differences.append(Difference(fact.subject, fact.relation, before, after))
    return differences


def _essence(facts: tuple[Fact, ...]) -> list[object]:
    return [(f.object.id if isinstance(f.object, Entity) else f.object, f.origin) for f in facts]


def _author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container may run under a user id that has no name.
        return ""
