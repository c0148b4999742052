"""The `vllm:` driver: vLLM's engine in this process, which batches and caches prefixes itself."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from factmend.engine.llm import demands
from factmend.engine.llm.chat import Chat
from factmend.engine.llm.driver import Prompt, Reply
from factmend.errors import ModelError

# Less than vLLM's own default, as the encoder and FAISS share the first device.
MEMORY_SHARE = 0.8
HOTTEST = 2.0


class VllmDriver:
    """Takes a ready `vllm.LLM`. `load` makes one from a name or a folder."""

    def __init__(self, engine: Any) -> None:
        config, tokenizer = engine.model_config, engine.get_tokenizer()
        if config.is_encoder_decoder:
            raise ModelError(f"vllm: runs only causal models: use hf:{config.model}.")
        if not hasattr(tokenizer, "added_tokens_decoder"):
            raise ModelError('Make the engine with tokenizer_mode="hf".')
        self.name = f"vllm:{config.model}"
        self.identity = _identity(config)
        self._engine = engine
        self._context: int = config.max_model_len
        self._chat = Chat(tokenizer, False)
        self._lock = threading.Lock()

    @classmethod
    def load(cls, name: str, **options: Any) -> "VllmDriver":
        vllm = _vllm()
        settings = {
            "enable_prefix_caching": True,
            "gpu_memory_utilization": MEMORY_SHARE,
            "tokenizer_mode": "hf",
            "trust_remote_code": False,
        }
        with _explained(f"load {name!r}"):
            return cls(vllm.LLM(model=name, **settings | options))

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        replies = [Reply("", complete=False)] * len(prompts)
        with self._lock:
            tokens = [self._chat.tokens(prompt) for prompt in prompts]
            # One prompt that is too long would make the engine refuse them all.
            waiting = [at for at, ids in enumerate(tokens) if len(ids) < self._context]
            for stops in (True, False):
                given = self._run([(prompts[at], tokens[at]) for at in waiting], stops)
                for at, reply in zip(waiting, given, strict=True):
                    replies[at] = reply
                # A reply that opens with a blank line was stopped before it began.
                waiting = [
                    at for at in waiting if not replies[at].text and demands.open_ended(prompts[at])
                ]
        return replies

    def _run(self, work: list[tuple[Prompt, list[int]]], stops: bool) -> Iterator[Reply]:
        if not work:
            return
        with _explained("answer"):
            outputs = self._engine.generate(
                [{"prompt_token_ids": ids} for _, ids in work],
                [self._sampling(prompt, self._context - len(ids), stops) for prompt, ids in work],
                use_tqdm=False,
            )
        for (prompt, ids), output in zip(work, outputs, strict=True):
            written = output.outputs[0]
            reply = demands.checked(prompt, written.text, written.finish_reason == "stop")
            yield replace(reply, prompt_tokens=len(ids), reply_tokens=len(written.token_ids))

    def _sampling(self, prompt: Prompt, room: int, stops: bool) -> Any:
        from vllm.sampling_params import SamplingParams, StructuredOutputsParams

        before = self._chat.before_reply(prompt)
        constraint = None
        if prompt.choices:
            constraint = StructuredOutputsParams(choice=demands.enforced_choices(prompt, before))
        elif prompt.pattern:
            constraint = StructuredOutputsParams(regex=demands.enforced_pattern(prompt, before))
        return SamplingParams(
            temperature=min(prompt.temperature, HOTTEST),
            seed=prompt.seed % 2**31 if prompt.temperature > 0 else None,
            max_tokens=min(demands.allowance(prompt), room),
            stop=demands.stops(prompt)[: demands.MOST_STOPS] if stops else [],
            structured_outputs=constraint,
        )


def _vllm() -> Any:
    # vLLM logs to standard output unless told, and --json needs that for itself.
    os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")
    try:
        import vllm
    except ImportError as error:
        raise ModelError(
            f"vLLM cannot be imported ({error}): on Linux with a GPU, install factmend[vllm]. "
            "Elsewhere use hf:NAME, or openai:NAME with a server."
        ) from error
    return vllm


@contextmanager
def _explained(task: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    # vLLM passes on the errors of torch, the hub's client and its own workers.
    except Exception as error:
        reason = " ".join(str(error).split())[:300]
        raise ModelError(
            f"vLLM could not {task} ({reason}): see its log. If it lacks memory, lower "
            "max_model_len, or raise gpu_memory_utilization or tensor_parallel_size."
        ) from error


def _identity(config: Any) -> str:
    """Weights may change under one name, so it holds a folder's files or the hub's commit."""
    folder = Path(config.model)
    files = sorted(folder.glob("*.*")) if folder.is_dir() else []
    weights = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    version = weights or getattr(config.revision, "resolved", config.revision)
    settings = [str(config.dtype), str(config.quantization), config.max_model_len]
    return json.dumps(["vllm", config.model, version, settings])
