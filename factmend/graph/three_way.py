"""What one key becomes when two lines of history have both had the chance to change it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypeVar

from factmend.graph.names import normalise
from factmend.graph.passages import Passage
from factmend.graph.records import EMPTY_SLOT, Check, Claim, Entity, Relation, Slot, State, as_slot
from factmend.graph.rows import Op

T = TypeVar("T")
N = TypeVar("N", Entity, Relation)

Side = Literal["ours", "theirs", "both"]
SIDES = ("ours", "theirs", "both")

# They equal nothing that a side can hold, so both count as having changed the part.
DISPUTED: Any = (Claim(""),)
_DISPUTED_LABEL = ""


class Combined(NamedTuple):
    """`clashes` names the parts that are unsettled. In `state` they are as ours has them."""

    state: State | None
    clashes: tuple[str, ...] = ()


def combine(
    base: State | None,
    ours: State | None,
    theirs: State | None,
    side: Side | None = None,
    *,
    many: bool = False,
) -> Combined:
    """`side` settles a clash. `many` is whether a slot may take the edits of both sides."""
    if theirs in (base, ours):
        return Combined(ours)
    if ours == base:
        return Combined(theirs)
    present = ours or theirs
    if isinstance(present, Slot):
        return _slot(as_slot(base), as_slot(ours), as_slot(theirs), side, many)
    if isinstance(present, Check):
        return _check(ours, theirs, side)
    if isinstance(present, Passage):
        return Combined(ours, ("sentences",))
    # One side removed it, and the other changed it.
    if ours is None or theirs is None:
        return Combined(present)
    return _named(base, ours, theirs, side)  # type: ignore[type-var]


def as_base(combined: Combined, theirs: State | None) -> State | None:
    """Two common ancestors as one. Where they clash, only sides that agree can merge."""
    state = combined.state or (EMPTY_SLOT if isinstance(theirs, Slot) else theirs)
    if not combined.clashes or state is None:
        return combined.state
    parts: Any = {p: _DISPUTED_LABEL if p == "label" else DISPUTED for p in combined.clashes}
    return replace(state, **parts)


def _slot(base: Slot, ours: Slot, theirs: Slot, side: Side | None, many: bool) -> Combined:
    """The ranks merge apart, so a load on one side does not get in the way of the other's edit."""
    facts = _rank(base.base, ours.base, theirs.base, side, is_edits=False, many=True)
    edits = _rank(base.edits, ours.edits, theirs.edits, side, is_edits=True, many=many)
    slot = Slot(ours.base if facts is None else facts, ours.edits if edits is None else edits)
    clashes = ("base",) * (facts is None) + ("edits",) * (edits is None)
    return Combined(slot or None, clashes)


def _rank(
    base: tuple[Claim, ...],
    ours: tuple[Claim, ...],
    theirs: tuple[Claim, ...],
    side: Side | None,
    *,
    is_edits: bool,
    many: bool,
) -> tuple[Claim, ...] | None:
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if _said(ours) == _said(theirs):
        # They differ only in who says so. Each batch keeps its base facts, to load them again.
        joined = tuple(sorted(_united(base, ours, theirs))) if not is_edits else ours
        return joined if _said(joined) == _said(ours) else ours
    if side != "both":
        return None if side is None else ours if side == "ours" else theirs
    if not is_edits:
        return tuple(sorted(_united(base, ours, theirs)))
    return _joined_edits(base, ours, theirs) if many else None


def _said(claims: Sequence[Claim]) -> set[tuple[Op | None, str]]:
    return {(claim.op, claim.value) for claim in claims}


def _joined_edits(
    base: Sequence[Claim], ours: Sequence[Claim], theirs: Sequence[Claim]
) -> tuple[Claim, ...] | None:
    """None if one side gives a value that the other takes away."""
    claims, old = _united(base, ours, theirs), set(base)
    taken = _retracted(claims)
    for edits in (ours, theirs):
        if not (taken - _retracted(edits)).isdisjoint(e.value for e in edits if e not in old):
            return None
    first_set = next((claim for claim in claims if claim.op is Op.SET), None)
    settled = taken | {first_set.value} if first_set else taken
    others: dict[str, Claim] = {}
    for claim in claims:
        if claim.op is Op.RETRACT:
            others.setdefault(claim.value, claim)
        elif claim.value not in settled:
            others.setdefault(claim.value, replace(claim, op=Op.ADD))
    return (*filter(None, [first_set]), *(others[value] for value in sorted(others)))


def _retracted(claims: Sequence[Claim]) -> set[str]:
    return {claim.value for claim in claims if claim.op is Op.RETRACT}


def _check(ours: State | None, theirs: State | None, side: Side | None) -> Combined:
    if isinstance(ours, Check) and isinstance(theirs, Check) and ours.expected == theirs.expected:
        return Combined(ours)
    if side in ("ours", "theirs"):
        return Combined(ours if side == "ours" else theirs)
    return Combined(ours, ("expected",))


def _named(base: N | None, ours: N, theirs: N, side: Side | None) -> Combined:
    old = base or type(ours)(ours.id, "")
    fields: dict[str, Any] = {}
    clashes = []
    for name in ("label", "named_by", "many", "question", "statement"):
        was, mine, other = (getattr(named, name, None) for named in (old, ours, theirs))
        if other in (was, mine):
            continue
        if mine == was or (name == "label" and ours.named_by is None):
            fields[name] = other
        elif name == "named_by" or (name == "label" and not _are_renamings(base, theirs)):
            continue
        elif side == "theirs":
            fields[name] = other
        elif side is None or (side == "both" and name != "label"):
            clashes.append(name)
    label = fields.get("label", ours.label)
    if ours.label != theirs.label:
        # Only the batch that gave a label may change it.
        fields["named_by"] = (ours if label == ours.label else theirs).named_by
    aliases = _united(old.aliases, ours.aliases, theirs.aliases)
    # A label that lost still finds the thing, unless it was a stand-in or is being undone.
    aliases += [n.label for n in (ours, theirs) if n.label != old.label and n.named_by is not None]
    names = {normalise(name): name for name in reversed(aliases)}
    names.pop(normalise(label), None)
    fields["aliases"] = tuple(name for name in dict.fromkeys(aliases) if name in names.values())
    fields["other_ids"] = tuple(_united(old.other_ids, ours.other_ids, theirs.other_ids))
    return Combined(replace(ours, **fields), tuple(clashes))


def _are_renamings(base: N | None, theirs: N) -> bool:
    """Two first labels do not clash: as when two files give them, the second becomes an alias."""
    return bool(base and base.named_by is not None and theirs.named_by is not None)


def _united(base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[T]:
    """What either side added, and what neither removed."""
    old, mine, other = set(base), set(ours), set(theirs)
    kept = [item for item in ours if item in other or item not in old]
    return kept + [item for item in theirs if item not in mine and item not in old]
