"""A flan-T5 model, run for short replies and for the odds of their first word."""

import inspect
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from factmend.engine.llm.int8 import Int8Linear, to_int8
from factmend.engine.passages.spans import plain_letter
from factmend.errors import ModelError
from factmend.retrieval.models import best_device
from factmend.retrieval.passages.remembered import REMEMBERED

REPLY_TOKENS = 32
BATCH_TOKENS = {"cpu": 2_048, "mps": 4_096, "cuda": 16_384}
# Each is told by its first token, in either case.
OPENINGS = {"yes": ("yes", "Yes"), "no": ("no", "No"), "silent": ("unanswerable", "It's")}


class Written(NamedTuple):
    """The likeliest reply but "unanswerable" and its chance, and the chance of each opening."""

    text: str
    chance: float
    yes: float
    no: float
    silent: float


class Seq2Seq:
    """No prompt is run twice."""

    def __init__(self, name: str) -> None:
        self._device = best_device()
        self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        # T5 overflows in float16.
        model = AutoModelForSeq2SeqLM.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False
        ).eval()
        self._model = _for_cpu(model) if self._device == "cpu" else model.to(self._device)
        self._letters = {token for token in self._tokenizer.get_vocab() if len(token) == 1}
        self._openings = [[self._tokens(word)[0] for word in some] for some in OPENINGS.values()]
        # transformers has renamed this argument.
        takes = inspect.signature(model.forward).parameters
        self._cache_name = "cache" if "cache" in takes else "past_key_values"
        self._known: dict[tuple[str, int], Written] = {}
        self._lock = threading.Lock()

    def write(self, prompts: Sequence[str], most: int = REPLY_TOKENS) -> list[Written]:
        """With `most` at 1 token, only the chances of the openings are of use."""
        with self._lock, torch.inference_mode():
            if len(self._known) > REMEMBERED:
                self._known.clear()
            new = [prompt for prompt in dict.fromkeys(prompts) if (prompt, most) not in self._known]
            rows = [self._tokens(prompt) for prompt in new]
            for batch in self._batches(rows):
                written = self._write([rows[n] for n in batch], most)
                self._known.update(zip([(new[n], most) for n in batch], written, strict=True))
            return [self._known[prompt, most] for prompt in prompts]

    def _tokens(self, text: str) -> list[int]:
        if not text.isascii():
            text = "".join(map(self._spelt, text))
        return list(self._tokenizer(text, verbose=False).input_ids)

    def _spelt(self, letter: str) -> str:
        """T5 has few accented letters, and would leave a hole in "Łódź"."""
        if letter.isascii() or letter in self._letters:
            return letter
        return plain_letter(letter)

    def _batches(self, rows: list[list[int]]) -> Iterator[list[int]]:
        batch: list[int] = []
        for n in sorted(range(len(rows)), key=lambda n: len(rows[n])):
            if batch and (len(batch) + 1) * len(rows[n]) > BATCH_TOKENS[self._device]:
                yield batch
                batch = []
            batch.append(n)
        if batch:
            yield batch

    def _encode(self, rows: list[list[int]]) -> tuple[Any, Any]:
        pad = torch.nn.utils.rnn.pad_sequence
        ids = [torch.tensor(row, device=self._device) for row in rows]
        mask = pad([torch.ones_like(row) for row in ids], batch_first=True)
        encoder = self._model.get_encoder()
        if self._device == "cpu":
            # There, padding costs more than a batch saves.
            return pad([encoder(row[None])[0][0] for row in ids], batch_first=True), mask
        return encoder(pad(ids, batch_first=True), attention_mask=mask)[0], mask

    def _write(self, rows: list[list[int]], most: int) -> list[Written]:
        states, mask = self._encode(rows)
        end, count = self._tokenizer.eos_token_id, len(rows)
        last = mask.new_full((count,), self._model.config.decoder_start_token_id)
        going = torch.arange(count, device=self._device)
        tokens = mask.new_full((count, most), end)
        chance, cache = states.new_ones(count), None
        for place in range(most):
            out = self._model(
                encoder_outputs=(states,),
                attention_mask=mask,
                decoder_input_ids=last[:, None],
                use_cache=True,
                **{self._cache_name: cache},
            )
            odds, cache = out.logits[:, -1].softmax(-1), out[1]
            if not place:
                first = torch.stack([odds[:, some].sum(-1) for some in self._openings], -1)
                odds[:, self._openings[-1][0]] = 0
                odds /= odds.sum(-1, keepdim=True)
            best, last = odds.max(-1)
            tokens[going, place] = last
            chance[going] *= best
            kept = (last != end).nonzero()[:, 0]
            if not len(kept):
                break
            if len(kept) < len(going):
                going, last, states, mask = going[kept], last[kept], states[kept], mask[kept]
                cache.batch_select_indices(kept)
        texts = self._tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return [
            Written(text.strip(), sure, *opening)
            for text, sure, opening in zip(texts, chance.tolist(), first.tolist(), strict=True)
        ]


def _for_cpu(model: Any) -> Any:
    try:
        to_int8(model)
    except ModelError:
        return model
    for layer in list(model.modules()):
        if type(getattr(layer, "act", None)).__name__ == "NewGELUActivation":
            # The same function, in one kernel.
            layer.act = torch.nn.GELU("tanh")
        elif isinstance(layer, Int8Linear):
            # T5 looks at the type of a layer's weight, if it has one.
            layer.weight = None
    return model
