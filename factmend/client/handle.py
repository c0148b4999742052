"""What every part of a knowledge base stands on: its connection, and its branch or version."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypedDict

from factmend.client import arguments
from factmend.engine.answer import Answer
from factmend.engine.answerer import Answerer
from factmend.engine.checks import compare_answers
from factmend.engine.plan import Item
from factmend.engine.proposed import Proposed
from factmend.errors import FactmendError
from factmend.graph.commits import Commit
from factmend.graph.diff import diff
from factmend.graph.differences import Diff
from factmend.graph.history import History
from factmend.graph.passages import Passage
from factmend.graph.proposals import Proposal
from factmend.graph.store import MAIN
from factmend.graph.view import View


class WriteOptions(TypedDict, total=False):
    """What every call that commits takes."""

    # Why, for the log.
    message: str
    # The write is refused unless the branch is still at this version.
    expect: str | Commit | None
    # Nothing is written, and the result has a `diff`.
    dry_run: bool
    # The result has a `diff`, with the checks whose answers change.
    checks: bool


class ChecksNotRun(FactmendError):
    """A write was committed, and then its checks could not be run. It must not be made again."""

    def __init__(self, commit: Commit, cause: str) -> None:
        super().__init__(commit, cause)
        self.commit = commit
        self.cause = cause

    def __str__(self) -> str:
        return f"{_unchecked(self.commit)} {self.cause}"


@dataclass(slots=True, repr=False)
class Connection:
    """What a knowledge base shares with its views and branches."""

    answerer: Answerer
    is_closed: bool = False

    def ask(
        self, view: View, questions: Sequence[str], held: Sequence[tuple[Passage, ...]] = ()
    ) -> list[Answer]:
        pairs = zip(questions, held or [()] * len(questions), strict=True)
        items = [Item(text, view, passages=passages) for text, passages in pairs]
        return self.answerer.answer(view, items) if items else []


@dataclass(frozen=True, slots=True)
class Write:
    """`WriteOptions`, checked before any file is read."""

    history: History
    message: str
    expect: str | None
    dry_run: bool
    checks: bool


class Handle:
    def __init__(
        self,
        connection: Connection,
        history: History,
        pinned: View | None = None,
        *,
        is_owner: bool = False,
    ) -> None:
        self._connection = connection
        self._open_history = history
        self._pinned = pinned
        self._is_owner = is_owner

    def __repr__(self) -> str:
        return described(self._open_history.branch, self._pinned.version if self._pinned else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. What `at` and `branch` give have none of their own."""
        if self._is_owner:
            self._connection.is_closed = True
            self._open_history.store.close()

    @property
    def _history(self) -> History:
        # The store would say so too, but only for what a view has not cached.
        if self._connection.is_closed:
            raise closed()
        return self._open_history

    def _view(self, version: str | Commit | None = None) -> View:
        """The given version, or else this knowledge base's own."""
        history = self._history
        return (self._pinned or history.head()) if version is None else self._given(version)

    def _given(self, version: str | Commit) -> View:
        return self._history.at(arguments.version(version))

    def _writable(self) -> History:
        if self._pinned:
            raise read_only(self._pinned.version)
        return self._history

    def _write(self, options: WriteOptions) -> Write:
        check_known(options)
        history, expect = self._writable(), options.get("expect")
        return Write(
            history,
            arguments.text(options.get("message", ""), "message"),
            None if expect is None else self._view(expect).version,
            arguments.flag(options.get("dry_run", False), "dry_run"),
            arguments.flag(options.get("checks", False), "checks"),
        )

    def _commit(self, proposal: Proposal, write: Write) -> Commit:
        proposal.message = write.message or proposal.message
        if write.dry_run:
            commit, after = write.history.rehearse(proposal, write.expect)
            old, new = View(after.snapshot), Proposed(after.snapshot, after.overlay)
            return replace(commit, diff=self._diff(old, new, write.checks))
        commit = write.history.write(proposal, write.expect)
        return self._checked(commit) if write.checks else commit

    def _checked(self, commit: Commit) -> Commit:
        """A model runs outside the write, which would otherwise hold its lock for minutes."""
        try:
            found = self._diff(self._given(commit.parent), self._given(commit), checks=True)
        # A driver or a method may be the user's own, and raise anything.
        except Exception as error:
            if not commit:
                raise
            cause = str(error) if isinstance(error, FactmendError) else repr(error)
            raise ChecksNotRun(commit, cause) from error
        except KeyboardInterrupt as interrupt:
            if commit:
                interrupt.add_note(_unchecked(commit))
            raise
        return replace(commit, diff=found)

    def _diff(self, old: View, new: View, checks: bool) -> Diff:
        found = diff(old, new)
        if checks:
            found.checked, found.answers = compare_answers(old, new, found, self._connection.ask)
        return found


def check_known(options: WriteOptions) -> None:
    if unknown := options.keys() - WriteOptions.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")


def described(branch: str, version: str | None) -> str:
    if version:
        return f"<KnowledgeBase at {version}>"
    return "<KnowledgeBase>" if branch == MAIN else f"<KnowledgeBase on {branch}>"


def closed() -> FactmendError:
    return FactmendError("This knowledge base has been closed: connect again.")


def read_only(version: str) -> FactmendError:
    return FactmendError(
        f"This is a read-only view of version {version}: "
        "write through the knowledge base that it came from."
    )


def _unchecked(commit: Commit) -> str:
    return f"Commit {commit.id} was made, but its checks did not run: run them apart."
