"""Ask a model nothing twice, and count what it is asked."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple

from factmend.engine.llm.driver import Driver, Prompt, Reply, Usage, checked_replies, name_of
from factmend.engine.llm.reply_file import ReplyFile

REPLIES_KEPT = 400_000


class CachedDriver:
    """A reply depends only on the model and the prompt, never on the graph.

    With `cold`, it starts with none of the replies of earlier runs, but still saves its own.
    """

    def __init__(self, driver: Driver, *, cold: bool = False) -> None:
        self.name = name_of(driver)
        self.usage = Usage()
        self._driver = driver
        self._file = ReplyFile.of(getattr(driver, "identity", None))
        self._replies = self._file.read() if self._file and not cold else {}

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        if len(self._replies) > REPLIES_KEPT:
            self._replies = {}
        replies, keys = self._replies, [_key(prompt) for prompt in prompts]
        new = {key: p for key, p in zip(keys, prompts, strict=True) if key not in replies}
        given = dict(zip(new, self._generate(list(new.values())), strict=True)) if new else {}
        # A failure may be the server's, and pass. One with no text is not kept even for this run.
        replies.update((key, r) for key, r in given.items() if r.complete or r.text)
        if self._file and (whole := {key: r for key, r in given.items() if r.complete}):
            self._file.append(whole)
        self.usage.cached += len(keys) - len(new)
        return [given.get(key) or replies[key] for key in keys]

    def _generate(self, prompts: list[Prompt]) -> list[Reply]:
        replies = checked_replies(self._driver, prompts)
        self.usage.calls += len(replies)
        self.usage.prompt_tokens += sum(reply.prompt_tokens for reply in replies)
        self.usage.reply_tokens += sum(reply.reply_tokens for reply in replies)
        return replies


def _key(prompt: Prompt) -> str:
    return hashlib.blake2b(json.dumps(astuple(prompt)).encode(), digest_size=16).hexdigest()
