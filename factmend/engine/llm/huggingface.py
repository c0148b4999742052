"""The `hf:` driver: any causal or seq2seq model, in process, through `transformers`."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from factmend.engine.llm.chat import Chat, common_length
from factmend.engine.llm.constraints import ChoiceDecoding, Decoding, PatternDecoding
from factmend.engine.llm.driver import Prompt, Reply
from factmend.engine.llm.packed import PackedRunner
from factmend.engine.llm.padded import PaddedRunner
from factmend.errors import ModelError
from factmend.graph.spool import pages
from factmend.retrieval.models import best_device, loading

BATCH = 24


class HuggingFaceDriver:
    """Takes a ready model and its tokenizer. `load` makes both from a name or a folder."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.name = f"hf:{model.name_or_path}"
        self._tokenizer = tokenizer
        self._is_seq2seq = bool(model.config.is_encoder_decoder)
        self._chat = Chat(tokenizer, self._is_seq2seq)
        self._stops = _stop_tokens(model, tokenizer)
        self._context: int = getattr(model.config.get_text_config(), "max_position_embeddings", 0)
        self._lock = threading.Lock()
        packed = PackedRunner(model.eval())
        with torch.inference_mode():
            self.shares_prefix = not self._is_seq2seq and packed.works()
        self._runner = packed if self.shares_prefix else PaddedRunner(model, self._stops[0])

    @classmethod
    def load(cls, name: str) -> "HuggingFaceDriver":
        device = best_device()
        with loading(name):
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
            # On most CPUs half precision is emulated, and slower than float32.
            dtype = torch.float32 if device == "cpu" else "auto"
            model, info = kind.from_pretrained(
                name, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            if info["missing_keys"]:
                raise ModelError(
                    f"The model {name!r} has no weights for writing text: "
                    "choose a causal or seq2seq language model."
                )
            return cls(model.to(device), tokenizer)

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        groups = defaultdict(list)
        for at, prompt in enumerate(prompts):
            groups[prompt.instructions, prompt.examples].append(at)
        replies: dict[int, Reply] = {}
        with self._lock, torch.inference_mode():
            for places in groups.values():
                group = self._generate([prompts[at] for at in places])
                replies.update(zip(places, group, strict=True))
        return [replies[at] for at in range(len(prompts))]

    def _generate(self, prompts: list[Prompt]) -> list[Reply]:
        """Prompts with the same instructions and examples."""
        shared = self._chat.shared_tokens(prompts[0])
        work = [(self._chat.tokens(prompt), self._decoding(prompt)) for prompt in prompts]
        fitting = [entry for entry in work if self._fits(*entry)]
        for batch in pages(sorted(fitting, key=lambda entry: len(entry[0])), BATCH):
            # The text's first token may merge with the last of the prefix.
            cut = min(common_length(shared, tokens[:-1]) for tokens, _ in batch)
            suffixes = [tokens[cut:] for tokens, _ in batch]
            self._runner.run(shared[:cut], suffixes, [decoding for _, decoding in batch])
        return [decoding.reply or Reply("", complete=False) for _, decoding in work]

    def _fits(self, tokens: list[int], decoding: Decoding) -> bool:
        """Shorten the reply's allowance to the room that is left, and say if there is any."""
        if not self._context:
            return True
        room = self._context - 2 - (0 if self._is_seq2seq else len(tokens))
        decoding.max_tokens = min(decoding.max_tokens, room)
        return room > 0 and len(tokens) <= self._context

    def _decoding(self, prompt: Prompt) -> Decoding:
        if prompt.choices:
            return ChoiceDecoding(prompt, self._tokenizer, self._stops, self._chat)
        kind = PatternDecoding if prompt.pattern else Decoding
        return kind(prompt, self._tokenizer, self._stops)


def _stop_tokens(model: Any, tokenizer: Any) -> list[int]:
    ends = model.generation_config.eos_token_id
    stops = [*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id]
    if found := list(dict.fromkeys(token for token in stops if token is not None)):
        return found
    raise ModelError("This model has no token that ends a reply: choose another language model.")
