"""What every request passes first: where it comes from, its token, and its size."""

import asyncio
import hashlib
import hmac
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factmend.server.replies import Refusal, error_reply, route_of
from factmend.server.settings import Settings, address_of, host_of, is_loopback

# Their bodies go to disk as they come.
UPLOADS = ("/api/load", "/api/apply")
# All else is the page and the docs, which a browser fetches with no token, and /healthz.
PRIVATE = ("/api", "/v1")

_OF_EVERY_REPLY = (
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
)


class Guard:
    """Plain ASGI: Starlette's own kind of middleware would cost a task for each request."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._authorities = {name.lower() for name in settings.allowed_hosts}
        self._hosts = {host_of(name) for name in self._authorities} | {settings.host.lower()}
        self._is_open = not is_loopback(settings.host)
        self._under_way = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_OF_EVERY_REPLY]
            await send(message)

        path, headers = route_of(scope), Headers(scope=scope)
        is_private = path.startswith(PRIVATE) or scope.get("method") not in ("GET", "HEAD")
        self._under_way += is_private
        try:
            self._check_host(headers)
            self._check_site(headers)
            if is_private:
                scope.setdefault("state", {})["can_write"] = self._can_write(headers)
                if self._under_way > self._settings.max_requests:
                    raise Refusal(429, "The server has too many requests under way: try again.")
                receive = await self._limited(path, headers, receive)
            await self._app(scope, receive, send_marked)
        except Refusal as refusal:
            await error_reply(path, refusal)(scope, receive, send_marked)
        except ClientDisconnect:
            pass
        finally:
            self._under_way -= is_private

    def _check_host(self, headers: Headers) -> None:
        """A site may point its own name at this machine, and is then its own origin here."""
        host = host_of(headers.get("host", "")) or ""
        # No site can do that with a bare address.
        if not (host in self._hosts or is_loopback(host) or (self._is_open and address_of(host))):
            raise Refusal(
                403,
                "The server does not go by the name in the Host header: use its own address, "
                "or start it with --allow-host NAME.",
            )

    def _check_site(self, headers: Headers) -> None:
        """Another port of this machine is another site."""
        own = {headers["host"].lower(), *self._authorities}
        # An old browser names a form's site only there.
        sites = headers.getlist("origin") or headers.getlist("referer")
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if is_foreign or any(_authority(site) not in own for site in sites):
            raise Refusal(
                403,
                "Another website made this request, and may not. "
                "To open the page, put its address in the browser's address bar.",
            )

    def _can_write(self, headers: Headers) -> bool:
        settings = self._settings
        if not settings.has_tokens:
            return True
        scheme, _, token = headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        reads, writes = _matches(token, settings.read_token), _matches(token, settings.write_token)
        if not (reads or writes):
            said = "The token is wrong" if token else "This server needs a token"
            raise Refusal(401, f"{said}: send one of its own as 'Authorization: Bearer TOKEN'.")
        return writes

    async def _limited(self, path: str, headers: Headers, receive: Receive) -> Receive:
        """The body, held to its limit whether or not it says its length."""
        is_upload = path in UPLOADS
        limit = self._settings.max_upload if is_upload else self._settings.max_body
        if int(headers.get("content-length", 0)) > limit:
            raise _too_large(limit)
        body = _Body(receive, limit, self._settings.body_seconds)
        if not is_upload:
            await body.read_ahead()
        return body


class _Body:
    def __init__(self, receive: Receive, limit: int, seconds: float) -> None:
        self._receive = receive
        self._limit = limit
        self._seconds = seconds
        self._size = 0
        self._is_whole = False
        self._ahead: Message | None = None

    async def __call__(self) -> Message:
        if ahead := self._ahead:
            self._ahead = None
            return ahead
        if self._is_whole:
            # A reply that streams waits here to learn that its reader has left.
            return await self._receive()
        try:
            async with asyncio.timeout(self._seconds):
                message = await self._receive()
        except TimeoutError:
            raise Refusal(408, "The body stopped coming: send the request again.") from None
        if message["type"] != "http.request":
            raise ClientDisconnect
        self._size += len(message.get("body", b""))
        if self._size > self._limit:
            raise _too_large(self._limit)
        self._is_whole = not message.get("more_body")
        return message

    async def read_ahead(self) -> None:
        """So that no route can take a body that is too large for one that is malformed."""
        whole = bytearray()
        while not self._is_whole:
            whole += (await self()).get("body", b"")
        self._ahead = {"type": "http.request", "body": bytes(whole), "more_body": False}


def _too_large(limit: int) -> Refusal:
    return Refusal(413, f"The body has more than {limit:,} bytes: send it in smaller parts.")


def _authority(url: str) -> str | None:
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return None
    return parts.netloc if parts.scheme in ("http", "https") else None


def _matches(given: str, token: str | None) -> bool:
    """Digests are compared, so that the time tells neither a token's start nor its length."""
    first, second = (hashlib.sha256(text.encode()).digest() for text in (given, token or ""))
    return hmac.compare_digest(first, second) and bool(token)
