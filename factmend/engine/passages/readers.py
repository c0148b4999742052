"""Choosing a reader. No model is loaded until something has to be read."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache

from factmend.engine.llm.driver import Driver
from factmend.engine.passages.llm_reader import LlmReader
from factmend.engine.passages.local_reader import LocalReader
from factmend.engine.passages.reading import Asked, Finding, Judge, Reader
from factmend.errors import FactmendError, ModelError
from factmend.retrieval.models import loading
from factmend.retrieval.passages.meanings import embed
from factmend.retrieval.passages.reranker import shared_reranker

DEFAULT = "google/flan-t5-large"
LLM = "llm"
MODELS_KEPT = 3


class NamedReader:
    """A local model by its name or folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._loaded: Reader | None = None
        self._lock = threading.Lock()

    @property
    def loaded(self) -> Reader:
        with self._lock:
            self._loaded = self._loaded or _load(self.name)
            return self._loaded

    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        return self.loaded.read(asked) if asked else []


class OwnReader:
    """The caller's, whose replies are checked."""

    def __init__(self, reader: Reader) -> None:
        self.name = str(getattr(reader, "name", type(reader).__qualname__))
        self._reader = reader

    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        found = list(self._reader.read(asked) or ()) if asked else []
        if len(found) != len(asked) or not all(map(_is_cited, found, asked)):
            raise ModelError(
                f"The reader {self.name} must return, for each question, None or a Finding "
                "that cites a sentence of its passages."
            )
        return found


def reader_loader(choice: str | Reader | None) -> Callable[[Driver | None], Reader]:
    """None is the default model, and "llm" the driver that the result is called with."""
    if choice == LLM:
        return _with_llm
    name = os.fspath(choice) if isinstance(choice, os.PathLike) else choice
    if name is None or (isinstance(name, str) and name.strip()):
        return lambda llm: _named(DEFAULT if name is None else name)
    if isinstance(choice, str | type) or not callable(getattr(choice, "read", None)):
        raise FactmendError(
            f"{choice!r} is no reader: give a model's name or folder, 'llm', "
            "or an object with a method read."
        )
    assert isinstance(choice, Reader)
    return lambda llm: choice if isinstance(choice, NamedReader) else OwnReader(choice)


def loaded(reader: Reader) -> Reader:
    """One that is named shows what else it offers only once it is loaded."""
    return reader.loaded if isinstance(reader, NamedReader) else reader


def judge_of(reader: Reader) -> Judge | None:
    """The reader, if it has a checker."""
    return model if isinstance(model := loaded(reader), Judge) else None


def preload_reading(reader: Reader) -> None:
    """The reader's models, and those that search. Each loads at its first text."""
    text = "A model is loaded."
    if judge := judge_of(reader):
        judge.stances([(text, text)])
    shared_reranker().scores([(text, text)])
    embed([text])


def _with_llm(llm: Driver | None) -> Reader:
    if llm is None:
        raise FactmendError("The reader 'llm' needs a language model: give one as llm= or --llm.")
    return LlmReader(llm)


_named = lru_cache(MODELS_KEPT)(NamedReader)


def _load(name: str) -> Reader:
    from transformers import AutoConfig

    from factmend.engine.passages.seq2seq import Seq2Seq
    from factmend.engine.passages.span_reader import SpanReader

    with loading(name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        is_extractive = any("QuestionAnswering" in kind for kind in config.architectures or ())
        if config.model_type == "t5" and not is_extractive:
            return LocalReader(Seq2Seq(name))
        if is_extractive:
            return SpanReader(name)
    raise ModelError(
        f"The model {name!r} is no reader: choose a flan-t5 or extractive question-answering "
        "model, or give it as llm= with reader='llm'."
    )


def _is_cited(found: object, asked: Asked) -> bool:
    if not isinstance(found, Finding):
        return found is None
    return bool(found.text and found.citations) and all(
        cited.passage in asked.passages and 0 <= cited.sentence < len(cited.passage.sentences)
        for cited in found.citations
    )
