"""Asking the five prompts of an LLM, and the same questions of our method."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from factmend.client.knowledge_base import KnowledgeBase, connect
from factmend.engine.llm.cache import CachedDriver
from factmend.engine.llm.driver import Driver, name_of
from factmend.engine.llm.registry import driver_loader
from factmend.engine.passages.readers import DEFAULT
from factmend.errors import FactmendError
from factmend.evaluation.wikicontradict.choice import controls
from factmend.evaluation.wikicontradict.prompting import PROMPTS, prompt_for
from factmend.evaluation.wikicontradict.responses import LLM, METHOD, Entry, ResponseFile, Responses
from factmend.evaluation.wikicontradict.strict import Given
from factmend.loaders.wikicontradict import Row


@dataclass(frozen=True, slots=True)
class Run:
    """`prompts` are those to ask, by number, and `method` is whether ours answers too."""

    output: Path
    llm: str | Driver | None = None
    prompts: tuple[int, ...] = tuple(PROMPTS)
    method: bool = True
    reader: Any = None
    max_tokens: int = 250
    batch: int = 16
    restart: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        """What a response depends on, for each half that is run."""
        model = None if self.llm is None else name_of(self.llm)
        reader = model if self.reader == "llm" else self.reader and name_of(self.reader)
        halves = {
            LLM: {"llm": model, "max_tokens": self.max_tokens} if self.prompts else None,
            METHOD: {"reader": reader or DEFAULT} if self.method else None,
        }
        return {half: settings for half, settings in halves.items() if settings}


def respond(
    run: Run, asked: Sequence[Row], rows: Sequence[Row], progress: Callable[[int], None]
) -> Responses:
    """Ask what the output lacks. The controls' unrelated passages come from all `rows`."""
    if run.llm is None and (run.prompts or run.reader == "llm"):
        raise FactmendError(
            "The prompts and --reader llm need a language model: give one as --llm, "
            "for example hf:HuggingFaceTB/SmolLM2-360M-Instruct."
        )
    load = None if run.llm is None else cache(driver_loader(run.llm))
    llm = load and cache(lambda: CachedDriver(load()))
    file = ResponseFile(run.output, run.settings, restart=run.restart)
    entries = file.responses.entries
    with ExitStack() as stack:
        kb = None
        if run.method:
            # The graph is empty, and the model's memory is not asked: only the passages speak.
            empty = Path(stack.enter_context(TemporaryDirectory()), "empty.db")
            reading = load() if load and run.reader == "llm" else None
            kb = stack.enter_context(connect(empty, llm=reading, reader=run.reader))
        for start in range(0, len(asked), run.batch):
            batch = [
                (row, entries.setdefault(row.key, Entry(row.question)))
                for row in asked[start : start + run.batch]
            ]
            if llm and _prompt(run, batch, llm):
                file.save()
            if kb and _answer(kb, batch, rows):
                file.save()
            progress(start + len(batch))
    return file.responses


def _prompt(run: Run, batch: Sequence[tuple[Row, Entry]], llm: Callable[[], Driver]) -> bool:
    # An empty reply may have been the server's failure, and is asked again.
    due = [(row, entry, n) for row, entry in batch for n in run.prompts if not entry.prompts.get(n)]
    if due:
        replies = llm().generate([prompt_for(row, n, run.max_tokens) for row, _, n in due])
        for (_, entry, number), reply in zip(due, replies, strict=True):
            entry.prompts[number] = reply.text
    return bool(due)


def _answer(kb: KnowledgeBase, batch: Sequence[tuple[Row, Entry]], rows: Sequence[Row]) -> bool:
    due = [
        (entry, kind, row.question, passages)
        for row, entry in batch
        for kind, passages in {"": row.passages, **controls(row, rows)}.items()
        if (kind not in entry.controls if kind else entry.method is None)
    ]
    if due:
        questions = [question for _, _, question, _ in due]
        answers = kb.ask_many(questions, passages=[list(passages) for *_, passages in due])
        for (entry, kind, _, passages), answer in zip(due, answers, strict=True):
            if kind:
                entry.controls[kind] = Given.of(answer, passages)
            else:
                entry.method = Given.of(answer, passages)
    return bool(due)
