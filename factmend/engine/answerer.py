"""A method and its model, each loaded at the first question and kept."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from factmend.engine.answer import Answer
from factmend.engine.briefing.brief import Brief, Turn
from factmend.engine.llm.cache import CachedDriver
from factmend.engine.llm.driver import Driver, Prompt, Reply, checked_replies
from factmend.engine.llm.registry import driver_loader
from factmend.engine.methods import (
    Method,
    MethodOptions,
    method_loader,
    reads_passages,
    refuse_passages,
)
from factmend.engine.passages.readers import LLM, preload_reading, reader_loader
from factmend.engine.passages.reading import Reader
from factmend.engine.plan import Item
from factmend.errors import FactmendError
from factmend.graph.view import View

if TYPE_CHECKING:
    from factmend.engine.briefing.briefer import Briefer


class Answerer:
    """It serves one graph. Threads take turns, as a method is prepared for just one version."""

    def __init__(
        self,
        llm: str | Driver | None,
        method: str | Method | None,
        options: MethodOptions | None = None,
        *,
        cold: bool = False,
    ) -> None:
        """With `cold`, the model's replies from earlier runs are not used."""
        self._cold = cold
        self.given_llm = llm
        self._load_llm = None if llm is None else driver_loader(llm)
        self._named, self._options = method, options or MethodOptions()
        self._load_method = method_loader(method, self._options)
        self._load_reader = reader_loader(self._options.reader)
        if llm is None:
            # It loads nothing, but refuses at once a reader that needs an LLM.
            self._load_reader(None)
        self._prepared_for: str | View | None = None
        self._lock = threading.RLock()
        # A brief must not wait for a model's reply.
        self._briefing = threading.Lock()

    @cached_property
    def llm(self) -> CachedDriver | None:
        return None if self._driver is None else CachedDriver(self._driver, cold=self._cold)

    @cached_property
    def _driver(self) -> Driver | None:
        return self._load_llm() if self._load_llm else None

    @cached_property
    def reader(self) -> Reader:
        return self._load_reader(self.llm if self._options.reader == LLM else None)

    @cached_property
    def _method(self) -> Method:
        return self._load_method()

    @cached_property
    def _briefer(self) -> "Briefer":
        from factmend.engine.briefing.briefer import Briefer

        return Briefer(self._options.planner)

    def brief(self, snapshot: View, turns: Sequence[Turn]) -> Brief:
        with self._briefing:
            return self._briefer.brief(snapshot, turns)

    def write(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Past the cache, which would keep people's chats on the disk."""
        with self._lock:
            assert self._driver is not None
            return checked_replies(self._driver, prompts)

    def forget(self) -> None:
        """Prepare again at the next question, as the planner's weights have changed."""
        with self._lock:
            self._prepared_for = None

    def prepare(self, snapshot: View) -> None:
        """What the first question on a version does anyway, for a caller that times it apart."""
        # A dry run has its head's version, and other facts.
        key = snapshot if snapshot.overlay else snapshot.version
        with self._lock:
            if self._prepared_for != key:
                self._prepared_for = None
                self._method.prepare(snapshot, self.llm)
                self._prepared_for = key

    def preload(self, snapshot: View) -> None:
        """Load now the models that a question would, so that a wrong name fails at once."""
        self.prepare(snapshot)
        if reads_passages(self._named):
            preload_reading(self.reader)

    def answer(self, snapshot: View, items: Sequence[Item]) -> list[Answer]:
        if any(item.passages for item in items):
            refuse_passages(self._named)
        with self._lock:
            self.prepare(snapshot)
            answers = self._method.answer(items)
        is_list = isinstance(answers, list) and all(isinstance(a, Answer) for a in answers)
        if not is_list or len(answers) != len(items):
            raise FactmendError("A method must return a list of one factmend.Answer for each item.")
        return answers
