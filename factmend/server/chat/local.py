"""Replies that are written here, by a driver or from the graph alone."""

import json
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated, Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.responses import Response

from factmend.client.chatting import ROLES, turns_of
from factmend.engine.briefing.brief import ASSISTANT, SYSTEM, USER
from factmend.engine.llm.driver import Prompt, Reply
from factmend.server.chat.request import FIELD, Document
from factmend.server.chat.upstream import EVENTS
from factmend.server.replies import Refusal, reply

USUAL_TOKENS, MOST_TOKENS = 512, 4096
MOST_CHOICES = 8

# Each changes what form a reply takes, unless it has one of these values.
_PLAIN: dict[str, tuple[object, ...]] = {
    "tool_choice": ("none", "auto"),
    "function_call": ("none", "auto"),
    "response_format": ({"type": "text"},),
    "modalities": (["text"],),
    "logprobs": (),
    "logit_bias": (),
    "audio": (),
    "web_search_options": (),
}
# Chat programs send these unasked, so they are named in a header and not refused.
_UNUSED = {"top_p": 1, "top_k": 0, "frequency_penalty": 0, "presence_penalty": 0}

_Stop = Annotated[str, Field(min_length=1, max_length=200)]


class Options(BaseModel):
    model_config = ConfigDict(strict=True)

    stream: bool | None = None
    stream_options: dict[str, Any] | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    temperature: float | None = Field(None, ge=0, le=2)
    seed: int | None = None
    n: int | None = Field(None, ge=1, le=MOST_CHOICES)
    stop: _Stop | Annotated[list[_Stop], Field(max_length=16)] | None = None


def options_of(body: Document, has_model: bool) -> Options:
    """Refuses what a driver cannot honour. With no model, tools that are only offered go unused."""
    unmet = [key for key, plain in _PLAIN.items() if body.get(key) and body[key] not in plain]
    if has_model:
        pairs = (("tools", "tool_choice"), ("functions", "function_call"))
        unmet += [key for key, choice in pairs if body.get(key) and body.get(choice) != "none"]
        unmet += filter(None, map(_unmet_in, body["messages"]))
    if unmet:
        raise Refusal(
            400,
            f"This server writes plain text only, and cannot honour {unmet[0]}: leave that out, "
            "or serve a model that can, with --llm openai:NAME.",
        )
    try:
        return Options.model_validate(body)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def unused_in(body: Document) -> list[str]:
    return [key for key, plain in _UNUSED.items() if body.get(key) not in (None, plain)]


def prompts_of(messages: list[Document], options: Options) -> list[Prompt]:
    """One for each choice. A last turn of the assistant's is what the reply goes on from."""
    turns = turns_of(messages)
    spoken = groupby((turn for turn in turns if turn.role != SYSTEM), lambda turn: turn.role)
    runs = [(role, _text("\n\n".join(turn.text for turn in run))) for role, run in spoken]
    if USER not in dict(runs):
        raise Refusal(400, "messages must hold a turn of the user's.")
    lead = runs.pop()[1] if runs[-1][0] == ASSISTANT else ""
    *history, text = [""] * (runs[0][0] == ASSISTANT) + [text for _, text in runs]
    limit = options.max_completion_tokens or options.max_tokens or USUAL_TOKENS
    seed = secrets.randbits(30) if options.seed is None else options.seed % 2**30
    return [
        Prompt(
            text,
            _text("\n\n".join(turn.text for turn in turns if turn.role == SYSTEM)),
            tuple(zip(history[::2], history[1::2], strict=True)),
            max_tokens=min(limit, MOST_TOKENS),
            lead=lead,
            stop=(options.stop,) if isinstance(options.stop, str) else tuple(options.stop or ()),
            temperature=options.temperature or 0.0,
            seed=seed + number if options.temperature else 0,
        )
        for number in range(options.n or 1)
    ]


def completion(
    replies: Sequence[Reply],
    model: str,
    options: Options,
    extra: Document | None,
    headers: dict[str, str],
) -> Response:
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": model}
    read, written = replies[0].prompt_tokens, sum(one.reply_tokens for one in replies)
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    own = {FIELD: extra} if extra else {}
    if not options.stream:
        choices = [
            _choice(at, _ending(one), message={"role": ASSISTANT, "content": one.text})
            for at, one in enumerate(replies)
        ]
        whole = {"object": "chat.completion", "choices": choices, "usage": usage}
        return reply(head | whole | own, headers=headers)
    chunks: list[Document] = [{"choices": [choice]} for choice in _deltas(replies)]
    chunks[0] |= own
    if (options.stream_options or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    head["object"] = "chat.completion.chunk"
    events = [*(json.dumps(head | chunk) for chunk in chunks), "[DONE]"]
    return Response("".join(f"data: {event}\n\n" for event in events), 200, headers, EVENTS)


def _deltas(replies: Sequence[Reply]) -> Iterator[Document]:
    for at, one in enumerate(replies):
        yield _choice(at, None, delta={"role": ASSISTANT, "content": ""})
        for line in re.findall(r".*\n|.+", one.text):
            yield _choice(at, None, delta={"content": line})
        yield _choice(at, _ending(one), delta={})


def _choice(index: int, ending: str | None, **said: Document) -> Document:
    return {"index": index, **said, "logprobs": None, "finish_reason": ending}


def _ending(one: Reply) -> str:
    return "stop" if one.complete else "length"


def _unmet_in(message: Document) -> str | None:
    if message["role"] not in ROLES or message.get("tool_calls") or message.get("function_call"):
        return "a message that is a tool's call or result, or has an unknown role"
    parts = content if isinstance(content := message.get("content"), list) else []
    return "content other than text" if any(p.get("type") != "text" for p in parts) else None


def _text(text: str) -> str:
    """A lone surrogate is valid JSON, and no tokenizer takes it."""
    return text.encode(errors="replace").decode()
