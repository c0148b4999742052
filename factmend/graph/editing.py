"""What a batch's edits do to one slot."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from factmend.errors import InputError
from factmend.graph.records import Claim, Relation, Slot
from factmend.graph.rows import Op

Winner = Literal["first", "last"]


class Edit(NamedTuple):
    """One row, with its names matched. `old` lists the values that its `old_object` may mean."""

    op: Op | None
    claim: Claim
    old: tuple[str, ...] | None
    file: str
    line: int

    def refuse(self, cause: str) -> InputError:
        return InputError(self.file, self.line, cause)


class SlotEditor:
    """Applies rows in their order, and refuses one that would undo an earlier one.

    A batch with a name starts from the slot without its own earlier edits. So that it can always
    be applied again, a row is refused only if it fits neither that slot nor the current one.
    """

    def __init__(
        self,
        slot: Slot,
        relation: Relation,
        batch: str,
        wins: Winner | None,
        describe: Callable[[], str],
    ) -> None:
        self._slot = slot
        self._relation = relation
        self._wins = wins
        self._describe = describe
        kept = [edit for edit in slot.edits if not batch or edit.batch != batch]
        self._set = next((edit for edit in kept if edit.op is Op.SET), None)
        self._others = {edit.value: edit for edit in kept if edit.op is not Op.SET}
        self._current = set(slot.current())
        self._start = set(self._result().current())
        self._is_known = bool(kept or slot.base)
        self._wanted: set[str] = set()
        self._gave: dict[str, Edit] = {}
        self._took: dict[str, Edit] = {}

    def apply(self, edits: Sequence[Edit]) -> Slot:
        self._wanted = {e.claim.value for e in edits if e.op not in (Op.RETRACT, Op.LIFT)}
        done = set()
        for edit in edits:
            identity = (edit.op, edit.claim.value, edit.old)
            if identity not in done or self._wins == "last":
                done.add(identity)
                self._apply(edit)
        if not self._relation.many:
            self._keep_to_one_value()
        return self._result()

    def _apply(self, edit: Edit) -> None:
        if edit.old is not None:
            old = self._old_value(edit, edit.old)
            if self._relation.many:
                if old and old != edit.claim.value:
                    self._step(edit, (Op.RETRACT, old), (Op.ADD, edit.claim.value))
                else:
                    self._step(edit, (Op.ADD, edit.claim.value))
                return
        elif edit.op is None and self._would_wipe():
            raise edit.refuse(
                f"{self._describe()} has {len(self._current)} values, which this would wipe; "
                "give the op 'set' to mean that, or 'add', or an old_object"
            )
        self._step(edit, (edit.op or Op.SET, edit.claim.value))

    def _would_wipe(self) -> bool:
        if not self._relation.many or self._current <= self._wanted:
            return False
        return min(len(self._current), len(self._start)) > 1

    def _old_value(self, edit: Edit, options: tuple[str, ...]) -> str | None:
        held = [value for value in options if value in self._current or value in self._start]
        if len(held) > 1 and self._relation.many:
            raise edit.refuse(
                f"old_object fits several values of {self._describe()}; give the id of one"
            )
        if held:
            return held[0]
        # Where the graph is silent the old value is the model's, which it cannot check.
        if self._is_known and edit.claim.value not in self._current:
            raise edit.refuse(
                f"old_object is not a current value of {self._describe()}; "
                "look the slot up, and correct or clear old_object"
            )
        # A row that gives the old value clashes with this one, whether or not it is held yet.
        if rival := next((value for value in options if value in self._wanted), None):
            return rival
        # Its own earlier retraction of a value that is gone anyway stays, so nothing changes.
        retracted = (e.value for e in self._slot.edits if e.op is Op.RETRACT and e.value in options)
        return next(retracted, None)

    def _step(self, edit: Edit, *steps: tuple[Op, str]) -> None:
        for op, value in steps:
            undone = self._undone_by(op, value)
            if undone and self._wins is None:
                raise edit.refuse(self._clash(edit, undone))
            if undone and self._wins == "first":
                return
        for op, value in steps:
            claim = replace(edit.claim, op=op, value=value)
            if op in (Op.SET, Op.LIFT):
                self._set = claim if op is Op.SET else None
                self._others, self._gave = {}, {}
            elif op is Op.ADD and self._set and self._set.value == value:
                self._others.pop(value, None)
            else:
                self._others[value] = claim
            if op is Op.RETRACT:
                self._gave.pop(value, None)
                self._took[value] = edit
            elif op is Op.LIFT:
                self._took = {}
            else:
                self._took.pop(value, None)
                self._gave[value] = edit

    def _undone_by(self, op: Op, value: str) -> Edit | None:
        if op is Op.RETRACT:
            return self._gave.get(value)
        if op is Op.LIFT:
            return next(iter((self._gave | self._took).values()), None)
        if op is Op.SET:
            lost = (edit for given, edit in self._gave.items() if given != value)
            return next(lost, None) or self._took.get(value)
        return self._took.get(value)

    def _clash(self, later: Edit, earlier: Edit) -> str:
        place = f"line {earlier.line}"
        if earlier.file != later.file:
            place += f" of {earlier.file}"
        return (
            f"this contradicts {place} on {self._describe()}; remove one of them, say which wins "
            "(wins='first' or 'last'), or use the op 'add' if the slot holds several values"
        )

    def _keep_to_one_value(self) -> None:
        """An `add` to a one-value slot becomes a `set`, to outrank base facts loaded later."""
        added = [edit for edit in self._gave.values() if edit.op is Op.ADD]
        if not added:
            return
        value = added[-1].claim.value
        is_applied = len(self._gave) == 1 and self._current == {value}
        if len(self._result().current()) > 1 and not is_applied:
            raise added[-1].refuse(
                f"{self._describe()} already has a value, and {self._relation.label!r} holds "
                "only one; use the op 'set', or declare that the relation holds many"
            )
        self._set, self._others = replace(added[-1].claim, op=Op.SET), {}

    def _result(self) -> Slot:
        edits = [self._set] if self._set else []
        edits += [self._others[value] for value in sorted(self._others)]
        # An edit that is said again keeps the commit that first made it.
        earlier = {edit: edit for edit in self._slot.edits}
        return Slot(self._slot.base, tuple(earlier.get(edit, edit) for edit in edits))
