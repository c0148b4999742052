"""HotpotQA's prediction file, saved as the answers come, so that a run can resume."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from factmend.errors import FactmendError
from factmend.evaluation.files import (
    damaged,
    differs,
    not_an_output,
    read_json,
    taken_over,
    write_whole,
)
from factmend.evaluation.hotpotqa_scoring import Predictions
from factmend.loaders.hotpotqa import Supporting, supporting_facts


class Entry(NamedTuple):
    answer: str
    supporting: list[Supporting]
    status: str
    seconds: float


class PredictionFile:
    """It is in the official format and no more. A record beside it holds the whole run."""

    def __init__(self, path: Path, run: Mapping[str, str], *, restart: bool) -> None:
        if path.is_dir():
            raise FactmendError(f"{path} is a folder: name a file as --output.")
        self._path, self._run = path, dict(run)
        self._record = path.with_name(f"{path.name}.run")
        self.entries: dict[str, Entry] = {}
        if self._record.exists():
            if not restart:
                self._resume(read_json(self._record))
        elif path.exists():
            raise not_an_output(path)
        self._save()

    def add(self, entries: Mapping[str, Entry]) -> None:
        if self._record.exists() and self._record.read_bytes() != self._saved:
            raise taken_over(self._path)
        self.entries |= entries
        self._save()

    def predictions(self) -> Predictions:
        return Predictions(
            {id: entry.answer for id, entry in self.entries.items()},
            {id: entry.supporting for id, entry in self.entries.items()},
        )

    def _save(self) -> None:
        """The record goes first, as the predictions can be made again from it."""
        self._saved = json.dumps({"run": self._run, "entries": self.entries}).encode()
        write_whole(self._record, self._saved)
        answers, supporting = self.predictions()
        write_whole(self._path, json.dumps({"answer": answers, "sp": supporting}).encode())

    def _resume(self, saved: object) -> None:
        try:
            match saved:
                case {"run": dict(run), "entries": dict(entries)}:
                    self.entries = {id: _entry(entry) for id, entry in entries.items()}
                case _:
                    raise ValueError
        except ValueError:
            raise damaged(self._record) from None
        if differing := [name for name, value in self._run.items() if run.get(name) != value]:
            raise differs(self._path, differing)


def _entry(saved: object) -> Entry:
    match saved:
        case [str(answer), facts, str(status), float(seconds)]:
            return Entry(answer, sorted(supporting_facts(facts)), status, seconds)
    raise ValueError
