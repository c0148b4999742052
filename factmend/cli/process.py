"""One run of the program: from its arguments to its exit status, whatever goes wrong."""

import logging
import os
import re
import sys
from contextlib import suppress
from itertools import takewhile

from typer import TyperException

from factmend.cli import INTERRUPTED
from factmend.cli.app import app
from factmend.cli.output import print_error
from factmend.cli.spelling import with_flags
from factmend.errors import FactmendError

FAILED = 1

_NEGATIVE = re.compile(r"-[0-9][0-9.-]*")


def run(arguments: list[str]) -> int:
    _prepare()
    as_json = "--json" in takewhile("--".__ne__, arguments)
    problem = ""
    try:
        status, problem = _attempt(arguments)
        if problem:
            print_error(problem, as_json=as_json)
        # Left to the interpreter's exit, a failure to write could not be caught.
        print(end="", flush=True)
    except OSError as error:
        _drop_output()
        # A reader that has left, as `head` does, needs no telling.
        if not (problem or isinstance(error, BrokenPipeError)):
            print_error(_refusal(error), as_json=False)
        return FAILED
    return status


def _attempt(arguments: list[str]) -> tuple[int, str]:
    """The exit status, and what to tell the user if it is not 0."""
    try:
        words = _with_negative_values(arguments) or ["--help"]
        status = app(words, prog_name="factmend", standalone_mode=False) or 0
    except FactmendError as error:
        return FAILED, with_flags(str(error), "".join(arguments[:1]))
    except TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "factmend")
        return error.exit_code, f"{error.format_message().rstrip('.')}; see '{command} --help'."
    except OSError as error:
        return FAILED, _refusal(error)
    return status, "Interrupted." if status == INTERRUPTED else ""


def _prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A terminal that cannot show a character must not turn a finished commit into a crash.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    # The hub's client otherwise advertises tokens on every download.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # With no handler, the driver's log would repeat on standard error what the error says better.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())


def _with_negative_values(arguments: list[str]) -> list[str]:
    """An edit's -5 is no option. A space hides its dash from the parser, and is trimmed later."""
    if arguments[:1] != ["edit"]:
        return arguments
    return [
        f" {word}" if _NEGATIVE.fullmatch(word) and before not in ("--db", "--graph") else word
        for before, word in zip(["", *arguments], arguments, strict=False)
    ]


def _refusal(error: OSError) -> str:
    return f"Reading or writing failed ({error}): check the path, its permissions and the disk."


def _drop_output() -> None:
    """What is still buffered would fail again when the interpreter exits."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
