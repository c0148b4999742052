"""The command that checks the name index on a GPU."""

from dataclasses import asdict

from typer import Exit

from factmend.cli.options import Json
from factmend.cli.output import print_json, print_lines, waiting_for
from factmend.evaluation.gpu import compare_with_gpu


def gpu(json: Json = False) -> None:
    """Check and time the name index on a GPU against the CPU, on a million generated names."""
    with waiting_for("Indexing and searching"):
        result = compare_with_gpu()
    if json:
        print_json(asdict(result))
    else:
        print_lines(
            [
                f"{result.queries:,} misspelled names among {result.names:,}",
                f"CPU: {result.cpu.found:.1%} found, {result.cpu.milliseconds:.3f} ms a name",
                f"GPU: {result.gpu.found:.1%} found, {result.gpu.milliseconds:.3f} ms a name",
                f"Copying the index to the GPU took {result.copy_seconds:.1f} s.",
                f"The distances agree for {result.agreement:.1%} of the names: "
                + ("passed." if result.passed else "FAILED. Install faiss-cpu in its place."),
            ]
        )
    if not result.passed:
        raise Exit(1)
