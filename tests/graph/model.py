"""The rules of version control in plain dicts and sets, sharing no code with the package.

A state maps `(part, thing)` to what it holds, and leaves out what is empty:

    base, edits             of a slot: sets of (value, batch), and of (op, value, batch)
    label, aliases          of an entity's id
    many, question, aliases of a relation
    expected                of a check's question
"""

from dataclasses import dataclass, field

NOTHING = frozenset()
RANKS = ("base", "edits")
DISPUTED = "what no side holds"


class Refused(Exception):
    pass


class Clash(Refused):
    """`things` are the slots, entities, relations and checks that are in conflict."""

    def __init__(self, things):
        self.things = things


@dataclass(eq=False)
class Version:
    """`lane` counts the branches that were made before its own."""

    id: str
    state: dict
    lane: int = 0
    parent: "Version | None" = None
    merged: "Version | None" = None
    ancestors: set = field(init=False)
    depth: int = field(init=False)

    def __post_init__(self):
        parents = list(filter(None, [self.parent, self.merged]))
        self.ancestors = {self}.union(*(parent.ancestors for parent in parents))
        self.depth = 1 + max((parent.depth for parent in parents), default=0)

    def line(self):
        return [self, *self.parent.line()] if self.parent else [self]

    def revisions(self, slot):
        """The versions that changed a slot, and behind each such merge those that it took in."""
        found = set()
        for version in self.line()[:-1]:
            states = version.state, version.parent.state
            if any(len({state.get((rank, slot)) for state in states}) > 1 for rank in RANKS):
                found |= {version} | (version.merged.revisions(slot) if version.merged else set())
        return found


def slots_in(state):
    return {thing for part, thing in state if part in RANKS}


def values(state, slot):
    """Each with its origin."""
    edits = state.get(("edits", slot), NOTHING)
    given = {value: "edit" for op, value, _ in edits if op != "retract"}
    is_set = any(op == "set" for op, _, _ in edits)
    base = {} if is_set else {value: "graph" for value, _ in state.get(("base", slot), ())}
    return {value: origin for value, origin in (base | given).items() if value not in taken(edits)}


def facts(state):
    return sorted(
        (*slot, *fact) for slot in slots_in(state) for fact in values(state, slot).items()
    )


def taken(edits):
    return {value for op, value, _ in edits if op == "retract"}


def put(state, key, held):
    state.pop(key, None)
    if held is not None and held != NOTHING:
        state[key] = frozenset(held) if isinstance(held, set) else held


def drop(state, rank, slots, batch):
    for slot in slots:
        claims = state.get((rank, slot), ())
        put(state, (rank, slot), {claim for claim in claims if not batch or claim[-1] != batch})


def load(state, rows, batch, replace):
    state = dict(state)
    drop(state, "base", slots_in(state) if replace else [slot for slot, _ in rows], batch)
    for slot, value in rows:
        put(state, ("base", slot), state.get(("base", slot), NOTHING) | {(value, batch)})
    return state


def apply(state, rows, batch, replace):
    was = {slot: values(state, slot) for slot in rows}
    state = dict(state)
    drop(state, "edits", slots_in(state) if replace else rows, batch)
    for slot, (op, value) in rows.items():
        now, many = values(state, slot), state["many", slot[1]]
        if op is None and many and len(was[slot]) > 1 and len(now) > 1:
            raise Refused
        if op == "add" and not many:
            if now.keys() - {value} and was[slot].keys() != {value}:
                raise Refused
            op = "set"
        old = state.pop(("edits", slot), NOTHING)
        if op in (None, "set"):
            put(state, ("edits", slot), {("set", value, batch)})
        elif op != "lift":
            kept = {edit for edit in old if edit[0] == "set" or edit[1] != value}
            is_set_already = op == "add" and any(edit[1] == value for edit in kept)
            put(state, ("edits", slot), kept if is_set_already else kept | {(op, value, batch)})
    return state


def changed(state, changes):
    state = dict(state)
    for key, held in changes.items():
        put(state, key, held)
    return state


def rename(state, id, label):
    names = state.get(("aliases", id), NOTHING) | {state["label", id]}
    return changed(state, {("label", id): label, ("aliases", id): names - {label}})


def newest_shared(ours, theirs):
    """Each side is a list of versions."""
    mine, other = (set().union(*(v.ancestors for v in side)) for side in (ours, theirs))
    shared = mine & other
    older = set().union(*(version.ancestors - {version} for version in shared))
    return sorted(shared - older, key=lambda version: (-version.depth, version.lane))


def as_one(versions):
    state = versions[0].state
    for at, version in enumerate(versions[1:], 1):
        below = as_one(newest_shared(versions[:at], [version]))
        state, clashes = three_way(below, state, version.state, lambda thing: None)
        for key in clashes:
            state[key] = frozenset({(DISPUTED,) * 3}) if key[0] in RANKS else DISPUTED
    return state


def merge(base, ours, theirs, side_of=lambda thing: None):
    state, clashes = three_way(base, ours, theirs, side_of)
    if clashes:
        raise Clash({thing for _, thing in clashes})
    return state


def three_way(base, ours, theirs, side_of):
    state, clashes = {}, []
    # Slots and aliases go last: they depend on what relations and labels become.
    keys = base.keys() | ours.keys() | theirs.keys() | {("aliases", thing) for _, thing in ours}
    for key in sorted(keys, key=lambda key: key[0] in (*RANKS, "aliases")):
        part, thing = key
        blank = NOTHING if part in (*RANKS, "aliases") else None
        old, mine, other = (side.get(key, blank) for side in (base, ours, theirs))
        if part == "aliases":
            first, *labels = (side.get(("label", thing)) for side in (base, ours, theirs))
            names = united(old, mine, other) | set(labels) - {first}
            held = names - {state.get(("label", thing))}
        elif other in (old, mine):
            held = mine
        elif mine == old:
            held = other
        else:
            many = part == "edits" and state["many", thing[1]]
            try:
                held = both_changed(part, old, mine, other, side_of(thing), many)
            except Refused:
                held = mine
                clashes.append(key)
        put(state, key, held)
    return state, clashes


def both_changed(part, old, mine, other, side, many):
    if part in RANKS and said(mine) == said(other):
        joined = united(old, mine, other)
        return joined if part == "base" and said(joined) == said(mine) else mine
    if side in ("ours", "theirs"):
        return mine if side == "ours" else other
    if side == "both" and part == "label":
        return mine
    if side == "both" and part == "base":
        return united(old, mine, other)
    if side == "both" and many:
        return both_edits(old, mine, other)
    raise Refused


def both_edits(old, mine, other):
    kept = united(old, mine, other)
    for edits in (mine, other):
        if {value for _, value, _ in edits - old} - taken(edits) & taken(kept):
            raise Refused
    # Where both say a thing it is in our words. A slot has one `set`, so a second is an `add`.
    in_order = sorted(kept, key=lambda edit: edit not in mine)
    sets = [edit for edit in in_order if edit[0] == "set"][:1]
    others = {}
    for op, value, batch in in_order:
        if op == "retract":
            others.setdefault(value, (op, value, batch))
        elif value not in taken(kept) and value not in [edit[1] for edit in sets]:
            others.setdefault(value, ("add", value, batch))
    return {*sets, *others.values()}


def said(claims):
    return {claim[:-1] for claim in claims}


def united(old, mine, other):
    return (mine | other) - (old - mine) - (old - other)
