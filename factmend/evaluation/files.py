"""Reading and writing a benchmark's files, and refusing to write over another run's."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from factmend.errors import FactmendError, InputError

MAX_JSON_BYTES = 50_000_000

CHOOSE_OR_RESTART = "choose another --output, or pass --restart to overwrite it."


def read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_JSON_BYTES:
            raise InputError(str(path), 0, f"it is larger than {MAX_JSON_BYTES:,} bytes.")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(str(path), 0, f"{error.strerror}; check the path.") from error
    except json.JSONDecodeError as error:
        raise InputError(str(path), error.lineno, f"this is not JSON ({error.msg}).") from error
    except UnicodeDecodeError as error:
        raise InputError(str(path), 0, "this is not UTF-8 text; save it as that.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(str(path), 0, "this is not JSON; check the path.") from error


def write_whole(path: Path, content: bytes) -> None:
    """An interruption leaves the old file or the new one, never half of either."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise FactmendError(
            f"Cannot write {path} ({error.strerror}): choose another place for the output."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()


def not_an_output(path: Path) -> FactmendError:
    """Even a restart overwrites only what a benchmark wrote."""
    return FactmendError(f"{path} exists and is no run's output: choose another --output.")


def differs(path: Path, settings: Sequence[str]) -> FactmendError:
    names = ", ".join(settings)
    return FactmendError(f"{path} holds a run that differs in {names}: {CHOOSE_OR_RESTART}")


def damaged(path: Path) -> FactmendError:
    return FactmendError(f"{path} is damaged: pass --restart to begin again.")


def taken_over(path: Path) -> FactmendError:
    return FactmendError(f"Another run has begun to write {path}: give each its own --output.")
