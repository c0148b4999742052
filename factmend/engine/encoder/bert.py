"""The public encoder under the planner.

A test holds its vectors to those of `sentence-transformers`.
"""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from factmend.retrieval.bert_files import read_bert

BASE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384
MAX_TOKENS = 128

_PARTS = {
    "out": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "second_norm": "output.LayerNorm",
}


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.attend: nn.Module = nn.Linear(width, 3 * width)
        self.out: nn.Module = nn.Linear(width, width)
        self.up: nn.Module = nn.Linear(width, inner)
        self.down: nn.Module = nn.Linear(inner, width)
        self.first_norm = nn.LayerNorm(width, 1e-12)
        self.second_norm = nn.LayerNorm(width, 1e-12)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        query, key, value = (
            self.attend(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        seen = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        states = self.first_norm(states + self.out(seen.transpose(1, 2).flatten(2)))
        return self.second_norm(states + self.down(functional.gelu(self.up(states))))


class Tokens(NamedTuple):
    """One text's word pieces: where each stands, and whether it opens with a capital."""

    ids: list[int]
    offsets: list[tuple[int, int]]
    capitals: list[bool]
    is_cut: bool


class Bert(nn.Module):
    """Frozen."""

    def __init__(self) -> None:
        super().__init__()
        config, stored, self._tokenizer = read_bert(BASE, MAX_TOKENS)
        places = stored["embeddings.position_embeddings.weight"]
        self.words = nn.Buffer(stored["embeddings.word_embeddings.weight"])
        self.places = nn.Buffer(places + stored["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.norm.load_state_dict(
            {p: stored[f"embeddings.LayerNorm.{p}"] for p in ("weight", "bias")}
        )
        self.layers = nn.ModuleList(
            _layer(stored, f"encoder.layer.{number}", config)
            for number in range(config["num_hidden_layers"])
        )
        self.requires_grad_(False)

    def tokens(self, texts: list[str]) -> list[Tokens]:
        encoded = self._tokenizer.encode_batch(texts) if len(texts) > 1 else None
        found = []
        for text, pieces in zip(texts, encoded or map(self._tokenizer.encode, texts), strict=True):
            offsets = pieces.offsets
            capitals = [text[start:end][:1].isupper() for start, end in offsets]
            found.append(Tokens(pieces.ids, offsets, capitals, bool(pieces.overflowing)))
        return found

    def pad(self, rows: list[list[int]] | list[list[bool]]) -> Tensor:
        longest = max(map(len, rows))
        padded = [[*row, *[0] * (longest - len(row))] for row in rows]
        return torch.tensor(padded, dtype=torch.long, device=self.words.device)

    def forward(self, ids: Tensor, depth: int | None = None) -> Tensor:
        """The states after `depth` layers. The id 0 is padding."""
        states = self.norm(self.words[ids] + self.places[: ids.shape[1]])
        mask = ids > 0
        for layer in list(self.layers)[:depth]:
            states = layer(states, mask)
        return states


@cache
def shared_bert(device: str) -> Bert:
    bert: Bert = Bert().to(device).eval()
    return bert


def _layer(stored: dict[str, Tensor], prefix: str, config: dict[str, int]) -> Layer:
    state: dict[str, Tensor] = {}
    for kind in ("weight", "bias"):
        state |= {
            f"{ours}.{kind}": stored[f"{prefix}.{name}.{kind}"] for ours, name in _PARTS.items()
        }
        parts = (f"{prefix}.attention.self.{part}.{kind}" for part in ("query", "key", "value"))
        state[f"attend.{kind}"] = torch.cat([stored[part] for part in parts])
    layer = Layer(WIDTH, config["intermediate_size"], config["num_attention_heads"])
    layer.load_state_dict(state, assign=True)
    return layer
