"""The command line: commands over the client."""

import os
import sys

from factmend.cli.app import app
from factmend.cli.output import print_error
from factmend.errors import FactmendError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A terminal that cannot show a character must not turn a finished commit into a crash.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    # The hub's client otherwise advertises tokens on every download.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app(prog_name="factmend")
    except FactmendError as error:
        print_error(error, as_json="--json" in sys.argv)
        sys.exit(1)
