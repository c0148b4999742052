"""A branch's history: reading any version, and adding commits. The same on every store."""

import getpass
import os
import secrets
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime

from factmend.errors import StaleWrite
from factmend.graph.batch import Batch, Options, Progress
from factmend.graph.changes import Changes
from factmend.graph.commits import Commit
from factmend.graph.proposals import Proposal, batch_proposal
from factmend.graph.refs import branch_head, resolve
from factmend.graph.rows import AnyRow
from factmend.graph.snapshot import Snapshot, version_of
from factmend.graph.store import MAIN, Store
from factmend.graph.view import View


class History:
    """One branch of one named graph. Its commits are signed by `author`."""

    def __init__(self, store: Store, branch: str = MAIN, author: str | None = None) -> None:
        self.store = store
        self.branch = branch
        self.author = _user() if author is None else author
        self._latest = Snapshot(store, None)

    def head(self) -> View:
        return View(self._snapshot(branch_head(self.store, self.branch)))

    def last_seen(self) -> View:
        """The head as it was last read or written here. It may have moved since."""
        return View(self._latest)

    def at(self, version: str) -> View:
        commit, latest = resolve(self.store, version), self._latest
        return View(latest if latest.version == version_of(commit) else latest.moved_to(commit))

    def log(self, view: View, limit: int | None = None) -> list[Commit]:
        """The commits that lead to a view, newest first. A merge stands for what it took in."""
        commits: list[Commit] = []
        for lane, last in view.snapshot.lanes:
            rest = None if limit is None else limit - len(commits)
            if rest != 0:
                commits += self.store.commits(lane, last, limit=rest)
        return commits

    def commit(
        self, rows: Iterable[AnyRow], options: Options, *, progress: Progress | None = None
    ) -> Commit:
        with Batch(rows, options, progress) as batch:
            return self.write(batch_proposal(batch))

    def write(self, proposal: Proposal, expect: str | None = None) -> Commit:
        """All of it or none. With `expect`, only on top of the commit that has that id."""
        id = secrets.token_hex(6)
        with self.store.write(self.branch) as writer:
            head = self._snapshot(writer.head)
            self._check(head, expect)
            for page in proposal.changes(head, id):
                writer.put(page)
            commit, merged = self._unwritten(proposal, head), proposal.merged
            if not (writer.tally.records or merged):
                return commit
            commit = replace(
                commit,
                id=id,
                lanes=writer.lanes,
                generation=1 + max(c.generation if c else 0 for c in (head.commit, merged)),
                tally=writer.tally,
            )
            writer.publish(commit)
        # The next read starts from it. A copy, as the caller is free to change the report.
        self._snapshot(deepcopy(commit))
        return commit

    def rehearse(self, proposal: Proposal, expect: str | None = None) -> tuple[Commit, View]:
        """What `write` would give, and the head with the changes laid over it. It takes no lock."""
        head = self.head()
        self._check(head.snapshot, expect)
        view = head.after(c for page in proposal.changes(head.snapshot, None) for c in page)
        return self._unwritten(proposal, head.snapshot), view

    def _unwritten(self, proposal: Proposal, head: Snapshot) -> Commit:
        report = proposal.report
        return Commit(
            None,
            head.version,
            proposal.kind,
            proposal.name,
            proposal.message,
            self.author,
            datetime.now(UTC),
            report,
            head.lanes,
            proposal.merged.id if proposal.merged else None,
            passage_count=head.passage_count + report.passages_added - report.passages_removed,
        )

    def _check(self, head: Snapshot, expect: str | None) -> None:
        if expect not in (None, head.version):
            raise StaleWrite(
                f"The branch {self.branch!r} is at {head.version}, not at {expect} as expected, "
                "so nothing was written: read what has changed, and try again."
            )

    def _snapshot(self, head: Commit | None) -> Snapshot:
        """While the head stands still its snapshot is kept, and with it what it has cached."""
        latest = self._latest
        if latest.version != version_of(head):
            latest = self._latest = latest.moved_to(head)
        return latest


def preview(view: View, rows: Iterable[AnyRow], options: Options) -> View:
    """A view with a batch as its overlay. Nothing is written."""
    with Batch(rows, options) as batch:
        changes = Changes(batch, view, None, suggests=options.strict)
        return view.after(change for page in changes for change in page)


def _user() -> str:
    try:
        name = os.environ.get("FACTMEND_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):
        # A container may run under a user id that has no name.
        return ""
    # The environment may hold bytes that are not text.
    return os.fsencode(name).decode(errors="replace")
