"""The routes under `/v1`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from pydantic import BaseModel
from starlette.responses import Response

from factmend.client import hosting
from factmend.server.access import choose, chosen
from factmend.server.chat.request import FIELD, Document, read_request, version_in
from factmend.server.chat.upstream import EVENTS
from factmend.server.chat.writers import Writers
from factmend.server.replies import JSON, Refusal, reply


class ChatFault(BaseModel):
    message: str
    type: str | None = None


class ChatError(BaseModel):
    error: ChatFault


def _object(required: list[str], **properties: Document) -> Document:
    return {"type": "object", "required": required, "properties": properties}


_TEXT = {"type": "string"}
_MESSAGE = _object(["role"], role=_TEXT, content={"type": ["string", "array", "null"]})
# It is described and not parsed into a model: fields that are unknown here must reach the server.
_BODY = _object(
    ["messages"],
    model=_TEXT | {"description": "`NAME@VERSION` reads a branch, a tag or a commit."},
    messages={"type": "array", "minItems": 1, "items": _MESSAGE},
    stream={"type": ["boolean", "null"]},
    factmend=_object([], branch=_TEXT, at=_TEXT) | {"additionalProperties": False},
) | {"examples": [{"model": FIELD, "messages": [{"role": "user", "content": "Who is our CEO?"}]}]}
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ChatError, "description": "Refused, here or by the model's server."},
    "5XX": {"model": ChatError, "description": "The model's server, or the store, failed."},
}


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.writers = Writers(app.state.kb)
    yield
    await app.state.writers.close()


router = APIRouter(prefix="/v1", tags=["OpenAI protocol"], lifespan=_lifespan, responses=_ERRORS)


@router.post(
    "/chat/completions",
    openapi_extra={"requestBody": {"required": True, "content": {JSON: {"schema": _BODY}}}},
    responses={200: {"description": "A completion, or its chunks.", "content": {EVENTS: {}}}},
)
async def chat_completions(request: Request) -> Response:
    """The model's reply, given the facts that bear on the last user turn. They come in `factmend`.

    A request on which no fact bears goes to the model unchanged.
    """
    writers = _writers(request)
    chat = await read_request(request, writers.model)
    return writers.reply(request, await choose(request, chat.branch, chat.at), chat)


@router.get("/models")
def models(request: Request) -> Response:
    """The server's model, and that model on each other branch, as `NAME@BRANCH`."""
    kb, model = chosen(request), _writers(request).model
    others = sorted(kb.branches().keys() - {hosting.branch_of(kb)})
    names = [model, *(f"{model}@{branch}" for branch in others)]
    return reply({"object": "list", "data": list(map(_model, names))})


@router.get("/models/{name:path}")
def model(request: Request, name: str) -> Response:
    """One model, at any version."""
    own = _writers(request).model
    version = version_in(name, own)
    if name.removesuffix(f"@{version}" if version else "") not in (own, FIELD):
        raise Refusal(404, f"This server has no model {name!r}: see /v1/models.")
    chosen(request, at=version)
    return reply(_model(name))


def _model(name: str) -> Document:
    return {"id": name, "object": "model", "created": 0, "owned_by": FIELD}


def _writers(request: Request) -> Writers:
    writers: Writers = request.app.state.writers
    return writers
