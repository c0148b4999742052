"""From `kind:NAME` to a driver."""

from collections.abc import Callable

from factmend.engine.llm.driver import Driver
from factmend.errors import ModelError


def _hugging_face(name: str) -> Driver:
    from factmend.engine.llm.huggingface import HuggingFaceDriver

    return HuggingFaceDriver.load(name)


DRIVERS: dict[str, Callable[[str], Driver]] = {"hf": _hugging_face}


def driver_loader(llm: str | Driver) -> Callable[[], Driver]:
    """Check `llm` now, and load its model only when that is needed."""
    if isinstance(llm, Driver):
        return lambda: llm
    if not isinstance(llm, str):
        raise ModelError("llm must be a string such as hf:NAME, or an object with `generate`.")
    kind, _, name = llm.partition(":")
    if kind not in DRIVERS or not name:
        forms = " or ".join(f"{known}:NAME" for known in DRIVERS)
        raise ModelError(
            f"{llm!r} names no model that factmend can run: write it as {forms}, "
            "for example hf:HuggingFaceTB/SmolLM2-360M-Instruct."
        )
    return lambda: DRIVERS[kind](name)
