"""A chat request: the caller's own body, and the version that it names."""

import json
import math
from dataclasses import dataclass
from typing import Any

from fastapi import Request

from factmend.server.replies import Refusal

FIELD = "factmend"
Document = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ChatRequest:
    """`body` is for the model: it has that model's name, and nothing that was meant for factmend.

    `raw` is the caller's own bytes, if they say the same.
    """

    body: Document
    raw: bytes | None
    branch: str | None
    at: str | None


async def read_request(request: Request, model: str) -> ChatRequest:
    raw = await request.body()
    given = _document(raw)
    if not (isinstance(given.get("messages"), list) and given["messages"]):
        raise Refusal(400, "messages must be a list of at least one message.")
    if not isinstance(name := given.get("model", model), str):
        raise Refusal(400, "model must be a string: see /v1/models.")
    own = {} if given.get(FIELD) is None else given[FIELD]
    if not isinstance(own, dict) or own.keys() - {"branch", "at"}:
        raise Refusal(
            400, f'{FIELD} must be an object such as {{"branch": "..."}} or {{"at": "..."}}.'
        )

    def named(key: str, *others: str | None) -> str | None:
        ways = own.get(key), request.headers.get(f"x-{FIELD}-{key}"), request.query_params.get(key)
        values = [value for value in (*ways, *others) if value is not None]
        if any(not isinstance(value, str) or value != values[0] for value in values):
            raise Refusal(400, f"The request must name one `{key}`, as a string.")
        return values[0] if values else None

    # Some servers load whichever model is named, so only the owner may name one.
    # Those written in Go read a key in any case.
    if any(key.lower() == "model" for key in given.keys() - {"model"}):
        raise Refusal(400, "model must be given once, in lower case: see /v1/models.")
    body = {key: value for key, value in given.items() if key != FIELD} | {"model": model}
    is_same = FIELD not in given and given.get("model") == model
    return ChatRequest(
        body, raw if is_same else None, named("branch"), named("at", version_in(name, model))
    )


def version_in(name: str, model: str) -> str | None:
    """What follows the @ of `name@version`. A model's own name may have one too."""
    if name == model or "@" not in name[1:]:
        return None
    own = f"{model}@"
    return name.removeprefix(own) if name.startswith(own) else name.rpartition("@")[2]


def _document(raw: bytes) -> Document:
    try:
        found = json.loads(raw.decode(), parse_constant=_finite, parse_float=_finite)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise Refusal(400, "The body must be one JSON object, with `model` and `messages`.")
    return found


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
