"""From `kind:NAME[,key=value...]` to a driver."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factmend.engine.llm.driver import Driver
from factmend.errors import ModelError


@dataclass(frozen=True, slots=True)
class Option:
    """`form` is a regular expression for its value, and `wanted` says the same in words."""

    wanted: str
    form: str
    convert: Callable[[str], object] = str


def _one_of(*words: str) -> Option:
    return Option(f"one of {', '.join(words)}", "|".join(words))


def _hugging_face(name: str, **options: Any) -> Driver:
    from factmend.engine.llm.huggingface import HuggingFaceDriver

    return HuggingFaceDriver.load(name, **options)


def _openai(name: str, **options: Any) -> Driver:
    from factmend.engine.llm.openai_driver import OpenAIDriver

    return OpenAIDriver.load(name, **options)


def _vllm(name: str, **options: Any) -> Driver:
    from factmend.engine.llm.vllm_driver import VllmDriver

    return VllmDriver.load(name, **options)


_COUNT = Option("a whole number from 1", r"[1-9]\d{0,8}", int)
_NUMBER = Option("a whole number from 0", r"\d{1,9}", int)
_FLAG = Option("true or false", "true|false", lambda value: value == "true")
_WORD = Option("a name", r"[\w./-]+")

DRIVERS: dict[str, Callable[..., Driver]] = {"hf": _hugging_face, "openai": _openai, "vllm": _vllm}
OPTIONS: dict[str, dict[str, Option]] = {
    "hf": {
        "dtype": _one_of("float32", "bfloat16", "float16", "int8"),
        "device": Option("a device such as cpu, mps, cuda or cuda:1", r"[a-z]+(:\d+)?"),
    },
    "openai": {
        # Results record this string, so it may hold no password.
        "base_url": Option(
            "an address such as http://localhost:8000/v1, with no password or query",
            r"https?://[^\s@?#]+",
        ),
        "timeout": Option("a number of seconds above 0", r"(?=.*[1-9])\d{1,6}(\.\d+)?", float),
        "concurrency": Option("a whole number from 1 to 999", r"[1-9]\d{0,2}", int),
        "retries": _NUMBER,
        "thinking_tokens": _NUMBER,
    },
    "vllm": {
        "tensor_parallel_size": _COUNT,
        "pipeline_parallel_size": _COUNT,
        "gpu_memory_utilization": Option(
            "above 0 and at most 1", r"0?\.0*[1-9]\d*|1(\.0+)?", float
        ),
        "max_model_len": _COUNT,
        "max_num_seqs": _COUNT,
        "dtype": _one_of("auto", "float32", "bfloat16", "float16"),
        "quantization": _WORD,
        "revision": _WORD,
        "enable_prefix_caching": _FLAG,
        "enforce_eager": _FLAG,
    },
}
# The names that the published methods' own commands take.
ALIASES = {
    "vicuna-7b": "hf:lmsys/vicuna-7b-v1.5",
    "mistral-7b": "hf:mistralai/Mistral-7B-Instruct-v0.2",
    "llama3-8b": "hf:meta-llama/Meta-Llama-3-8B",
}


def driver_loader(llm: str | Driver) -> Callable[[], Driver]:
    """Check `llm` now, and load its model only when that is needed."""
    if isinstance(llm, Driver) and not isinstance(llm, type):
        return lambda: llm
    if not isinstance(llm, str):
        raise ModelError("llm must be a string such as hf:NAME, or an object with `generate`.")
    kind, name, options = named_model(llm)
    return lambda: DRIVERS[kind](name, **options)


def named_model(llm: str) -> tuple[str, str, dict[str, Any]]:
    """Its kind, its name and its options."""
    model, *settings = re.split(r",\s*(?=[\w-]+=)", llm)
    kind, _, name = ALIASES.get(model, model).partition(":")
    if kind not in DRIVERS or not name:
        forms = " or ".join(f"{known}:NAME" for known in DRIVERS)
        raise ModelError(
            f"{model!r} names no model that factmend can run: write it as {forms}, "
            "for example hf:HuggingFaceTB/SmolLM2-360M-Instruct."
        )
    if "," in name and not Path(name).is_dir():
        raise ModelError(f"Write each option after the model's name as key=value. {_known(kind)}")
    return kind, name, _options(kind, settings)


def _options(kind: str, settings: list[str]) -> dict[str, object]:
    """A refusal never repeats a value, which may be a password."""
    options: dict[str, object] = {}
    for setting in settings:
        key, _, value = setting.partition("=")
        option = OPTIONS[kind].get(key)
        if option is None:
            raise ModelError(f"{key!r} is not an option. {_known(kind)}")
        if key in options:
            raise ModelError(f"The option {key} is given twice: give it once.")
        if not re.fullmatch(option.form, value, re.ASCII):
            raise ModelError(f"The option {key} of {kind}: must be {option.wanted}.")
        options[key] = option.convert(value)
    return options


def _known(kind: str) -> str:
    return f"The options of {kind}: are {', '.join(OPTIONS[kind])}."
