"""Where the planner's weights are: those that come with factmend, and those trained for a graph."""

import os
from pathlib import Path

from factmend.graph.view import View

SHIPPED = Path(__file__).with_name("encoder") / "planner.safetensors"


def own_planner(view: View) -> Path | None:
    """Named after the graph's first commit, so it is found wherever the graph is moved.

    It is kept with the user's data and not in the cache, which may be emptied at any time.
    """
    lanes = view.snapshot.lanes
    if not lanes:
        return None
    (first,) = view.snapshot.store.commits(lanes[-1][0], 1)
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "factmend")
    folder = Path(os.environ.get("FACTMEND_PLANNERS") or data / "planners")
    return Path(os.path.expanduser(folder), f"{first.id}.safetensors")  # noqa: PTH111


def planner_for(view: View) -> Path:
    own = own_planner(view)
    return own if own and os.path.isfile(own) else SHIPPED  # noqa: PTH113


def stamped_planner(view: View, given: Path | None) -> tuple[Path, int]:
    """The weights to use, and when they were written: training again writes the same file."""
    file = given or planner_for(view)
    return file, file.stat().st_mtime_ns if file.exists() else 0
