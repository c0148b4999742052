"""A BERT's files, read without `transformers`, whose import takes longer than an answer.

Two things run them. The planner's encoder pads its texts, as its upper layers are trained and its
heads read whole batches. The passages' `MiniLM` is only ever run, and so lays texts end to end.
"""

import json
from pathlib import Path
from typing import NamedTuple

from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from factmend.retrieval.models import model_file


class BertFiles(NamedTuple):
    config: dict[str, int]
    weights: dict[str, Tensor]
    tokenizer: Tokenizer


def read_bert(name: str, most_tokens: int, device: str = "cpu") -> BertFiles:
    """Texts are cut to `most_tokens`: of a pair, the longer one first."""
    config = json.loads(Path(model_file(name, "config.json")).read_bytes())
    stored = load_file(model_file(name, "model.safetensors"), device=device)
    weights = {key.removeprefix("bert."): value for key, value in stored.items()}
    tokenizer = Tokenizer.from_file(model_file(name, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    # A user's "[SEP]" is text.
    tokenizer.encode_special_tokens = True
    return BertFiles(config, weights, tokenizer)
