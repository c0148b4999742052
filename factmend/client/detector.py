"""The arguments of a scope detector's training, which may do without a graph."""

import os
from typing import TYPE_CHECKING

from factmend.client import arguments
from factmend.client.progress import terminal_progress
from factmend.engine.detector_files import own_detector
from factmend.errors import FactmendError
from factmend.graph.view import View
from factmend.loaders.scopes import read_scopes

if TYPE_CHECKING:
    from factmend.training.scope.detector import DetectorTraining


def train_detector(
    view: View | None,
    data: str | os.PathLike[str] | None,
    output: str | os.PathLike[str] | None,
    base: str | None,
    steps: int,
    seed: int,
) -> "DetectorTraining":
    from factmend.training.scope import detector, from_file, from_graph

    arguments.check_training(steps, seed)
    base = None if base is None else arguments.text(base, "base model's name")
    if file := arguments.path(data, "data"):
        edits = from_file.file_edits(read_scopes(file))
    else:
        edits = from_graph.graph_edits(view) if view else []
    folder = arguments.path(output, "output") or (own_detector(view.snapshot) if view else None)
    if not folder:
        raise FactmendError(
            "This graph is empty: apply some edits first, or name an output folder."
        )
    with terminal_progress("Preparing", "steps") as progress:
        return detector.train_detector(
            edits, folder, base=base, steps=steps, seed=seed, progress=progress
        )
