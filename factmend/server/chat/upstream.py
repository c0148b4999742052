"""The proxy to an OpenAI-compatible server. What it need not change, it passes on byte for byte."""

import json
import os
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress

import httpx2
from starlette.types import Send

from factmend.server.chat.request import FIELD, Document
from factmend.server.replies import JSON, openai_error

CONNECT_SECONDS = 5.0
# As long as the official client waits.
READ_SECONDS = 600.0
LONGEST_REASON = 300
EVENTS = "text/event-stream"

# Only these of the caller's headers go on, so neither its token nor its cookies can.
_SENT_ON = ("accept", "idempotency-key", "openai-beta", "x-client-request-id")
_SENT_BACK = re.compile(
    r"content-type|cache-control|retry-after(-ms)?|x-request-id|x-should-retry|x-ratelimit-.*"
    r"|openai-(model|processing-ms|version)"
)
_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_CHUNK = re.compile(rb"^data: ?(\{.*\})[ \t]*(?=[\r\n])", re.MULTILINE)


class Upstream:
    def __init__(self, base_url: str, key: str, timeout: float = READ_SECONDS) -> None:
        base = httpx2.URL(base_url)
        self._url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
        self._secrets = [secret.encode() for secret in (key, base.password) if secret]
        headers = {name: os.environ[kept] for name, kept in _ACCOUNT.items() if os.getenv(kept)}
        self._client = httpx2.AsyncClient(
            headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            # The server has a limit of its own on requests under way.
            limits=httpx2.Limits(max_connections=None),
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def relay(
        self,
        body: bytes,
        asked: Mapping[str, str],
        extra: Document | None,
        own: dict[str, str],
        send: Send,
    ) -> None:
        """`asked` are the caller's headers. `extra` is added to the reply, and `own` headers."""
        headers = {name: asked[name] for name in _SENT_ON if asked.get(name, "\x80").isascii()}
        headers["content-type"] = JSON
        is_streaming, status, last = False, 502, b""
        try:
            async with self._client.stream("POST", self._url, content=body, headers=headers) as got:
                own = {k: v for k, v in got.headers.items() if _SENT_BACK.fullmatch(k)} | own
                if got.is_success and got.headers.get("content-type", "").startswith(EVENTS):
                    is_streaming = True
                    await _start(send, got.status_code, own | {"x-accel-buffering": "no"})
                    pieces = got.aiter_bytes()
                    async for piece in _on_first_chunk(pieces, extra) if extra else pieces:
                        await send({"type": "http.response.body", "body": piece, "more_body": True})
                else:
                    status, last = self._whole(got.status_code, await got.aread(), extra)
        except httpx2.HTTPError as error:
            last = _error(_failure(error))
            # The blank lines end any event that was cut short.
            last = b"\n\ndata: " + last + b"\n\n" if is_streaming else last
        if not is_streaming:
            whole = {"content-type": JSON, "content-length": str(len(last))}
            await _start(send, status, own | whole)
        await send({"type": "http.response.body", "body": last})

    def _whole(self, status: int, body: bytes, extra: Document | None) -> tuple[int, bytes]:
        document = _document(body)
        if status < 300 and document is not None:
            return status, json.dumps(document | {FIELD: extra}).encode() if extra else body
        for secret in self._secrets:
            # A local server's stand-in key may be a common word or a letter.
            body = re.sub(rb"(?<![\w\"])%b(?!\w)" % re.escape(secret), b"***", body)
            body = body.replace(secret, b"***") if len(secret) > 16 else body
        if status >= 400 and document and isinstance(document.get("error"), dict):
            return status, body
        said = " ".join(body.decode(errors="replace").split())[:LONGEST_REASON]
        if status >= 400:
            return status, _error(f"The model's server replied {status}: {said}")
        return 502, _error(
            f"The model's server sent no chat completion ({status} {said}): "
            "check that OPENAI_BASE_URL ends as it should, often in /v1."
        )


async def _on_first_chunk(pieces: AsyncIterator[bytes], extra: Document) -> AsyncIterator[bytes]:
    """A chunk of its own would have no choices, which many callers' loops do not expect."""
    held = b""
    async for piece in pieces:
        held += piece
        found = _CHUNK.search(held)
        if found and (chunk := _document(found[1])) is not None:
            added = json.dumps(chunk | {FIELD: extra}).encode()
            held = held[: found.start(1)] + added + held[found.end(1) :]
            break
        # Comments keep a connection alive, and must not wait.
        done, newline, held = held.rpartition(b"\n")
        yield done + newline
    yield held
    async for piece in pieces:
        yield piece


def _document(body: bytes) -> Document | None:
    with suppress(ValueError, RecursionError):
        return found if isinstance(found := json.loads(body), dict) else None
    return None


def _failure(error: httpx2.HTTPError) -> str:
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "The model's server cannot be reached: start it, or correct OPENAI_BASE_URL."
    if isinstance(error, httpx2.TimeoutException):
        return "The model's server took too long: try again, or serve openai:NAME,timeout=SECONDS."
    return "The model's server broke off its reply: try again."


def _error(reason: str) -> bytes:
    return json.dumps(openai_error(reason, "upstream_error")).encode()


async def _start(send: Send, status: int, headers: dict[str, str]) -> None:
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": pairs})
