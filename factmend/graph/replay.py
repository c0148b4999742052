"""A history read again from its start, as `verify` and `copy` do. They expect to meet damage."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any

from factmend.graph.commits import Commit, Lanes, Tally
from factmend.graph.passage_rows import passage_flaw
from factmend.graph.passages import Passage
from factmend.graph.records import (
    CHECK,
    ENTITY,
    LABEL,
    PASSAGE,
    RELATION,
    SEPARATOR,
    SLOT,
    Check,
    Named,
    Relation,
    Slot,
    State,
    literal_of,
    names_in,
)
from factmend.graph.refs import BACK
from factmend.graph.rows import Op
from factmend.graph.snapshot import EMPTY
from factmend.graph.spool import Spool, pages
from factmend.graph.store import MAIN, MAIN_LANE, NO_LIMIT, PAGE, Ref, Store, next_lanes

# What decoding raises for text that factmend did not write.
UNREADABLE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
# A commit's report may be long.
COMMITS_IN_A_PAGE = 100

_SHOWN_LENGTH = 80
_KINDS = {
    CHECK: "check",
    ENTITY: "entity",
    LABEL: "label",
    PASSAGE: "passage",
    RELATION: "relation",
    SLOT: "slot",
}
_STORED_OPS = (Op.ADD, Op.RETRACT)

Records = dict[str, State | None]


def own_commits(ref: Ref) -> int:
    """How many commits a branch's lane has. A new branch's head is still in another lane."""
    lane, number = ref.commit.lanes[0] if ref.commit else (None, 0)
    return number if lane == ref.lane else 0


def lane_commits(store: Store, lane: int, after: int, last: int) -> Iterator[Commit | None]:
    """Oldest first, one for each number, with None for a commit that is missing or unreadable."""
    for start in range(after, last, COMMITS_IN_A_PAGE):
        yield from _numbered(store, lane, start, min(start + COMMITS_IN_A_PAGE, last))


def _numbered(store: Store, lane: int, after: int, last: int) -> list[Commit | None]:
    try:
        found = {
            c.lanes[0]: c for c in store.commits(lane, last, limit=last - after) if is_whole(c)
        }
    except UNREADABLE:
        if last - after == 1:
            return [None]
        return [c for at in range(after, last) for c in _numbered(store, lane, at, at + 1)]
    return [found.get((lane, number)) for number in range(after + 1, last + 1)]


def commit_by_id(store: Store, id: str) -> Commit | None:
    try:
        commit = store.commit(id)
    except UNREADABLE:
        return None
    return commit if commit and is_whole(commit) else None


def is_whole(commit: Commit) -> bool:
    """Whether the fields that a walk of the history leans on have their types."""
    texts = (commit.id, commit.parent, commit.merged or "", commit.name)
    numbers = [
        commit.generation,
        commit.passage_count,
        *(number for pair in commit.lanes for number in pair),
    ]
    if commit.tally:
        numbers.append(commit.tally.records)
    return (
        _are_texts(texts)
        and all(map(_is_count, numbers))
        and {len(pair) for pair in commit.lanes} == {2}
    )


def ref_faults(ref: Ref) -> Iterator[str]:
    """Those that show in a ref by itself."""
    name, lane, commit = ref
    what = shown_ref(name, lane)
    if not (name and _are_texts([name])):
        yield f"The {what} has no proper name."
    elif (
        not (lane is None or _is_count(lane))
        or (name == MAIN) != (lane == MAIN_LANE)
        or (BACK in name and name != f"{BACK}{lane}")
    ):
        yield f"The {what} cannot have the lane {lane!r}."
    elif commit is None:
        if lane is None:
            yield f"The {what} names no commit."
    elif not (commit and is_whole(commit)):
        yield f"The commit of the {what} cannot be read."
    elif lane == MAIN_LANE and not own_commits(ref):
        yield f"The {what} names commit {commit.id}, which is another branch's."


def link_faults(commit: Commit, parent: Commit | None, merged: Commit | None) -> Iterator[str]:
    """Of a commit, given the one that it follows and what was found under its `merged`."""
    parent_id = parent.id if parent else EMPTY
    if commit.parent != parent_id:
        yield f"Commit {commit.id} names the parent {commit.parent}, but follows {parent_id}."
    elif commit.lanes != next_lanes(commit.lanes[0][0], parent):
        yield f"The lanes of commit {commit.id} do not follow from those of its parent."
    generation = 1 + max(c.generation if c else 0 for c in (parent, merged))
    if commit.merged and not merged:
        yield f"Commit {commit.id} merged commit {commit.merged}, which is missing."
    elif commit.generation != generation:
        yield f"Commit {commit.id} has the generation {commit.generation}, not {generation}."


def commit_records(store: Store, commit: Commit) -> Iterator[tuple[Records, list[str]]]:
    """In pages, what a commit wrote, and the faults of what is left out. Slots come last."""
    lane, number = commit.lanes[0]
    keys = ((str(key),) for page in store.changed(lane, number - 1, number) for key in page)
    with closing(Spool(keys, sort=True)) as spool:
        for page in pages((key for (key,) in spool), PAGE):
            states, flaws = readable(store, commit.lanes[:1], page)
            for key in page:
                if key not in flaws and (flaw := _flaw(key, states.get(key))):
                    flaws[key] = flaw
            yield (
                {key: states.get(key) for key in page if key not in flaws},
                [f"In commit {commit.id}, {shown(key)} {flaw}." for key, flaw in flaws.items()],
            )


def readable(
    store: Store, lanes: Lanes, keys: list[str]
) -> tuple[dict[str, State], dict[str, str]]:
    """The states of the keys that exist, and apart from them the keys that cannot be read."""
    try:
        return store.read(lanes, keys, follow=False), {}
    except UNREADABLE:
        if len(keys) == 1:
            return {}, {keys[0]: "cannot be read"}
    middle = len(keys) // 2
    first, second = readable(store, lanes, keys[:middle]), readable(store, lanes, keys[middle:])
    return first[0] | second[0], first[1] | second[1]


def name_faults(
    store: Store, commit: Commit, records: Records, known: set[str] | None = None
) -> Iterator[str]:
    """Of slots that name what the commit's version lacks. It adds to `known` what is there."""
    known = set() if known is None else known
    needs = {key: names_in(key, slot) for key, slot in records.items() if isinstance(slot, Slot)}
    missing = set().union(*needs.values()) - known
    for page in pages(list(missing), PAGE):
        # A record that cannot be read is reported where it was written.
        for found in readable(store, commit.lanes, page):
            missing.difference_update(found)
            known.update(found)
    for key, names in needs.items() if missing else ():
        for name in sorted(names & missing):
            yield f"In commit {commit.id}, {shown(key)} names {shown(name)}, which does not exist."


