"""Branches and tags, and the version that a name stands for."""

import re

from factmend.errors import FactmendError
from factmend.graph.commits import Commit
from factmend.graph.snapshot import EMPTY, version_of
from factmend.graph.store import MAIN, MAIN_LANE, Ref, Store, no_branch

MAX_NAME = 200
# No user's name holds it. A deleted branch is named by it and its lane, which is never used again.
BACK = "~"

_COMMIT_ID = re.compile(r"[0-9a-f]{12}")
_STEPS_BACK = re.compile(rf"(.+){BACK}([0-9]{{0,10}})", re.DOTALL)


def ref(store: Store, name: str) -> Ref | None:
    return store.ref(name) or (Ref(MAIN, MAIN_LANE, None) if name == MAIN else None)


def branch_head(store: Store, name: str) -> Commit | None:
    if (found := ref(store, name)) and found.lane is not None and BACK not in name:
        return found.commit
    raise _is_a_tag(name) if found and found.lane is None else no_branch(name)


def resolve(store: Store, version: str) -> Commit | None:
    """A commit's id, a branch, a tag or "empty". `NAME~2` is two commits before any of those."""
    name, steps = version, 0
    while back := _STEPS_BACK.fullmatch(name):
        name, steps = back[1], steps + int(back[2] or 1)
    if name == EMPTY:
        commit = None
    elif _COMMIT_ID.fullmatch(name) and (commit := store.commit(name)):
        pass
    elif BACK not in name and (found := ref(store, name)):
        commit = found.commit
    else:
        raise FactmendError(
            f"This graph has no commit {name!r}, and no such branch or tag: check its log."
        )
    return _before(store, commit, steps, version) if steps else commit


def listing(store: Store, *, tags: bool) -> dict[str, str]:
    """The branches or the tags, each with its version, in order of name."""
    found = {MAIN: Ref(MAIN, MAIN_LANE, None)} | {ref.name: ref for ref in store.refs()}
    return {
        name: version_of(commit)
        for name, (_, lane, commit) in sorted(found.items())
        if (lane is None) == tags and BACK not in name
    }


def add_branch(store: Store, name: str, start: Commit | None) -> bool:
    """False if the branch was there already."""
    _check_name(name, "branch")
    if name != MAIN and store.add_branch(name, start):
        return True
    branch_head(store, name)
    return False


def add_tag(store: Store, name: str, commit: Commit | None) -> None:
    _check_name(name, "tag")
    if not commit:
        raise FactmendError("There is no commit to tag yet: load some facts first.")
    if name != MAIN and store.add_tag(name, commit):
        return
    found = ref(store, name)
    if not found or found.lane is not None:
        raise FactmendError(f"{name!r} is a branch: choose another name for the tag.")
    if found.commit and found.commit.id != commit.id:
        raise FactmendError(
            f"The tag {name!r} already names commit {found.commit.id}: "
            "choose another name, or delete it first."
        )


def delete_branch(store: Store, name: str) -> Commit | None:
    """Gives its last commit, which like all others stays to be read by its id."""
    if name == MAIN:
        raise FactmendError("The main branch cannot be deleted: revert its commits instead.")
    branch_head(store, name)
    with store.write(name) as writer:
        writer.rename(f"{BACK}{writer.lanes[0][0]}")
        return writer.head


def delete_tag(store: Store, name: str) -> Commit | None:
    found = store.ref(name)
    if not found or found.lane is not None:
        raise FactmendError(f"This graph has no tag {name!r}: check its name.")
    store.drop_tag(name)
    return found.commit


def _before(store: Store, commit: Commit | None, steps: int, version: str) -> Commit | None:
    for lane, last in commit.lanes if commit else ():
        if steps < last:
            return store.commits(lane, last - steps, limit=1)[0]
        steps -= last
    if steps:
        raise FactmendError(f"{version!r} is before the first commit: go back fewer.")
    return None


def _check_name(name: str, kind: str) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable()) or BACK in name:
        raise FactmendError(
            f"A {kind}'s name must have 1 to {MAX_NAME} printable characters, and no {BACK!r}."
        )
    if name == EMPTY or _COMMIT_ID.fullmatch(name):
        raise FactmendError(f"{name!r} would pass for a version: choose another name.")


def _is_a_tag(name: str) -> FactmendError:
    return FactmendError(f"{name!r} is a tag, which never moves: start a branch from it.")
