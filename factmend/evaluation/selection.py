"""Which cases, and which of their wordings, a run asks."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from factmend.errors import FactmendError, InputError
from factmend.evaluation.files import read_json
from factmend.evaluation.protocol import EditBank
from factmend.loaders.mquake import Case


class Only(StrEnum):
    EDITED = "edited"
    UNEDITED = "unedited"


@dataclass(frozen=True, slots=True)
class Selection:
    """`split` maps parts to case ids. `skip` lists case ids, or maps them to wordings from 0."""

    split: Path | None = None
    part: str | None = None
    skip: Path | None = None
    wordings: tuple[int, ...] = ()
    sample: int | None = None
    # If any, only the cases that use one of these relations, by id.
    relations: tuple[str, ...] = ()
    only: Only | None = None

    def choose(
        self, cases: Sequence[Case], seed: int, bank: EditBank | None = None
    ) -> dict[int, tuple[int, ...]]:
        """The wordings to ask, by case id. With one seed, a larger sample holds a smaller."""
        pool = self._in_part(cases)
        if self.relations:
            pool = [c for c in pool if any(hop.relation.id in self.relations for hop in c.path)]
        if self.sample is not None:
            random.Random(seed).shuffle(pool)
        if bank:
            pool = [case for case in pool if case.id in bank.askable]
        if bank and self.only:
            pool = [case for case in pool if (case.id in bank.edited) == (self.only == Only.EDITED)]
        skipped = _skipped(self.skip) if self.skip else {}
        chosen = {}
        for case in pool:
            left_out = skipped.get(case.id, ())
            wordings = [n for n in range(len(case.questions)) if n in (self.wordings or (n,))]
            if left_out is not None and (asked := tuple(n for n in wordings if n not in left_out)):
                chosen[case.id] = asked
        if not chosen:
            raise FactmendError("No question is left to ask: loosen the choice of cases.")
        if self.sample is not None and not 0 < self.sample <= len(chosen):
            raise FactmendError(
                f"The sample must be from 1 to {len(chosen):,}, the cases there are."
            )
        return dict(sorted(list(chosen.items())[: self.sample]))

    def _in_part(self, cases: Sequence[Case]) -> list[Case]:
        listed = part_of(self.split, self.part)
        if listed is None or not self.split:
            return list(cases)
        ids = _numbers(listed, self.split)
        if strangers := ids - {case.id for case in cases}:
            cause = f"case {min(strangers)} is not in the data; give the split of this data set."
            raise InputError(str(self.split), 0, cause)
        return [case for case in cases if case.id in ids]


def part_of(split: Path | None, part: str | None) -> list[Any] | None:
    """The ids in one part of a split file, by default `test`. None if there is no such file."""
    if not split:
        if part:
            raise FactmendError("A part is a part of a split file: name that too, with --split.")
        return None
    parts, part = read_json(split), part or "test"
    if not isinstance(parts, dict) or not isinstance(parts.get(part), list):
        known = ", ".join(parts) if isinstance(parts, dict) else "none"
        raise InputError(str(split), 0, f"there is no part {part!r}; its parts: {known}.")
    return list(parts[part])


def _skipped(path: Path) -> dict[int, set[int] | None]:
    """The wordings to leave out of each case, or None for all of them."""
    listed = read_json(path)
    if not isinstance(listed, dict):
        return dict.fromkeys(_numbers(listed, path))
    return {_numbers([id], path).pop(): _numbers(wordings, path) for id, wordings in listed.items()}


def _numbers(listed: Any, path: Path) -> set[int]:
    if isinstance(listed, list) and all(str(item).isdecimal() for item in listed):
        return set(map(int, listed))
    raise InputError(str(path), 0, f"expected a list of whole numbers, not {str(listed)[:40]}.")