def tally_faults(commit: Commit, tally: Tally) -> Iterator[str]:
    if commit.tally is None:
        # A commit of format 1 wrote at least one record.
        if not tally.records:
            yield f"Commit {commit.id} has no records."
    elif tally.records != commit.tally.records:
        held = counted(tally.records, "record")
        yield f"Commit {commit.id} has {held}, but wrote {commit.tally.records}."
    elif tally != commit.tally:
        yield f"The records of commit {commit.id} have changed since it wrote them."


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def shown(key: object) -> str:
    """A key in a sentence. It may be long, or damaged."""
    text = str(key)
    if text[:1] not in _KINDS:
        return f"the key {text[:_SHOWN_LENGTH]!r}"
    ids = ", ".join(repr(id[:_SHOWN_LENGTH]) for id in text[1:].split(SEPARATOR, 2))
    return f"the slot ({ids})" if text[0] == SLOT else f"the {_KINDS[text[0]]} {ids}"


def shown_ref(name: object, lane: object) -> str:
    if lane is None:
        return f"tag {name!r}"
    return f"deleted branch {name!r}" if str(name).startswith(BACK) else f"branch {name!r}"


def _flaw(key: str, state: State | None) -> str | None:
    if key[:1] not in _KINDS or (key[0] in (PASSAGE, SLOT) and key.count(SEPARATOR) != 1):
        return "is not a key that factmend writes"
    if isinstance(state, Slot):
        return _slot_flaw(state)
    if isinstance(state, Passage):
        return passage_flaw(state)
    texts: list[object] = []
    if isinstance(state, Check):
        texts += [state.question, *state.expected]
    if isinstance(state, Named):
        texts += [*state.names, *state.other_ids, state.named_by or ""]
    if isinstance(state, Relation):
        texts += [state.question, state.statement]
        if not isinstance(state.many, bool | None):
            return "holds neither one value nor many"
    return None if _are_texts(texts) else "has a field that is not text"


def _slot_flaw(slot: Slot) -> str | None:
    if not slot:
        return "has no claims"
    for claim in slot.base + slot.edits:
        if not _are_texts((claim.value, claim.batch, claim.source, claim.note, claim.commit or "")):
            return "has a field that is not text"
        if claim.value[:1] != ENTITY:
            try:
                literal_of(claim.value)
            except LookupError:
                return "has a value of no known type"
    others = slot.edits[1:] if slot.edits and slot.edits[0].op is Op.SET else slot.edits
    if any(edit.op not in _STORED_OPS for edit in others):
        return "has a 'lift', or a 'set' that does not lead its edits"
    if not (_is_rising(slot.base) and _is_rising([edit.value for edit in others])):
        return "has claims that are out of order or doubled"
    return None


def _is_count(number: object) -> bool:
    return isinstance(number, int) and 0 <= number <= NO_LIMIT


def _are_texts(values: Iterable[Any]) -> bool:
    try:
        # JSON can spell half of a surrogate pair, which no store can hold.
        "".join(values).encode()
    except (TypeError, UnicodeError):
        return False
    return True


def _is_rising(items: Collection[Any]) -> bool:
    return len(items) < 2 or all(first < second for first, second in pairwise(items))
