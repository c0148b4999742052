"""Questions that arrive together, answered together and off the event loop."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from factmend.client.hosting import reading_key
from factmend.client.knowledge_base import KnowledgeBase
from factmend.engine.answer import Answer
from factmend.graph.store import StoreError
from factmend.server.replies import Refusal
from factmend.server.settings import Settings

# After a batch, the next waits for this share of its time, and at most so many seconds.
LINGER, LONGEST_LINGER = 0.2, 0.05
TICK = 0.001

Passages = Sequence[object] | None
_Outcome = list[Answer] | Exception


@dataclass(frozen=True, slots=True)
class _Asked:
    """One request's questions. They share a version, and a failure."""

    kb: KnowledgeBase
    questions: Sequence[str]
    passages: Sequence[Passages]
    future: "asyncio.Future[list[Answer]]"


class Asker:
    """What arrives while one batch runs is the next, with what comes just after it.

    A batch reads the head as it starts, so no answer is older than its question.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._waiting: list[_Asked] = []
        self._count = 0
        self._worker: asyncio.Task[None] | None = None
        # The engine answers one batch at a time, and must not wait for a thread behind writes.
        self._thread = ThreadPoolExecutor(1, "factmend-asker")

    async def ask(self, kb: KnowledgeBase, question: str, passages: Passages = None) -> Answer:
        return (await self.ask_many(kb, [question], [passages]))[0]

    async def ask_many(
        self,
        kb: KnowledgeBase,
        questions: Sequence[str],
        passages: Sequence[Passages] | None = None,
    ) -> list[Answer]:
        most = min(self._settings.max_questions, self._settings.max_waiting)
        if len(questions) > most:
            raise Refusal(413, f"A request may have {most:,} questions: send them in parts.")
        if passages is not None and len(passages) != len(questions):
            raise Refusal(
                400, f"passages must hold a list for each of the {len(questions):,} questions."
            )
        if not questions:
            return []
        if self._count + len(questions) > self._settings.max_waiting:
            raise Refusal(429, "Too many questions are waiting: try again.")
        future: asyncio.Future[list[Answer]] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Asked(kb, questions, passages or [None] * len(questions), future))
        self._count += len(questions)
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await future

    async def close(self) -> None:
        if self._worker:
            await self._worker
        self._thread.shutdown()

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            if not (batch := self._next_batch()):
                continue
            start = loop.time()
            outcomes = await loop.run_in_executor(self._thread, _answer, batch)
            for asked, outcome in zip(batch, outcomes, strict=True):
                if asked.future.done():
                    continue
                if isinstance(outcome, Exception):
                    asked.future.set_exception(outcome)
                else:
                    asked.future.set_result(outcome)
            await self._linger(len(batch), min((loop.time() - start) * LINGER, LONGEST_LINGER))

    async def _linger(self, answered: int, seconds: float) -> None:
        """Those just answered often ask again at once, and one large batch is the cheapest."""
        loop, expected = asyncio.get_running_loop(), len(self._waiting) + answered
        end = loop.time() + seconds * (expected > 1)
        while loop.time() < end and len(self._waiting) < expected:
            if self._count >= self._settings.max_questions:
                return
            await asyncio.sleep(TICK)

    def _next_batch(self) -> list[_Asked]:
        """The request that has waited longest, and those that read the same version."""
        key, room = reading_key(self._waiting[0].kb), self._settings.max_questions
        batch, rest = [], []
        for asked in self._waiting:
            if len(asked.questions) <= room and reading_key(asked.kb) == key:
                room -= len(asked.questions)
                self._count -= len(asked.questions)
                batch.append(asked)
            else:
                rest.append(asked)
        self._waiting = rest
        return [asked for asked in batch if not asked.future.done()]


def _answer(batch: list[_Asked]) -> list[_Outcome]:
    """A batch that fails is halved, until each request that is to blame stands alone."""
    try:
        answers = iter(
            batch[0].kb.ask_many(
                [question for asked in batch for question in asked.questions],
                passages=[given for asked in batch for given in asked.passages],
            )
        )
    # A driver or a method may be the owner's own, and raise anything.
    except Exception as error:
        if len(batch) == 1 or isinstance(error, StoreError):
            return [error] * len(batch)
        half = len(batch) // 2
        return _answer(batch[:half]) + _answer(batch[half:])
    return [[next(answers) for _ in asked.questions] for asked in batch]
