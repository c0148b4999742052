"""Short fingerprints, by which a run knows its own graph and answers."""

import hashlib
import json
from pathlib import Path

from factmend.errors import InputError


def digest(document: object) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:12]


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(str(path), 0, f"{error.strerror}; check the path.") from error
