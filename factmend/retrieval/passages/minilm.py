"""The small BERT that embeds passages, and the one that reranks them.

The texts of a batch lie end to end, so nothing is spent on padding, and a text's result does not
depend on the others. A test holds the results to those of `transformers`.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from tokenizers import Encoding
from torch.nn import functional

from factmend.retrieval.bert_files import read_bert
from factmend.retrieval.models import best_device

# On a CPU, about as many as keep a layer's work within the cache.
TOKENS_AT_ONCE = {"cpu": 512, "cuda": 32_768, "mps": 8_192}


class MiniLM:
    def __init__(self, name: str, most_tokens: int) -> None:
        self._device = best_device()
        config, self.weights, self._tokenizer = read_bert(name, most_tokens, self._device)
        self._heads = config["num_attention_heads"]
        self._layers = [f"encoder.layer.{n}." for n in range(config["num_hidden_layers"])]

    def means(self, texts: Sequence[str]) -> Any:
        """For each text, the mean of its tokens' states."""
        rows = []
        for batch in self._batches(texts):
            states = self._run(batch, only_first=False)
            rows += [part.mean(0) for part in states.split([len(one) for one in batch])]
        return torch.stack(rows)

    def firsts(self, pairs: Sequence[tuple[str, str]]) -> Any:
        """For each pair, the state of its first token."""
        return torch.cat([self._run(batch, only_first=True) for batch in self._batches(pairs)])

    def linear(self, name: str, rows: Any) -> Any:
        return functional.linear(rows, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _batches(self, texts: Sequence[Any]) -> Iterator[list[Encoding]]:
        batch: list[Encoding] = []
        size = 0
        for text in texts:
            parts = [text] if isinstance(text, str) else text
            # The tokenizer refuses a lone surrogate.
            first, *second = (part.encode(errors="replace").decode() for part in parts)
            batch.append(self._tokenizer.encode(first, second[0] if second else None))
            if (size := size + len(batch[-1])) >= TOKENS_AT_ONCE[self._device]:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _run(self, batch: list[Encoding], *, only_first: bool) -> Any:
        lengths = [len(one) for one in batch]
        columns = {
            "word": [id for one in batch for id in one.ids],
            "token_type": [id for one in batch for id in one.type_ids],
            "position": [place for length in lengths for place in range(length)],
        }
        ids = {kind: torch.tensor(column, device=self._device) for kind, column in columns.items()}
        with torch.inference_mode():
            states = sum(self.weights[f"embeddings.{k}_embeddings.weight"][ids[k]] for k in ids)
            states = self._norm("embeddings", states)
            for layer in self._layers:
                if only_first and layer == self._layers[-1]:
                    wanted = states[ids["position"] == 0]
                    return self._layer(layer, wanted, [1] * len(batch), states, lengths)
                states = self._layer(layer, states, lengths, states, lengths)
        return states

    def _layer(
        self, layer: str, wanted: Any, counts: list[int], states: Any, lengths: list[int]
    ) -> Any:
        """The next states of the `wanted` tokens, of which each text has its count."""

        def by_text(part: str, rows: Any, sizes: list[int]) -> Any:
            heads = self.linear(f"{layer}attention.self.{part}", rows)
            return heads.view(1, len(rows), self._heads, -1).transpose(1, 2).split(sizes, 2)

        seen = map(
            functional.scaled_dot_product_attention,
            by_text("query", wanted, counts),
            by_text("key", states, lengths),
            by_text("value", states, lengths),
        )
        joined = torch.cat([one[0].transpose(0, 1).flatten(1) for one in seen])
        joined = self.linear(f"{layer}attention.output.dense", joined).add_(wanted)
        joined = self._norm(f"{layer}attention.output", joined)
        inner = functional.gelu(self.linear(f"{layer}intermediate.dense", joined))
        return self._norm(f"{layer}output", self.linear(f"{layer}output.dense", inner).add_(joined))

    def _norm(self, name: str, rows: Any) -> Any:
        weight, bias = (self.weights[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return functional.layer_norm(rows, weight.shape, weight, bias, 1e-12)
