"""A DeBERTa model of natural language inference."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from factmend.engine.llm.int8 import to_int8
from factmend.errors import ModelError
from factmend.retrieval.models import best_device, loading

LABELS = ("entailment", "neutral", "contradiction")
MOST_TOKENS = 512
# On a CPU, padding costs more than a batch saves.
BATCH = {"cpu": 1, "mps": 8, "cuda": 32}


class Deberta:
    def __init__(self, name: str) -> None:
        self._device = best_device()
        with loading(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False
            )
            self._labels = [model.config.label2id[label] for label in LABELS]
        self._model = model.eval().requires_grad_(False).to(self._device)
        if self._device == "cpu":
            with suppress(ModelError):
                to_int8(model.deberta.encoder)
        _keep_positions(model.deberta.encoder)

    def chances(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """Of the `LABELS`, for each text and statement."""
        found: list[list[float]] = []
        size = BATCH[self._device]
        for start in range(0, len(pairs), size):
            texts, statements = zip(*pairs[start : start + size], strict=True)
            inputs = self._tokenizer(
                list(texts),
                list(statements),
                padding=True,
                truncation=True,
                max_length=MOST_TOKENS,
                return_tensors="pt",
            )
            with torch.inference_mode():
                logits = self._model(**inputs.to(self._device)).logits
            found += logits.softmax(-1)[:, self._labels].tolist()
        return found


class _Projection(torch.nn.Module):  # type: ignore[misc]
    """A layer that knows its result for the table of positions."""

    def __init__(self, layer: Any, positions: Any) -> None:
        super().__init__()
        self.layer, self._positions, self._known = layer, positions, layer(positions)

    def forward(self, inputs: Any) -> Any:
        same = (
            inputs.data_ptr() == self._positions.data_ptr()
            and inputs.shape == self._positions.shape
        )
        return self._known if same else self.layer(inputs)


def _keep_positions(encoder: Any) -> None:
    """Each layer projects all 512 positions at every call, which costs more than a short text."""
    positions = encoder.get_rel_embedding()
    encoder.get_rel_embedding = lambda: positions
    for layer in encoder.layer:
        attention = layer.attention.self
        attention.query_proj = _Projection(attention.query_proj, positions[None])
        attention.key_proj = _Projection(attention.key_proj, positions[None])
