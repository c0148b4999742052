"""Edits that were made against base facts which have changed since."""

from collections.abc import Callable, Iterable, Iterator

from factmend.graph.commits import MAX_EDITS_NAMED, Report, StaleEdit
from factmend.graph.records import ENTITY, Change, Claim, Slot, State, names_in, slot_parts
from factmend.graph.rows import Op


def note_stale_edits(
    report: Report, changes: Iterable[Change], read_names: Callable[[set[str]], dict[str, State]]
) -> None:
    found = [
        (key, before, after, edit, is_needed)
        for key, before, after in changes
        if isinstance(before, Slot) and isinstance(after, Slot) and after.edits
        for edit, is_needed in _stale(before, after)
    ]
    room = MAX_EDITS_NAMED - len(report.hiding) - len(report.unneeded)
    report.more_stale_edits += len(found[room:])
    if not (found := found[:room]):
        return
    keys = {name for key, was, now, _, _ in found for name in names_in(key, now) | was.entities()}
    names = read_names(keys)

    def label(value: str) -> str:
        return str(names[value]) if value[0] == ENTITY else value[1:]

    for key, before, after, edit, is_needed in found:
        subject, relation = (str(names[part]) for part in slot_parts(key))
        was, now = (sorted(map(label, _base(slot))) for slot in (before, after))
        stale = StaleEdit(subject, relation, str(edit.op), label(edit.value), edit.commit, was, now)
        (report.hiding if is_needed else report.unneeded).append(stale)


def _stale(before: Slot, after: Slot) -> Iterator[tuple[Claim, bool]]:
    """Each edit that saw its base facts change, and whether it still makes a difference."""
    was, now = _base(before), _base(after)
    if was == now:
        return
    earlier = set(before.edits)
    if after.edits[0].op is Op.SET:
        # Where the last base fact has gone, the edit hides nothing, and is all that the slot has.
        if now and after.edits[0] in earlier:
            yield after.edits[0], now != after.current().keys()
        return
    for edit in filter(earlier.__contains__, after.edits):
        if edit.value in now - was:
            yield edit, edit.op is Op.RETRACT
        elif edit.value in was - now and edit.op is Op.RETRACT:
            yield edit, False


def _base(slot: Slot) -> set[str]:
    return {claim.value for claim in slot.base}
