"""What every command that commits does around its one call."""

from collections.abc import Callable

from typer import Exit

from factmend.cli import output
from factmend.cli.spelling import with_flags
from factmend.cli.version_output import print_commit
from factmend.client import wire
from factmend.client.handle import ChecksNotRun
from factmend.graph.commits import Commit


def commit_and_print(write: Callable[[], Commit], as_json: bool, is_dry_run: bool) -> None:
    """A commit that was made is always named, even if its checks then fail to run."""
    try:
        with output.printing_aside():
            commit = write()
    except ChecksNotRun as error:
        if not as_json:
            print_commit(error.commit, as_json)
        output.print_error(
            with_flags(str(error)), as_json=as_json, commit=wire.commit_json(error.commit)
        )
        raise Exit(1) from None
    except KeyboardInterrupt as interrupt:
        for note in getattr(interrupt, "__notes__", ()):
            output.print_note(with_flags(note))
        raise
    print_commit(commit, as_json, is_dry_run)
