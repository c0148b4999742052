"""A grid of MQuAKE runs, with its table and its plot."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from factmend.cli.bench_report import result_json
from factmend.cli.output import print_json, print_lines, print_note, printing_aside
from factmend.client.progress import terminal_progress
from factmend.evaluation.digests import digest
from factmend.evaluation.files import write_whole
from factmend.evaluation.grid import run_grid
from factmend.evaluation.mquake import Run
from factmend.evaluation.plot import format_of, plot
from factmend.evaluation.table import markdown
from factmend.loaders.remastered import DataSet


def grid(
    base: Run,
    methods: Sequence[str],
    edit_nums: Sequence[int | None],
    data_set: DataSet | None,
    picture: Path | None,
    as_json: bool,
) -> None:
    format = format_of(picture) if picture else "png"
    with printing_aside(), terminal_progress("Building the graph", "cases") as progress:
        cells = run_grid(base, methods, edit_nums, data_set, progress)
    table = base.folder / f"mquake-grid-{digest([cell.result.run for cell in cells])}.md"
    picture = picture or table.with_suffix(".png")
    lines = list(markdown(cells))
    write_whole(table, "".join(f"{line}\n" for line in lines).encode())
    write_whole(picture, plot(cells, format))
    if as_json:
        runs = [
            {"method": cell.method, "edit_num": cell.edit_num, **result_json(cell.result)}
            | {"rival": cell.rival, "lead": asdict(cell.lead) if cell.lead else None}
            for cell in cells
        ]
        print_json({"runs": runs, "table": str(table), "plot": str(picture)})
    else:
        print_lines(lines)
        print_note(f"Saved the table as {table}, and the plot as {picture}.")
