"""Reading with an extractive model, which points at the answer. It cannot say yes or no."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from factmend.engine.passages.asking import wants_yes_or_no
from factmend.engine.passages.evidence import evidence_of
from factmend.engine.passages.reading import Asked, Finding
from factmend.engine.passages.spans import located
from factmend.retrieval.models import best_device
from factmend.retrieval.passages.remembered import REMEMBERED

MOST_TOKENS = 512
# In characters: with the question, about as many as those tokens hold.
MOST_SHOWN = 1_600
ANSWER_TOKENS = 30


class SpanReader:
    def __init__(self, name: str) -> None:
        model = AutoModelForQuestionAnswering.from_pretrained(name, trust_remote_code=False)
        self._model = model.eval().to(best_device())
        self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        self._best = lru_cache(REMEMBERED)(self._point)
        self._lock = threading.Lock()

    def read(self, asked: Sequence[Asked]) -> list[Finding | None]:
        found: list[Finding | None] = []
        for shown in (evidence_of(one, MOST_SHOWN) for one in asked):
            is_read = shown.lines and not wants_yes_or_no(shown.question)
            span, chance = self._best(shown.question, shown.text) if is_read else ("", 0.0)
            found.append(located(span, shown, chance))
        return found

    def _point(self, question: str, text: str) -> tuple[str, float]:
        with self._lock, torch.inference_mode():
            encoded = self._tokenizer(
                question,
                text,
                truncation=True,
                max_length=min(MOST_TOKENS, self._tokenizer.model_max_length),
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            offsets = encoded.pop("offset_mapping")[0].tolist()
            # The first token stands for no answer.
            is_barred = torch.tensor([False, *(part != 1 for part in encoded.sequence_ids()[1:])])
            out = self._model(**encoded.to(self._model.device))
        starts, ends = (
            logits[0].float().cpu().masked_fill(is_barred, -torch.inf).softmax(0)
            for logits in (out.start_logits, out.end_logits)
        )
        odds = torch.outer(starts, ends).triu().tril(ANSWER_TOKENS)
        odds[0, 1:] = 0
        start, end = divmod(int(odds.argmax()), len(odds))
        return text[offsets[start][0] : offsets[end][1]] if start else "", float(odds[start, end])
