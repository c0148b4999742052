"""A progress bar, where someone is there to see it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from factmend.graph.batch import Progress


@contextmanager
def terminal_progress(first_stage: str, unit: str = "rows") -> Iterator[Progress | None]:
    """It is drawn on standard error, only if that is a terminal, and leaves no trace."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TextColumn(f"{{task.completed:,}} {unit}"),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(first_stage, total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )
