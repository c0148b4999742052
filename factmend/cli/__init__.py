"""The command line: commands over the client."""

import sys

INTERRUPTED = 130


def main() -> None:
    try:
        # Imported here so that Ctrl-C during the start gives no traceback either.
        from factmend.cli.process import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
