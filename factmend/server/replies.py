"""JSON replies, and the one that each kind of error gets."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response, StreamingResponse
from starlette.types import Scope

from factmend.client.wire import error_json
from factmend.errors import FactmendError, ModelError, StaleWrite
from factmend.graph.conflicts import MergeConflict
from factmend.graph.store import StoreError

JSON = "application/json"
RETRY = {"Retry-After": "1"}

_STATUSES = ((StaleWrite, 409), (MergeConflict, 409), (ModelError, 424), (StoreError, 503))
_IN_MEMORY = 1 << 20
_FAULTS_SHOWN = 5
_ONLY_CHATS = (
    "Only chat completions (POST /v1/chat/completions) and models (GET /v1/models) are served "
    "here: send any other request to your model's own server."
)


class Refusal(HTTPException):
    """A request that the server itself turns away."""

    def __init__(self, status: int, reason: str) -> None:
        headers = {429: RETRY, 401: {"WWW-Authenticate": "Bearer"}}.get(status)
        super().__init__(status, reason, headers)


def reply(document: object, status: int = 200, headers: Any = None) -> Response:
    """In ASCII, since an error may repeat half a surrogate pair, which UTF-8 cannot hold."""
    return Response(json.dumps(document, separators=(",", ":")), status, headers, JSON)


def list_reply(documents: Iterable[object]) -> Response:
    """There may be millions. They wait in a file, so that a failure among them is an error."""
    waiting = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (it outlives this call)
    try:
        waiting.write(b"[")
        for count, document in enumerate(documents):
            waiting.write(b"," * (count > 0) + json.dumps(document, separators=(",", ":")).encode())
        waiting.write(b"]")
    except BaseException:
        waiting.close()
        raise
    size = waiting.tell()
    waiting.seek(0)
    if size > _IN_MEMORY:
        return StreamingResponse(_chunks(waiting), 200, {"Content-Length": str(size)}, JSON)
    with waiting:
        return Response(waiting.read(), media_type=JSON)


def route_of(scope: Scope) -> str:
    """The path that the router goes by, which is less any prefix that the app is served below."""
    path: str = scope["path"]
    root = scope.get("root_path", "")
    return path.removeprefix(root) if path.startswith(f"{root}/") else path


def error_reply(path: str, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, document, headers = error.status_code, {"error": error.detail}, error.headers
    elif isinstance(error, RequestValidationError):
        status, document, headers = 422, {"error": _faults(error)}, None
    elif isinstance(error, FactmendError):
        status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 400)
        document, headers = error_json(error), RETRY if status == 503 else None
    else:
        status, document, headers = 500, {"error": "The server failed: its log says why."}, None
    if path == "/v1" or path.startswith("/v1/"):
        # These two come from the router, unless they are refusals with a reason of their own.
        if status in (404, 405) and not isinstance(error, Refusal):
            document = {"error": _ONLY_CHATS}
        kind = "invalid_request_error" if status < 500 else "server_error"
        return reply(openai_error(document["error"], kind), status, headers)
    return reply(document, status, headers)


def openai_error(reason: str, kind: str) -> dict[str, object]:
    """Clients of the OpenAI protocol look for the reason there."""
    return {"error": {"message": reason, "type": kind, "param": None, "code": None}}


def explain_errors(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        return error_reply(route_of(request.scope), error)

    for kind in (HTTPException, RequestValidationError, FactmendError, Exception):
        app.add_exception_handler(kind, handle)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, _IN_MEMORY), b"")


def _faults(error: RequestValidationError) -> str:
    """Without the values, which may be huge."""
    faults = error.errors()[:_FAULTS_SHOWN]
    said = "; ".join(f"{'.'.join(map(str, f['loc']))[:100]}: {f['msg']}" for f in faults)
    return f"The request is not valid ({said}): see /docs."
