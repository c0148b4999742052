"""Copying a graph with its whole history, by writing its commits again in another store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from factmend.errors import FactmendError
from factmend.graph.batch import Progress
from factmend.graph.commits import Commit, Lanes
from factmend.graph.records import Change
from factmend.graph.refs import BACK
from factmend.graph.replay import (
    UNREADABLE,
    commit_by_id,
    commit_records,
    counted,
    lane_commits,
    link_faults,
    name_faults,
    own_commits,
    ref_faults,
    shown_ref,
    tally_faults,
)
from factmend.graph.store import MAIN, MAIN_LANE, Ref, Store

_SOUND_SO_FAR = "The target holds only whole commits"


@dataclass(slots=True)
class Copied:
    """What a copy added to its target. `refs` counts branches and tags made or deleted there."""

    commits: int = 0
    records: int = 0
    refs: int = 0
    commits_already_there: int = 0

    def __str__(self) -> str:
        there = self.commits_already_there
        return (
            f"Copied {counted(self.commits, 'commit')} with {counted(self.records, 'record')}"
            + (f", on top of {there:,} already there" if there else "")
            + (f"; made or deleted {counted(self.refs, 'ref')}." if self.refs else ".")
        )


class _Damage(FactmendError):
    def __init__(self, fault: str) -> None:
        super().__init__(
            f"The source is damaged, so the copy stopped. {fault} {_SOUND_SO_FAR} from before the "
            "damage. Run 'factmend verify' on the source."
        )


def copy(source: Store, target: Store, progress: Progress | None = None) -> Copied:
    """The source may be written to meanwhile. Nothing is written to a target that is refused."""
    if (ours := source.identity()).database and ours == target.identity():
        raise FactmendError("The target is the source itself: give another file, server or graph.")
    try:
        held = target.refs()
    except UNREADABLE:
        raise FactmendError(
            "The target is damaged: run 'factmend verify' on it, and copy to a new one."
        ) from None
    job = _Copy(source, target, held, progress)
    job.check_target()
    try:
        job.run()
    except _Damage:
        raise
    except FactmendError as error:
        error.args = (f"{error} {job.stopped()}",)
        raise
    except BaseException as error:
        error.add_note(job.stopped())
        raise
    return job.copied


class _Copy:
    def __init__(
        self, source: Store, target: Store, held: list[Ref], progress: Progress | None
    ) -> None:
        self._source, self._target, self._progress = source, target, progress
        self._held_tags = {ref.name: ref.commit for ref in held if ref.lane is None}
        self._held = {ref.lane: ref for ref in held if ref.lane is not None}
        self._done = {lane: own_commits(ref) for lane, ref in self._held.items()}
        self.copied = Copied(commits_already_there=sum(self._done.values()))
        # Neo4j's refs are not read all at once, so one may lead to a commit of a branch that was
        # made meanwhile. The first reading says what to copy, and the second has all its lanes.
        self._wanted = self._source_refs()
        if not any(ref.commit for ref in self._wanted):
            raise FactmendError(
                "The source has no commits, so there is nothing to copy: check its path and graph."
            )
        lanes = {r.lane: r for r in self._wanted + self._source_refs() if r.lane is not None}
        newest = {ref.name: lane for lane, ref in sorted(lanes.items())}
        self._lanes = {
            lane: ref if newest[ref.name] == lane else ref._replace(name=f"{BACK}{lane}")
            for lane, ref in lanes.items()
        }
        self._tags = {
            ref.name: ref.commit
            for ref in self._wanted
            if ref.lane is None and ref.commit and ref.name not in newest
        }
        self._coming: dict[int, Iterator[Commit | None]] = {}

    def check_target(self) -> None:
        """Ids are random and never change, so a lane is an earlier copy if its last commit is."""
        for lane, ref in sorted(self._held.items()):
            ours, commit = self._lanes.get(lane), ref.commit
            if commit and commit_by_id(self._source, commit.id or "") != commit:
                if lane == MAIN_LANE and not self._shares_a_commit():
                    raise FactmendError(
                        "The target holds another graph under that name, so nothing was copied: "
                        "give another file, server or graph."
                    )
                raise _diverged(f"its {shown_ref(ref.name, lane)} has commit {commit.id}")
            if lane == MAIN_LANE:
                continue
            is_deleted = ours and ours.name == f"{BACK}{lane}"
            if not ours or _start(ours) != _start(ref) or not (is_deleted or ours.name == ref.name):
                raise _diverged(f"it has the {shown_ref(ref.name, lane)}")

    def run(self) -> None:
        # Names are freed first, as a branch or a tag may have been made again under one.
        for name, commit in self._held_tags.items():
            if self._tags.get(name) != commit:
                self._target.drop_tag(name)
                self.copied.refs += 1
        for lane, ref in self._held.items():
            if lane != MAIN_LANE and (name := self._lanes[lane].name) != ref.name:
                with self._target.write(ref.name) as writer:
                    writer.rename(name)
                self._held[lane] = ref._replace(name=name)
                self.copied.refs += 1
        for ref in sorted(self._wanted, key=lambda ref: (ref.lane is None, ref.lane)):
            if ref.commit:
                self._reach(*ref.commit.lanes[0])
            if ref.lane is not None:
                self._open_lane(ref.lane, ref.commit)
        for name, commit in self._tags.items():
            if self._held_tags.get(name) != commit:
                if not self._target.add_tag(name, commit):
                    raise _overtaken()
                self.copied.refs += 1

    def stopped(self) -> str:
        return (
            f"The copy stopped after {counted(self.copied.commits, 'commit')}. {_SOUND_SO_FAR}, "
            "and the same copy, run again, goes on from there."
        )

    def _source_refs(self) -> list[Ref]:
        try:
            refs = self._source.refs()
        except UNREADABLE:
            raise _Damage("The commit of a branch or a tag cannot be read.") from None
        for ref in refs:
            _stop_at(ref_faults(ref))
            # Records in a branch with no commit are being staged, or else its commit is lost.
            _, lane, commit = ref
            if not commit and lane is not None and any(self._source.changed(lane, 0, 1)):
                _stop_at(self._source.faults())
        return refs

    def _shares_a_commit(self) -> bool:
        first = (next(lane_commits(s, MAIN_LANE, 0, 1)) for s in (self._source, self._target))
        return next(first) == next(first)

    def _reach(self, lane: int, last: int) -> None:
        """Copy a lane up to a number, each commit after its parent and the one that it merged."""
        goals = [(lane, last)]
        waiting: dict[int, tuple[Commit, Commit | None]] = {}
        while goals:
            lane, last = goals[-1]
            if self._done.get(lane, 0) >= last:
                goals.pop()
                continue
            commit, merged = waiting.pop(lane) if lane in waiting else self._next(lane)
            needs = [*commit.lanes[1:2], *(merged.lanes[:1] if merged else ())]
            if lacking := [need for need in needs if self._done.get(need[0], 0) < need[1]]:
                waiting[lane] = commit, merged
                if lacking[0][0] in waiting:
                    raise _Damage(f"Commit {commit.id} builds on a commit that comes after it.")
                goals.append(lacking[0])
            else:
                self._write(commit, merged)

    def _next(self, lane: int) -> tuple[Commit, Commit | None]:
        """A lane's first commit that the target lacks, and the one that it merged."""
        if not (ref := self._lanes.get(lane)):
            raise _Damage(f"No branch has the lane {lane}.")
        done, last = self._done.get(lane, 0), own_commits(ref)
        if lane not in self._coming:
            self._coming[lane] = lane_commits(self._source, lane, done, last)
        if not (commit := next(self._coming[lane], None)):
            what = shown_ref(ref.name, lane)
            raise _Damage(f"Commit number {done + 1} of the {what} is missing or unreadable.")
        if done + 1 == last:
            del self._coming[lane]
        return commit, commit_by_id(self._source, commit.merged) if commit.merged else None

    def _open_lane(self, lane: int, start: Commit | None) -> str:
        """The name of the target's branch in a lane, which is made if it is not there."""
        if lane == MAIN_LANE:
            return MAIN
        if lane not in self._held:
            name = self._lanes[lane].name
            if not self._target.add_branch(name, start, lane):
                raise _overtaken()
            self._held[lane] = Ref(name, lane, start)
            self.copied.refs += 1
        return self._held[lane].name

    def _write(self, commit: Commit, merged: Commit | None) -> None:
        (lane, number), *below = commit.lanes
        start = None
        if below and lane not in self._held:
            start = next(lane_commits(self._target, below[0][0], below[0][1] - 1, below[0][1]))
        with self._target.write(self._open_lane(lane, start)) as writer:
            if writer.lanes[0] != (lane, number):
                raise _overtaken()
            _stop_at(link_faults(commit, writer.head, merged))
            for records, faults in commit_records(self._source, commit):
                _stop_at(faults)
                if commit.tally is None:
                    _stop_at(name_faults(self._source, commit, records))
                lanes = writer.head.lanes if writer.head else ()
                before = self._target.read(lanes, records.keys(), follow=False)
                try:
                    writer.put([Change(k, before.get(k), state) for k, state in records.items()])
                except LookupError:
                    # The picture cannot draw a slot whose relation is lost.
                    _stop_at(name_faults(self._source, commit, records))
                    raise
                if self._progress:
                    self._progress("Copying", self.copied.records + writer.tally.records, None)
            _stop_at(tally_faults(commit, writer.tally))
            writer.publish(commit)
        self._done[lane] = number
        self.copied.commits += 1
        self.copied.records += writer.tally.records


def _start(ref: Ref) -> Lanes:
    """The version at which a branch was made."""
    return tuple(pair for pair in (ref.commit.lanes if ref.commit else ()) if pair[0] != ref.lane)


def _stop_at(faults: Iterable[str]) -> None:
    for fault in faults:
        raise _Damage(fault)


def _diverged(how: str) -> FactmendError:
    return FactmendError(
        f"The target has a history of its own, so nothing was copied: {how}, which the source "
        "does not. Copy to another file, server or graph."
    )


def _overtaken() -> FactmendError:
    return FactmendError("Something else wrote to the target during the copy: stop it first.")
