"""Methods: whole ways of answering."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from factmend.engine.answer import Answer
from factmend.engine.llm.driver import Driver
from factmend.engine.plan import Item
from factmend.errors import FactmendError
from factmend.graph.view import View


@runtime_checkable
class Method(Protocol):
    def prepare(self, snapshot: View, llm: Driver | None) -> None:
        """Called before the first question on a version, which it may index or train on."""

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        """Answer each question from its own view: that snapshot, perhaps with an overlay."""


def _auto_method(planner: Path | None = None) -> Method:
    from factmend.engine.auto_method import AutoMethod

    return AutoMethod(planner)


def _llm_method() -> Method:
    from factmend.engine.llm_method import LlmMethod

    return LlmMethod()


METHODS: dict[str, Callable[[], Method]] = {"auto": _auto_method, "llm": _llm_method}


def method_loader(method: str | Method | None, planner: Path | None) -> Callable[[], Method]:
    """Check `method` now, and import it only when a question comes."""
    if planner:
        if method not in (None, "auto"):
            raise FactmendError("Only the method auto has a planner's weights: leave one out.")
        return lambda: _auto_method(planner)
    if isinstance(method, Method):
        return lambda: method
    if not isinstance(method, str | None) or (method or "auto") not in METHODS:
        raise FactmendError(
            f"There is no method {method!r}: choose {' or '.join(METHODS)}, "
            "or give an object with `prepare` and `answer`."
        )
    return METHODS[method or "auto"]
