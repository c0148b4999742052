"""Raw answers on disk, saved as they come, so that a run can resume."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from factmend.errors import FactmendError
from factmend.evaluation.cost import BATCH, is_batch
from factmend.evaluation.files import (
    damaged,
    differs,
    not_an_output,
    read_json,
    taken_over,
    write_whole,
)


class AnswerFile:
    """The authors' format, by case id. A second file beside it says which run they belong to."""

    def __init__(
        self, path: Path, run: dict[str, Any], asked: Mapping[int, Sequence[int]], *, restart: bool
    ) -> None:
        if path.is_dir():
            raise FactmendError(f"{path} is a folder: name a file, or give it as --output-dir.")
        self.path = path
        self.entries: dict[int, Any] = {}
        # Names such as run-1.5b and run-1.7b have one stem, and must not have one record.
        by_stem = path.with_name(f"{path.stem}.run.json")
        self._record = by_stem if path.suffix == ".json" else path.with_name(f"{path.name}.run")
        self._described = json.dumps(run).encode()
        if path.exists():
            # Earlier versions went by the stem alone.
            record = next(filter(Path.exists, (self._record, by_stem)), None)
            saved = read_json(record) if record else None
            if not isinstance(saved, dict):
                raise not_an_output(path)
            if restart:
                # The answers go first, so that old ones never stand beside a new run's record.
                write_whole(path, b"{}")
            else:
                self._resume(saved, run, asked)
        write_whole(self._record, self._described)

    def save(self) -> None:
        if not self._record.exists():
            write_whole(self._record, self._described)
        elif self._record.read_bytes() != self._described:
            raise taken_over(self.path)
        write_whole(self.path, json.dumps(self.entries).encode())

    def _resume(
        self, saved: dict[str, Any], run: dict[str, Any], asked: Mapping[int, Sequence[int]]
    ) -> None:
        # An option that is off equals one that an older run did not have.
        if differing := [name for name in run if (saved.get(name) or 0) != (run[name] or 0)]:
            raise differs(self.path, differing)
        entries = read_json(self.path)
        wanted = {str(id): list(wordings) for id, wordings in asked.items()}
        if not isinstance(entries, dict) or not all(
            is_whole(entry)
            and entry["asked"] == wanted.get(id)
            and (BATCH not in entry or is_batch(entry[BATCH]))
            for id, entry in entries.items()
        ):
            raise damaged(self.path)
        self.entries = {int(id): entry for id, entry in entries.items()}


def is_whole(entry: object) -> bool:
    """Whether it has all that a run saves of a case. Others may use the same keys otherwise."""
    match entry:
        case {
            "edited": bool(),
            "answers": list(answers),
            "asked": list(asked),
            "hops": list(hops),
            "statuses": list(statuses),
            "confidences": list(sure),
        }:
            return (
                len(answers) == len(hops) == len(statuses) == len(sure)
                and all(isinstance(answer, str) for answer in answers)
                and all(type(n) is int and 0 <= n < len(answers) for n in asked)
                and all(
                    c is None or (isinstance(c, int | float) and math.isfinite(c)) for c in sure
                )
                and all(isinstance(path, list) and all(map(_is_hop, path)) for path in hops)
            )
    return False


def _is_hop(hop: object) -> bool:
    return isinstance(hop, list) and len(hop) > 2 and isinstance(hop[2], str)
