"""Errors. `type` names the nearest class that a program may catch."""

from factmend.client.handle import ChecksNotRun
from factmend.client.wire.conflicts import conflict_from, conflict_json
from factmend.client.wire.facts import Document
from factmend.client.wire.versions import commit_from, commit_json
from factmend.errors import FactmendError, InputError, ModelError, StaleWrite
from factmend.graph.conflicts import MergeConflict
from factmend.graph.store import StoreError

_CLASSES: dict[str, type[FactmendError]] = {
    kind.__name__: kind
    for kind in (ChecksNotRun, InputError, MergeConflict, ModelError, StaleWrite, StoreError)
}


def error_json(error: FactmendError) -> Document:
    names = (name for name, kind in _CLASSES.items() if isinstance(error, kind))
    document = {"error": str(error), "type": next(names, FactmendError.__name__)}
    if isinstance(error, InputError):
        return document | {"file": error.file, "line": error.line, "cause": error.cause}
    if isinstance(error, MergeConflict):
        return document | {"conflicts": list(map(conflict_json, error.conflicts))}
    if isinstance(error, ChecksNotRun):
        return document | {"commit": commit_json(error.commit), "cause": error.cause}
    return document


def error_from(document: Document) -> FactmendError:
    """One with no `type`, or a type that is not known here, is a plain `FactmendError`."""
    kind = _CLASSES.get(document.get("type", ""), FactmendError)
    if kind is InputError:
        return InputError(document["file"], document["line"], document["cause"])
    if kind is MergeConflict:
        return MergeConflict(document["error"], list(map(conflict_from, document["conflicts"])))
    if kind is ChecksNotRun:
        return ChecksNotRun(commit_from(document["commit"]), document["cause"])
    return kind(document["error"])
