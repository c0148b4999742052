"""Responses on disk, saved as they come, so that a run can resume and be scored again."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from factmend.errors import FactmendError, InputError
from factmend.evaluation.files import (
    CHOOSE_OR_RESTART,
    not_an_output,
    read_json,
    taken_over,
    write_whole,
)
from factmend.evaluation.wikicontradict.choice import CONTROLS
from factmend.evaluation.wikicontradict.prompting import PROMPTS
from factmend.evaluation.wikicontradict.strict import Given
from factmend.loaders.wikicontradict import key_of

# The two halves of a run. Each has its own settings, so either may be added to a file later.
LLM, METHOD = "prompts", "method"

_FORM = '{"responses": [{"question": "...", "prompts": {"4": "..."}}]}'


@dataclass(slots=True)
class Entry:
    """All that was said to one question: by prompt, by our method, and by it on each control."""

    question: str
    prompts: dict[int, str] = field(default_factory=dict)
    method: Given | None = None
    controls: dict[str, Given] = field(default_factory=dict)


@dataclass(slots=True)
class Responses:
    """`entries` are by their questions' keys."""

    settings: dict[str, Any] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)


def read_responses(path: Path) -> Responses:
    match read_json(path):
        case {"responses": list(listed)} as saved if isinstance(saved.get("settings", {}), dict):
            found = Responses(saved.get("settings", {}))
        case _:
            raise InputError(
                str(path), 0, f"these are no responses to WikiContradict; write {_FORM}."
            )
    for number, fields in enumerate(listed, 1):
        try:
            entry = _entry(fields)
        except ValueError:
            raise InputError(
                str(path), 0, f"response {number} is damaged; write {_FORM}."
            ) from None
        if found.entries.setdefault(key_of(entry.question), entry) is not entry:
            raise InputError(str(path), 0, f"response {number} repeats a question; keep one.")
    return found


def _entry(fields: Any) -> Entry:
    if not isinstance(fields, dict) or not isinstance(fields.get("question"), str):
        raise ValueError
    prompts, method, controls = (fields.get(name) or {} for name in (LLM, METHOD, "controls"))
    if not (
        isinstance(prompts, dict)
        and isinstance(controls, dict)
        and all(int(n) in PROMPTS and isinstance(text, str) for n, text in prompts.items())
        and controls.keys() <= CONTROLS.keys()
    ):
        raise ValueError
    return Entry(
        fields["question"],
        {int(number): text for number, text in prompts.items()},
        _given(method) if method else None,
        {kind: _given(given) for kind, given in controls.items()},
    )


def _given(fields: object) -> Given:
    match fields:
        case {"status": str(status), "text": str(text), "values": [*values], "cites": [*cites]} if (
            len(values) == len(cites)
            and all(isinstance(value, str) for value in values)
            and all(isinstance(cited, list) and all(n in (1, 2) for n in cited) for cited in cites)
        ):
            return Given(status, text, tuple(values), tuple(map(tuple, cites)))
    raise ValueError


class ResponseFile:
    """Resumes the halves that `settings` names, and leaves the other as it is."""

    def __init__(self, path: Path, settings: dict[str, Any], *, restart: bool) -> None:
        if path.is_dir():
            raise FactmendError(f"{path} is a folder: give a file's name as --output.")
        self._path = path
        self._stamp = self._stamp_now()
        try:
            self.responses = read_responses(path) if path.exists() else Responses()
        except InputError as error:
            raise FactmendError(f"{error} Or choose another --output.") from None
        if path.exists() and not self.responses.settings:
            raise not_an_output(path)
        for half, wanted in settings.items():
            if restart:
                self._forget(half)
            elif (saved := self.responses.settings.get(half, wanted)) != wanted:
                raise FactmendError(
                    f"{path} holds a run with {json.dumps(saved)}, not {json.dumps(wanted)}: "
                    f"{CHOOSE_OR_RESTART}"
                )
        self.responses.settings |= settings

    def save(self) -> None:
        if self._stamp_now() not in (self._stamp, None):
            raise taken_over(self._path)
        listed = [asdict(entry) for entry in self.responses.entries.values()]
        document = {"settings": self.responses.settings, "responses": listed}
        write_whole(self._path, json.dumps(document, indent=1).encode())
        self._stamp = self._stamp_now()

    def _forget(self, half: str) -> None:
        for entry in self.responses.entries.values():
            if half == LLM:
                entry.prompts = {}
            else:
                entry.method, entry.controls = None, {}

    def _stamp_now(self) -> tuple[int, int] | None:
        status = self._path.stat() if self._path.exists() else None
        return (status.st_ino, status.st_mtime_ns) if status else None
