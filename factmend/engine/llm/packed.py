"""Run a batch on one copy of its shared prefix.

A padded batch needs the prefix's keys and values once for each prompt, and copies them all at
every step. Here the whole batch is one sequence, and a mask lets each prompt see only the prefix
and itself.
"""

import copy
import inspect
from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache

from factmend.engine.llm.constraints import Decoding

PREFIX = -1
PREFIXES_KEPT = 4


class PackedRunner:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._prefixes: dict[tuple[int, ...], Any] = {}

    def works(self) -> bool:
        """Whether this model gives the same result packed as it does plainly.

        One with a sliding window, a recurrent state or positions taken from the mask does not.
        """
        config = self._model.config.get_text_config()
        layers = set(getattr(config, "layer_types", None) or ())
        if layers - {"full_attention"} or (not layers and getattr(config, "sliding_window", None)):
            return False
        prefix, first, second = [11, 12, 13], [14, 15, 16, 17], [18, 19]
        try:
            pack = _Pack(self._model, self._prefix_cache(prefix), len(prefix))
            packed = pack.feed({0: first, 1: second})[1]
            plain = self._model(_row(prefix + second, self._model.device)).logits[0, -1].float()
        except (TypeError, ValueError, RuntimeError, IndexError, AttributeError):
            return False
        tolerance = 1e-3 if self._model.dtype == torch.float32 else 5e-2
        return bool((packed - plain.cpu()).abs().max() <= tolerance * (plain.max() - plain.min()))

    def run(
        self, prefix: list[int], suffixes: Sequence[list[int]], decodings: Sequence[Decoding]
    ) -> None:
        pack = _Pack(self._model, self._prefix_cache(prefix), len(prefix))
        feed = dict(enumerate(suffixes))
        while feed:
            for owner, logits in zip(feed, pack.feed(feed), strict=True):
                decodings[owner].advance(logits)
            feed = {o: decodings[o].tokens[-1:] for o in feed if decodings[o].reply is None}

    def _prefix_cache(self, prefix: list[int]) -> Any:
        key = tuple(prefix)
        cache = self._prefixes.pop(key, None)
        if cache is None:
            cache = DynamicCache(config=self._model.config)
            if prefix:
                tokens = _row(prefix, self._model.device)
                self._model(tokens, logits_to_keep=1, **_caching(self._model, cache))
        self._prefixes[key] = cache
        if len(self._prefixes) > PREFIXES_KEPT:
            del self._prefixes[next(iter(self._prefixes))]
        return copy.deepcopy(cache)


class _Pack:
    """The one sequence, and which prompt each of its tokens belongs to."""

    def __init__(self, model: Any, cache: Any, prefix_length: int) -> None:
        self._model = model
        self._cache = cache
        self._prefix_length = prefix_length
        self._owners = torch.full((prefix_length,), PREFIX)
        self._lengths: dict[int, int] = {}

    def feed(self, tokens: dict[int, list[int]]) -> Any:
        """Append tokens to some prompts, and give the logits for the next token of each."""
        ids: list[int] = []
        positions: list[int] = []
        owners: list[int] = []
        ends = []
        for owner, more in tokens.items():
            start = self._lengths.get(owner, self._prefix_length)
            self._lengths[owner] = start + len(more)
            ids += more
            positions += range(start, start + len(more))
            owners += [owner] * len(more)
            ends.append(len(ids) - 1)
        device = self._model.device
        output = self._model(
            input_ids=_row(ids, device),
            position_ids=_row(positions, device),
            attention_mask=self._mask(torch.tensor(owners)).to(device),
            logits_to_keep=torch.tensor(ends, device=device),
            **_caching(self._model, self._cache),
        )
        return output.logits[0].float().cpu()

    def _mask(self, new: Any) -> Any:
        self._owners = everyone = torch.cat([self._owners, new])
        order = torch.arange(len(everyone))
        sees = (everyone == PREFIX) | (everyone == new[:, None])
        sees &= order <= order[-len(new) :, None]
        dtype = self._model.dtype
        mask = torch.zeros(sees.shape, dtype=dtype).masked_fill_(~sees, torch.finfo(dtype).min)
        return mask[None, None]


def _caching(model: Any, cache: Any) -> dict[str, Any]:
    """The argument's name changed within transformers 5."""
    is_renamed = "cache" in inspect.signature(model.forward).parameters
    return {"cache" if is_renamed else "past_key_values": cache, "use_cache": True}


def _row(numbers: list[int], device: Any) -> Any:
    return torch.tensor([numbers], device=device)
