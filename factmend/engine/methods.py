"""Methods: whole ways of answering."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol, runtime_checkable

from factmend.engine.answer import Answer
from factmend.engine.llm.driver import Driver
from factmend.engine.passages.reading import Reader
from factmend.engine.plan import Item
from factmend.errors import FactmendError
from factmend.graph.view import View


@runtime_checkable
class Method(Protocol):
    def prepare(self, snapshot: View, llm: Driver | None) -> None:
        """Called before the first question on a version, which it may index or train on."""

    def answer(self, items: Sequence[Item]) -> list[Answer]:
        """Answer each question from its own view: that snapshot, perhaps with an overlay."""


@dataclass(frozen=True, slots=True)
class MethodOptions:
    """What a method may be given. With `paper`, it does as its authors' benchmark code does.

    `gpu_index` forces FAISS onto a GPU or the CPU. By default it takes a GPU where there is one.
    """

    planner: Path | None = None
    prompts: Path | None = None
    retriever: Any = None
    detector: Path | None = None
    paper: bool = False
    seed: int = 0
    gpu_index: bool | None = None
    reader: str | Reader | None = None


def _auto_method(options: MethodOptions) -> Method:
    from factmend.engine.auto_method import AutoMethod

    return AutoMethod(options.planner, options.reader)


def _llm_method(options: MethodOptions) -> Method:
    from factmend.engine.llm_method import LlmMethod

    return LlmMethod(options.reader)


def _published(name: str) -> Callable[[MethodOptions], Method]:
    module = f"factmend.engine.published.{name.lower()}"
    return lambda options: getattr(import_module(module), name)(options)


METHODS: dict[str, Callable[[MethodOptions], Method]] = {
    "auto": _auto_method,
    "llm": _llm_method,
    "gwalk": _published("GWalk"),
    "pokemqa": _published("PokeMqa"),
    "mello": _published("Mello"),
    "ice": _published("Ice"),
    "ike": _published("Ike"),
}
ALIASES = {"kgwalk": "gwalk"}
# The options that only some methods take, and which those are.
_TAKEN_BY = {
    "planner": ("auto",),
    "prompts": ("gwalk", "pokemqa", "mello", "ice", "ike"),
    "retriever": ("gwalk", "mello", "ice", "ike"),
    "detector": ("pokemqa",),
    "reader": ("auto", "llm"),
}


def method_name(method: str | None) -> str:
    """The name that a method goes by in results."""
    return ALIASES.get(method or "", method or "auto")


def reads_passages(method: str | Method | None) -> bool:
    """Whether it uses our reader. One of the user's own may read them in its own way."""
    return isinstance(method, str | None) and method_name(method) in _TAKEN_BY["reader"]


def refuse_passages(method: str | Method | None) -> None:
    """A published method would answer as if it had been given none."""
    name = method_name(method) if isinstance(method, str) else None
    if name in METHODS and not reads_passages(name):
        raise FactmendError(f"The method {name} reads no passages: choose auto or llm.")


def options_for(method: str | Method | None, options: MethodOptions) -> MethodOptions:
    """`options` without those that the method does not take, for a run of several methods."""
    name = method_name(method) if isinstance(method, str | None) else None
    others: dict[str, Any] = {option: None for option, by in _TAKEN_BY.items() if name not in by}
    return replace(options, **others)


def method_loader(method: str | Method | None, options: MethodOptions) -> Callable[[], Method]:
    """Check `method` now, and make it only when a question comes."""
    load = _loader(method, options)
    taken = options_for(method, options)
    for option, by in _TAKEN_BY.items():
        if getattr(options, option) is not getattr(taken, option):
            raise FactmendError(
                f"The option {option} is only for the method {' or '.join(by)}: "
                "choose another method, or leave it out."
            )
    return load


def _loader(method: str | Method | None, options: MethodOptions) -> Callable[[], Method]:
    if isinstance(method, str | None):
        if (name := method_name(method)) in METHODS:
            return lambda: METHODS[name](options)
        if plugged := _plug_in(name):
            return plugged
    elif isinstance(method, Method) and not isinstance(method, type):
        return lambda: method
    names = dict.fromkeys([*METHODS, *(point.name for point in _entry_points())])
    raise FactmendError(
        f"There is no method {method!r}: choose {', '.join(names)}, "
        "or give MODULE:CLASS or an object with `prepare` and `answer`."
    )


def _entry_points() -> list[Any]:
    from importlib.metadata import entry_points

    return list(entry_points(group="factmend.methods"))


def _plug_in(name: str) -> Callable[[], Method] | None:
    """A user's class, by its import path or the name of its entry point."""
    paths = (f"{p.module}:{p.attr}" for p in _entry_points() if p.name == name)
    path = name if ":" in name else next(paths, None)
    if path is None:
        return None
    try:
        found = resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise FactmendError(
            f"The method {path!r} cannot be imported ({error}): "
            "check its name, and install its module or put its folder on PYTHONPATH."
        ) from error
    if not (isinstance(found, type) and issubclass(found, Method)):
        raise FactmendError(f"{path!r} is no method: name a class with `prepare` and `answer`.")
    try:
        signature(found).bind()
    except TypeError as error:
        raise FactmendError(
            f"The method {path!r} is made with no arguments: give its class's own defaults."
        ) from error
    return found
