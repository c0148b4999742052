"""What a store does: operations on records. It knows nothing of what an edit or a revert means."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from factmend.errors import FactmendError
from factmend.graph.commits import Commit, Lanes, Tally
from factmend.graph.records import Change, State

MAIN = "main"
MAIN_LANE = 0
PAGE = 5000
NO_LIMIT = 2**31 - 1
WAIT_SECONDS = 600.0


class StoreError(FactmendError):
    """A store cannot be reached, opened or written."""


def newer_format(place: str, found: int, known: int) -> StoreError:
    return StoreError(
        f"{place} is in format {found}, but this factmend knows only up to {known}: "
        "upgrade factmend."
    )


def still_busy(place: str) -> StoreError:
    return StoreError(
        f"Another writer has held {place} for {WAIT_SECONDS:.0f} seconds: "
        "try again when it has finished."
    )


def no_branch(name: str) -> StoreError:
    return StoreError(f"This graph has no branch {name!r}: make it first, or check its name.")


def lost_commit(id: str) -> StoreError:
    return StoreError(f"The history lacks commit {id}: run 'factmend verify', and restore a copy.")


class Ref(NamedTuple):
    """A name for a commit: a branch's newest, or with no lane a tag's."""

    name: str
    lane: int | None
    commit: Commit | None


class Subjects(NamedTuple):
    """Some entities, and beside them some of their slots and the entities that those name."""

    entities: dict[str, State]
    others: dict[str, State]


class Identity(NamedTuple):
    """What tells one graph from another, however its path or URL is spelled."""

    # None for a file that is not there yet.
    database: str | None
    graph: str


class Writer(Protocol):
    """The one writer of a branch. Nothing that it puts is seen until it publishes."""

    @property
    def head(self) -> Commit | None:
        """The commit that it builds on."""

    @property
    def lanes(self) -> Lanes:
        """The version that it makes."""

    @property
    def tally(self) -> Tally:
        """Of all that has been put."""

    def put(self, changes: Sequence[Change]) -> None:
        """Add records: each key once, and an entity or relation before any slot that uses it."""

    def publish(self, commit: Commit) -> None: ...

    def rename(self, name: str) -> None:
        """In place of a commit, give the branch a name that is free."""


class Store(Protocol):
    """One named graph in one database. Every method may be called from any thread."""

    def identity(self) -> Identity: ...

    def ref(self, name: str) -> Ref | None:
        """It is never stale. `main` is missing until something is written to it."""

    def refs(self) -> list[Ref]: ...

    def add_branch(self, name: str, start: Commit | None, lane: int | None = None) -> bool:
        """False if the name is taken. The lane is by default above all that were ever used."""

    def add_tag(self, name: str, commit: Commit) -> bool:
        """False if the name is taken."""

    def drop_tag(self, name: str) -> None: ...

    def commit(self, id: str) -> Commit | None: ...

    def commits(self, lane: int, last: int, *, limit: int | None = None) -> list[Commit]:
        """A lane's commits up to `last`, newest first."""

    def commits_named(self, name: str) -> list[Commit]:
        """The commits of one batch, in all lanes. One may be among them that is not published."""

    def read(self, lanes: Lanes, keys: Collection[str], *, follow: bool) -> dict[str, State]:
        """The keys that exist in a version. `follow` adds the entities that their values name."""

    def find(self, lanes: Lanes, terms: Collection[str]) -> dict[str, State]:
        """The keys that exist in a version and were ever indexed under one of the terms."""

    def fetch(
        self, lanes: Lanes, keys: Collection[str], terms: Collection[str], limit: int
    ) -> tuple[dict[str, State], dict[str, list[str]]]:
        """One level of a walk, in one round trip: `read` with `follow`, and some slots by term.

        For each of `terms` it lists the first `limit` keys that were ever indexed under a term that
        begins so, in one order on every store, with "" for one that the version lacks. Those slots
        and their subjects are read too.
        """

    def subjects(
        self,
        commit: Commit,
        key: str,
        terms: Collection[str],
        relation_ids: Collection[str],
        branch: str | None,
    ) -> Subjects | None:
        """A hop from a name, in one round trip: `read` of a key, `find`, and the entities' slots.

        With a `branch` it gives None unless that is at the commit, by a test as fresh as `ref`.
        """

    def indexed(self, term: str) -> list[str]:
        """The keys that were ever indexed under a name or an id, in any version."""

    def revisions(self, lanes: Lanes, key: str, limit: int) -> list[tuple[Commit, State | None]]:
        """A key's records up to a version, newest first, each with the commit that wrote it."""

    def keys_under(self, lanes: Lanes, starts: Collection[str]) -> list[str]:
        """A version's keys that begin so, up to U+001F: subjects' slots, or titles' passages."""

    def keys(self, prefix: str) -> Iterator[list[str]]:
        """In pages, every key ever written of one kind, or with one start and U+001F."""

    def changed(self, lane: int, after: int, last: int) -> Iterator[list[str]]:
        """In pages, the keys that some commits of a lane wrote, once for each commit."""

    def relations_changed(self, lane: int, after: int, last: int) -> list[str]:
        """The relations' keys among those, at the cost of one seek for each commit."""

    def write(self, branch: str) -> AbstractContextManager[Writer]:
        """Wait for other writers. Leaving the context without publishing writes nothing."""

    def faults(self) -> Iterator[str]:
        """What is wrong with the store's own structures, where no other operation would show it."""

    def close(self) -> None: ...


def capped(limit: int | None) -> int:
    return NO_LIMIT if limit is None else min(limit, NO_LIMIT)


def next_lanes(lane: int, head: Commit | None) -> Lanes:
    """The version of a lane's next commit. A branch's first commit stands on another lane's."""
    lanes = head.lanes if head else ()
    if lanes and lanes[0][0] == lane:
        return ((lane, lanes[0][1] + 1), *lanes[1:])
    return ((lane, 1), *lanes)
