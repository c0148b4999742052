"""The `llm` method: the model plans, and the walk runs the plan."""

from collections.abc import Sequence

from factmend.engine.answer import Answer
from factmend.engine.llm.driver import Driver, required
from factmend.engine.llm_planner import LlmPlanner
from factmend.engine.memory import Memory
from factmend.engine.passages.library import Library
from factmend.engine.passages.readers import reader_loader
from factmend.engine.passages.reading import Reader
from factmend.engine.plan import Item
from factmend.engine.ranks import answer_plans
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker
from factmend.retrieval.passages.search import PassageSearch


class LlmMethod:
    def __init__(self, reader: str | Reader | None = None) -> None:
        self._load_reader = reader_loader(reader)
        self._search = PassageSearch()
        self._linker = NearLinker()

    def prepare(self, snapshot: View, llm: Driver | None) -> None:
        llm = required(llm, "llm", "hf:HuggingFaceTB/SmolLM2-360M-Instruct")
        self._planner = LlmPlanner(llm, self._linker)
        self._memory = Memory(llm)
        self._library = Library(self._search, self._load_reader(llm))

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        return answer_plans(items, self._planner.plan(items), self._memory, self._library)
