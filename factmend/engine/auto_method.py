"""The `auto` method: the encoder plans, and the LLM, if there is one, where that is unsure."""

from collections.abc import Sequence
from pathlib import Path

from factmend.engine.answer import Answer
from factmend.engine.encoder import weights
from factmend.engine.encoder.planner import EncoderPlanner
from factmend.engine.llm.driver import Driver
from factmend.engine.llm_planner import LlmPlanner
from factmend.engine.memory import Memory
from factmend.engine.passages.library import Library
from factmend.engine.passages.readers import reader_loader
from factmend.engine.passages.reading import Reader
from factmend.engine.plan import Item, Plan
from factmend.engine.planner_files import stamped_planner
from factmend.engine.ranks import answer_plans
from factmend.engine.start import Span, Start
from factmend.graph.view import View
from factmend.retrieval.linker import NearLinker
from factmend.retrieval.passages.search import PassageSearch

# A plan that is less likely than this to be what the question means is not walked.
THRESHOLD = 0.5
# With an LLM, that plans in its place below this. Above it, on the development questions, a small
# model's plan was right no more often than the encoder's, and took a hundred times as long.
THRESHOLD_WITH_LLM = 0.25


class AutoMethod:
    """`planner` is a file of weights. With none, the graph's own are used, or else the shipped."""

    def __init__(self, planner: Path | None = None, reader: str | Reader | None = None) -> None:
        self._load_reader = reader_loader(reader)
        self._search = PassageSearch()
        self._file = planner
        self._linker = NearLinker()
        self._loaded: tuple[Path, int] | None = None

    def prepare(self, snapshot: View, llm: Driver | None) -> None:
        file, _ = found = stamped_planner(snapshot, self._file)
        if found != self._loaded:
            self._encoder = EncoderPlanner(weights.load(file), self._linker)
            self._loaded = found
        self._fallback = LlmPlanner(llm, self._linker) if llm else None
        self._memory = Memory(llm) if llm else None
        self._library = Library(self._search, self._load_reader(llm))

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        first = self._encoder.plan(items)
        least = THRESHOLD_WITH_LLM if self._fallback else THRESHOLD
        plans = [plan if (plan.confidence or 0) >= least else None for plan in first]
        if self._fallback and (unsure := [at for at, plan in enumerate(plans) if plan is None]):
            starts = {n: s for n, at in enumerate(unsure) if (s := _start(items[at], first[at]))}
            second = self._fallback.plan([items[at] for at in unsure], starts)
            for at, plan in zip(unsure, second, strict=True):
                plans[at] = plan
        return answer_plans(items, plans, self._memory, self._library)


def _start(item: Item, plan: Plan) -> Start | None:
    """Where the encoder is unsure, that is nearly always of the steps and not of the name."""
    if len(plan.paths) != 1 or item.question.count(name := plan.paths[0].start) != 1:
        return None
    at = item.question.index(name)
    return Start(Span(name, at, at + len(name)), plan.paths[0].entities)
