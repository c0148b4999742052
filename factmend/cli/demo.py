"""The demo: ask, edit, ask again and revert, on a small invented world."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Option

from factmend.cli import output
from factmend.cli.options import Json
from factmend.client import wire
from factmend.client.knowledge_base import connect

WORLD = Path(__file__).with_name("demo_world")
QUESTION = "What is the capital of the country where the author of Tidewater was born?"
MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"


def demo(
    llm: Annotated[str, Option(metavar="MODEL", help="The language model.")] = MODEL,
    json: Json = False,
) -> None:
    """Ask, edit, ask again and revert. It needs no server, and leaves nothing behind."""
    steps: list[dict[str, Any]] = []

    def tell(title: str) -> None:
        if not json:
            print(f"\n{title}" if steps else title, flush=True)

    def show(step: str, document: dict[str, Any], lines: Iterable[str]) -> None:
        steps.append({"step": step, **document})
        if not json:
            output.print_lines(f"   {line}" for line in lines)

    def ask() -> None:
        with output.waiting_for("Answering"):
            answer = kb.ask(QUESTION)
        show("ask", wire.answer_json(answer), output.answer_lines(answer))

    with TemporaryDirectory() as folder, connect(Path(folder, "demo.db"), llm=llm) as kb:
        tell("1. Load a small invented world. It holds no capitals: those come from the model.")
        loaded = kb.load(WORLD / "world.csv")
        show("load", wire.commit_json(loaded), [f"Commit {loaded}"])

        tell(f"2. Ask: {QUESTION}\n   (The first run downloads the models.)")
        ask()

        tell("3. Apply a batch of corrections.")
        edits = kb.apply(WORLD / "edits.jsonl", message="March corrections")
        show("apply", wire.commit_json(edits), [f"Commit {edits}", *map(str, kb.diff(loaded))])

        tell("4. Ask again. The star marks the edited hop.")
        ask()

        tell("5. Revert the batch, and ask once more.")
        reverted = kb.revert(edits)
        show("revert", wire.commit_json(reverted), [f"Commit {reverted}"])
        ask()
    if json:
        output.print_json(steps)
