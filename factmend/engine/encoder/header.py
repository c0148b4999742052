"""What a file of weights says of itself. Reading it loads no model."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open

from factmend.errors import ModelError

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Header:
    """`trained_on` is in words. `starts` has the hash of each benchmark's start entity among it."""

    trained_on: list[str] = field(default_factory=list)
    starts: list[str] = field(default_factory=list)
    format: int = FORMAT


def start_hash(entity_id: str) -> str:
    return hashlib.sha256(entity_id.encode()).hexdigest()[:12]


def read_header(path: Path) -> Header:
    try:
        with safe_open(path, "numpy") as file:
            stored = json.loads((file.metadata() or {})["factmend"])
        if stored["format"] > FORMAT:
            raise ModelError(f"The planner in {path} is of a newer format: upgrade factmend.")
        return Header(**stored)
    except (OSError, SafetensorError, KeyError, ValueError, TypeError) as error:
        raise not_weights(path) from error


def not_weights(path: Path) -> ModelError:
    return ModelError(
        f"{path} holds no planner's weights: check the path, or make them with 'factmend train'."
    )
