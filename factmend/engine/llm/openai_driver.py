"""The `openai:` driver: any server with OpenAI's chat completions."""

import json
import os
import queue
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import openai

from factmend.engine.llm import brevity, demands
from factmend.engine.llm.chat_request import Manner, Written, request_for, written_in
from factmend.engine.llm.dialect import Dialect
from factmend.engine.llm.driver import Prompt, Reply
from factmend.engine.llm.endpoint import Abandoned, Endpoint, Rejected, Unfit
from factmend.errors import ModelError

# What JSON adds to a reply that a schema constrains.
JSON_TOKENS = 16

# No server says whether it goes on with a turn that it is given, but this shows it.
_COUNTING = Prompt("Count from 1 to 9.", lead="1, 2, 3, 4,", max_tokens=4, stop=())


class OpenAIDriver:
    """Takes a ready `openai.OpenAI` client. `load` makes one from the environment."""

    def __init__(
        self,
        client: Any,
        model: str,
        *,
        timeout: float = 120,
        concurrency: int = 8,
        retries: int = 4,
        thinking_tokens: int = 4096,
    ) -> None:
        if timeout <= 0 or concurrency < 1 or min(retries, thinking_tokens) < 0:
            raise ModelError("Give a timeout and a concurrency above 0, and no negative option.")
        self.name = f"openai:{model}"
        self._model = model
        self._endpoint = Endpoint(client, model, timeout, retries)
        self._dialect = Dialect(self._endpoint)
        self._concurrency = concurrency
        self._thinking_tokens = thinking_tokens
        self._thinks = False

    @classmethod
    def load(cls, model: str, base_url: str | None = None, **options: Any) -> "OpenAIDriver":
        url, key = server_of(base_url)
        # The client insists on a key, which a local server ignores.
        client = openai.OpenAI(base_url=url, api_key=key or "no-key")
        return cls(client, model, **options)

    @cached_property
    def identity(self) -> str:
        """With what the server says of the model, as one name may later stand for another."""
        models = self._endpoint.models()
        # llama.cpp answers to any name.
        meant = [model for model in models if model.get("id") == self._model] or models[:1]
        # These two date a model by the clock, and Ollama by its file.
        is_dated = all(model.get("owned_by") not in ("vllm", "llamacpp") for model in meant)
        keys = ["id", "root", "meta", *(["created"] if is_dated else [])]
        described = [model.get(key) for model in meant for key in keys]
        place = self._endpoint.address
        return json.dumps([self.name, place, described, self._thinking_tokens])

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        continues = any(prompt.lead for prompt in prompts) and self._continues
        waiting = list(enumerate(prompts))[::-1]
        done: queue.SimpleQueue[tuple[int, Reply] | Exception] = queue.SimpleQueue()
        abandoned = threading.Event()

        def work() -> None:
            try:
                while next_one := _popped(waiting):
                    done.put((next_one[0], self._reply(next_one[1], continues, abandoned)))
            except Abandoned:
                return
            except Exception as error:
                done.put(error)

        replies: dict[int, Reply] = {}
        try:
            # A pool's threads are joined at exit, so Ctrl-C would wait for a slow server.
            for _ in range(min(self._concurrency, len(prompts))):
                threading.Thread(target=work, daemon=True).start()
            while len(replies) < len(prompts):
                if isinstance(result := done.get(), Exception):
                    raise result
                replies[result[0]] = result[1]
        finally:
            abandoned.set()
        return [replies[at] for at in range(len(prompts))]

    @cached_property
    def _continues(self) -> bool:
        try:
            tries = self._tries(_COUNTING, Manner(continues=True), threading.Event())
        except Rejected:
            return False
        return bool(tries) and tries[-1].text.lstrip().startswith("5")

    def _reply(self, prompt: Prompt, continues: bool, abandoned: threading.Event) -> Reply:
        tries = self._tries(prompt, Manner(continues), abandoned)
        reply = _checked(prompt, tries)
        is_bound = bool(prompt.choices or prompt.pattern)
        if not reply.complete and _was_read(tries) and (is_bound or brevity.wants_name(prompt)):
            spare = JSON_TOKENS if is_bound else 0
            insisting = Manner(continues, insists=True, stops=False, spare_tokens=spare)
            again = self._tries(prompt, insisting, abandoned)
            second, tries = _checked(prompt, again), tries + again
            reply = second if second.complete else reply
        return replace(
            reply,
            prompt_tokens=sum(one.prompt_tokens for one in tries),
            reply_tokens=sum(one.reply_tokens for one in tries),
        )

    def _tries(self, prompt: Prompt, manner: Manner, abandoned: threading.Event) -> list[Written]:
        """It is asked again if our own limits cut it off before its reply began."""
        thinks = self._thinks
        manner = self._for_thinking(manner) if thinks else manner
        first = self._write(prompt, manner, abandoned)
        if first is None or (first.has_ended and first.text.strip()):
            return [first] if first else []
        if first.has_thought and not thinks:
            self._thinks = True
        elif first.has_ended and manner.stops and demands.open_ended(prompt):
            manner = replace(manner, stops=False)
        else:
            return [first]
        return [first, *self._tries(prompt, manner, abandoned)]

    def _for_thinking(self, manner: Manner) -> Manner:
        spare = manner.spare_tokens + self._thinking_tokens
        return replace(manner, stops=False, spare_tokens=spare)

    def _write(self, prompt: Prompt, manner: Manner, abandoned: threading.Event) -> Written | None:
        # vLLM refuses a prompt that fits if the reply's allowance does not, unless there is none.
        for limits in (True, False):
            request = request_for(prompt, replace(manner, limits=limits))
            with suppress(Unfit):
                return written_in(self._dialect.complete(request, abandoned), prompt, request)
        return None


def _popped(waiting: list[tuple[int, Prompt]]) -> tuple[int, Prompt] | None:
    with suppress(IndexError):
        return waiting.pop()
    return None


def _was_read(tries: list[Written]) -> bool:
    return bool(tries) and not tries[-1].is_shortened


def _checked(prompt: Prompt, tries: list[Written]) -> Reply:
    if not _was_read(tries) or not tries[-1].text.strip():
        return Reply("", complete=False)
    reply = demands.checked(prompt, tries[-1].text, tries[-1].has_ended)
    if not (reply.complete and brevity.wants_name(prompt)):
        return reply
    name = brevity.name_in(prompt, reply.text)
    return Reply(name) if name else replace(reply, complete=False)


def server_of(base_url: str | None) -> tuple[str, str]:
    """The server's address and its key, which may be empty, from the environment."""
    url, key = base_url or os.environ.get("OPENAI_BASE_URL"), os.environ.get("OPENAI_API_KEY")
    if not (url or key):
        raise ModelError(
            "Set OPENAI_BASE_URL to your server's address, such as http://localhost:8000/v1, "
            "or OPENAI_API_KEY to use OpenAI's own."
        )
    if url and not _is_address(url):
        raise ModelError("Write the server's base URL as in http://localhost:8000/v1.")
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("OPENAI_API_KEY holds a character that no key has: set it again.")
    return url or "https://api.openai.com/v1", key


def _is_address(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = url.isprintable() and " " not in url
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and is_plain
        )
    return False
