"""PokeMQA's scope detector, which tells whether an edit answers a single-hop question.

A folder holds its two stages as its authors keep them: `detector-ckpt`, a bi-encoder, and
`dis-ckpt`, a cross-encoder. Theirs have no tokenizer, and none of the `scope_` settings.
"""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from factmend.errors import ModelError
from factmend.graph.spool import pages
from factmend.retrieval.encoder import Vectors
from factmend.retrieval.models import best_device, loading

# Both stages keep an edit from this chance up. The first one's chance is exp(-distance²).
THRESHOLD = 0.5
RADIUS = -math.log(THRESHOLD)

BI_ENCODER, CROSS_ENCODER = "detector-ckpt", "dis-ckpt"
AUTHORS_TOKENIZER = "distilbert/distilbert-base-cased"
# Of the cross-encoder's two classes, the first says that the edit answers the question.
IN_SCOPE = 0
MAX_TOKENS = 256
BATCH = 64

Pair = tuple[str, str]
T = TypeVar("T", str, Pair)


@dataclass(frozen=True, slots=True)
class Stage:
    """A model and its tokenizer. What it gives keeps its gradient, so training shares it."""

    model: Any
    tokenizer: Any

    def vectors(self, texts: Sequence[str]) -> Any:
        inputs, config = self._inputs(texts), self.model.config
        states = self.model(**inputs).last_hidden_state
        if not hasattr(config, "scope_length"):
            return states[:, 0]
        summed = (states * inputs["attention_mask"][..., None]).sum(1)
        return summed / summed.norm(dim=-1, keepdim=True) * config.scope_length

    def logits(self, pairs: Sequence[Pair]) -> Any:
        if getattr(self.model.config, "scope_question_first", False):
            pairs = [(question, sentence) for sentence, question in pairs]
        return self.model(**self._inputs(pairs)).logits

    def _inputs(self, texts: Sequence[T]) -> Any:
        return self.tokenizer(
            list(texts),
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            # A user's "[SEP]" is text.
            split_special_tokens=True,
            return_token_type_ids=getattr(self.model.config, "type_vocab_size", 0) > 1,
            return_tensors="pt",
        ).to(self.model.device)


class ScopeDetector:
    """Threads may share one."""

    def __init__(self, bi_encoder: Stage, cross_encoder: Stage) -> None:
        self._bi_encoder = bi_encoder
        self._cross_encoder = cross_encoder
        self._lock = threading.Lock()

    @classmethod
    def load(cls, folder: Path) -> "ScopeDetector":
        if not holds_detector(folder):
            raise ModelError(
                f"There is no scope detector in {folder}: name the folder that holds "
                f"{BI_ENCODER} and {CROSS_ENCODER}, or run 'factmend train --scope-detector'."
            )
        from transformers import AutoModel, AutoModelForSequenceClassification

        return cls(
            _stage(AutoModel, folder / BI_ENCODER),
            _stage(AutoModelForSequenceClassification, folder / CROSS_ENCODER),
        )

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Stage one keeps the edits whose squared distance from a question is at most RADIUS."""
        stage = self._bi_encoder
        return self._run(stage.vectors, texts, stage.model.config.hidden_size)

    def confirm(self, pairs: Sequence[Pair]) -> list[float]:
        """Stage two: for each sentence and question, the chance that the one answers the other."""
        chances = self._run(lambda batch: self._cross_encoder.logits(batch).softmax(-1), pairs, 2)
        return [float(chance) for chance in chances[:, IN_SCOPE]]

    def _run(self, model: Callable[[list[T]], Any], inputs: Sequence[T], width: int) -> Vectors:
        import torch

        rows = np.empty((len(inputs), width), np.float32)
        by_length = sorted(range(len(inputs)), key=lambda at: len("".join(inputs[at])))
        with self._lock, torch.inference_mode():
            for places in pages(by_length, BATCH):
                rows[places] = model([inputs[at] for at in places]).cpu().numpy()
        return rows


def holds_detector(folder: Path) -> bool:
    try:
        return all((folder / s / "config.json").is_file() for s in (BI_ENCODER, CROSS_ENCODER))
    except OSError:
        return False


def _stage(kind: Any, folder: Path) -> Stage:
    import torch
    from transformers import AutoTokenizer

    with loading(str(folder)):
        # `weights_only` lets a pickled checkpoint hold tensors, and nothing that runs.
        model, info = kind.from_pretrained(
            folder,
            dtype=torch.float32,
            weights_only=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if info["missing_keys"] or (folder.name == CROSS_ENCODER and model.config.num_labels != 2):
        raise ModelError(f"{folder} does not hold that stage of a scope detector: train it again.")
    has_own = any((folder / file).is_file() for file in ("tokenizer.json", "vocab.txt"))
    with loading(name := str(folder) if has_own else AUTHORS_TOKENIZER):
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not has_own and len(tokenizer) != model.config.vocab_size:
        raise ModelError(f"{folder} has no tokenizer: save the one that it was trained with there.")
    return Stage(model.to(best_device()).eval(), tokenizer)
